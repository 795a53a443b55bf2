"""The Data view: how the file was read, and how the table is prepared."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dash import html

from eigenlens.analysis.display_options import AXES
from eigenlens.analysis.overview import Glimpse
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, plural, text
from eigenlens.core.notes import Remedy, is_about
from eigenlens.core.parameters import Choice, Parameter, Switch
from eigenlens.core.result import Plan
from eigenlens.core.table import Role, Table
from eigenlens.data.options import (
    ANNOTATIONS_READING,
    ANNOTATIONS_SHEET,
    OBSERVATIONS,
    OMIT,
    PREPARATION,
    SCALE,
    TABLE_READING,
)
from eigenlens.data.preprocessing.coded_columns import CODING
from eigenlens.layouts import explore
from eigenlens.layouts.components.controls import (
    Children,
    Node,
    attributes,
    box,
    button,
    select,
    switch,
    upload_button,
)
from eigenlens.layouts.components.frames import heading_with_help, labelled, pane
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.layouts.components.remedies import changes_of
from eigenlens.server.url_state import OF_THE_READING, ROLE_KEYS, VIEW, Changes, UrlState

STEPS = tuple(each for each in PREPARATION if each.name not in ROLE_KEYS)
OF_SPECTRA = ("snv", "derivative", "window")
NEVER_GUESSED = ("transpose", "size", "noise")
OF_THE_ANNOTATIONS = (
    "color",
    "shape",
    "supplementary",
    "focus",
    "data.*",
    *AXES,
    *(each.name for each in ANNOTATIONS_READING.values()),
)
BEFORE_ANNOTATIONS = tuple(key for key in OF_THE_ANNOTATIONS if key != "supplementary")
"""What a first file of annotations resets. It takes no column away, so those that were drawn stay."""


def section() -> html.Section:
    table = html.Div(
        [pane("data-table"), pane("data-report", className="report", tabIndex=0)], className="table-and-notes"
    )
    features = html.Div(
        [html.H2(text("Features")), pane("data-search"), pane("data-picker")], className="features"
    )
    return html.Section(
        [pane("data-reading"), html.Div([table, features], className="sheets")], className="view data"
    )


def settings() -> html.Section:
    """The left pane's part of this view."""
    return html.Section(
        [
            pane("data-annotations"),
            pane("data-columns"),
            heading_with_help(text("Preparation, in this order")),
            pane("data-steps"),
        ],
        className="of-data",
    )


def guesses(state: UrlState, used: Mapping[str, object], sheets: Sequence[str]) -> html.Div:
    """`used` has the value of each option that applies, or None where reading failed before guessing it."""
    offered = [each for each in TABLE_READING if each.name in (*used, *state.options, "transpose")]
    choices, switches = list[Node](), list[Node]()
    for each in offered:
        control = _guess(each, state.options.get(each.name), used.get(each.name), sheets)
        (switches if isinstance(each, Switch) else choices).append(control)
    given = [each.name for each in offered if each.name in state.options and each.name not in NEVER_GUESSED]
    if given:
        switches.append(
            button(text("Guess again"), given[0], None, clears=[*given, *OF_THE_READING], className="link")
        )
    elif len(offered) == 1:
        switches.append(
            html.Span(
                text("To use cells of your own, copy them in a spreadsheet and paste them on this page."),
                className="help",
            )
        )
    rows = [html.Div(row, className="tools") for row in (choices, switches) if row]
    return html.Div(
        rows, className="toolbar", role="group", **attributes(aria_label=text("How the table is read"))
    )


def _guess(option: Parameter, given: str | None, used: object, sheets: Sequence[str]) -> Node:
    name, value = option.name, given if used is None else option.format(used)
    # What was right for one sheet says nothing of the next.
    is_sheet = name in ("sheet", ANNOTATIONS_SHEET.name)
    kin = TABLE_READING if name == "sheet" else ANNOTATIONS_READING.values()
    others = [each.name for each in kin if is_sheet]
    clears, label = [*OF_THE_READING, *others], option.label
    style = "inline" if given is None else "inline given"
    if isinstance(option, Switch):
        control = switch(name, value == "true", label, clears, shown=True, title=option.help)
        return html.Div(control, className=style)
    if isinstance(option, Choice) or is_sheet:
        options = dict(option.options) if isinstance(option, Choice) else {sheet: sheet for sheet in sheets}
        unknown = {} if value in options else {value or "": value or text("auto")}
        control = select(name, {**unknown, **options}, value or "", label, clears, title=option.help)
    else:
        hint = text("auto")
        control = box(
            name, value or "", label, clears, placeholder=hint, inputmode="numeric", title=option.help
        )
    return labelled(label, control, style)


def annotations(state: UrlState, name: str | None, joined: Table | None, file: Glimpse) -> Children:
    """`name` is the second file's, and `joined` the table with its columns, if they could be joined.

    `file` is the second file, or the table's own while there is none.
    """
    if not state.annotations and ANNOTATIONS_SHEET.name not in state.options:
        face: list[Node] = [html.B(text("Add annotations")), text("joined by row name")]
        chooser = upload_button(face, "annotations", BEFORE_ANNOTATIONS)
        own = joined.reading.get("sheet") if joined else None
        if not (others := {sheet: sheet for sheet in file.sheets if sheet != own}):
            return chooser
        label = text("Join another sheet of this workbook")
        sheets = select(ANNOTATIONS_SHEET.name, {"": label, **others}, "", label, clears=BEFORE_ANNOTATIONS)
        return [chooser, html.Div(sheets, className="other-sheets")]
    if joined is None:
        outcome = text("Not joined")
    elif count := sum(is_about(note, "annotations") for note in joined.notes):
        outcome = str(
            plural(
                "Joined, with {count} note below the table",
                "Joined, with {count} notes below the table",
                count,
            )
        )
    else:
        outcome = text("Joined: every row has its match")
    remove = button(
        text("Remove"),
        "annotations",
        None,
        clears=OF_THE_ANNOTATIONS,
        className="pill",
        aria_label=text("Remove the annotations"),
    )
    about = html.Div([html.B(name or text("Annotations"), title=name), html.P(outcome, className="help")])
    used = joined.reading if joined else {}
    controls = [
        _guess(replace(each, name=own.name), state.options.get(own.name), used.get(own.name), file.sheets)
        for each in TABLE_READING
        if each.name in file.options and (own := ANNOTATIONS_READING.get(each.name))
    ]
    how = html.Details(
        [html.Summary(text("How the annotations are read")), *controls],
        className="second-reading",
        open=not joined,
    )
    return [html.Div([about, remove], className="joined"), how if controls else None]


def steps(state: UrlState, plan: Plan | None, roles: Mapping[str, Role], at_fault: str | None) -> html.Div:
    features = max(list(roles.values()).count("feature"), len(plan.features) if plan else 0)
    used = {**plan.settings, "top": len(plan.features)} if plan else {}
    if used.get(CODING.name) in ("mca", "famd"):
        del used["missing"]  # Unasked, a missing answer is a category, which none of the choices says.
    controls = [
        parameter_control(
            each,
            state.options.get(each.name),
            used.get(each.name),
            features if features and each is not OBSERVATIONS else None,
            clears=[*AXES, *(other.name for other in STEPS if each.name in other.when)],
            at_fault=each.name == at_fault,
        )
        for each in STEPS
        if each.name in state.options or _is_offered(each, state, used.get(CODING.name))
    ]
    none = html.P(text("A matrix is used as it is."), className="help")
    return html.Div(controls or none, className="steps")


def _is_offered(step: Parameter, state: UrlState, coding: object) -> bool:
    """Rows are left out by selecting them in the plot, so that step shows only once there are some."""
    if state.kind in SQUARE or step is OBSERVATIONS:
        return step is OBSERVATIONS and state.kind == "correlations"
    if coding and step.name != "missing" and (coding != "ca" or step is SCALE):
        return False
    if step.name in OF_SPECTRA:
        return state.kind == "spectra" and step.applies(state.options)
    return step is not OMIT


def report(size: str | None, table: Table, notes: Sequence[Message]) -> html.Div:
    rows, columns = len(table.frame), len(table.roles)
    as_read = text(
        "{rows} × {columns}, not yet ready to project",
        rows=plural("{count:,} row", "{count:,} rows", rows),
        columns=plural("{count:,} column", "{count:,} columns", columns),
    )
    return html.Div(explore.report(size or as_read, notes))


def refused_upload(problem: Message, remedies: Sequence[Remedy], mendable: UrlState | None) -> Children:
    """The file is not in the address yet, so each way in is a whole link."""
    if mendable is None:
        return str(problem)
    ways: list[tuple[object, Changes]] = [(each.label, changes_of(each)) for each in remedies]
    ways = ways or [(text("Open it in the Data view"), {VIEW.name: "data"})]
    links = [html.A(str(label), href=mendable.href(**changes), className="pill") for label, changes in ways]
    return [html.Span(str(problem)), *links]
