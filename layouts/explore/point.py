"""One row: its card under the pointer, and its values, neighbours and reconstruction once it is opened."""

import sys
from collections.abc import Iterable, Sequence

import pandas as pd
from dash import html

from eigenlens.analysis.display_options import FIND, POINT
from eigenlens.analysis.rows.open_row import Neighbours
from eigenlens.core.messages import plural, text
from eigenlens.core.result import Plan
from eigenlens.core.table import Floats, Integers, Table, features_in
from eigenlens.data.inference.prose import prose_columns
from eigenlens.figures.colours import cell_text
from eigenlens.figures.common import shorten
from eigenlens.figures.projection.points import row_name
from eigenlens.figures.thumbnails import ink_image
from eigenlens.layouts.components.controls import Children, Node, button, command, icon_button
from eigenlens.layouts.components.frames import fold, subheading, waiting
from eigenlens.layouts.explore.linked_table import OPEN_TABLE
from eigenlens.reducers.numerics.metrics import METRICS

MOST_VALUES_ON_CARD = 14
MOST_VALUES = 200
VALUES_IN_SIGHT = 5
ROWS_IN_SIGHT = 5
LONGEST_TEXT = 1500
"""On a card or in a list, neither of which scrolls. An open row shows all of it."""


def hover_card(table: Table, row: int, first: Iterable[str]) -> list[Node]:
    """`first` names the columns that must be among those shown."""
    (columns, telling), name = _columns(table, row, first), row_name(table, row)
    texts, shown = _texts(table, row, LONGEST_TEXT), columns[: min(telling, MOST_VALUES_ON_CARD)]
    by_text = texts and not table.named_rows
    return [
        html.H3(texts.pop(0), className="prose") if by_text else html.H3(name),
        *(html.P(each, className="prose") for each in texts),
        _image(table, row),
        _values(table, row, shown),
        html.Small(name) if by_text else _more_columns(len(columns) - len(shown)),
    ]


def panel(name: str, title: str, clears: Sequence[str], close: str, contents: Iterable[Node]) -> html.Section:
    """A section of the inspector. Its cross drops the keys in `clears` from the link."""
    cross = icon_button("close", close, clears[0], None, clears[1:])
    head = html.Div([html.H2(title, title=title), cross], className="heading")
    return html.Section([head, *contents], className=name)


def matches(table: Table, plan: Plan, words: str, rows: Integers) -> Node:
    title = str(plural("{count:,} row found", "{count:,} rows found", len(rows)))
    if len(rows):
        select = command(text("Select these rows"), "select_found")
        parts: list[Node] = [html.Div(select, className="doings"), first_rows(table, plan, rows, "found")]
    else:
        about = text(
            "No column holds “{words}”. For one column, type “name: words” or “name > 5”.", words=words
        )
        parts = [html.P(about, className="help")]
    return panel("matches", title, [FIND.name], text("Close the search"), parts)


def first_rows(table: Table, plan: Plan, rows: Integers, place: str) -> html.Div:
    """A few of them, and the way to the table of all."""
    everything = button(text("See all"), OPEN_TABLE.name, "true", className=f"link see-{place}")
    head = subheading(text("Rows"), everything)
    return html.Div([head, row_links(table, plan, rows[:ROWS_IN_SIGHT])], className="first-rows")


def absent(table: Table, plan: Plan, row: int, clears: Sequence[str]) -> Node:
    why = html.P(text("This row is left out, so it takes no part in the fit."), className="help")
    return _row_panel(table, plan, row, [why, _image(table, row)], clears)


def opened(
    table: Table, plan: Plan, row: int, neighbours: Neighbours | None, rebuilt: Node, clears: Sequence[str]
) -> Node:
    found = row_links(table, plan, neighbours.rows, neighbours.distances) if neighbours else waiting()
    how = text("{metric} distance in the prepared data; marked in the plot.", metric=METRICS[plan.metric])
    if neighbours and neighbours.components:
        how = text(
            "{metric} distance in the first {count:,} principal components; marked in the plot.",
            metric=METRICS[plan.metric],
            count=neighbours.components,
        )
    about = html.P(how, className="help")
    sketch, near = [rebuilt or _image(table, row)], [html.H3(text("Nearest neighbours")), about, found]
    return _row_panel(table, plan, row, near + sketch if table.kind == "vectors" else sketch + near, clears)


def row_links(
    table: Table, plan: Plan, rows: Integers, distances: Floats | None = None, labels: Sequence[str] = ()
) -> html.Div:
    """Buttons that open these rows. `labels` stand in for their own."""
    links, tiles = [], table.image_shape and not labels
    for place, row in enumerate(rows.tolist()):
        name = row_name(table, row)
        label = labels[place] if labels else _cells(table, [plan.label], row)[0] if plan.label else ""
        far = "" if distances is None else f"{distances[place]:#.3g}".rstrip(".")
        face: Children = [html.Span(name), html.Small(label), html.Small(far)]
        if tiles:
            face = _image(table, row)
        elif texts := _texts(table, row, LONGEST_TEXT // 3):
            name, label = texts[0], " · ".join(filter(None, (name if table.named_rows else "", label)))
            face = [html.Span(name, className="prose"), html.Small(label), html.Small(far)]
        said = " · ".join(filter(None, (name, label, far)))
        # The class is part of the id, and the row may be in another list too.
        links.append(
            button(
                face,
                POINT.name,
                str(row + 1),
                className="noted" if labels else "",
                title=said,
                aria_label=said,
            )
        )
    return html.Div(links, className="row-tiles" if tiles else "row-links")


def _row_panel(table: Table, plan: Plan, row: int, contents: Iterable[Node], clears: Sequence[str]) -> Node:
    columns, telling = _columns(table, row, [plan.label] if plan.label else [])
    first = columns[: min(telling, VALUES_IN_SIGHT)]
    rest = columns[len(first) :]
    more = str(plural("{count:,} more column", "{count:,} more columns", len(rest)))
    folded = [_values(table, row, rest[:MOST_VALUES]), _more_columns(len(rest) - MOST_VALUES)]
    texts = [html.P(each, className="prose") for each in _texts(table, row, sys.maxsize)]
    parts = [*texts, _values(table, row, first), fold(more, folded) if rest else None, *contents]
    return panel("point", row_name(table, row), clears, text("Close this row"), parts)


def _columns(table: Table, row: int, first: Iterable[str]) -> tuple[list[str], int]:
    """Those that hold no prose, and how many of them tell a reader something: a vector's values do not."""
    features, prose = features_in(table.roles), prose_columns(table)
    if table.kind == "counts":  # Most are 0, so the largest go first.
        at, held = slice(row, row + 1), table.sparse
        counts = (
            pd.Series(held.take(at).matrix.stored.toarray()[0], held.names)
            if held
            else table.cells(table.numeric_features, at).iloc[0]
        )
        features = list(dict.fromkeys([*counts.nlargest(MOST_VALUES).index, *features]))
    described = [column for column, role in table.roles.items() if role != "feature"]
    mute = table.image_shape or table.kind == "vectors"
    telling = dict.fromkeys([*first, *(described if mute else [*described[:4], *features, *described[4:]])])
    columns = [name for name in telling if name not in prose]
    unshown = [name for name in features if name not in telling] if mute and not table.image_shape else []
    return [*columns, *unshown], len(columns)


def _texts(table: Table, row: int, longest: int) -> list[str]:
    cells = (table.frame[name].iloc[row] for name in prose_columns(table))
    return [shorten(cell, longest) for cell in cells if isinstance(cell, str)]


def _cells(table: Table, columns: Sequence[str], row: int) -> list[str]:
    found = table.cells(columns, slice(row, row + 1))
    return [table.title(name, cell_text(found[name].iloc[0])) for name in columns]


def _values(table: Table, row: int, columns: Sequence[str]) -> html.Dl:
    names = (html.Dt(table.short_title(name), title=table.title(name)) for name in columns)
    pairs = zip(names, map(html.Dd, _cells(table, columns, row)), strict=True)
    return html.Dl([part for pair in pairs for part in pair])


def _more_columns(count: int) -> html.Small | None:
    return (
        html.Small(str(plural("and {count:,} more column", "and {count:,} more columns", count)))
        if count > 0
        else None
    )


def _image(table: Table, row: int) -> html.Img | None:
    if not table.image_shape:
        return None
    pixels = table.frame.iloc[row][features_in(table.roles)].to_numpy(float).reshape(table.image_shape)
    return html.Img(src=ink_image(pixels, pixels), alt=row_name(table, row), className="pixels")
