"""The checks of given groups, as tables and as sentences for a paper.

On the page a table is empty while its job is open.
"""

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.groups import given_groups
from eigenlens.analysis.groups.grouping import grouping_of, groups_in_use
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, text
from eigenlens.data.inference.prose import texts_in
from eigenlens.reducers.numerics.metrics import METRICS

PERMANOVA = message("R² is the share of the squared distances that lies between the groups.")


def permanova_table(analysis: Analysis) -> NotedFrame:
    grouping = grouping_of(analysis, analysis.display.by or given_groups.given_column(analysis))
    if not (grouping and (found := analysis.answer(given_groups.permanova_task(analysis, grouping)))):
        return NotedFrame()
    headings = [text("Rows"), text("df"), "R²", text("Pseudo-F"), text("p"), text("Shuffles")]
    figures = found.rows, found.groups - 1, found.r2, found.f, found.p_value, found.shuffles
    frame = pd.DataFrame([figures], [grouping.title], headings).rename_axis(text("Column"))
    caveats = given_groups.permanova_caveats(analysis, found)
    return NotedFrame(frame, [*given_groups.permanova_method(analysis, found), *caveats], decimals=3)


def disagreements_table(analysis: Analysis) -> NotedFrame:
    grouping = given_groups.given_grouping(analysis)
    if not (found := analysis.answer(given_groups.disagreements_task(analysis, grouping))):
        return NotedFrame()
    rows, names = analysis.result.plan.rows[found.rows], np.array(grouping.names, object)
    columns = {
        text("Its {name}", name=grouping.title): names[grouping.codes[found.rows]],
        text("Its neighbours’"): names[found.likelier],
        text("Share of the neighbours"): found.shares,
    }
    texts = texts_in(analysis.table, analysis.table.frame.iloc[rows])
    if prose := text("Text") if any(texts) else None:
        columns[prose] = np.array(texts, object)
    frame = pd.DataFrame(columns, analysis.table.row_labels(rows).rename(text("Row")))
    verdict = given_groups.disagreements_verdict(found, grouping)
    return NotedFrame(frame, [verdict, *given_groups.disagreements_caveats(found, grouping)], prose=prose)


def methods_sentences(analysis: Analysis) -> list[Message]:
    if not (groups_in_use(analysis) and given_groups.given_column(analysis)):
        return []
    try:
        grouping = given_groups.given_grouping(analysis)
        found = analysis.worked_out(given_groups.permanova_task(analysis, grouping))
    except InputError:  # its table says why
        return []
    tested = message(
        "By PERMANOVA ({metric} distance, {shuffles:,} permutations), {name} accounted for {r2:.1%} of "
        "the variation (pseudo-F = {f:.2f}, p = {p_value:.3f}).",
        metric=METRICS[analysis.result.plan.metric],
        name=grouping.title,
        **vars(found),
    )
    return [tested] if found.shuffles else []
