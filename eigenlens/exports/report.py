"""One HTML file that holds all that it needs, and that its browser forbids to call anyone."""

from importlib.resources import files

import jinja2
from plotly.offline import get_plotlyjs

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.groups.grouping import heatmap_in_use
from eigenlens.analysis.rows import outliers
from eigenlens.core.messages import paragraph, text
from eigenlens.core.result import Statistic
from eigenlens.exports.apa_tables import feature_tables, main_tables
from eigenlens.exports.description import (
    all_notes,
    methods_paragraph,
    settings_of,
    shown_names,
    single_figures,
    spelled_figure,
    title_of,
)
from eigenlens.exports.formats import Export
from eigenlens.exports.pictures import drawing, with_hover
from eigenlens.figures.charts import charts_of
from eigenlens.figures.line_figures import line_figures
from eigenlens.figures.printing.standalone import CONFIG, for_print, light_theme


def report(analysis: Analysis) -> Export:
    picture, caption = drawing(analysis)
    charts = {name: chart.figure for name, chart in charts_of(analysis, analysis.statistics).items()}
    charts |= {name: draw(analysis).figure for name, draw in line_figures(analysis).items()}
    if outliers.in_use(analysis):
        charts["outliers"] = with_hover(drawing(analysis, "outliers")[0], analysis)
    figures = {"projection": with_hover(picture, analysis), **charts}
    heatmap_notes = None
    if heatmap_in_use(analysis.display):
        figures["heatmap"], heatmap_notes = drawing(analysis, "heatmap")
    quality = analysis.quality
    page = jinja2.Template((files("eigenlens.assets") / "report.html").read_text("utf-8"), autoescape=True)
    words = page.render(
        language=analysis.language,
        theme=light_theme(),
        title=title_of(analysis),
        summary=analysis.summary,
        figures={name: for_print(figure, vector=False) for name, figure in figures.items()},
        caption=paragraph(caption),
        heatmap=heatmap_notes and paragraph(heatmap_notes),
        config=CONFIG,
        plotly=get_plotlyjs(),
        methods=methods_paragraph(analysis),
        notes=all_notes(analysis),
        verdict=quality.summary,
        scored=text("These scores are of {names}.", names=shown_names(analysis)),
        scores=list(map(_figure, quality.statistics.values())),
        statistics=list(map(_figure, single_figures(analysis).values())),
        tables=[*main_tables(analysis, any_ranking=True), *feature_tables(analysis)],
        settings=settings_of(analysis),
        headings={
            "methods": text("Methods"),
            "notes": text("Notes"),
            "quality": text("Quality"),
            "statistics": text("Statistics"),
            "settings": text("Settings"),
            "no_script": text("The figures need JavaScript."),
        },
    )
    return Export(words.encode())


def _figure(statistic: Statistic) -> tuple[object, str, object]:
    return statistic.label, spelled_figure(statistic), statistic.help or ""
