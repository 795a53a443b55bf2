"""The analysis itself, to be opened again."""

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import clusters_of
from eigenlens.analysis.clusters.stored import clusters_entry
from eigenlens.analysis.display_options import GROUP, NEW_ROWS
from eigenlens.analysis.rows.new_rows import asked_of, place_new_rows
from eigenlens.analysis.saved import save
from eigenlens.analysis.tasks import Task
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
    return Export(save(analysis.table, results, display, groups, _found(analysis), parts))


def _found(analysis: Analysis) -> dict[str, object]:
    """What the picture shows besides the result, and another release might work out differently."""
    found = dict[str, object]()
    if (clustering := analysis.display.clustering) and (clusters := clusters_of(analysis)):
        found["clusters"] = clusters_entry(clustering, clusters.found)
    if asked := asked_of(analysis):
        new = analysis.worked_out(Task(place_new_rows, asked))
        if new.coordinates is not None:
            found["placed"] = {"rows": new.rows, "coordinates": new.coordinates}
    return found
