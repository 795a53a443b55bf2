"""The likely next step, offered under the plot and taken with one click."""

from collections.abc import Mapping

from dash import html

from eigenlens.analysis.display import AXES, NAMES
from eigenlens.core.messages import plural, text, translated
from eigenlens.core.result import Statistic
from eigenlens.figures.common import statistic_text
from eigenlens.layouts.components.controls import Children, Node, button, upload_button
from eigenlens.layouts.data import OF_THE_ANNOTATIONS, OF_THE_READING, ROLE_KEYS


def on_factors(statistics: Mapping[str, Statistic], fitted: int) -> Children:
    kmo, bartlett = statistics["kmo"], statistics["bartlett_p"]
    p = statistic_text(bartlett, bartlett.value)
    tests = text("KMO {kmo:.2f}, Bartlett’s p {p}", kmo=kmo.value, p=p if "<" in p else f"= {p}")
    if kmo.value < 0.5 or bartlett.value > 0.05:
        verdict = text("The features do not suit factor analysis ({tests}).", tests=tests)
    elif kmo.value < 0.7:
        verdict = text("The features barely suit factor analysis ({tests}).", tests=tests)
    else:
        verdict = text("The features suit factor analysis ({tests}).", tests=tests)
    parts: list[Node] = [html.Span(verdict, title=translated(kmo.help))]
    if suggested := statistics.get("suggested_factors"):
        count = suggested.value
        said = text("Parallel analysis suggests {count}.", count=count)
        parts.append(html.Span(said, title=translated(suggested.help)))
        if count not in (0, fitted):
            label = plural("Fit {count} factor", "Fit {count} factors", count)
            parts.append(button(str(label), "components", str(count), clears=AXES, className="link"))
    return parts


def transpose() -> list[Node]:
    return [
        html.Span(text("Each point is a row. Are your samples the columns, as in genes × samples?")),
        button(
            text("Transpose"), "transpose", "true", clears=[*OF_THE_READING, *ROLE_KEYS], className="link"
        ),
    ]


def normalise() -> list[Node]:
    steps = {"log": "true", "scale": "none"}
    return [
        html.Span(text("These look like raw counts, so the picture may mostly show each row’s total.")),
        button(text("Use log counts per million"), "normalize", "cpm", sets=steps, className="link"),
    ]


def add_sample_sheet() -> list[Node]:
    return [
        html.Span(text("Do you have the samples’ groups in another file?")),
        upload_button(text("Add a sample sheet"), "annotations", OF_THE_ANNOTATIONS, "link"),
    ]


def name_points() -> Node:
    return button(text("Show the points’ names"), NAMES.name, "true", className="link")
