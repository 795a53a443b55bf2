"""From a table to the matrix that a method sees."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.notes import Remedy
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared, Role, Table
from eigenlens.data.inference.long_tables import long_table_error, pivot_column
from eigenlens.data.inference.names import table_rows
from eigenlens.data.limits import FEWEST_FEATURES, FEWEST_ROWS
from eigenlens.data.options import OBSERVATIONS, OMIT, STEP_PARAMETERS
from eigenlens.data.preprocessing.chosen_roles import named_columns, roles_of
from eigenlens.data.preprocessing.coding import coded, encoding_for, encoding_kind, without_needless
from eigenlens.data.preprocessing.encoding import Encoding, orders_in
from eigenlens.data.preprocessing.fill import MODELLED, has_gaps
from eigenlens.data.preprocessing.missing import Coverage, rows_to_keep
from eigenlens.data.preprocessing.pipeline import Pipeline
from eigenlens.data.preprocessing.saved_choices import Choices, saved_choices
from eigenlens.data.preprocessing.square import items_of, too_few_left
from eigenlens.data.preprocessing.step import Fitting
from eigenlens.data.preprocessing.steps import steps_in
from eigenlens.data.preprocessing.target import labelled
from eigenlens.data.readers.cells import are_whole, as_selector


def prepare(table: Table, options: Settings) -> Prepared:
    if saved := next((each for each in saved_choices(table) if each.asked == options), None):
        return _replay(table, saved)
    _refuse_idle(table, options)
    if table.kind in SQUARE:
        columns, rows = items_of(table, options)
        encoding, settings = Encoding(tuple(columns), {}), Settings(options, missing="drop")
        notes = [_left_out(table, np.delete(np.arange(len(table.frame)), rows))] * (
            len(rows) < len(table.frame)
        )
        values = encoding.apply(table.frame.iloc[rows])
        return _fitted(table, settings, encoding, values, rows, _label(roles_of(table, options)), notes)
    if not options.get(OMIT.name):
        return _prepare(table, options)
    count = len(table.frame)
    omitted = OMIT.positions(options[OMIT.name], count)
    rest = np.delete(np.arange(count), omitted)
    if len(rest) < FEWEST_ROWS:
        raise too_few_left(len(rest), count)
    # Notes on the rest must name its rows as the whole table does.
    frame = table.frame.iloc[rest] if table.named_rows else table.frame.iloc[rest].set_axis(rest + 1)
    prepared = _prepare(replace(table, frame=frame, named_rows=True), options)
    return replace(prepared, rows=rest[prepared.rows], notes=(_left_out(table, omitted), *prepared.notes))


def _left_out(table: Table, rows: Integers) -> Message:
    note = message("Left out {count:,} of {all:,} rows, as asked: {rows}.")
    return note.given(count=len(rows), all=len(table.frame), rows=table_rows(table, rows))


def _label(roles: Mapping[str, Role]) -> str | None:
    return next((name for name, role in roles.items() if role == "label"), None)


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
    label = _label(roles)
    if len(table.frame) < FEWEST_ROWS:
        problem = plural(
            "The table has only {count} row, and a projection needs at least 3.",
            "The table has only {count} rows, and a projection needs at least 3.",
            len(table.frame),
        )
        raise InputError(problem)
    notes: list[Message] = []
    options = without_needless(options, notes)
    encoding = encoding_for(table, [name for name, role in roles.items() if role == "feature"], options)
    check_enough(encoding.features(), table, roles)
    values, missing = encoding.apply(table.frame), options.get("missing")
    rows: Integers = np.arange(len(table.frame))
    if has_gaps(values):
        coverage = Coverage(encoding, table, options)
        coverage.add(values)
        encoding, values = coverage.usable_encoding(notes), values[:, as_selector(coverage.usable)]
        values, rows, missing = rows_to_keep(table, values, coverage.constants, label, missing, notes)
    notes[:0] = role_notes(table, options, roles, encoding)
    return _fitted(table, Settings(options, missing=missing or "drop"), encoding, values, rows, label, notes)


def _replay(table: Table, saved: Choices) -> Prepared:
    """Nothing is guessed, and no default is consulted."""
    orders = orders_in(table, (name for name in saved.columns if name not in saved.categories))
    encoding, frame = encoding_kind(saved.settings)(saved.columns, saved.categories, orders), table.frame
    values = encoding.apply(frame if len(saved.rows) == len(frame) else frame.iloc[saved.rows])
    prepared = _fitted(
        table, Settings(saved.settings), encoding, values, saved.rows, saved.label, [], saved.features
    )
    return replace(prepared, notes=saved.notes)


def _fitted(
    table: Table,
    settings: Settings,
    encoding: Encoding,
    values: Floats,
    rows: Integers,
    label: str | None,
    notes: list[Message],
    saved_features: Collection[str] | None = None,
) -> Prepared:
    pixels = table.image_shape is not None
    fitting = Fitting(notes, lambda which: table_rows(table, rows[which]), saved_features, pixels)
    features, steps = encoding.features(), []
    gaps = np.isnan(values) if settings["missing"] in MODELLED and has_gaps(values) else None
    for each in steps_in(settings):
        steps.append(step := each(settings, features))
        values = step.fit_transform(values, fitting)
        features = step.passed_on(features)
        gaps = gaps if gaps is None or step.kept is None else gaps[:, step.kept]
    pipeline = Pipeline(encoding, tuple(steps), table.missing_codes)
    parameters = [each for each in STEP_PARAMETERS if each.applies(settings)]
    parameters += [OBSERVATIONS] * (table.kind == "correlations")
    data = Prepared(
        values=values if values.flags.forc else np.asfortranarray(values),
        rows=rows,
        features=tuple(features),
        columns=tuple(pipeline.sources()),
        settings=Settings({each.name: settings.get(each.name, each.default) for each in parameters}),
        kind=table.kind,
        gaps=gaps,
        embeddings={
            name: table.frame[list(each)].to_numpy()[rows] for name, each in table.embeddings.items()
        },
        steps=pipeline,
        notes=tuple(notes),
    )
    data = coded(data, pipeline, table, settings)
    return data if label is None else labelled(data, table.frame[label])


def role_notes(
    table: Table, options: Settings, roles: Mapping[str, Role], encoding: Encoding
) -> list[Message]:
    """What the guesses left out, so far as the recipe has not decided otherwise."""
    notes = []
    if encoding.categories and "coding" not in options:
        notes.append(
            message(
                "One-hot encoded {names}: a 0/1 feature for each category.",
                names=listing(encoding.categories),
            )
        )
    if "features" in options:
        return notes
    decided = {*named_columns(table, options, "exclude"), options.get("label")}
    numbers, texts = list[str](), list[str]()
    for (name, role), dtype in zip(roles.items(), table.frame.dtypes, strict=True):
        if table.wavelengths and dtype.kind == "f":
            continue
        if role == "annotation" and name not in decided:
            (numbers if dtype.kind == "f" else texts).append(name)
        elif (
            role == "label"
            and name not in decided
            and dtype.kind == "f"
            and are_whole(table.frame[name].to_numpy())
        ):
            notes.append(message("Took “{name}” for the label, not a feature.", name=name))
    if numbers and options.get("coding") == "mca":
        notes.append(
            message("Numbers take no part in MCA, but can colour it: {names}.", names=listing(numbers))
        )
    elif numbers:
        notes.append(
            message(
                "Not features, being identifiers, groups, totals or annotations: {names}.",
                names=listing(numbers),
            )
        )
    if texts:
        notes.append(message("Not features, being text or dates: {names}.", names=listing(texts)))
    return notes


def check_enough(features: list[str], table: Table, roles: Mapping[str, Role]) -> None:
    if len(features) >= FEWEST_FEATURES:
        return
    if pivot := pivot_column(table.frame, roles):
        raise long_table_error(pivot)
    if table.kind == "categories" and roles == table.roles:
        problem = message("This method needs at least 2 columns of numbers, and the table holds categories.")
        raise InputError(problem, "method", (Remedy(message("Use MCA"), Settings(method="mca")),))
    only = next(iter(roles), str(table.frame.index.name or ""))
    if len(roles) + table.named_rows <= 1 and re.search("[,;，|]", only):
        problem = message(
            "Each row stands in a single cell, as “{name}” does. Choose the separator, or split the column "
            "with your spreadsheet’s “Text to Columns” and save it again.",
            name=only[:40],
        )
    elif len(roles) + table.named_rows <= 1 or not roles:
        problem = message(
            "The table has only one column, and a projection needs at least 2. Check the separator."
        )
    elif features:
        problem = message(
            "Only one column, “{name}”, is a feature, and a projection needs at least 2. Include another.",
            name=features[0],
        )
    elif any(dtype.kind == "f" for dtype in table.frame.dtypes):
        problem = message("No column is a feature, and a projection needs at least 2. Include some.")
    else:
        problem = message(
            "No column holds numbers, only text: {names}. Check the separator and the decimal mark, "
            "or include text columns as features.",
            names=listing(roles),
        )
    raise InputError(problem)
