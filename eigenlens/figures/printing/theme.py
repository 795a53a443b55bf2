"""Fills in a figure's `var(--name)` from the page's style sheets, so that colours are declared once."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
import orjson

from eigenlens.figures.common import Figure

_DARK_RULE = re.compile(r':root\[data-theme="dark"\] \{[^}]*\}')
_VARIABLE = re.compile(r"(--[\w-]+): ([^;]+);")


def variables(theme: str | None) -> Mapping[str, str]:
    return _variables(dark=theme == "dark")


@cache
def _variables(*, dark: bool) -> Mapping[str, str]:
    sheets = sorted((files("eigenlens.assets") / "css").iterdir(), key=str)
    css = "".join(sheet.read_text("utf-8") for sheet in sheets)
    first = "".join(_DARK_RULE.findall(css)) if dark else ""
    # The first value of each counts.
    return dict(reversed(_VARIABLE.findall(first + _DARK_RULE.sub("", css))))


def themed(figure: Figure, values: Mapping[str, str]) -> Figure:
    plain = orjson.dumps(figure, default=_plain, option=orjson.OPT_PASSTHROUGH_DATACLASS)
    filled = re.sub(rb"var\((--[\w-]+)\)", lambda name: orjson.dumps(values[name[1].decode()])[1:-1], plain)
    result: Figure = orjson.loads(filled)
    return result


def in_light(figure: Figure) -> Figure:
    """A figure that the dark page has filled in, in the colours that suit white paper."""
    dark, light = variables("dark"), variables("light")
    if figure["layout"].get("font", {}).get("color") != dark["--muted"]:
        return figure
    swaps = {dark[name].encode(): light[name].encode() for name in dark if dark[name] != light[name]}
    colours = b"|".join(map(re.escape, swaps))
    result: Figure = orjson.loads(re.sub(colours, lambda found: swaps[found[0]], orjson.dumps(figure)))
    return result


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
