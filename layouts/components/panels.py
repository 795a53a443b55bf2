"""The cards that frame the subplots of Grid and Compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dash import html

from eigenlens.analysis.scores.comparison import USUAL_SCORE, Standing
from eigenlens.analysis.scores.quality import SCORES
from eigenlens.core.errors import InputError
from eigenlens.core.messages import paragraph, text
from eigenlens.core.result import Plan, Result
from eigenlens.layouts.components.controls import Node
from eigenlens.layouts.components.frames import fitted_plot, pane
from eigenlens.layouts.explore import unzoom, working
from eigenlens.layouts.explore.scores import format_score
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import UrlState


@dataclass(frozen=True, eq=False)
class Panel:
    """One recipe, and what is known of it so far."""

    state: UrlState
    job: Job[Result] | None = None
    error: InputError | None = None
    standing: Standing = field(default_factory=Standing)

    @property
    def finished(self) -> bool:
        return bool(self.error or (self.job and self.job.finished))

    @property
    def kept(self) -> str:
        """Its share of neighbours kept, once that is known."""
        quality = self.standing.quality
        share = quality and format_score(USUAL_SCORE, quality.scores[USUAL_SCORE])
        return text("{share} kept", share=share) if share else ""

    @property
    def plan(self) -> Plan | None:
        return self.job.plan if self.job else None


def sheet(name: str) -> html.Div:
    """The figure `name`, over the cards that give its subplots their places."""
    layers = [*fitted_plot(name, text("One scatter plot for each panel")), pane(f"{name}-panels"), unzoom()]
    return html.Div(html.Div(layers, className="sheet"), className="canvas")


def footer(name: str) -> html.Div:
    return html.Div(
        [pane(f"{name}-legend", className="legend"), pane(f"{name}-notes")], className="report", tabIndex=0
    )


def usual_columns(count: int) -> int:
    return count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4


def arranged(cards: Sequence[Node], columns: int | None = None) -> html.Div:
    count = len(cards)
    columns = columns or usual_columns(count)
    return html.Div(
        list(cards), className="panels", style={"--columns": columns, "--rows": -(-count // columns)}
    )


def head(title: Node, details: list[Node], *beside: Node) -> html.Div:
    lines = [html.Div([title, *beside], className="first"), html.Div(details, className="second")]
    return html.Div(lines, className="head")


def area(job: Job[object] | None, error: InputError | None, way_out: Node = None) -> html.Div:
    """The subplot's place. Until there is a picture, it says why not."""
    state = None
    if error:
        state = html.P([html.Span(str(error.message)), way_out], className="refused")
    elif not (job and job.finished):
        state = html.P([html.Span(className="spinner"), html.Span(working(job.progress if job else None))])
    return html.Div(state, className="area")


def note_mark(panel: Panel) -> html.Span | None:
    """Of the method's own notes."""
    notes = panel.standing.about.result.reduction.notes if panel.standing.about else ()
    return html.Span(className="has-notes", title=paragraph(notes)) if notes else None


def score_mark(panel: Panel, best: bool) -> html.Span | None:
    if not (score := panel.kept):
        return None
    return html.Span(
        text("Best: {score}", score=score) if best else score,
        className="score best" if best else "score",
        title=str(SCORES[USUAL_SCORE][1]),
    )
