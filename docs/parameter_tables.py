"""Rewrites the parameter tables of methods.md from the declarations: `uv run docs/parameter_tables.py`."""

import re
from pathlib import Path

from eigenlens.core.parameters import Choice, Name, Number, Parameter, Switch
from eigenlens.reducers.methods import methods

PAGE = Path(__file__).with_name("methods.md")
TABLE = re.compile(r"(<!-- parameters of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def row(parameter: Parameter) -> str:
    values = (
        "true, false"
        if isinstance(parameter, Switch)
        else "a name"
        if isinstance(parameter, Name)
        else "a list"
    )
    if isinstance(parameter, Choice):
        values = ", ".join(f"`{option}`" for option in parameter.options)
    elif isinstance(parameter, Number):
        values = str(parameter.allowed())
    default = "adapts" if callable(parameter.default) else f"`{parameter.format(parameter.default)}`"
    default = "none" if default == "``" else default
    only = [
        f" Only with `{name}` {', '.join(map(str, options))}." for name, options in parameter.when.items()
    ]
    return f"| `{parameter.name}` | {values} | {default} | {parameter.help}{''.join(only)} |\n"


def updated(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        rows = map(row, methods()[found[2]].parameters)
        return "".join(
            [found[1], "| Parameter | Values | Default | Meaning |\n|---|---|---|---|\n", *rows, found[3]]
        )

    return TABLE.sub(table, page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
