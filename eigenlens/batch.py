"""`eigenlens project`: a recipe in, a file out, with notes and progress on standard error."""

import sys
from collections.abc import Mapping
from typing import Any

from eigenlens.datasets.sources import as_source
from eigenlens.exports.coordinates import coordinates_table, write_csv
from eigenlens.jobs.compute import compute
from eigenlens.jobs.recipes import build_recipe
from eigenlens.jobs.tables import Tables
from eigenlens.terminal import progress_bar, text_destination


def project_to_file(
    source: str, output: str | None, annotations: str | None, options: Mapping[str, Any]
) -> None:
    if str(options["method"]).lower() == "ipca":
        from eigenlens import streamed

        if streamed.can_stream(source, output):
            streamed.stream_to_file(source, output, annotations, options)
            return
    recipe = build_recipe(as_source(source), options, as_source(annotations) if annotations else None)
    tables = Tables()
    with text_destination(output, [source, annotations]) as file:
        with progress_bar() as on_progress:
            result = compute(recipe, on_progress, tables)
        write_csv(coordinates_table(tables.read(recipe.reading), result), file)
    for sentence in (*result.notes, result.reduction.summary):
        print(sentence, file=sys.stderr)
