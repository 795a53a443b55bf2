"""From a table to the matrix that a method sees."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared, Role, Table
from eigenlens.data.inference.names import table_rows
from eigenlens.data.limits import FEWEST_FEATURES, FEWEST_ROWS, check_shape
from eigenlens.data.options import OMIT
from eigenlens.data.preprocessing.chosen_roles import named_columns, roles_of
from eigenlens.data.preprocessing.missing import Coverage, filled, suspect_codes, without_gaps
from eigenlens.data.preprocessing.saved_choices import Choices, saved_choices
from eigenlens.data.preprocessing.scaling import scale, varying
from eigenlens.data.preprocessing.steps import Encoding, FittedSteps, logarithm, normalise
from eigenlens.data.preprocessing.target import label_fields
from eigenlens.data.readers.cells import are_whole, as_selector

MOST_CATEGORIES = 1000
_COPIES_IN_PREPARING = 3


def prepare(table: Table, settings: Settings) -> Prepared:
    if saved := next((each for each in saved_choices(table) if each.asked == settings), None):
        return _replay(table, saved)
    if not settings.get(OMIT.name):
        return _prepare(table, settings)
    count = len(table.frame)
    omitted = OMIT.positions(settings[OMIT.name], count)
    rest = np.delete(np.arange(count), omitted)
    if len(rest) < FEWEST_ROWS:
        problem = message(
            "That leaves {left} of {all:,} rows, and a projection needs at least 3.",
            left=len(rest),
            all=count,
        )
        raise InputError(problem, OMIT.name)
    # Notes on the rest must name its rows as the whole table does.
    frame = table.frame.iloc[rest] if table.named_rows else table.frame.iloc[rest].set_axis(rest + 1)
    prepared = _prepare(replace(table, frame=frame, named_rows=True), settings)
    note = message(
        "Left out {count:,} of {all:,} rows, as asked: {rows}.",
        count=len(omitted),
        all=count,
        rows=table_rows(table, omitted),
    )
    return replace(prepared, rows=rest[prepared.rows], notes=(note, *prepared.notes))


def _prepare(table: Table, settings: Settings) -> Prepared:
    roles = roles_of(table, settings)
    label = next((name for name, role in roles.items() if role == "label"), None)
    if len(table.frame) < FEWEST_ROWS:
        problem = plural(
            "The table has only {count} row, and a projection needs at least 3.",
            "The table has only {count} rows, and a projection needs at least 3.",
            len(table.frame),
        )
        raise InputError(problem)
    notes: list[Message] = []
    encoding = encoding_of(table, [name for name, role in roles.items() if role == "feature"])
    check_enough(encoding.features(), table, roles)
    values, medians = encoding.apply(table.frame), None
    rows: Integers = np.arange(len(table.frame))
    missing = settings.get("missing")
    if np.isnan(np.einsum("ij->", values)):
        coverage = Coverage(encoding, table, settings)
        coverage.add(values)
        encoding, values = coverage.usable_encoding(notes), values[:, as_selector(coverage.usable)]
        values, rows, medians, missing = without_gaps(
            table, values, coverage.constants, label, missing, notes
        )
    elif missing == "median":
        medians = np.median(values, axis=0)
    notes += suspect_codes(values, encoding.features())
    notes[:0] = role_notes(table, settings, roles, encoding)
    resolved = Settings(settings, missing=missing or "drop")
    return _transformed(table, resolved, encoding, values, rows, medians, label, notes)


def _replay(table: Table, saved: Choices) -> Prepared:
    """Nothing is guessed, and no default is consulted."""
    encoding, frame = Encoding(saved.columns, saved.categories), table.frame
    values = encoding.apply(frame if len(saved.rows) == len(frame) else frame.iloc[saved.rows])
    values, medians = filled(values, np.isnan(values), saved.settings["missing"])
    prepared = _transformed(
        table, saved.settings, encoding, values, saved.rows, medians, saved.label, [], saved.features
    )
    return replace(prepared, notes=saved.notes)


def _transformed(
    table: Table,
    settings: Mapping[str, Any],
    encoding: Encoding,
    values: Floats,
    rows: Integers,
    medians: Floats | None,
    label: str | None,
    notes: list[Message],
    chosen: Collection[str] | None = None,
) -> Prepared:
    """The steps that follow the gaps. `chosen` features take the place of the most variable."""
    features = encoding.features()
    normalize, log, top = settings.get("normalize", "none"), settings.get("log", False), settings.get("top")
    row_sizes = kept = scaling = None
    if normalize != "none":
        values, row_sizes = normalise(values, normalize, features)
        if not row_sizes.all():
            zeros = table_rows(table, rows[row_sizes == 0])
            notes.append(message("Rows of zeros cannot be normalised and stay zero: {rows}.", rows=zeros))
    if log:
        values = logarithm(values, features)
    if chosen is not None and len(chosen) < len(features):
        kept = np.flatnonzero(pd.Index(features).isin(chosen))
    elif top is not None and top < len(features):
        kept = np.sort(np.argsort(-values.var(axis=0), kind="stable")[:top])
        notes.append(
            message("Kept the {top:,} most variable of {all:,} features.", top=top, all=len(features))
        )
    elif top is not None and top > len(features):
        notes.append(message("There are only {all:,} features, so all are kept.", all=len(features)))
    if kept is not None:
        values, features = values[:, kept], [features[place] for place in kept]
    varies = varying(values)
    notes += check_variation(features, varies.tolist(), quiet=table.image_shape is not None)
    if settings["scale"] != "none":
        # pandas lends a table's own numbers read-only, so what can be written to is a copy.
        ours = values.flags.writeable
        values, scaling = scale(values, settings["scale"], varies, in_place=ours)

    grouping = label_fields(table.frame[label], rows, notes) if label is not None else {}
    return Prepared(
        values=values if values.flags.forc else np.asfortranarray(values),
        rows=rows,
        features=tuple(features),
        columns=tuple(encoding.sources() if kept is None else np.array(encoding.sources(), object)[kept]),
        label=label,
        settings=Settings(
            missing=settings["missing"], normalize=normalize, log=log, top=top, scale=settings["scale"]
        ),
        steps=FittedSteps(
            encoding=encoding,
            medians=medians,
            normalize=normalize,
            row_sizes=row_sizes,
            log=log,
            kept=kept,
            scaling=scaling,
        ),
        notes=tuple(notes),
        **grouping,
    )


def encoding_of(table: Table, columns: list[str]) -> Encoding:
    kinds = dict(zip(table.roles, (dtype.kind for dtype in table.frame.dtypes), strict=True))
    categories = {}
    for name in (name for name in columns if kinds[name] != "f"):
        if kinds[name] == "M":
            raise InputError(
                message("“{name}” holds dates, which cannot be a feature.", name=name), "include"
            )
        used = table.frame[name].cat.remove_unused_categories().cat.categories
        if not 0 < len(used) <= MOST_CATEGORIES:
            problem = message(
                "“{name}” has {count:,} different texts; a feature can have from 1 to {limit:,}.",
                name=name,
                count=len(used),
                limit=MOST_CATEGORIES,
            )
            raise InputError(problem, "include")
        categories[name] = tuple(used)
    if categories:
        width = len(columns) - len(categories) + sum(map(len, categories.values()))
        check_shape(len(table.frame), width)
        advice = message(
            "One-hot encoding {names} makes {width:,} features. Include fewer columns of text.",
            names=listing(categories),
            width=width,
        )
        require_memory(_COPIES_IN_PREPARING * 8 * len(table.frame) * width, advice)
    return Encoding(tuple(columns), categories)


def role_notes(
    table: Table, settings: Settings, roles: Mapping[str, Role], encoding: Encoding
) -> list[Message]:
    """What the guesses left out, so far as the recipe has not decided otherwise."""
    notes = []
    if encoding.categories:
        notes.append(
            message(
                "One-hot encoded {names}: a 0/1 feature for each category.",
                names=listing(encoding.categories),
            )
        )
    if "features" in settings:
        return notes
    decided = {*named_columns(table, settings, "exclude"), settings.get("label")}
    numbers, texts = list[str](), list[str]()
    for (name, role), dtype in zip(roles.items(), table.frame.dtypes, strict=True):
        if role == "annotation" and name not in decided:
            (numbers if dtype.kind == "f" else texts).append(name)
        elif (
            role == "label"
            and name not in decided
            and dtype.kind == "f"
            and are_whole(table.frame[name].to_numpy())
        ):
            notes.append(message("Took “{name}” for the label, not a feature.", name=name))
    if numbers:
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


def check_variation(features: list[str], varies: list[bool], *, quiet: bool) -> list[Message]:
    constant = [name for name, differs in zip(features, varies, strict=True) if not differs]
    if not any(varies):
        raise InputError(message("Nothing varies: every feature has the same value in all rows."))
    if sum(varies) < FEWEST_FEATURES:
        problem = message(
            "Only one feature, “{name}”, varies, and a projection needs at least 2. "
            "Constant columns: {names}.",
            name=features[varies.index(True)],
            names=listing(constant),
        )
        raise InputError(problem)
    note = plural(
        "{count:,} feature is constant and tells no rows apart: {names}.",
        "{count:,} features are constant and tell no rows apart: {names}.",
        len(constant),
    )
    return [note.given(names=listing(constant))] if constant and not quiet else []
