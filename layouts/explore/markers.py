"""What marks each group: a short list in the Groups tab, and the same of a selection."""

from collections.abc import Mapping, Sequence

from dash import html

from eigenlens.analysis.display_options import BY, FIND, POINT, SHOW
from eigenlens.analysis.groups.effects import Marker
from eigenlens.analysis.groups.grouping import Grouping
from eigenlens.analysis.groups.markers import Contrast, Markers
from eigenlens.core.messages import plural, text
from eigenlens.core.table import Table
from eigenlens.figures.colours import Colouring, css
from eigenlens.figures.common import figure_number
from eigenlens.figures.thumbnails import as_pixels, signed_image
from eigenlens.layouts.components.controls import Node, attributes, select
from eigenlens.layouts.components.frames import fold, heading, subheading, waiting
from eigenlens.layouts.components.silhouette import silhouette
from eigenlens.layouts.explore.links import stale_axes
from eigenlens.server.url_state import Changes, UrlState

GROUPS_IN_SIGHT, MOST_GROUPS_LISTED, MARKERS_IN_SIGHT = 15, 100, 3
ONE_GROUP = "table.group"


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
    return html.A(
        [html.Span(table.short_title(name)), face], href=state.href(**changes), title=about, **marked
    )


def contrast(state: UrlState, table: Table, found: Contrast | None) -> html.Div:
    """What sets the selected rows apart."""
    about = text("Cohen’s d: the gap between the means, in standard deviations.")
    parts: list[Node] = [
        subheading(text("What sets them apart"), html.Span(text("effect size"), title=about))
    ]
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
    axes = dict.fromkeys(stale_axes(state.display))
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
