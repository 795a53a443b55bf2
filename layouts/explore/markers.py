"""What marks each group: a short list in the Groups tab, and the whole table."""

from collections.abc import Mapping, Sequence

import numpy as np
from dash import html
from dash_ag_grid import AgGrid

from eigenlens.analysis.display import BY, FIND, LINES, MOST_FEATURES, POINT, SHOW
from eigenlens.analysis.groups.grouping import Grouping
from eigenlens.analysis.groups.marker_tables import ABOUT, KINDS, headings, titles
from eigenlens.analysis.groups.markers import Contrast, Marker, Markers
from eigenlens.core.messages import paragraph, plural, text
from eigenlens.core.table import Table
from eigenlens.figures.colours import Colouring, css
from eigenlens.figures.common import figure_number
from eigenlens.figures.thumbnails import as_pixels, signed_image
from eigenlens.layouts.components.controls import Node, attributes, search_box, select
from eigenlens.layouts.components.frames import fold, grid_words, heading
from eigenlens.layouts.components.legend import legend
from eigenlens.layouts.explore.point import silhouette, waiting
from eigenlens.server.url_state import FIND_FEATURE, Changes, UrlState

GROUPS_IN_SIGHT, MOST_GROUPS_LISTED, MARKERS_IN_SIGHT = 15, 100, 3
MOST_LINES = 10_000
ONE_GROUP, ONE_KIND = "table.group", "table.kind"


def changes_for(marker: Marker, by: str | None) -> Changes:
    """The plot is coloured by it, or for a word marks the rows that hold it. The groups stay those `by`."""
    kept = {SHOW.name: None, FIND.name: None, **({BY.name: by} if by else {})}
    if marker.kind == "word":
        return kept | {FIND.name: f"{marker.column}: {marker.feature}", POINT.name: None}
    return kept | {"color": marker.column, "focus": marker.category if marker.kind == "category" else None}


def marker_link(state: UrlState, table: Table, marker: Marker, by: str | None, face: Node = None) -> html.A:
    name, changes = marker.title(table), dict(changes_for(marker, by))
    if state.display.show in ("raw", "heatmap"):
        del changes[SHOW.name]
    if marker.kind == "number":
        values = {"inside": figure_number(marker.inside), "rest": figure_number(marker.rest)}
        about = text("{name}: a mean of {inside}, against {rest} in the rest.", name=name, **values)
    else:
        shares = {"inside": marker.inside, "rest": marker.rest}
        about = text(
            "{name}: in {inside:.0%} of the rows, against {rest:.1%} of the rest.", name=name, **shares
        )
    in_sight = all(state.values.get(key) == value for key, value in changes.items() if key != BY.name)
    marked = attributes(aria_current=in_sight or None)
    return html.A([html.Span(name), face], href=state.href(**changes), title=about, **marked)


def contrast(state: UrlState, table: Table, found: Contrast | None) -> html.Div:
    """What sets the selected rows apart."""
    about = text("Cohen’s d: the gap between the means, in standard deviations.")
    title = [html.H3(text("What sets them apart")), html.Span(text("effect size"), title=about)]
    parts: list[Node] = [html.Div(title, className="heading")]
    if found is None:
        return html.Div([*parts, waiting()], className="contrast")
    if table.image_shape:
        said = text("Blue pixels have more ink in the selection, and orange ones less.")
        pixels = as_pixels(table, list(found.effects.index), found.effects.to_numpy())
        image = html.Img(src=signed_image(pixels), alt="", className="signed")
        parts.append(html.Div([image, html.P(said, className="help")], className="difference"))
    lines = []
    for each in found.strongest:
        if each.kind == "number":
            both = found.distributions[each.feature]
            sides = {"behind": both.rest, "ahead": both.chosen}
            bars: list[Node] = [silhouette(heights / heights.max(), side) for side, heights in sides.items()]
        else:
            shares = {"behind": each.rest, "ahead": each.inside}
            bars = [html.B(className=side, style={"width": f"{share:.0%}"}) for side, share in shares.items()]
        cells = [html.Td(html.Div(bars, className="silhouettes")), html.Td(each.strength)]
        lines.append(html.Tr([html.Th(marker_link(state, table, each, None), scope="row"), *cells]))
    keys = html.Div([html.Span(text("The rest")), html.Span(text("Selected"))], className="keys")
    return html.Div([*parts, html.Table(html.Tbody(lines)), keys], className="contrast")


def choice_of_groups(offered: Mapping[str, str], chosen: str | None, place: str) -> html.Div:
    options = {**({} if chosen in offered else {chosen or "": chosen or text("None")}), **offered}
    return select(BY.name, options, chosen or "", BY.label, [ONE_GROUP], place=place)


def head(offered: Mapping[str, str], chosen: str | None) -> Node:
    several = len(offered) > 1 or chosen not in offered
    aside = choice_of_groups(offered, chosen, "markers") if several else html.Span(offered[chosen or ""])
    return heading(text("Markers"), aside)


def short_list(
    state: UrlState, table: Table, grouping: Grouping, markers: Markers, colouring: Colouring
) -> list[Node]:
    colours = {group.name: css(group.colour) for group in colouring.groups}

    def entry(name: str, size: int, leading: Sequence[Marker]) -> html.Li:
        rows = html.Small(str(plural("{count:,} row", "{count:,} rows", size)))
        face = [html.I(style={"background": colours.get(name)}), html.Span(name), rows]
        links = [
            marker_link(state, table, each, grouping.column, html.Small(each.strength))
            for each in leading[:MARKERS_IN_SIGHT]
        ]
        nothing = html.Span(text("Nothing stands out."), className="help")
        return html.Li([html.Div(face, className="entry", title=name), html.Div(links or nothing)])

    lines = zip(grouping.names[:MOST_GROUPS_LISTED], grouping.sizes.tolist(), markers.leading, strict=False)
    entries, others = [entry(*line) for line in lines], len(grouping.names) - GROUPS_IN_SIGHT
    if (unlisted := len(grouping.names) - MOST_GROUPS_LISTED) > 0:
        entries.append(html.Li(text("The table has {count:,} more.", count=unlisted), className="help"))
    more = plural("and {count} more group", "and {count} more groups", others)
    axes = dict.fromkeys(("x", "y", "z") if state.display.raw else ())
    ways = [
        html.A(
            text("All markers"), href=state.href(show="tables", table="markers", **axes), className="link"
        ),
        html.A(text("Heatmap"), href=state.href(show="heatmap", **axes), className="link"),
    ]
    return [
        html.P(
            text("Cohen’s d against the rest, or × for enrichment. Click one to see it."), className="help"
        ),
        html.Ul(entries[:GROUPS_IN_SIGHT], className="markers"),
        fold(str(more), html.Ul(entries[GROUPS_IN_SIGHT:], className="markers")) if others > 0 else None,
        html.Div(ways, className="links"),
    ]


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
    grid = AgGrid(
        id="marker-table",
        columnDefs=[names[0], {**names[1], "cellClass": "marker"}, *numbers],
        rowData=rows,
        dashGridOptions={
            "rowHeight": 25,
            "headerHeight": 32,
            "animateRows": False,
            "localeText": grid_words(),
        },
        eventListeners={name: ["openMarker(params)"] for name in ("cellClicked", "cellKeyDown")},
        className="data-grid loadings",
        style={"height": f"{36 + 25 * len(rows)}px"},
    )
    return [html.P(paragraph(about), className="help"), grid]


def heatmap_tools(
    state: UrlState, offered: Mapping[str, str], chosen: str | None, shown: int, available: int
) -> list[Node]:
    counts = sorted({shown, *(min(each, available) for each in (10, 20, 30, 50, 100, 200, 500))})
    options = {str(each): text("{count:,} features", count=each) for each in counts}
    return [
        choice_of_groups(offered, chosen, "heatmap") if set(offered) - {chosen} else None,
        select(LINES.name, LINES.options, state.display.lines, LINES.label) if chosen else None,
        select(MOST_FEATURES.name, options, str(shown), MOST_FEATURES.label) if len(options) > 1 else None,
    ]


def heatmap_legend(keys: Sequence[Colouring]) -> list[Node]:
    """Its entries are no buttons, since only the plot's own colours have a focus."""
    return [part for key in keys for part in legend(key.without_focus(), None) or ()]
