"""The Tables pane: loadings as a sortable heat table, and the method's other figures."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from dash import html
from dash_ag_grid import AgGrid

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.result_tables import GATHERED, ResultTable, result_tables
from eigenlens.core.messages import message, paragraph, text, translated
from eigenlens.core.result import Dimension, Result, Statistic
from eigenlens.core.table import Floats
from eigenlens.figures.common import by_strongest_component, statistic_text
from eigenlens.figures.labels import text_width
from eigenlens.layouts.components.controls import Node, search_box, select
from eigenlens.layouts.components.frames import labelled, waiting
from eigenlens.layouts.components.row_grid import HOW_TO_FIND, finite_grid
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import FIND_FEATURE, HIDE, UrlState

MOST_COLUMNS = 50
MOST_ROWS_UNSORTED = 100
FEATURES_IN_SIGHT = 15
TABLE_PIXELS = 634
"""The room on a screen 1280 pixels wide."""
MOST_GATHERED_ROWS = 5000
BY_FEATURE: tuple[Dimension, ...] = ("feature", "component")
BY_COLUMN: tuple[Dimension, ...] = ("column", "component")

Column = dict[str, Any]
"""As AG Grid defines one."""


def offered(analysis: Analysis) -> dict[str, Statistic | ResultTable]:
    """The loadings first, then the other tables of features or columns × components, then the rest."""
    reduction = analysis.result.reduction
    about = message("How much each feature weighs on each axis. Click a heading to sort by size.")
    loadings = Statistic(message("Loadings"), reduction.loadings, about, BY_FEATURE)
    return {
        **({} if reduction.loadings is None else {"loadings": loadings}),
        **{
            name: each
            for name, each in reduction.statistics.items()
            if each.dimensions in (BY_FEATURE, BY_COLUMN)
        },
        **result_tables(analysis),
    }


def chosen_table(analysis: Analysis) -> str | None:
    names, asked = offered(analysis), analysis.display.table
    return asked if asked in names else next(iter(names), None)


def table_tools(
    state: UrlState, offered: Mapping[str, Statistic | ResultTable], chosen: str, features: int
) -> list[Node]:
    cut = HIDE.format(HIDE.parse(state.values.get(HIDE.name, 0)))
    cuts = {
        "0": text("Nothing"),
        **{each: each for each in sorted({"0.1", "0.2", "0.3", "0.4", "0.5", cut} - {"0"})},
    }
    titles, table = (
        {name: each.label if isinstance(each, Statistic) else each.title for name, each in offered.items()},
        offered[chosen],
    )
    query, label = state.values.get(FIND_FEATURE, ""), text("Find a feature")
    search = search_box(FIND_FEATURE, query, label, label, className="finder", title=HOW_TO_FIND)
    is_heat = isinstance(table, Statistic)
    return [
        search if is_heat and (query or features > FEATURES_IN_SIGHT) else None,
        labelled(text("Table"), select("table", titles, chosen, text("Table"), clears=[HIDE.name, "table.*"]))
        if len(offered) > 1
        else None,
        labelled(HIDE.label, select(HIDE.name, cuts, cut, HIDE.label)) if is_heat else None,
    ]


def tables(
    analysis: Analysis, chosen: Statistic | ResultTable, state: UrlState, found: Collection[str]
) -> list[Node]:
    """Only the features `found` are listed, the one with the very name first."""
    if isinstance(chosen, ResultTable):
        return _gathered(chosen)
    result, statistics = analysis.result, analysis.result.reduction.statistics
    names = analysis.axis_names(min(result.reduction.components, MOST_COLUMNS))
    about: list[Node] = [translated(chosen.help if found else text("No feature has such a name."))]
    if result.reduction.components > len(names):
        about += [" ", text("Only the first {count} components are shown.", count=len(names))]
    by_component = [
        each
        for name, each in statistics.items()
        if each.dimensions == ("component",) and name not in GATHERED
    ]
    small = [
        _by_component(by_component, names),
        *(
            _between_components(each, names)
            for each in statistics.values()
            if each.dimensions == ("component",) * 2
        ),
    ]
    dimension, features = chosen.dimensions[0], result.plan.features
    rows = analysis.names(dimension).tolist()
    titles, order = list(map(analysis.table.title, rows)), _telling_order(result)
    if dimension == "column":
        found = {
            column for column, feature in zip(result.plan.columns, features, strict=True) if feature in found
        }
        order = range(len(rows))
    blank = np.isnan(chosen.value[:, 0])
    order = [at for at in order if rows[at] in found and not blank[at]]
    if query := state.values.get(FIND_FEATURE, "").casefold():
        order.sort(key=lambda at: titles[at].casefold() != query)
    beside = [each for each in statistics.values() if each.dimensions == (dimension,)]
    beside = [each for each in beside if not (order and np.isnan(each.value[order]).all())]
    hide = HIDE.parse(state.values.get(HIDE.name, 0))
    grid = _heat_table(
        titles, list(map(analysis.table.short_title, rows)), names, chosen, beside, hide, order
    )
    # The user's sorting lasts only while the table has the same rows and columns.
    grid.id = f"loadings-{hash((result.method, tuple(rows), len(names))):x}"
    return [
        html.P(about, className="help"),
        grid,
        html.Div(small, className="small-tables", tabIndex=0),
    ]


def _gathered(table: ResultTable) -> list[Node]:
    found = table.contents()
    whole, notes = found.frame, found.notes
    if whole.empty:  # Unless it says why, the page still waits for it.
        return [html.P(paragraph(notes), className="help") if notes else waiting()]
    frame, about = whole.iloc[:MOST_GATHERED_ROWS, :MOST_COLUMNS], [*notes, table.help]
    if frame.shape != whole.shape:
        cut = message("Shown are {rows:,} rows and {columns} columns; the Excel workbook has them all.")
        about.append(cut.given(rows=len(frame), columns=frame.shape[1]))
    columns = [
        {
            **_number_column(str(title)),
            **_formatter(column.to_numpy(), False),
            "minWidth": _number_column(max(str(title).split(), key=len))["minWidth"],
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
        }
        if column.dtype.kind != "O"
        else _word_column(str(title), column.tolist())
        for title, column in frame.items()
    ]
    titles = list(map(str, frame.index))
    heading = str(frame.index.name)
    name = _name_column(heading, titles, columns, narrowest=round(1.28 * text_width(heading)) + 6)
    wraps = sum(_number_column(str(title))["minWidth"] for title in frame) > TABLE_PIXELS
    grid = _grid(name, columns, frame.to_numpy(), titles, spare_pixels=52 if wraps else 36)
    grid.id = f"gathered-{hash((table.title, *frame.columns)):x}"
    return [html.P(paragraph(about), className="help"), grid]


def _telling_order(result: Result) -> Sequence[int]:
    """Factors gather their own features. Of very many features, those behind the first axis lead."""
    loadings, count = result.reduction.loadings, len(result.plan.features)
    if loadings is not None and methods()[result.method].axes == "joint":
        return list(by_strongest_component(loadings).tolist())
    if loadings is not None and count > MOST_ROWS_UNSORTED:
        return list(np.argsort(-np.abs(loadings[:, 0]), kind="stable").tolist())
    return range(count)


def _heat_table(
    features: Sequence[str],
    short: Sequence[str],
    names: Sequence[str],
    main: Statistic,
    beside: Sequence[Statistic],
    hide: float,
    order: Sequence[int],
) -> AgGrid:
    values = np.column_stack([main.value[:, : len(names)], *(each.value for each in beside)])
    largest = float(np.nanmax(np.abs(values[:, : len(names)]))) or 1.0
    columns: list[Column] = [
        {
            **_number_column(name),
            "sortingOrder": ["desc", "asc", None],
            "comparator": {"function": "bySize"},
            "cellStyle": {"function": f"heat(params.value, {largest}, {hide})"},
            "valueFormatter": {"function": f"cellNumber(params.value, {largest}, {hide}, {int(main.share)})"},
        }
        for name in names
    ]
    columns += [
        {
            **_number_column(str(each.label)),
            **_formatter(each.value, each.share),
            "headerTooltip": str(each.help or each.label),
        }
        for each in beside
    ]
    heading = text("Column") if main.dimensions == BY_COLUMN else text("Feature")
    titles = [[each[at] for at in order] for each in ([short] if short == features else [short, features])]
    return _grid(_name_column(heading, short, columns), columns, values[order], *titles)


def _formatter(values: Floats, share: bool) -> Column:
    """Counts and ranks are held as whole numbers, with or without blanks."""
    if not share and not np.nan_to_num(values % 1).any() and np.nanmax(values) > 1:
        return {}
    return {"valueFormatter": {"function": f"cellNumber(params.value, 1, 0, {int(share)})"}}


def _grid(
    name: Column, numbers: list[Column], values: Floats, *titles: Sequence[str], spare_pixels: int = 36
) -> AgGrid:
    """The first `titles` are written, and the last show under the pointer."""
    # A row is a list with its name last, which 20,000 genes make worth while.
    columns = [{**each, "field": str(place)} for place, each in enumerate(numbers)]
    columns.insert(
        0, {**name, "field": str(len(numbers)), "tooltipField": str(len(numbers) + len(titles) - 1)}
    )
    rows = [(*row, *names) for row, *names in zip(values.tolist(), *titles, strict=True)]
    grid = finite_grid(
        columns,
        rows,
        # AG Grid leaves the cells as they are when only their columns' formatters change.
        {"newColumnsLoaded": ["redrawRows(params.api)"]},
        spare_pixels,
        enableCellTextSelection=True,
        tooltipShowDelay=300,
        suppressNoRowsOverlay=True,
    )
    grid.style |= {"maxWidth": sum(each["maxWidth"] for each in columns)}
    return grid


def _number_column(title: str) -> Column:
    narrowest = max(62, round(1.28 * text_width(title)))  # in bold, with padding
    return {"headerName": title, "type": "rightAligned", "flex": 1, "minWidth": narrowest, "maxWidth": 150}


def _word_column(title: str, cells: Sequence[str]) -> Column:
    wanted = min(round(1.1 * max(map(text_width, (title, *cells)))) + 24, 420)
    return {"headerName": title, "minWidth": wanted, "maxWidth": wanted}


def _name_column(
    heading: str, names: Sequence[str], numbers: Sequence[Column], narrowest: int = 110
) -> Column:
    """Names take the room that the numbers leave. Where that is too little, the numbers scroll past them."""
    room = TABLE_PIXELS - sum(column["minWidth"] for column in numbers)
    wanted = min(max(narrowest, round(1.1 * text_width(max(names, key=len))) + 16), 620)
    column: Column = {"colId": "name", "headerName": heading, "maxWidth": wanted}
    if room < 100:
        return column | {"pinned": "left", "width": min(wanted, 200)}
    # On a phone the names give way, or no number would be in sight.
    return column | {"flex": 100, "minWidth": min(wanted, room, max(narrowest, 150))}


def _by_component(statistics: Sequence[Statistic], names: Sequence[str]) -> Node:
    rows = [(str(each.label), each, each.value) for each in statistics]
    return _small_table(text("Statistic"), names, rows) if rows else None


def _between_components(statistic: Statistic, names: Sequence[str]) -> Node:
    rows = [(name, statistic, values) for name, values in zip(names, statistic.value, strict=False)]
    return _small_table(str(statistic.label), names, rows)


def _small_table(
    title: Node, names: Sequence[str], rows: Sequence[tuple[Node, Statistic, Floats]]
) -> html.Table:
    head = html.Tr([html.Th(title, scope="col"), *(html.Th(name, scope="col") for name in names)])
    body = [
        html.Tr(
            [
                html.Th(label, scope="row", title=translated(statistic.help)),
                *(html.Td(each) for each in _formatted(statistic, values)[: len(names)]),
            ]
        )
        for label, statistic, values in rows
    ]
    return html.Table([html.Thead(head), html.Tbody(body)], className="plain")


def _formatted(statistic: Statistic, values: Floats) -> list[str]:
    """Numbers of an ordinary size line up, with three decimals each."""
    aligned = not statistic.share and 1e-2 < np.nanmax(np.abs(values)) < 1e3
    return [
        f"{each:z.3f}" if aligned and not np.isnan(each) else statistic_text(statistic, each)
        for each in values
    ]
