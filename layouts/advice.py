"""The likely next step, offered under the plot and taken with one click. Nothing is done unasked."""

from collections.abc import Mapping

import numpy as np
from dash import html

from eigenlens.core.messages import plural, text
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Floats, Table
from eigenlens.datasets.builtin import BUILTINS
from eigenlens.figures.common import statistic_text
from eigenlens.layouts.controls import Node, button, upload_field
from eigenlens.layouts.data import OF_THE_ANNOTATIONS, OF_THE_READING, ROLE_KEYS
from eigenlens.layouts.link import AXES, NAMES, SHOW, View

MANY = 500
"""Rows or columns: more than a table of samples usually has names for. Also how many are looked at."""
MOST_ROWS_TO_NAME = 100


def advice(view: View, table: Table, result: Result, statistics: Mapping[str, Statistic]) -> Node:
    parts = _on_factors(result, statistics) if "kmo" in statistics else _on_the_table(view, table, result)
    return html.Div(parts, className="advice") if parts else None


def _on_factors(result: Result, statistics: Mapping[str, Statistic]) -> list[Node]:
    kmo, bartlett = statistics["kmo"], statistics["bartlett_p"]
    p = statistic_text(bartlett, bartlett.value)
    tests = text("KMO {kmo:.2f}, Bartlett’s p {p}", kmo=kmo.value, p=p if "<" in p else f"= {p}")
    if kmo.value < 0.5 or bartlett.value > 0.05:
        verdict = text("The features do not suit factor analysis ({tests}).", tests=tests)
    elif kmo.value < 0.7:
        verdict = text("The features barely suit factor analysis ({tests}).", tests=tests)
    else:
        verdict = text("The features suit factor analysis ({tests}).", tests=tests)
    parts: list[Node] = [html.Span(verdict, title=kmo.help)]
    if suggested := statistics.get("suggested_factors"):
        count = suggested.value
        said = text("Parallel analysis suggests {count}.", count=count)
        parts.append(html.Span(said, title=suggested.help))
        if count not in (0, result.reduction.components):
            label = plural("Fit {count} factor", "Fit {count} factors", count)
            parts.append(button(label, "components", str(count), clears=AXES, className="link"))
    return parts


def _on_the_table(view: View, table: Table, result: Result) -> list[Node]:
    rows, features = len(table.frame), len(result.plan.features)
    if not table.named_rows or view.look["dataset"] in BUILTINS:
        return []
    untouched = not {"transpose", "annotations"} & view.link.keys() and not table.reading.get("transpose")
    if untouched and rows >= MANY and rows > 5 * features > 15 and _rows_set_the_size(_corner(table, result)):
        return [
            html.Span(text("Each point is a row. Are your samples the columns, as in genes × samples?")),
            button(
                text("Transpose"), "transpose", "true", clears=[*OF_THE_READING, *ROLE_KEYS], className="link"
            ),
        ]
    as_read = result.plan.settings.get("normalize") == "none" and not result.plan.settings.get("log")
    if as_read and features >= MANY and _are_counts(_corner(table, result)):
        steps = view.href(normalize="cpm", log="true", scale="none")
        return [
            html.Span(text("These look like raw counts, so the picture may mostly show each row’s total.")),
            html.A(text("Use log counts per million"), href=steps, className="link"),
        ]
    if table.reading.get("transpose") and not view.look["annotations"] and result.plan.label is None:
        upload = [
            upload_field("annotations", OF_THE_ANNOTATIONS),
            html.Span(text("Add a sample sheet"), className="face link"),
        ]
        return [html.Span(text("Do you have the samples’ groups in another file?")), html.Label(upload)]
    if rows <= MOST_ROWS_TO_NAME and NAMES.name not in view.link and view.look[SHOW.name] == "projection":
        return [button(text("Show the points’ names"), NAMES.name, "true", className="link")]
    return []


def _corner(table: Table, result: Result) -> Floats:
    """Enough to judge by, and quick however large the table is."""
    names = [name for name in result.plan.features[:100] if name in table.roles]
    values: Floats = table.frame.iloc[:MANY][names].select_dtypes("number").to_numpy(float)
    return np.nan_to_num(values)


def _rows_set_the_size(values: Floats) -> bool:
    """Features differ in size far more than samples do."""
    sizes = np.arcsinh(values)
    return bool(values.size and sizes.mean(axis=1).var() > 0.7 * sizes.var())


def _are_counts(values: Floats) -> bool:
    """Whole and heavily skewed, which pixels, ratings and genotypes are not."""
    whole = values.size and values.min() >= 0 and not (values % 1).any()
    return bool(whole and values.max() > max(255, 10 * np.median(values)))
