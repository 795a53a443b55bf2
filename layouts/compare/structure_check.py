"""The verdict of the structure check, and the cards of its pictures."""

from dash import html

from eigenlens.analysis.scores.structure import Verdict
from eigenlens.core.messages import text
from eigenlens.layouts.components.controls import Node, attributes
from eigenlens.layouts.components.panels import area, head
from eigenlens.server.jobs.job import Job


def card(title: str, subtitle: str, job: Job[object], kind: str) -> html.Div:
    top = head(html.B(title), [html.Span(subtitle, title=subtitle)])
    return html.Div([top, area(job, job.error)], className=f"panel {kind}")


def pending() -> html.Div:
    about = text(
        "The same recipe is being run on shuffled copies of the table. They hold the same values but no "
        "relationships, so whatever shows in them comes from chance and from the method."
    )
    return html.Div(
        [html.H2(text("Verdict")), html.H3(text("Checking…")), html.P(about)], className="verdict"
    )


def verdict(found: Verdict) -> html.Div:
    figures, meaning, seeds = found.sentences
    return html.Div(
        [
            html.H2(text("Verdict")),
            html.H3(str(found.headline)),
            _strip(found),
            html.P(str(figures)),
            html.H2(text("What it means")),
            html.P(str(meaning)),
            html.H2(text("Other seeds")),
            html.P(str(seeds)),
        ],
        className="verdict",
        **attributes(data_outcome=found.outcome),
    )


def _strip(found: Verdict) -> Node:
    """The statistic of each copy and of the real table, along one line."""
    values = (found.real, *found.shuffled)
    low, high = min(values), max(values)

    def dot(value: float, kind: str) -> html.I:
        along = (value - low) / (high - low) if high > low else 0.5
        return html.I(className=kind, style={"left": f"{along:.1%}"})

    line = html.Div(
        [*(dot(value, "copy") for value in found.shuffled), dot(found.real, "real")], className="line"
    )
    ends = [html.Span(f"{low:z.1%}"), html.Span(str(found.measure)), html.Span(f"{high:z.1%}")]
    key = [
        html.Span(text("Shuffled copies"), className="copy"),
        html.Span(text("Your data"), className="real"),
    ]
    return html.Div(
        [html.P(key, className="key"), line, html.P(ends, className="ends")],
        className="strip",
        **attributes(aria_hidden=True),
    )
