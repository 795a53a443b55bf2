"""Every marker of every group, as a table to search and sort."""

from collections.abc import Mapping

import numpy as np
from dash import html

from eigenlens.analysis.groups.effects import Marker
from eigenlens.analysis.groups.grouping import Grouping
from eigenlens.analysis.groups.marker_tables import ABOUT, KINDS, headings, titles
from eigenlens.analysis.groups.markers import Markers
from eigenlens.core.messages import paragraph, plural, text
from eigenlens.core.table import Table
from eigenlens.layouts.components.controls import Node, search_box, select
from eigenlens.layouts.components.row_grid import finite_grid
from eigenlens.layouts.explore.markers import ONE_GROUP, changes_for, choice_of_groups
from eigenlens.server.url_state import FIND_FEATURE, UrlState

MOST_LINES = 10_000
ONE_KIND = "table.kind"


def table_tools(
    state: UrlState, offered: Mapping[str, str], grouping: Grouping, markers: Markers
) -> html.Div:
    label, names = text("Find a marker"), {str(at): name for at, name in enumerate(grouping.names, 1)}
    chosen, present = state.values.get(ONE_GROUP, ""), markers.frame["kind"].unique()
    kinds = {"all": text("All types")} | {kind: str(KINDS[kind]) for kind in KINDS if kind in present}
    tools = [
        search_box(FIND_FEATURE, state.values.get(FIND_FEATURE, ""), label, label, className="finder"),
        choice_of_groups(offered, grouping.column, "table") if len(offered) > 1 else None,
        select(
            ONE_GROUP, {"": text("All groups"), **names}, chosen if chosen in names else "", text("Group")
        ),
        select(ONE_KIND, kinds, _kind(state, markers), text("Type")) if len(present) > 1 else None,
    ]
    return html.Div(tools, className="marker-tools")


def _kind(state: UrlState, markers: Markers) -> str:
    """Where words describe the groups, hundreds of nameless features would bury them."""
    by_words = any(each[0].kind == "word" for each in markers.defining if each)
    chosen = state.values.get(ONE_KIND, "word" if by_words else "all")
    return chosen if (markers.frame["kind"] == chosen).any() else "all"


def whole_table(state: UrlState, table: Table, grouping: Grouping, markers: Markers) -> list[Node]:
    frame, about, chosen = markers.frame, [str(ABOUT)], state.values.get(ONE_GROUP, "")
    if (kind := _kind(state, markers)) != "all":
        frame = frame[frame["kind"] == kind]
    if chosen in map(str, range(1, len(grouping.names) + 1)):
        frame = frame[frame["group"] == int(chosen) - 1]
    if words := state.values.get(FIND_FEATURE, "").strip().casefold():
        frame = frame[np.array([words in name.casefold() for name in titles(frame, table)], bool)]
    if len(frame) > MOST_LINES:
        most = MOST_LINES // frame["group"].nunique()
        frame = frame.groupby("group").head(most)
        about.append(text("Listed are each group’s {count:,} strongest. Search for any other.", count=most))
    if left_out := int((grouping.split.codes < 0).sum()):
        one_or_many = plural(
            "{count:,} row has no group, and takes no part.",
            "{count:,} rows have no group, and take no part.",
            left_out,
        )
        about.append(str(one_or_many))
    # JSON has no infinity.
    lines = map(
        Marker._make, frame.assign(effect=frame["effect"].clip(-1e300, 1e300)).itertuples(index=False)
    )
    rows = [
        {
            "group": grouping.names[each.group],
            "name": name,
            "short": table.short_title(name),
            **{field: getattr(each, field) for field in headings()},
            "share": each.kind != "number",
            "changes": changes_for(each, grouping.column),
        }
        for each, name in zip(lines, titles(frame, table), strict=True)
    ]
    numbers = [
        {
            "field": field,
            "headerName": title,
            "type": "rightAligned",
            "flex": 2,
            "minWidth": 92,
            "sortingOrder": ["desc", "asc", None],
            "valueFormatter": {"function": f"markerNumber(params.value, '{field}', params.data.share)"},
        }
        for field, title in headings().items()
        if field != "enrichment" or markers.frame[field].notna().any()
    ]
    numbers[0]["cellStyle"] = {"function": "markerHeat(params.value)"}
    names = [
        {"field": field, "tooltipField": field, "headerName": title, "flex": 4, "minWidth": 100}
        for field, title in (("group", grouping.title), ("name", text("Marker")))
    ]
    columns = [names[0], {**names[1], "field": "short", "cellClass": "marker"}, *numbers]
    grid = finite_grid(
        columns, rows, {name: ["openMarker(params)"] for name in ("cellClicked", "cellKeyDown")}
    )
    grid.id = "marker-table"
    return [html.P(paragraph(about), className="help"), grid]
