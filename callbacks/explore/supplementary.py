"""Fills the panes on the columns that are no features: associations, PERMANOVA and disagreeing labels."""

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.groups.given_groups import (
    disagreements_task,
    given_column,
    given_grouping,
    permanova_task,
)
from eigenlens.analysis.supplementary.associations import chart_task
from eigenlens.analysis.supplementary.columns import beyond_the_label
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.explore.work import answer_later
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import associations, given_groups


def fill_associations(context: RequestContext, analysis: Analysis) -> Children:
    if not beyond_the_label(analysis.table, analysis.result.plan):
        return None
    task, axes = chart_task(analysis)
    return associations.chart(analysis, answer_later(context, task), axes)


def fill_permanova(context: RequestContext, analysis: Analysis) -> Children:
    """Clusters and lassoed groups have nothing to be tested for, so beside them it is of a given label."""
    if given_column(analysis) is None:
        menu = given_groups.choice_beside_found_groups(analysis, None)
        return [given_groups.permanova_heading(), menu] if menu else None
    grouping = given_grouping(analysis)
    return given_groups.permanova(
        analysis, grouping, answer_later(context, permanova_task(analysis, grouping))
    )


def fill_disagreements(context: RequestContext, analysis: Analysis) -> Children:
    if given_column(analysis) is None:
        return None
    grouping = given_grouping(analysis)
    found = answer_later(context, disagreements_task(analysis, grouping))
    return given_groups.disagreements(analysis, grouping, found)
