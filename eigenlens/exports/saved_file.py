"""The analysis itself, to be opened again."""

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display import GROUP, NEW_ROWS
from eigenlens.analysis.saved import save
from eigenlens.core.rows import format_rows
from eigenlens.data.new_rows import PART, read_new_rows
from eigenlens.exports.formats import Export


def saved_analysis(analysis: Analysis) -> Export:
    results = dict([(analysis.recipe, analysis.result), *analysis.panels])
    groups = {name: format_rows(rows) for name, rows in analysis.groups.items()}
    display = {key: value for key, value in analysis.display.link.items() if not key.startswith(GROUP)}
    display.pop(NEW_ROWS, None)
    parts = {}
    if analysis.new_rows:
        new = read_new_rows(analysis.new_rows, analysis.recipe.reading, analysis.table)
        display[NEW_ROWS], parts[PART] = new.name, new.parquet()
    return Export(save(analysis.table, results, display, groups, parts))
