"""`eigenlens project`: a recipe in, a file out, with notes and progress on standard error."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import with_names
from eigenlens.analysis.clusters.options import CLUSTERING
from eigenlens.analysis.clusters.summary import cluster_sentences
from eigenlens.analysis.compute import compute
from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import (
    AXIS_KEYS,
    BY_CLUSTERS,
    LEFT_OUT,
    LEVEL,
    NAME,
    NEW_ROWS,
    OPTIONS,
)
from eigenlens.analysis.groups.given_groups import given_grouping
from eigenlens.analysis.groups.grouping import required_grouping
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.analysis.recipes import method_parameter_names, recipe_for
from eigenlens.analysis.result_tables import result_tables
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.analysis.rows.outlier_summary import methods_sentences
from eigenlens.analysis.rows.outliers import FIGURES
from eigenlens.analysis.saved import saved_view
from eigenlens.cli.terminal import progress_bar, text_destination
from eigenlens.core.errors import InputError
from eigenlens.core.files import destination
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.notes import said
from eigenlens.core.recipe import Source
from eigenlens.core.result import OnProgress
from eigenlens.data.cache import TableCache
from eigenlens.data.readers.archive import is_saved
from eigenlens.data.sources import as_source
from eigenlens.exports.coordinates import coordinates_table, write_csv
from eigenlens.exports.description import single_figures, spelled_figure
from eigenlens.exports.formats import FORMATS, Image, format_of
from eigenlens.reducers.methods import methods

OUTLIER_KEYS = (LEVEL.name, LEFT_OUT.name, NEW_ROWS)
NOT_STREAMED = (*AXIS_KEYS, "component_names", *OUTLIER_KEYS)
"""Spare axes and limits need the whole table, as do scores and clusters."""
OF_ANY_METHOD = ("color", "by", "selected", *OUTLIER_KEYS, *(each.name for each in CLUSTERING))
"""What is kept of a saved view when the method changes."""


def project_to_file(
    source: str,
    output: str | None,
    annotations: str | None,
    scores: bool,
    figure: str,
    width: str | None,
    height: str | None,
    cluster_names: str | None,
    outliers: bool,
    result_table: str | None,
    **options: Any,
) -> None:
    form = format_of(output or "")
    if result_table and form is not FORMATS[".csv"]:
        raise InputError(message("A table is written as CSV. The Excel workbook holds them all."))
    display = {key: options.pop(key) for key in OPTIONS if key in options}
    clustered = cluster_names is not None or Display().with_options(display).clustering
    if clustered and display["color"] is None:
        display["color"] = BY_CLUSTERS
    if outliers or figure in FIGURES or result_table == "outliers":
        display[LEVEL.name] = display[LEVEL.name] or LEVEL.default
    needs_whole_table = clustered or scores or result_table or any(display[key] for key in NOT_STREAMED)
    if str(options["method"]).lower() == "ipca" and not needs_whole_table:
        from eigenlens.cli import stream

        if stream.can_stream(source, output):
            stream.stream_to_file(source, output, annotations, options)
            return
    table, inputs = as_source(source), [source, annotations, display[NEW_ROWS]]
    # A place that cannot be written to is refused before the work, not after it.
    with destination(output, inputs) if output else nullcontext() as path, progress_bar() as on_progress:
        analysis = _analyse(table, annotations, options, display, on_progress).as_seen(
            display, drawn=form.draws
        )
        analysis = analysis if cluster_names is None else with_names(analysis, cluster_names)
        notes = list(_notes(analysis, scores))
        if path and not result_table:
            written = form.write(analysis, Image(figure, width, height))
            path.write_bytes(written.content)
            notes += [*written.caption, *written.notes]
        else:
            found = _table(analysis, result_table)
            notes += found.notes
            if path:
                with path.open("w", encoding="utf-8-sig", newline="") as file:
                    write_csv(found.frame, file)
    if not path:
        with text_destination(None, []) as standard_output:
            write_csv(found.frame, standard_output)
    for sentence in said(dict.fromkeys(notes), as_flags=True):
        print(sentence, file=sys.stderr)


def _analyse(
    table: Source,
    annotations: str | None,
    options: dict[str, object],
    display: Mapping[str, object],
    on_progress: OnProgress,
) -> Analysis:
    options, view = _over_saved(table, options) if is_saved(table) else (options, {})
    joined, tables = as_source(annotations) if annotations else None, TableCache()
    recipe = recipe_for(table, options, joined, tables)
    if Display().with_options(display).needs_third_component(methods()[recipe.method]):
        recipe = recipe_for(table, options | {"components": options.get("components") or 3}, joined, tables)
    return Analysis(
        recipe,
        compute(recipe, on_progress, tables),
        tables.read(recipe.reading),
        Display.parse(view),
        tables,
        on_progress=on_progress,
        new_rows=table if NEW_ROWS in view else None,
    )


def _notes(analysis: Analysis, scores: bool) -> Iterator[Message]:
    yield from (*analysis.result.notes, analysis.result.reduction.summary)
    if scores:
        yield from _scores(analysis)
    yield from cluster_sentences(analysis)
    if new := new_rows_of(analysis):
        yield from new.notes
    yield from methods_sentences(analysis)


def _table(analysis: Analysis, name: str | None) -> NotedFrame:
    if not name:
        return NotedFrame(coordinates_table(analysis))
    if name == "markers":
        required_grouping(analysis)
    elif name in ("permanova", "disagreements"):
        given_grouping(analysis, analysis.display.by)
    analysis = analysis.with_display(replace(analysis.display, table=name))
    if name not in (tables := result_tables(analysis)):
        problem = message("This result has no table “{name}”. It has {names}.")
        raise InputError(problem.given(name=name, names=listing(tables or [message("None")])))
    found = tables[name].contents()
    return replace(found, frame=found.frame.reset_index(allow_duplicates=True))


def _over_saved(source: Source, flags: Mapping[str, object]) -> tuple[dict[str, object], dict[str, str]]:
    """The saved recipe with the flags laid over it, and the saved view if that still fits."""
    saved, view = saved_view(source)
    given = {name: value for name, value in flags.items() if value is not None}
    if str(given.get("method", saved["method"])).lower() != saved["method"]:
        saved = {name: value for name, value in saved.items() if name not in method_parameter_names()}
        view = {key: value for key, value in view.items() if "." in key or key in OF_ANY_METHOD}
    if "components" in given:
        view = {key: value for key, value in view.items() if key not in AXIS_KEYS}
    refitting = given.keys() & {"method", *method_parameter_names()} - {"flip"}
    if any(saved.get(name) != given[name] for name in refitting):
        view = {key: value for key, value in view.items() if not key.startswith(NAME)}
        saved.pop("flip", None)
    return saved | given, view


def _scores(analysis: Analysis) -> Iterator[Message]:
    quality = analysis.quality
    for each in (*quality.statistics.values(), *single_figures(analysis).values()):
        yield message("{label}: {value}", label=each.label, value=spelled_figure(each))
    yield from (quality.summary, *quality.notes)
