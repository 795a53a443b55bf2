"""The Tables pane: loadings as a sortable heat table, and the method's other figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from dash import html
from dash_ag_grid import AgGrid

from eigenlens.core.messages import message, text
from eigenlens.core.result import Result, Statistic
from eigenlens.figures.common import by_strongest_component, statistic_text
from eigenlens.layouts.controls import Node, grid_words, labelled, select
from eigenlens.layouts.link import HIDE, View
from eigenlens.reducers import methods

MOST_COLUMNS = 50
MOST_ROWS_UNSORTED = 100


def by_feature(result: Result, statistics: Mapping[str, Statistic]) -> dict[str, Statistic]:
    """The tables of features × components, the loadings first."""
    tables = {name: each for name, each in statistics.items() if each.dimensions == ("feature", "component")}
    if result.reduction.loadings is None:
        return tables
    about = message("How much each feature weighs in each component. Click a heading to sort by size.")
    return {"loadings": Statistic(message("Loadings"), result.reduction.loadings, about), **tables}


def table_tools(view: View, offered: Mapping[str, Statistic], chosen: str) -> list[Node]:
    cut = HIDE.spell(view.look[HIDE.name])
    cuts = {
        "0": text("Nothing"),
        **{each: each for each in sorted({"0.1", "0.2", "0.3", "0.4", "0.5", cut} - {"0"})},
    }
    titles = {name: each.label for name, each in offered.items()}
    return [
        labelled(text("Table"), select("table", titles, chosen, text("Table"), clears=[HIDE.name]))
        if len(offered) > 1
        else None,
        labelled(HIDE.label, select(HIDE.name, cuts, cut, HIDE.label)),
    ]


def tables(result: Result, statistics: Mapping[str, Statistic], chosen: Statistic, hide: float) -> Node:
    names = methods()[result.method].axis_names(min(result.reduction.components, MOST_COLUMNS))
    beside = [each for each in statistics.values() if each.dimensions == ("feature",)]
    about: list[Node] = [chosen.help]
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
    grid = _heat_table(result.plan.features, names, chosen, beside, hide, _telling_order(result))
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
        return list(by_strongest_component(loadings))
    if loadings is not None and count > MOST_ROWS_UNSORTED:
        return list(np.argsort(-np.abs(loadings[:, 0]), kind="stable"))
    return range(count)


def _heat_table(
    features: Sequence[str],
    names: Sequence[str],
    main: Statistic,
    beside: Sequence[Statistic],
    hide: float,
    order: Sequence[int],
) -> Node:
    values = np.column_stack([main.value[:, : len(names)], *(each.value for each in beside)])
    largest = float(np.nanmax(np.abs(values[:, : len(names)]))) or 1.0
    name_width = 100 if max(map(len, features)) <= 6 else 200
    number = {"type": "rightAligned", "flex": 1, "minWidth": 80, "maxWidth": 150}
    columns: list[dict[str, Any]] = [
        {"field": "name", "headerName": text("Feature"), "pinned": "left", "width": name_width}
    ]
    columns += [
        {
            **number,
            "headerName": name,
            "sortingOrder": ["desc", "asc", None],
            "comparator": {"function": "bySize"},
            "cellStyle": {"function": f"heat(params.value, {largest}, {hide})"},
            "valueFormatter": {"function": f"cellNumber(params.value, {largest}, {hide}, {int(main.share)})"},
        }
        for name in names
    ]
    columns += [
        {
            **number,
            "minWidth": 108,
            "headerName": str(each.label),
            "headerTooltip": str(each.help or each.label),
            "valueFormatter": {"function": f"cellNumber(params.value, 1, 0, {int(each.share)})"},
        }
        for each in beside
    ]
    keys = [f"c{position}" for position in range(values.shape[1])]
    for key, column in zip(keys, columns[1:], strict=True):
        column["field"] = key
    rows = [
        dict(zip(keys, row, strict=True), name=name)
        for name, row in zip(features, values.tolist(), strict=True)
    ]
    return AgGrid(
        columnDefs=columns,
        rowData=[rows[place] for place in order],
        dashGridOptions={
            "rowHeight": 25,
            "headerHeight": 32,
            "enableCellTextSelection": True,
            "animateRows": False,
            "localeText": grid_words(),
        },
        className="data-grid",
        style={"height": f"{36 + 25 * len(features)}px"},
    )


def _by_component(statistics: Sequence[Statistic], names: Sequence[str]) -> Node:
    rows = [(each.label, each, each.value) for each in statistics]
    return _small_table(text("By component"), names, rows) if rows else None


def _between_components(statistic: Statistic, names: Sequence[str]) -> Node:
    rows = [(name, statistic, values) for name, values in zip(names, statistic.value, strict=False)]
    return _small_table(statistic.label, names, rows)


def _small_table(title: Node, names: Sequence[str], rows: Sequence[tuple[Node, Statistic, Any]]) -> Node:
    head = html.Tr([html.Th(title, scope="col"), *(html.Th(name, scope="col") for name in names)])
    body = [
        html.Tr(
            [
                html.Th(label, scope="row", title=statistic.help),
                *(
                    html.Td(
                        statistic_text(statistic, value)
                        if statistic.share or not 1e-2 < np.nanmax(np.abs(values)) < 1e3 or np.isnan(value)
                        else f"{value:z.3f}"
                    )
                    for value in values[: len(names)]
                ),
            ]
        )
        for label, statistic, values in rows
    ]
    return html.Table([html.Thead(head), html.Tbody(body)], className="plain")
