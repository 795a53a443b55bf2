"""The analysis itself, to be opened again."""

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display import GROUP
from eigenlens.analysis.saved import save
from eigenlens.core.rows import format_rows
from eigenlens.exports.formats import Export


def saved_analysis(analysis: Analysis) -> Export:
    results = dict([(analysis.recipe, analysis.result), *analysis.panels])
    groups = {name: format_rows(rows) for name, rows in analysis.groups.items()}
    display = {key: value for key, value in analysis.display.link.items() if not key.startswith(GROUP)}
    return Export(save(analysis.table, results, display, groups))
