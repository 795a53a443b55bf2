"""Fills the Outliers tab's panes of the limits and of new rows."""

from dataclasses import replace

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.follow_ups import Answers
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.rows.new_rows import asked_of, new_rows_of
from eigenlens.callbacks.context import RequestContext
from eigenlens.core.kinds import SQUARE
from eigenlens.exports.pictures import with_hover
from eigenlens.figures.common import Figure
from eigenlens.figures.contributions import contribution_lines
from eigenlens.figures.projection.marks import MOST_MARKERS
from eigenlens.figures.projection.picture import full_picture
from eigenlens.figures.projection.scatter import scatter
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import outliers as layout


def fill_limits(context: RequestContext, analysis: Analysis) -> Children:
    fitted, new, later = outliers.fitted_check(analysis), new_rows_of(analysis), outliers.new_check(analysis)
    if not fitted or (asked_of(analysis) and (new is None or (len(new.rows) and not later))):
        return layout.pending()
    display = replace(analysis.display, show="outliers", x=None, y=None, z=None, names=False)
    opened = Answers(point=display.point and display.point - 1)
    cloud = full_picture(replace(analysis, display=display), opened).cloud
    # A density image is made for the main pane, and shrinks here.
    size = 6 if len(cloud.rows) > MOST_MARKERS else min(6, 14 / len(cloud.rows) ** 0.18)
    guides = [replace(each, name="") for each in cloud.extras.guides]
    cloud = replace(cloud, point_size=size, extras=replace(cloud.extras, named=(), guides=guides))
    parts = layout.limits(
        analysis, fitted, new, later, _small(with_hover(scatter(cloud), analysis)), context.theme
    )
    if analysis.table.kind == "spectra":
        parts += layout.lines(
            analysis, _small(contribution_lines(analysis).figure, titled=False), context.theme
        )
    return [*parts, *layout.details(analysis, fitted, later)]


def fill_new_rows(context: RequestContext, analysis: Analysis) -> Children:
    if analysis.table.kind in SQUARE and not analysis.new_rows:
        return None
    return layout.new_rows(analysis, new_rows_of(analysis))


def _small(figure: Figure, *, titled: bool = True) -> Figure:
    plan = figure["layout"] | {"margin": {"l": 8, "r": 8, "t": 4, "b": 4}, "dragmode": False}
    for name in ("xaxis", "yaxis"):
        title = plan[name]["title"] | {"font": {"size": 11}, "standoff": 4} if titled else None
        plan[name] = plan[name] | {"title": title, "fixedrange": True, "nticks": 5, "automargin": True}
    return figure | {"layout": plan}
