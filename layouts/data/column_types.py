"""What the columns stand for: the table's kind, codes for no answer, types, and the order of answers."""

from collections.abc import Sequence
from dataclasses import replace

from dash import html

from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import listing, message, plural, text
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.column_types import type_of
from eigenlens.data.options import KIND, MISSING_CODES, PIVOT
from eigenlens.layouts.components.controls import Node, button, command, select
from eigenlens.layouts.components.frames import labelled, menu
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.layouts.components.sidebar import kind_choice
from eigenlens.server.url_state import OF_THE_READING, ROLE_KEYS, UrlState

ORDERED, GUESSED = "ordered", "guessed"
MOST_SCALES, MOST_IGNORED, WIDEST_TO_PIVOT = 6, 30, 16
CODES = replace(MISSING_CODES, help=message("Numbers that count as missing, such as 9,99."))


def type_names() -> dict[str, str]:
    return {
        "number": text("Number"),
        "category": text("Category"),
        ORDERED: text("Ordered"),
        "text": text("Text"),
        "ignore": text("Ignore"),
        GUESSED: text("As guessed"),
    }


def types_of(table: Table) -> dict[str, str]:
    """As `type_of`, and quick for 100,000 columns."""
    return {
        name: "number" if dtype.kind == "f" else type_of(table, name) for name, dtype in table.dtypes.items()
    }


def scales_of(table: Table) -> dict[tuple[str, ...], list[str]]:
    """The columns that share each order of answers."""
    scales: dict[tuple[str, ...], list[str]] = {}
    for name, dtype in table.dtypes.items():
        if dtype.kind == "O" and dtype.ordered:
            scales.setdefault(tuple(dtype.categories), []).append(name)
    return scales


def menu_for_all(count: int) -> html.Details:
    title = plural("Set the type of {count:,} column", "Set the type of {count:,} columns", count)
    choices = [
        command(word, "type", [None, name], className="", data_action="closeMenu")
        for name, word in type_names().items()
    ]
    return menu("types", str(title), choices)


def panel(state: UrlState, dataset: str, shown: Sequence[str], at_fault: str | None) -> list[Node]:
    """A built-in table of measurements has nothing to mend."""
    table = state.table
    given = any(each.name in state.options for each in (KIND, PIVOT, MISSING_CODES))
    parts: list[Node] = []
    if given or state.kind != "measurements" or dataset not in BUILTINS:
        parts += [html.H2(text("The table")), kind_choice(state, "data")]
        if state.kind not in SQUARE:
            parts += [_pivot(state, table), *_codes(state, table, at_fault)]
    return [*parts, *(_types(table, shown) if table else ())]


def _pivot(state: UrlState, table: Table | None) -> html.Div | None:
    """Once it has been done, the other columns of the long table are gone."""
    clears = (*OF_THE_READING, *ROLE_KEYS)
    if pivot := state.options.get(PIVOT.name):
        label = text("Undo the pivot on “{name}”", name=pivot)
        return html.Div(button(label, PIVOT.name, None, clears=clears, className="link"), className="inline")
    if table is None or len(table.roles) > WIDEST_TO_PIVOT:
        return None
    if not (names := [name for name, each in types_of(table).items() if each == "category"]):
        return None
    options = {"": text("No")} | {name: table.title(name) for name in names}
    return labelled(PIVOT.label, select(PIVOT.name, options, "", PIVOT.label, clears, title=PIVOT.help))


def _codes(state: UrlState, table: Table | None, at_fault: str | None) -> list[Node]:
    """An emptied box goes back to the guess, so turning that off takes a button."""
    key, found = (
        MISSING_CODES.name,
        {code for each in table.missing_codes.values() for code in each} if table else set(),
    )
    control = parameter_control(CODES, state.options.get(key), tuple(found), at_fault=at_fault == key)
    return [control, button(text("Count them as numbers"), key, "", className="link") if found else None]


def _types(table: Table, shown: Sequence[str]) -> list[Node]:
    """The scales are those of the columns that are `shown`, so the search reaches any other."""
    scales = [each for each in scales_of(table).items() if set(each[1]) & set(shown)][:MOST_SCALES]
    parts: list[Node] = [html.H2(text("Order of answers"))] if scales else []
    parts += [_scale(table, answers, names, alone=len(scales) == 1) for answers, names in scales]
    if table.ignored:
        back = [
            command(name, "type", [name, GUESSED], title=text("Bring back {name}", name=name))
            for name in table.ignored[:MOST_IGNORED]
        ]
        about = text("They are in no export or shared copy. Click one to bring it back.")
        parts += [
            html.H2(text("Ignored columns")),
            html.Div(back, className="ignored"),
            html.P(about, className="help"),
        ]
    return parts


def _scale(table: Table, answers: Sequence[str], names: Sequence[str], alone: bool) -> html.Details:
    def line(answer: str) -> html.Li:
        label = text("Move “{answer}” up", answer=answer)
        up = command(None, "order", [names[0], answer], "icon up", aria_label=label, title=label)
        return html.Li(
            [html.Span(answer, title=answer), None if answer == answers[0] else up],
            id={"answer": answer, "of": names[0]},
        )

    title = html.Summary(str(listing(map(table.title, names), most=3)))
    reverse = command(text("Reverse"), "order", [names[0], None], "link")
    return html.Details(
        [title, html.Ol(list(map(line, answers))), reverse], open=alone, className="scale-order"
    )
