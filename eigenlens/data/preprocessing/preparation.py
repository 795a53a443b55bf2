"""From a table to the matrix that a method sees."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import ALL, Places, SparseMatrix, Values
from eigenlens.core.table import Integers, Prepared, SparsePrepared, Table, features_in, label_in
from eigenlens.data.inference.names import table_rows
from eigenlens.data.limits import FEWEST_ROWS
from eigenlens.data.options import OBSERVATIONS, OMIT, STEP_PARAMETERS
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.preprocessing.coding import coded, encoding_for, encoding_kind, without_needless
from eigenlens.data.preprocessing.encoding import Encoding, orders_in
from eigenlens.data.preprocessing.fill import MODELLED, has_gaps
from eigenlens.data.preprocessing.missing import Coverage, rows_to_keep
from eigenlens.data.preprocessing.pipeline import Pipeline
from eigenlens.data.preprocessing.role_notes import check_enough, role_notes
from eigenlens.data.preprocessing.saved_choices import Choices, saved_choices
from eigenlens.data.preprocessing.square import items_of, too_few_left
from eigenlens.data.preprocessing.step import Fitting, Step
from eigenlens.data.preprocessing.steps import MostVariable, steps_in
from eigenlens.data.preprocessing.target import labelled
from eigenlens.data.readers.cells import as_selector


def prepare(table: Table, options: Settings) -> Prepared:
    if "coding" in options:
        table = table.dense(message("This method"))
    if saved := next((each for each in saved_choices(table) if each.asked == options), None):
        return _replay(table, saved)
    _refuse_idle(table, options)
    if table.kind in SQUARE:
        columns, rows = items_of(table, options)
        encoding, settings = Encoding(tuple(columns), {}), Settings(options, missing="drop")
        left_out = np.delete(np.arange(len(table.frame)), rows)
        notes = [_left_out(table, left_out)] if len(left_out) else []
        values = encoding.apply(table.frame.iloc[rows])
        return _fitted(table, settings, encoding, values, rows, label_in(roles_of(table, options)), notes)
    if not options.get(OMIT.name):
        return _prepare(table, options)
    count = len(table.frame)
    omitted = OMIT.positions(options[OMIT.name], count)
    rest = np.delete(np.arange(count), omitted)
    if len(rest) < FEWEST_ROWS:
        raise too_few_left(len(rest), count)
    # Notes on the rest must name its rows as the whole table does.
    frame = table.frame.iloc[rest] if table.named_rows else table.frame.iloc[rest].set_axis(rest + 1)
    sparse = table.sparse and table.sparse.take(rest)
    prepared = _prepare(replace(table, frame=frame, sparse=sparse, named_rows=True), options)
    rows, note = rest[prepared.rows], _left_out(table, omitted)
    unselected = prepared.unselected and replace(prepared.unselected, rows=rows)
    return replace(prepared, rows=rows, unselected=unselected, notes=(note, *prepared.notes))


def _left_out(table: Table, rows: Integers) -> Message:
    note = message("Left out {count:,} of {all:,} rows, as asked: {rows}.")
    return note.given(count=len(rows), all=len(table.frame), rows=table_rows(table, rows))


def _refuse_idle(table: Table, options: Settings) -> None:
    if OBSERVATIONS.name in options and table.kind != "correlations":
        raise InputError(
            message("Only a matrix of correlations takes a number of observations."), "observations"
        )
    for parameter in STEP_PARAMETERS:
        if parameter.name in options and not parameter.applies(options):
            raise parameter.does_not_apply()


def _prepare(table: Table, options: Settings) -> Prepared:
    roles = roles_of(table, options)
    label = label_in(roles)
    if len(table.frame) < FEWEST_ROWS:
        problem = plural(
            "The table has only {count} row, and a projection needs at least 3.",
            "The table has only {count} rows, and a projection needs at least 3.",
            len(table.frame),
        )
        raise InputError(problem)
    notes: list[Message] = []
    options = without_needless(options, notes)
    encoding = encoding_for(table, features_in(roles), options)
    check_enough(encoding.features(), table, roles)
    values, missing = _encoded(table, encoding), options.get("missing")
    rows: Integers = np.arange(len(table.frame))
    if not isinstance(values, SparseMatrix) and has_gaps(values):
        coverage = Coverage(encoding, table, options)
        coverage.add(values)
        encoding, values = coverage.usable_encoding(notes), values[:, as_selector(coverage.usable)]
        values, rows, missing = rows_to_keep(table, values, coverage.constants, label, missing, notes)
    notes[:0] = role_notes(table, options, roles, encoding)
    return _fitted(table, Settings(options, missing=missing or "drop"), encoding, values, rows, label, notes)


def _encoded(table: Table, encoding: Encoding, rows: Places = ALL) -> Values:
    """Sparse, unless a column from beside the matrix is a feature too."""
    if not table.sparse:
        return encoding.apply(table.frame.iloc[rows])
    if table.frame.columns.isin(encoding.columns).any():
        return encoding.apply(table.cells(encoding.columns, rows))
    return _dense_if_small(table.sparse.take(rows, encoding.columns).matrix)


def _dense_if_small(values: Values) -> Values:
    return values[:] if isinstance(values, SparseMatrix) and values.is_small else values


def _replay(table: Table, saved: Choices) -> Prepared:
    """Nothing is guessed, and no default is consulted."""
    orders = orders_in(table, (name for name in saved.columns if name not in saved.categories))
    encoding = encoding_kind(saved.settings)(saved.columns, saved.categories, orders)
    values = _encoded(table, encoding, ALL if len(saved.rows) == len(table.frame) else saved.rows)
    prepared = _fitted(
        table, Settings(saved.settings), encoding, values, saved.rows, saved.label, [], saved.features
    )
    return replace(prepared, notes=saved.notes)


def _fitted(
    table: Table,
    settings: Settings,
    encoding: Encoding,
    values: Values,
    rows: Integers,
    label: str | None,
    notes: list[Message],
    saved_features: Collection[str] | None = None,
) -> Prepared:
    pixels, counts = table.image_shape is not None, table.kind == "counts"
    fitting = Fitting(notes, lambda which: table_rows(table, rows[which]), saved_features, pixels, counts)
    features, steps = encoding.features(), list[Step[object]]()
    gaps, unselected = None, None
    if settings["missing"] in MODELLED and not isinstance(values, SparseMatrix) and has_gaps(values):
        gaps = np.isnan(values)
    for each in steps_in(settings):
        if counts and each is MostVariable and settings["top"] < len(features):
            so_far = Pipeline(encoding, tuple(steps), table.missing_codes)
            unselected = _holding(values, so_far, features, rows=rows, kind=table.kind)
        steps.append(step := each(settings, features))
        if isinstance(values, SparseMatrix):
            values = _dense_if_small(step.fit_sparse(values, fitting))
        else:
            values = step.fit_transform(values, fitting)
        features = step.passed_on(features)
        gaps = gaps if gaps is None or step.kept is None else gaps[:, step.kept]
    pipeline = Pipeline(encoding, tuple(steps), table.missing_codes)
    parameters = [each for each in STEP_PARAMETERS if each.applies(settings)]
    parameters += [OBSERVATIONS] * (table.kind == "correlations")
    data = _holding(
        values,
        pipeline,
        features,
        rows=rows,
        settings=Settings({each.name: settings.get(each.name, each.default) for each in parameters}),
        kind=table.kind,
        gaps=gaps,
        embeddings={
            name: table.frame[list(each)].to_numpy()[rows] for name, each in table.embeddings.items()
        },
        unselected=unselected,
        notes=tuple(notes),
    )
    data = coded(data, pipeline, table, settings)
    return data if label is None else labelled(data, table.column(label))


def _holding(values: Values, steps: Pipeline, features: list[str], **fields: Any) -> Prepared:
    fields |= {"steps": steps, "features": tuple(features), "columns": tuple(steps.sources())}
    if isinstance(values, SparseMatrix):
        return SparsePrepared(sparse=values, **fields)
    return Prepared(values=values if values.flags.forc else np.asfortranarray(values), **fields)
