"""`eigenlens project`: a recipe in, a file out, with notes and progress on standard error."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import with_names
from eigenlens.analysis.clusters.options import CLUSTERING
from eigenlens.analysis.clusters.summary import cluster_sentences
from eigenlens.analysis.compute import compute
from eigenlens.analysis.display import AXIS_KEYS, BY_CLUSTERS, LEFT_OUT, LEVEL, NAME, NEW_ROWS, Display
from eigenlens.analysis.given_groups import given_grouping
from eigenlens.analysis.grouping import required_grouping
from eigenlens.analysis.new_rows import new_rows_of
from eigenlens.analysis.outliers import FIGURES, methods_sentences
from eigenlens.analysis.recipes import method_parameter_names, recipe_for
from eigenlens.analysis.result_tables import result_tables
from eigenlens.analysis.saved import saved_view
from eigenlens.cli.terminal import progress_bar, text_destination
from eigenlens.core.errors import InputError
from eigenlens.core.files import destination
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.notes import said
from eigenlens.core.recipe import Source
from eigenlens.core.settings import Settings
from eigenlens.data.cache import TableCache
from eigenlens.data.readers.archive import is_saved
from eigenlens.data.sources import as_source
from eigenlens.exports.coordinates import coordinates_table, write_csv
from eigenlens.exports.description import single_figures, spelled_figure
from eigenlens.exports.formats import FORMATS, Image, format_of
from eigenlens.reducers.methods import methods

DISPLAY_FLAGS = (
    "color",
    *AXIS_KEYS,
    "component_names",
    *(each.name for each in CLUSTERING),
    "categories",
    "strongest",
    *("supplementary", "names"),
    "palette",
    "point_size",
    "opacity",
    "centres",
    *("by", "lines", "most_features"),
    *(LEVEL.name, LEFT_OUT.name, NEW_ROWS),
)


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
    form, display = format_of(output or ""), {key: options.pop(key) for key in DISPLAY_FLAGS}
    chooses_axes = any(display[key] is not None for key in (*AXIS_KEYS, "component_names"))
    clustered = cluster_names is not None or Display().with_options(display).clustering
    if clustered and display["color"] is None:
        display["color"] = BY_CLUSTERS
    if result_table and form is not FORMATS[".csv"]:
        raise InputError(message("A table is written as CSV. The Excel workbook holds them all."))
    if outliers or figure in FIGURES or result_table == "outliers":
        display[LEVEL.name] = display[LEVEL.name] or LEVEL.default
    checked = any(display[key] for key in (LEVEL.name, LEFT_OUT.name, NEW_ROWS))
    # Scores and clusters compare each row with the others, so they need the whole table; so do spare axes.
    if str(options["method"]).lower() == "ipca" and not (
        clustered or checked or scores or chooses_axes or result_table
    ):
        from eigenlens.cli import stream

        if stream.can_stream(source, output):
            stream.stream_to_file(source, output, annotations, options)
            return
    table, tables = as_source(source), TableCache()
    options, view = _over_saved(table, options) if is_saved(table) else (options, {})
    joined = as_source(annotations) if annotations else None
    recipe = recipe_for(table, options, joined, tables)
    if Display().with_options(display).needs_third_component(methods()[recipe.method]):
        recipe = recipe_for(table, options | {"components": options.get("components") or 3}, joined, tables)
    with ExitStack() as stack:
        # A place that cannot be written to is refused before the work, not after it.
        path = (
            stack.enter_context(destination(output, [source, annotations, display[NEW_ROWS]]))
            if output
            else None
        )
        with progress_bar() as on_progress:
            result = compute(recipe, on_progress, tables)
            whole = Analysis(
                recipe,
                result,
                tables.read(recipe.reading),
                Display.parse(view),
                tables,
                on_progress=on_progress,
                new_rows=table if NEW_ROWS in view else None,
            )
            analysis = whole.as_seen(display, drawn=form.draws)
            analysis = analysis if cluster_names is None else with_names(analysis, cluster_names)
            notes = [*result.notes, result.reduction.summary, *(_scores(analysis) if scores else ())]
            notes += cluster_sentences(analysis)
            notes += [*(new.notes if (new := new_rows_of(analysis)) else ()), *methods_sentences(analysis)]
            frame = _named_table(analysis, result_table) if result_table else None
            notes += [] if frame is None else frame.attrs.get("notes", [])
            if path and frame is not None:
                with path.open("w", encoding="utf-8-sig", newline="") as file:
                    write_csv(frame, file)
            elif path:
                written = form.write(analysis, Image(figure, width, height))
                path.write_bytes(written.content)
                notes += written.notes
        if not path:
            frame = coordinates_table(analysis) if frame is None else frame
            write_csv(frame, stack.enter_context(text_destination(None, [])))
    for sentence in said(dict.fromkeys(notes), as_flags=True):
        print(sentence, file=sys.stderr)


def _named_table(analysis: Analysis, name: str) -> pd.DataFrame:
    if name == "markers":
        required_grouping(analysis)
    elif name in ("permanova", "disagreements"):
        given_grouping(analysis, analysis.display.by)
    link = Settings(analysis.display.link, table=name)
    analysis = replace(analysis, display=replace(analysis.display, link=link))
    if name not in (tables := result_tables(analysis)):
        problem = message("This result has no table “{name}”. It has {names}.")
        raise InputError(problem.given(name=name, names=listing(tables or [message("None")])))
    return tables[name].frame().reset_index(allow_duplicates=True)


def _over_saved(source: Source, flags: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The saved recipe with the flags laid over it, and the saved view if that still fits."""
    saved, view = saved_view(source)
    given = {name: value for name, value in flags.items() if value is not None}
    if str(given.get("method", saved["method"])).lower() != saved["method"]:
        saved = {name: value for name, value in saved.items() if name not in method_parameter_names()}
        of_any_method = (
            "color",
            "by",
            "selected",
            LEVEL.name,
            LEFT_OUT.name,
            NEW_ROWS,
            *(each.name for each in CLUSTERING),
        )
        view = {key: value for key, value in view.items() if "." in key or key in of_any_method}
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
