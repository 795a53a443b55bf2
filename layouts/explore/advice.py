"""The likely next step, offered under the plot and taken with one click."""

from dash import html

from eigenlens.analysis.display import AXES, NAMES, SUPPLEMENTARY
from eigenlens.analysis.suitability import Suitability
from eigenlens.core.messages import plural, text
from eigenlens.layouts.components.controls import Children, Node, button, upload_button
from eigenlens.layouts.data import OF_THE_ANNOTATIONS
from eigenlens.server.url_state import OF_THE_METHOD


def on_factors(found: Suitability, fitted: int) -> Children:
    parts: list[Node] = [html.Span(str(found.verdict))]
    if (count := found.suggested_factors) is not None:
        parts.append(html.Span(text("Parallel analysis suggests {count}.", count=count)))
        if count not in (0, fitted):
            label = plural("Fit {count} factor", "Fit {count} factors", count)
            parts.append(
                button(
                    str(label), "components", str(count), clears=[*AXES, "name.*", "flip"], className="link"
                )
            )
    return parts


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


def ordinate(named: bool) -> list[Node]:
    sets = {"variant": "nonmetric", "metric": "braycurtis", SUPPLEMENTARY.name: "true"}
    sets |= {NAMES.name: "true"} if named else {}
    label = text("Map them by NMDS of Bray–Curtis distances")
    return [
        html.Span(text("These look like abundances, as of species at sites.")),
        button(label, "method", "mds", clears=[*OF_THE_METHOD, "scale"], sets=sets, className="link"),
    ]


def add_environment() -> list[Node]:
    clears = [key for key in OF_THE_ANNOTATIONS if key != SUPPLEMENTARY.name]
    return [
        html.Span(text("Do you have the sites’ environment in another file?")),
        upload_button(text("Add it"), "annotations", clears, "link"),
    ]


def name_points() -> Node:
    return button(text("Show the points’ names"), NAMES.name, "true", className="link")
