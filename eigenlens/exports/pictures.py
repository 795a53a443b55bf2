"""An analysis's figures, as Plotly figures and as image files."""

import textwrap
from dataclasses import replace
from typing import Literal

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.follow_ups import answers_for_picture
from eigenlens.analysis.rows import outliers
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.notes import is_about
from eigenlens.data.inference.prose import prose_columns
from eigenlens.exports.formats import Export, Image
from eigenlens.figures.charts import charts_of
from eigenlens.figures.colours import cell_text
from eigenlens.figures.common import Figure, plain, unpacked
from eigenlens.figures.heatmap import heatmap
from eigenlens.figures.line_figures import line_figures
from eigenlens.figures.printing.image_size import drawing_size
from eigenlens.figures.printing.printed_legend import with_room_for_key
from eigenlens.figures.printing.standalone import bitmap_notes, for_print, pane_in_print
from eigenlens.figures.projection.density import Window
from eigenlens.figures.projection.picture import full_picture
from eigenlens.figures.projection.scatter import SMALLEST_PLOT, scatter

NOT_FLAT = message("This figure cannot be a PDF. Choose SVG or PNG, or a single plot in 2D.")


def drawing(
    analysis: Analysis, name: str = "projection", pane: Window | None = None
) -> tuple[Figure, list[Message]]:
    """A figure, and the notes on how it is drawn. Names are placed for the size of the `pane`."""
    if name in outliers.FIGURES and (reason := outliers.refusal(analysis)):
        raise InputError(reason)
    if name in ("projection", "raw", *outliers.FIGURES):
        analysis = analysis.with_display(replace(analysis.display, show=name))
    if name in ("projection", "raw", "outliers"):
        picture = full_picture(analysis, answers_for_picture(analysis))
        # A file has no server to ask for the points behind a density.
        still = message("The rows are drawn as a density, being too many for single points.")
        return scatter(picture.cloud, "", pane), [
            still if is_about(note, "density") else note for note in picture.notes
        ]
    if name == "heatmap" and (drawn := heatmap(analysis, pane)):
        return drawn.figure, list(drawn.notes)
    if name in (spectra := line_figures(analysis)):
        lines = spectra[name](analysis)
        return lines.figure, list(lines.notes)
    offered = charts_of(analysis, analysis.statistics)
    if name not in offered:
        problem = message(
            "{method} has no figure “{name}”. It has {names}.",
            method=analysis.method.title,
            name=name,
            names=listing(["projection", *offered, *spectra, "heatmap", "outliers"]),
        )
        raise InputError(problem)
    return offered[name].figure, []


def with_hover(figure: Figure, analysis: Analysis) -> Figure:
    """Names the row under the pointer, which on the page is the server's work."""
    table, data = analysis.table, []
    for trace in figure["data"]:
        if trace.get("hoverinfo") == "none" and isinstance(packed := trace.get("customdata"), dict):
            rows = unpacked(packed)
            lines = [table.row_labels(rows)]
            if (label := analysis.result.plan.label) is not None:
                lines.append(table.title(label, cell_text(cell)) for cell in table.column(label).iloc[rows])
            words = ["<br>".join(map(plain, each)) for each in zip(*lines, strict=True)]
            for name in prose_columns(table)[:1]:
                cells = (
                    textwrap.wrap(cell_text(each), 60, max_lines=12) for each in table.frame[name].iloc[rows]
                )
                words = [
                    "<br>".join([*map(plain, cell), rest]) for cell, rest in zip(cells, words, strict=True)
                ]
            trace = {**trace, "hovertext": words, "hoverinfo": "text"}
        data.append(trace)
    return {**figure, "data": data}


def png(analysis: Analysis, image: Image) -> Export:
    return _image(analysis, image, "png")


def svg(analysis: Analysis, image: Image) -> Export:
    return _image(analysis, image, "svg")


def pdf(analysis: Analysis, image: Image) -> Export:
    """Matplotlib draws it, so it needs no browser. Its legend goes under the plot."""
    from eigenlens.figures.printing.raster import notes_on_fonts, rasterised

    size = drawing_size(image.width, image.height)
    figure, notes = _zoomed(analysis, image, int(size["width"]), int(size["height"]))
    if "scene" in figure["layout"]:
        raise InputError(NOT_FLAT)
    margin = figure["layout"]["margin"]
    width, height = size["width"] - margin["l"] - margin["r"], size["height"] - margin["t"] - margin["b"]
    drawn = rasterised(figure, max(SMALLEST_PLOT, int(width)), max(SMALLEST_PLOT, int(height)), "pdf")
    return Export(drawn.content, notes_on_fonts([drawn]), tuple(notes))


def fitted(analysis: Analysis, image: Image) -> tuple[Figure, list[Message], dict[str, float]]:
    """With its names placed for what the legend leaves of the image; and the size to draw it at."""
    figure, notes = drawing(analysis, image.figure)
    size = with_room_for_key(figure, drawing_size(image.width, image.height))
    if any(map(figure["layout"].get("meta", {}).get, ("groups_named", "lines"))):
        pane = pane_in_print(figure, size)
        figure = _zoomed(analysis, image, pane.width, pane.height)[0]
    return figure, notes, size


def _zoomed(analysis: Analysis, image: Image, width: int, height: int) -> tuple[Figure, list[Message]]:
    (left, right), (bottom, top) = image.zoom or ((0, 1), (0, 1))
    pane = Window((left, right), (bottom, top), width, height, "" if image.zoom else None)
    figure, notes = drawing(analysis, image.figure, pane)
    for name, (low, high) in zip(("xaxis", "yaxis"), image.zoom, strict=False):
        figure["layout"][name]["autorangeoptions"] = {"minallowed": low, "maxallowed": high}
    return figure, notes


def _image(analysis: Analysis, image: Image, kind: Literal["png", "svg"]) -> Export:
    """Plotly draws in a browser, which kaleido drives."""
    figure, notes, size = fitted(analysis, image)
    size |= {"scale": 1} if kind == "svg" else {}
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
            for_print(figure, height=size["height"]), opts={"format": kind, **size}, kopts={"mathjax": False}
        )
    except (ChromeNotFoundError, BrowserFailedError, BrowserClosedError) as error:
        problem = message(
            "Images need Chrome or Chromium, and none would start. Install one, or run kaleido_get_chrome. "
            "The dashboard’s Export menu needs nothing."
        )
        raise InputError(problem) from error
    except (KaleidoError, TimeoutError) as error:
        raise InputError(message("The browser could not draw the figure. Try another size.")) from error
    return Export(drawn, bitmap_notes(figure) if kind == "svg" else (), tuple(notes))
