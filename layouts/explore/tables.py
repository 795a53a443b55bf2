"""The Tables pane: loadings as a sortable heat table, and the method's other figures."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from dash import html
from dash_ag_grid import AgGrid

from eigenlens.core.messages import message, text, translated
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Floats
from eigenlens.figures.common import by_strongest_component, statistic_text
from eigenlens.figures.labels import text_width
from eigenlens.layouts.components.controls import Node, search_box, select
from eigenlens.layouts.components.frames import grid_words, labelled
from eigenlens.layouts.data.data_table import HOW_TO_FIND
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import FIND_FEATURE, HIDE, UrlState

MOST_COLUMNS = 50
MOST_ROWS_UNSORTED = 100
FEATURES_IN_SIGHT = 15
TABLE_PIXELS = 634
"""The room on a screen 1280 pixels wide."""


def by_feature(result: Result, statistics: Mapping[str, Statistic]) -> dict[str, Statistic]:
    """The tables of features × components, the loadings first."""
    tables = {name: each for name, each in statistics.items() if each.dimensions == ("feature", "component")}
    if result.reduction.loadings is None:
        return tables
    about = message("How much each feature weighs on each axis. Click a heading to sort by size.")
    return {"loadings": Statistic(message("Loadings"), result.reduction.loadings, about), **tables}


def table_tools(state: UrlState, offered: Mapping[str, Statistic], chosen: str, features: int) -> list[Node]:
    cut = HIDE.format(HIDE.parse(state.values.get(HIDE.name, 0)))
    cuts = {
        "0": text("Nothing"),
        **{each: each for each in sorted({"0.1", "0.2", "0.3", "0.4", "0.5", cut} - {"0"})},
    }
    titles = {name: each.label for name, each in offered.items()}
    query, label = state.values.get(FIND_FEATURE, ""), text("Find a feature")
    search = search_box(FIND_FEATURE, query, label, label, className="finder", title=HOW_TO_FIND)
    return [
        search if query or features > FEATURES_IN_SIGHT else None,
        labelled(text("Table"), select("table", titles, chosen, text("Table"), clears=[HIDE.name]))
        if len(offered) > 1
        else None,
        labelled(HIDE.label, select(HIDE.name, cuts, cut, HIDE.label)),
    ]


def tables(
    result: Result,
    titles: Sequence[str],
    statistics: Mapping[str, Statistic],
    chosen: Statistic,
    state: UrlState,
    found: Collection[str],
) -> list[Node]:
    """The features go by their `titles`. Only those `found` are listed, the one with the very name first."""
    names = state.display.component_names(state.method, min(result.reduction.components, MOST_COLUMNS))
    beside = [each for each in statistics.values() if each.dimensions == ("feature",)]
    about: list[Node] = [translated(chosen.help if found else text("No feature has such a name."))]
    if result.reduction.components > len(names):
        about += [" ", text("Only the first {count} components are shown.", count=len(names))]
    small = [
        _by_component([each for each in statistics.values() if each.dimensions == ("component",)], names),
        *(
            _between_components(each, names)
            for each in statistics.values()
            if each.dimensions == ("component",) * 2
        ),
    ]
    order = [at for at in _telling_order(result) if result.plan.features[at] in found]
    if query := state.values.get(FIND_FEATURE, "").casefold():
        order.sort(key=lambda at: titles[at].casefold() != query)
    grid = _heat_table(titles, names, chosen, beside, HIDE.parse(state.values.get(HIDE.name, 0)), order)
    # The user's sorting lasts only while the table has the same rows and columns.
    grid.id = f"loadings-{hash((result.method, result.plan.features, len(names))):x}"
    return [
        html.P(about, className="help"),
        grid,
        html.Div(small, className="small-tables", tabIndex=0),
    ]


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
    names: Sequence[str],
    main: Statistic,
    beside: Sequence[Statistic],
    hide: float,
    order: Sequence[int],
) -> AgGrid:
    values = np.column_stack([main.value[:, : len(names)], *(each.value for each in beside)])
    largest = float(np.nanmax(np.abs(values[:, : len(names)]))) or 1.0
    columns: list[dict[str, Any]] = [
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
            "headerTooltip": str(each.help or each.label),
            "valueFormatter": {"function": f"cellNumber(params.value, 1, 0, {int(each.share)})"},
        }
        for each in beside
    ]
    # A row is a list with its name last, which 20,000 genes make worth while.
    for place, column in enumerate(columns):
        column["field"] = str(place)
    room = TABLE_PIXELS - sum(column["minWidth"] for column in columns)
    columns.insert(0, _name_column(str(len(columns)), max(features, key=len), room))
    rows = [(*row, features[at]) for at, row in zip(order, values[order].tolist(), strict=True)]
    return AgGrid(
        columnDefs=columns,
        rowData=rows,
        dashGridOptions={
            "rowHeight": 25,
            "headerHeight": 32,
            "enableCellTextSelection": True,
            "animateRows": False,
            "tooltipShowDelay": 300,
            "suppressNoRowsOverlay": True,
            "localeText": grid_words(),
        },
        # AG Grid leaves the cells as they are when only their columns' formatters change.
        eventListeners={"newColumnsLoaded": ["redrawRows(params.api)"]},
        className="data-grid loadings",
        style={"height": f"{36 + 25 * len(rows)}px", "maxWidth": sum(each["maxWidth"] for each in columns)},
    )


def _number_column(title: str) -> dict[str, Any]:
    narrowest = max(62, round(1.28 * text_width(title)))  # in bold, with padding
    return {"headerName": title, "type": "rightAligned", "flex": 1, "minWidth": narrowest, "maxWidth": 150}


def _name_column(key: str, longest: str, room: int) -> dict[str, Any]:
    """Names take the room that the numbers leave. Where that is too little, the numbers scroll past them."""
    wanted = min(max(110, round(1.1 * text_width(longest)) + 16), 620)
    column: dict[str, Any] = {
        "colId": "name",
        "field": key,
        "tooltipField": key,
        "headerName": text("Feature"),
        "maxWidth": wanted,
    }
    if room < 100:
        return column | {"pinned": "left", "width": min(wanted, 200)}
    return column | {"flex": 6, "minWidth": min(wanted, room)}


def _by_component(statistics: Sequence[Statistic], names: Sequence[str]) -> Node:
    rows = [(str(each.label), each, each.value) for each in statistics]
    return _small_table(text("Statistic"), names, rows) if rows else None


def _between_components(statistic: Statistic, names: Sequence[str]) -> Node:
    rows = [(name, statistic, values) for name, values in zip(names, statistic.value, strict=False)]
    return _small_table(str(statistic.label), names, rows)


def _small_table(
    title: Node, names: Sequence[str], rows: Sequence[tuple[Node, Statistic, Any]]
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
