"""The Compare view: its tools, its cards and the table of scores."""

from collections.abc import Mapping, Sequence

from dash import html

from eigenlens.analysis.scores.comparison import USUAL_SCORE
from eigenlens.analysis.scores.quality import SCORES
from eigenlens.core.messages import message, plural, text, translated
from eigenlens.core.parameters import Choice
from eigenlens.layouts.components.controls import Node, attributes, button, icon_button, segmented
from eigenlens.layouts.components.frames import pane
from eigenlens.layouts.components.panels import Panel, area, footer, head, note_mark, sheet
from eigenlens.layouts.explore.scores import format_score

MODE = Choice(
    name="compare.show",
    label=message("Comparison"),
    help=message("What to set side by side."),
    default="panels",
    options={
        "panels": message("Side by side"),
        "all": message("Try every method"),
        "check": message("Is this structure real?"),
    },
)
RANK_BY = Choice(
    name="compare.by",
    label=message("Rank by"),
    help=message("The score that decides the ranks."),
    default=USUAL_SCORE,
    options={name: label for name, (label, _) in SCORES.items()},
)
LETTERS_KEY, EDITED_KEY = "compare.panels", "compare.edit"


def section() -> html.Section:
    findings = pane("compare-findings", tabIndex=0, role="region", **attributes(aria_label=text("Scores")))
    body = html.Div([sheet("compare"), findings], className="body")
    return html.Section(
        [pane("compare-tools", className="toolbar"), body, footer("compare")], className="view compare"
    )


def tools(mode: str, actions: Sequence[Node] = ()) -> list[Node]:
    return [segmented(MODE, mode, MODE.options), html.Div(list(actions), className="tools")]


def link(label: str, href: str) -> html.A:
    return html.A(label, href=href, className="pill")


def selection(count: int) -> Node:
    if not count:
        return None
    label = plural("Clear {count:,} selected row", "Clear {count:,} selected rows", count)
    return button(str(label), "selected", None, className="pill")


def name_of(panel: Panel, letter: str = "") -> html.Span:
    badge = html.Span(letter.upper(), className="letter") if letter else None
    return html.Span(
        [badge, html.B(str(text("Unknown method") if panel.state.problem else panel.state.method.title))]
    )


def card(
    panel: Panel, settings: str, href: str, letter: str = "", *, edited: bool = False, others: str = ""
) -> html.Div:
    """With a `letter` the panel can be edited. With the letters of the `others` it can be removed."""
    title = str(panel.state.method.title)
    opening = text("Open {method} in Explore", method=title)
    actions: list[Node] = [
        note_mark(panel),
        html.A(href=href, className="icon open", title=opening, **attributes(aria_label=opening)),
    ]
    name: Node = html.Span(name_of(panel), className="name")
    way_out = None
    if letter:
        about = text("Edit panel {letter}: {method}", letter=letter.upper(), method=title)
        name = button(
            name_of(panel, letter),
            EDITED_KEY,
            letter,
            className="name",
            aria_label=about,
            title=about,
            aria_pressed=edited,
        )
        if panel.error and (key := f"{letter}.{panel.error.setting}") in panel.state.link:
            way_out = button(text("Reset it"), key, None, className="pill")
    if others:
        removal = text("Remove panel {letter}", letter=letter.upper())
        actions.append(icon_button("remove", removal, LETTERS_KEY, others, [f"{letter}.*"]))
    top = head(name, [html.Span(settings, title=settings)], *actions)
    link = attributes(data_link=href if panel.standing.about else None)
    return html.Div([top, area(panel.job, panel.error, way_out)], className="panel", **link)


def table(rows: Sequence[tuple[Node, Panel]], by: str) -> html.Table:
    """Each row has the panel's name. A score's heading ranks by it."""
    headings = [
        html.Th(
            button(str(label), RANK_BY.name, name, title=about),
            scope="col",
            **attributes(aria_sort="descending" if name == by else None),
        )
        for name, (label, about) in SCORES.items()
    ]
    top = html.Tr([html.Th(text("Place"), scope="col"), html.Th(text("Method"), scope="col"), *headings])
    rivals = [
        panel.standing.quality.scores for _, panel in rows if panel.standing.rank and panel.standing.quality
    ]
    highest = {name: format_score(name, max(each[name] for each in rivals)) for name in SCORES if rivals}
    body = [_row(name, panel, highest) for name, panel in rows]
    return html.Table([html.Thead(top), html.Tbody(body)], className="ranking")


def _row(name: Node, panel: Panel, highest: Mapping[str, str]) -> html.Tr:
    standing = panel.standing
    remark = panel.error.message if panel.error else standing.remark
    if standing.quality:
        formatted = {score: format_score(score, value) for score, value in standing.quality.scores.items()}
        cells = [
            html.Td(value, className="highest" if standing.rank and value == highest[score] else None)
            for score, value in formatted.items()
        ]
        heading = html.Th([name, html.Small(str(remark)) if remark else None], scope="row")
    else:
        waiting = text("Scoring…") if panel.finished else text("Computing…")
        reason = html.Span(str(remark or waiting), title=translated(remark))
        cells = [html.Td(reason, colSpan=len(SCORES), className="unscored")]
        heading = html.Th(name, scope="row")
    return html.Tr(
        [html.Td(standing.rank or "–"), heading, *cells], className=None if standing.rank else "unranked"
    )
