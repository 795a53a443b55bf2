"""The Export menu. It is the same for every view, so it costs the picture nothing; export.js works it."""

from dash import dcc, html

from eigenlens.core.messages import text
from eigenlens.figures.printing.image_size import HEIGHT, WIDTH
from eigenlens.layouts.components.controls import Node, attributes, dropdown
from eigenlens.layouts.components.frames import menu, pane


def header_menu() -> Node:
    files = {
        "coordinates.csv": (text("Coordinates"), text("With row names and annotations"), "CSV"),
        "workbook.xlsx": (text("Workbook"), text("Loadings for a paper, statistics, notes"), "Excel"),
        "results.docx": (text("Document"), text("Methods, figures and tables in APA style"), "Word"),
        "loadings.tex": (text("Loadings"), text("The table for a paper"), "LaTeX"),
        "report.html": (text("Report"), text("Figures and a methods paragraph"), "HTML"),
        "script.py": (text("Script"), text("Code that repeats this result"), "Python"),
        "analysis.eigenlens": (
            text("Save the analysis"),
            text("Drop the file on this page to reopen it"),
            ".eigenlens",
        ),
    }
    phrases = attributes(
        data_working=text("Preparing the file…"),
        data_failed=text("The file could not be made. Check that Eigenlens is still running, and try again."),
        data_undrawn=text("The browser could not draw an image this large. Try a smaller size."),
    )
    figures = {
        "explore": {
            "projection": text("Projection"),
            "scree": text("Scree chart"),
            "cumulative": text("Cumulative chart"),
            "shepard": text("Shepard diagram"),
        },
        "grid": {"grid": text("Grid")},
        "compare": {"compare": text("Comparison")},
    }
    contents = [
        _figure_form(),
        dcc.Store(id="export-figures", data=figures),
        html.Section(
            [
                html.H2(text("Results")),
                html.P(
                    text("For one panel’s tables, report or script, open it in Explore."),
                    className="help of-panels",
                ),
                html.P(text("These files are of the projection in Explore."), className="help elsewhere"),
                *(_file(name, *described) for name, described in files.items()),
            ]
        ),
        pane("export-news", role="status", **phrases),
    ]
    whole = menu("export", text("Export"), contents)
    whole.children[0].id = "export"
    return whole


def _figure_form() -> html.Section:
    sides = [
        html.Label(
            [
                html.Span(str(side.label)),
                dcc.Input(str(side.default), "text", inputMode="numeric", id=f"export-{side.name}"),
            ],
            className="inline",
            title=str(side.help),
        )
        for side in (WIDTH, HEIGHT)
    ]
    buttons = [
        html.Button(label, id={"image": kind}, type="button", className="pill")
        for kind, label in (("png", text("PNG image")), ("svg", text("SVG drawing")), ("pdf", "PDF"))
    ]
    return html.Section(
        [
            html.H2(text("Figure")),
            dropdown("export-figure", {}, None, text("Figure to export")),
            html.Div(sides, className="pair"),
            html.Div(buttons, className="pair"),
            html.P(text("On white, with its legend, at the current zoom."), className="help"),
        ],
        className="of-figure",
    )


def _file(name: str, title: str, about: str, kind: str) -> html.Button:
    return html.Button(
        [html.B(title), html.Small(kind), html.Span(about, className="help")],
        type="button",
        className="file",
        **attributes(data_action="download", data_file=name),
    )
