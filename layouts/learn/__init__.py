"""The Learn view: the index of lessons, and the frame around a step's figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from string import ascii_lowercase

from dash import dcc, html

from eigenlens.core.messages import Message, plural, text, translated
from eigenlens.figures.sheet import Panel
from eigenlens.layouts import explore
from eigenlens.layouts.components.controls import Node, attributes
from eigenlens.layouts.components.frames import fitted_plot, pane, plot
from eigenlens.layouts.components.legend import legend
from eigenlens.lessons.lesson import Exhibit, Lesson, Measure, Step


def section() -> html.Section:
    space = [pane("lesson-space-head", className="head"), plot("lesson-space", text("The rows in 3D"))]
    sheet = [*fitted_plot("lesson", text("The lesson’s figure")), pane("lesson-cards")]
    figure = html.Div(
        [html.Div(sheet, className="sheet"), html.Div(space, className="panel space")], className="board"
    )
    words = html.Div([pane("lesson-words"), pane("lesson-controls")], className="words", tabIndex=0)
    parts = [words, pane("lesson-turn"), figure, pane("lesson-report", tabIndex=0)]
    return html.Section([pane("lesson-bar", className="toolbar"), *parts], className="view learn")


def welcome() -> list[Node]:
    about = text(
        "Short lessons, with something to move on every screen. Each figure is computed as you watch, "
        "and many steps can be rerun on your own table."
    )
    return [html.H2(text("Learn to read a projection")), html.P(about)]


def index(lessons: Sequence[tuple[Lesson, str]]) -> html.Div:
    """Each lesson comes with its link. The covers are drawn over the cards' areas."""
    return html.Div([_cover(lesson, href) for lesson, href in lessons], className="covers")


def _cover(lesson: Lesson, href: str) -> html.A:
    length = plural("{count} step", "{count} steps", len(lesson.steps))
    about = html.Div([html.H3(str(lesson.title)), html.P(str(lesson.blurb)), html.Small(str(length))])
    return html.A([html.Div(className="area"), about], href=href, className="panel")


def words(step: Step, own_data: bool, guess: int | None, answers: Sequence[str]) -> list[Node]:
    """`answers` are the links that choose each answer. A guess of 0 asks to see it without choosing."""
    parts: list[Node] = [html.H2(str(step.heading)), html.P(str(step.text))]
    if step.answers:
        parts += [_question(step, answers)] if guess is None else _outcome(step, guess)
    elif step.seen and own_data:
        parts.append(html.P(str(step.seen)))
    return [*parts, *(_maths(line) for line in step.maths.splitlines())]


def _question(step: Step, links: Sequence[str]) -> html.Div:
    pairs = zip(step.answers, links, strict=True)
    choices = [html.A(str(answer), href=href, className="answer") for answer, href in pairs]
    label = attributes(aria_label=text("Your prediction"))
    return html.Div(choices, className="answers", role="group", **label)


def _outcome(step: Step, guess: int) -> list[Node]:
    choices = [
        html.Div(str(answer), className=f"answer {'right' if number == step.right else 'wrong'}")
        for number, answer in enumerate(step.answers, 1)
        if number in (guess, step.right)
    ]
    verdict = text("Right.") if guess == step.right else text("Not quite.") if guess else ""
    explanation = html.P([html.B(verdict), " ", translated(step.seen)], role="status")
    return [html.Div(choices, className="answers"), explanation]


@cache
def _maths(latex: str) -> dcc.Markdown:
    """The formula is the lesson's own, never a user's. MathML needs no 2 MB of MathJax."""
    from latex2mathml.converter import convert

    markup = f"<div>{convert(latex, display='block')}</div>"
    return dcc.Markdown(markup, dangerously_allow_html=True, className="maths")


def cards(panels: Sequence[Panel], areas: str, veiled: bool) -> html.Div:
    rows = (areas or ascii_lowercase[: len(panels)]).split()
    style = {"--areas": " ".join(f'"{" ".join(row)}"' for row in rows)}
    drawn = []
    for panel, letter in zip(panels, ascii_lowercase, strict=False):
        area = html.Div("?" if veiled and panel.secret else None, className=f"area {panel.margins}")
        title = head(panel.title, panel.remark)
        drawn.append(html.Div([title, area], className="panel", style={"--area": letter}))
    return html.Div(drawn, className="cards", style=style)


def head(title: Message | str, remark: Message | str | None) -> html.Div:
    return html.Div([html.B(str(title)), html.Span(str(remark)) if remark else None], className="title")


def report(shown: Exhibit, veiled: bool) -> list[Node]:
    measures: Mapping[str, Measure] = {} if veiled else shown.measures
    numbers = [html.Div([html.Dt(str(each.label)), html.Dd(_formatted(each))]) for each in measures.values()]
    key = None
    if shown.legend and shown.legend.title:
        plain_groups = tuple(replace(group, value=None) for group in shown.legend.groups)
        key = html.Div(legend(replace(shown.legend, groups=plain_groups), None), className="legend")
    return [
        html.Div([html.Dl(numbers, className="measures") if numbers else None, key], className="outcome"),
        *explore.report(None, () if veiled else shown.notes),
    ]


def _formatted(measure: Measure) -> str:
    return f"{measure.value:z{measure.form}}{measure.unit}".replace("-", "−")
