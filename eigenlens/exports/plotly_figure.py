"""Figures for Python and notebooks. They call nobody, and have no button that uploads their data."""

import json
from typing import Any

import plotly.graph_objects as go
import plotly.io as pio

from eigenlens.analysis.analysis import Analysis
from eigenlens.exports.pictures import drawing, with_hover
from eigenlens.figures.printing.standalone import CONFIG, for_print

NOTEBOOK_HEIGHT = 520
PLOTLY_TYPE = "application/vnd.plotly.v1+json"


class OfflineFigure(go.Figure):  # type: ignore[misc]
    """Plotly's own, but for its default button that shares a chart through Plotly's cloud."""

    def show(self, *given: object, **named: object) -> object:
        return super().show(*given, **_without_cloud(named))

    def to_html(self, *given: object, **named: object) -> object:
        return super().to_html(*given, **_without_cloud(named))

    def write_html(self, *given: object, **named: object) -> object:
        return super().write_html(*given, **_without_cloud(named))

    _ipython_display_ = None  # so that a notebook asks the next method

    def _repr_mimebundle_(self, *given: object, **wishes: object) -> dict[str, object]:
        return {PLOTLY_TYPE: json.loads(self.to_json()) | {"config": CONFIG}}


def _without_cloud(named: dict[str, Any]) -> dict[str, object]:
    return named | {"config": CONFIG | (named.get("config") or {})}


def offline_figure(analysis: Analysis, name: str) -> OfflineFigure:
    printed = for_print(with_hover(drawing(analysis, name)[0], analysis), vector=False)
    return OfflineFigure(printed["data"], printed["layout"] | {"template": "none"}, skip_invalid=True)


def for_notebook(analysis: Analysis) -> dict[str, object]:
    """A front end that knows Plotly's type takes that; any other gets HTML with the library inside."""
    printed = for_print(with_hover(drawing(analysis)[0], analysis), str(analysis.summary), vector=False)
    printed["layout"]["height"] = NOTEBOOK_HEIGHT
    return {
        PLOTLY_TYPE: printed | {"config": CONFIG},
        "text/html": pio.to_html(
            printed, CONFIG, full_html=False, default_height=NOTEBOOK_HEIGHT, validate=False
        ),
    }
