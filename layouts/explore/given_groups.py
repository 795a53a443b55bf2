"""The panes on groups that came with the table: PERMANOVA, and the rows whose label disagrees."""

from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import BY
from eigenlens.analysis.groups import given_groups
from eigenlens.analysis.groups.disagreements import Disagreements
from eigenlens.analysis.groups.grouping import Grouping
from eigenlens.analysis.groups.permanova import Permanova
from eigenlens.core.messages import paragraph, plural, text
from eigenlens.figures.common import figure_number
from eigenlens.layouts.components.controls import Node, command, select
from eigenlens.layouts.components.frames import figure_list, fold, heading, waiting
from eigenlens.layouts.explore.links import show_button
from eigenlens.layouts.explore.markers import choice_of_groups
from eigenlens.layouts.explore.point import row_links

MOST_ROWS = 6


def permanova_heading() -> Node:
    return heading(text("Do the groups differ?"), html.Span("PERMANOVA"))


def choice_beside_found_groups(analysis: Analysis, chosen: str | None) -> Node:
    """Without such groups, the markers' menu says which column is meant."""
    offered, display = given_groups.given_groupings(analysis), analysis.display
    needed = (display.clustering or display.groups) and offered.keys() - {chosen}
    return choice_of_groups(offered, chosen, "permanova") if needed else None


def permanova(analysis: Analysis, grouping: Grouping, found: Permanova | None) -> list[Node]:
    head = [permanova_heading(), choice_beside_found_groups(analysis, grouping.column)]
    if found is None:
        return [*head, waiting()]
    figures = {
        "R²": f"{found.r2:z.3f}",
        text("Pseudo-F"): figure_number(found.f),
        text("df"): f"{found.groups - 1:,}, {found.rows - found.groups:,}",
    }
    details = [
        figure_list((name, value, None) for name, value in figures.items()),
        html.P(paragraph(given_groups.permanova_method(analysis, found)), className="help"),
    ]
    said = [given_groups.permanova_verdict(found, grouping), *given_groups.permanova_caveats(analysis, found)]
    return [*head, html.P(paragraph(said), className="answer"), fold(text("The test"), details)]


def disagreements(analysis: Analysis, grouping: Grouping, found: Disagreements | None) -> list[Node]:
    offered = given_groups.given_groupings(analysis)
    choice = select(
        BY.name, offered, grouping.column or "", text("The label to check"), place="disagreements"
    )
    more = show_button(analysis.display, text("See all"), "tables", table="disagreements")
    head = [
        heading(text("Labels that disagree"), more if found and len(found.rows) > MOST_ROWS else None),
        choice if len(offered) > 1 else None,
    ]
    if found is None:
        return [*head, waiting()]
    plan, names = analysis.result.plan, grouping.names
    rows, pairs = plan.rows[found.rows], zip(found.rows[:MOST_ROWS], found.likelier, strict=False)
    labels = [
        text("{own}, among {other}", own=names[grouping.codes[at]], other=names[other]) for at, other in pairs
    ]
    pick = plural("Select the {count:,} row", "Select the {count:,} rows", len(rows))
    return [
        *head,
        html.P(str(given_groups.disagreements_verdict(found, grouping)), className="answer"),
        row_links(analysis.table, plan, rows[:MOST_ROWS], labels=labels),
        command(str(pick), "select_disagreeing") if labels else None,
        *(
            html.P(str(note), className="help")
            for note in given_groups.disagreements_caveats(found, grouping)
        ),
        fold(text("How they are found"), html.P(str(given_groups.HOW_LISTED), className="help")),
    ]
