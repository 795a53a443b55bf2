"""An analysis's figures, as Plotly figures and as image files."""

from base64 import b64decode
from typing import Literal

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.figures import charts
from eigenlens.figures.colours import cell_text
from eigenlens.figures.common import Figure, axis, plain
from eigenlens.figures.density import DENSITY_NOTE
from eigenlens.figures.image_size import drawing_size
from eigenlens.figures.printing import bitmap_notes, for_print


def chart_figures(analysis: Analysis) -> dict[str, Figure]:
    """The scree chart or what stands in for it, and the cumulative chart, with titles on their axes."""
    reduction, component = analysis.result.reduction, text("Component")
    kept, found = analysis.shown, {}
    if spectrum := reduction.spectrum:
        lines = [each for each in analysis.statistics.values() if each.dimensions == ("spectrum",)]
        joint = analysis.method.axes == "joint"
        lit = range(reduction.components) if joint else kept
        found["scree"] = _titled(charts.scree(spectrum, lit, lines), component, spectrum.title)
        for line, trace in zip(lines, found["scree"]["data"][1:], strict=True):
            trace |= {"name": plain(line.label), "showlegend": True}
            found["scree"]["layout"] |= {"showlegend": True, "legend": {"x": 1, "xanchor": "right"}}
        if added := charts.accumulation(reduction, joint):
            found["cumulative"] = _titled(
                charts.cumulative(added.shares, added.thresholds), component, added.title
            )
    elif (diagnostic := reduction.diagnostic) and diagnostic.steps is None:
        found["scree"] = _titled(charts.bars(diagnostic.values, kept), component, diagnostic.title)
    elif diagnostic and diagnostic.steps is not None:
        found["scree"] = _titled(
            charts.curve(diagnostic.steps.tolist(), diagnostic.values), "", diagnostic.title
        )
    return found


def chart_named(analysis: Analysis, name: str) -> Figure:
    offered = chart_figures(analysis)
    if name not in offered:
        problem = message(
            "{method} has no figure “{name}”. It has {names}.",
            method=analysis.method.title,
            name=name,
            names=listing(["projection", *offered]),
        )
        raise InputError(problem)
    return offered[name]


def caption_of(analysis: Analysis) -> list[Message]:
    """The page's notes on its picture. A file has no server to ask for the points behind a density."""
    still = message("The rows are drawn as a density, being too many for single points.")
    return [still if note.template == DENSITY_NOTE.template else note for note in analysis.caption]


def with_hover(figure: Figure, analysis: Analysis) -> Figure:
    """Names the row under the pointer, which on the page is the server's work."""
    table, data = analysis.table, []
    for trace in figure["data"]:
        if trace.get("hoverinfo") == "none" and isinstance(packed := trace.get("customdata"), dict):
            rows = np.frombuffer(b64decode(packed["bdata"]), f"<{packed['dtype']}")
            names = table.frame.index[rows] if table.named_rows else rows + 1
            lines = [names]
            if (label := analysis.result.plan.label) is not None:
                lines.append(table.title(label, cell_text(cell)) for cell in table.frame[label].iloc[rows])
            words = ["<br>".join(map(plain, each)) for each in zip(*lines, strict=True)]
            trace = {**trace, "hovertext": words, "hoverinfo": "text"}
        data.append(trace)
    return {**figure, "data": data}


def png(analysis: Analysis) -> Export:
    return _image(analysis, "png")


def svg(analysis: Analysis) -> Export:
    return _image(analysis, "svg")


def _image(analysis: Analysis, kind: Literal["png", "svg"]) -> Export:
    """Plotly draws in a browser, which kaleido drives."""
    figure = analysis.picture
    assert figure is not None
    size = drawing_size(*analysis.image_size) | ({"scale": 1} if kind == "svg" else {})
    try:
        import kaleido
        from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError, KaleidoError
    except ImportError as error:
        problem = message(
            "Images need the kaleido package: pip install kaleido. The dashboard’s Export menu needs nothing."
        )
        raise InputError(problem) from error
    try:
        # Left to itself, kaleido would fetch MathJax from the internet.
        drawn = kaleido.calc_fig_sync(
            for_print(figure), opts={"format": kind, **size}, kopts={"mathjax": False}
        )
    except (ChromeNotFoundError, BrowserFailedError, BrowserClosedError) as error:
        problem = message(
            "Images need Chrome or Chromium, and none would start. Install one, or run kaleido_get_chrome. "
            "The dashboard’s Export menu needs nothing."
        )
        raise InputError(problem) from error
    except (KaleidoError, TimeoutError) as error:
        raise InputError(message("The browser could not draw the figure. Try another size.")) from error
    return Export(drawn, (*caption_of(analysis), *(bitmap_notes(figure) if kind == "svg" else ())))


def _titled(figure: Figure, across: object, up: object) -> Figure:
    for name, title in (("xaxis", across), ("yaxis", up)):
        figure["layout"][name]["title"] = axis(title)["title"]
    return figure
