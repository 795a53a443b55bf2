"""The likely next step, offered under the plot and taken with one click."""

from collections.abc import Sequence

from dash import html

from eigenlens.analysis.display_options import AXES, NAMES, SHOW, STRONGEST, SUPPLEMENTARY
from eigenlens.analysis.suitability import Suitability
from eigenlens.core.messages import listing, plural, text
from eigenlens.layouts.components.controls import Node, button, upload_button
from eigenlens.layouts.data import BEFORE_ANNOTATIONS
from eigenlens.server.url_state import OF_THE_METHOD


def on_factors(found: Suitability, fitted: int) -> list[Node]:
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


def rank() -> Node:
    label = text("Rank by a composite score")
    return button(label, SHOW.name, "tables", clears=["table.*"], sets={"table": "ranking"}, className="link")


def fill_gaps() -> Node:
    return button(text("Rank the rows with gaps too, by filling them"), "missing", "model", className="link")


def normalise() -> list[Node]:
    steps = {"log": "true", "scale": "none"}
    return [
        html.Span(text("These look like raw counts, so the picture may mostly show each row’s total.")),
        button(text("Use log counts per million"), "normalize", "cpm", sets=steps, className="link"),
    ]


def add_sample_sheet() -> list[Node]:
    return [
        html.Span(text("Do you have the samples’ groups in another file?")),
        upload_button(text("Add a sample sheet"), "annotations", BEFORE_ANNOTATIONS, "link"),
    ]


def ordinate(named: bool, others: Sequence[str], excluded: str) -> list[Node]:
    """The `others` look like no species, and become the environment."""
    sets = {"variant": "nonmetric", "metric": "braycurtis", SUPPLEMENTARY.name: "true"}
    sets[STRONGEST.name] = "15"  # The species share the picture with the sites and their environment.
    sets |= {NAMES.name: "true"} if named else {}
    label = text("Map them by NMDS of Bray–Curtis distances")
    said = text("These look like abundances, as of species at sites.")
    if others:
        said = text("Apart from {names}, these look like abundances of species.", names=listing(others, 4))
        sets["exclude"] = excluded
    return [
        html.Span(said),
        button(label, "method", "mds", clears=[*OF_THE_METHOD, "scale"], sets=sets, className="link"),
    ]


def add_environment() -> list[Node]:
    return [
        html.Span(text("Do you have the sites’ environment in another file?")),
        upload_button(text("Add it"), "annotations", BEFORE_ANNOTATIONS, "link"),
    ]


def name_points() -> Node:
    return button(text("Show the points’ names"), NAMES.name, "true", className="link")
