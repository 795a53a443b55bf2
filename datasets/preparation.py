"""From a table to the matrix that a method sees."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Listing, Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared, Role, Table
from eigenlens.datasets.cells import are_whole, spell_numbers
from eigenlens.datasets.limits import check_shape
from eigenlens.datasets.names import row_listing
from eigenlens.datasets.scaling import scale, varying
from eigenlens.datasets.selection import named_columns, roles_of
from eigenlens.datasets.steps import Encoding, FittedSteps, logarithm, normalise

FEWEST_ROWS = 3
FEWEST_FEATURES = 2
SHARE_THAT_MUST_REMAIN = 0.8
MOST_CATEGORIES = 1000
MOST_NUMERIC_GROUPS = 20


def prepare(table: Table, settings: Settings) -> Prepared:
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
    _check_enough(encoding.features(), table, roles)
    values, rows, medians = encoding.apply(table.frame), np.arange(len(table.frame)), None
    missing = settings.get("missing")
    if np.isnan(np.einsum("ij->", values)):
        encoding, values = _without_sparse_columns(table, settings, encoding, values, notes)
        values, rows, medians = _without_gaps(table, values, missing, notes)
    elif missing == "median":
        medians = np.median(values, axis=0)

    features = encoding.features()
    normalize, log, top = settings.get("normalize", "none"), settings.get("log", False), settings.get("top")
    row_sizes = kept = scaling = None
    if normalize != "none":
        values, row_sizes = normalise(values, normalize, features)
        if not row_sizes.all():
            zeros = _rows(table, rows[row_sizes == 0])
            notes.append(message("Rows of zeros cannot be normalised and stay zero: {rows}.", rows=zeros))
    if log:
        values = logarithm(values, features)
    if top is not None and top < len(features):
        kept = np.sort(np.argsort(-values.var(axis=0), kind="stable")[:top])
        notes.append(
            message("Kept the {top:,} most variable of {all:,} features.", top=top, all=len(features))
        )
        values, features = values[:, kept], [features[place] for place in kept]
    elif top is not None and top > len(features):
        notes.append(message("There are only {all:,} features, so all are kept.", all=len(features)))
    varies = varying(values)
    notes += _check_variation(features, varies.tolist(), quiet=table.image_shape is not None)
    if settings["scale"] != "none":
        ours = len(rows) < len(table.frame) or log or normalize != "none" or kept is not None
        values, scaling = scale(values, settings["scale"], varies, in_place=ours)

    grouping = _grouping(table.frame[label], rows, notes) if label is not None else {}
    resolved = {
        "missing": "drop" if medians is None else "median",
        "normalize": normalize,
        "log": log,
        "top": top,
    }
    return Prepared(
        values=values if values.flags.forc else np.asfortranarray(values),
        rows=rows,
        features=tuple(features),
        label=label,
        settings=Settings(resolved, scale=settings["scale"]),
        steps=FittedSteps(
            encoding=encoding,
            medians=medians,
            normalize=normalize,
            row_sizes=row_sizes,
            log=log,
            kept=kept,
            scaling=scaling,
        ),
        notes=(*role_notes(table, settings, roles, encoding), *notes),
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
        check_shape(len(table.frame), len(columns) - len(categories) + sum(map(len, categories.values())))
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
    numbers, texts = [], []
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
                "Not features, being identifiers, groups or annotations: {names}.", names=listing(numbers)
            )
        )
    if texts:
        notes.append(message("Not features, being text or dates: {names}.", names=listing(texts)))
    return notes


def _rows(table: Table, positions: Integers) -> Listing:
    return row_listing(table.frame.index if table.named_rows else None, positions)


def _check_enough(features: list[str], table: Table, roles: Mapping[str, Role]) -> None:
    if len(features) >= FEWEST_FEATURES:
        return
    if len(roles) <= 1:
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
            "No column holds numbers: {names} are text. Check the separator and the decimal mark, "
            "or include text columns as features.",
            names=listing(roles),
        )
    raise InputError(problem)


def _without_sparse_columns(
    table: Table, settings: Settings, encoding: Encoding, values: Floats, notes: list[Message]
) -> tuple[Encoding, Floats]:
    """A column that the recipe includes by name stays, unless it is wholly empty."""
    sources, asked = encoding.sources(), set(named_columns(table, settings, "include"))
    empty = np.isnan(values).mean(axis=0)
    sparse = (empty == 1) | ((empty > 0.5) & np.array([name not in asked for name in sources]))
    if not sparse.any():
        return encoding, values
    dropped = dict.fromkeys(sources[place] for place in np.flatnonzero(sparse))
    if np.count_nonzero(~sparse) < FEWEST_FEATURES:
        problem = message(
            "A projection needs at least 2 features, but these columns are more than half empty: {names}.",
            names=listing(dropped),
        )
        raise InputError(problem)
    note = plural(
        "Left out {count:,} column that is more than half empty: {names}.",
        "Left out {count:,} columns that are more than half empty: {names}.",
        len(dropped),
    )
    notes.append(note.given(names=listing(dropped)))
    categories = {name: each for name, each in encoding.categories.items() if name not in dropped}
    return Encoding(tuple(name for name in encoding.columns if name not in dropped), categories), values[
        :, ~sparse
    ]


def _without_gaps(
    table: Table, values: Floats, missing: str | None, notes: list[Message]
) -> tuple[Floats, Integers, Floats | None]:
    """The complete matrix, its rows, and the medians if they filled it. A row of gaps alone is never filled."""
    gaps = np.isnan(values)
    incomplete, empty = gaps.any(axis=1), gaps.all(axis=1)
    enough = max(FEWEST_ROWS, SHARE_THAT_MUST_REMAIN * np.count_nonzero(~empty))
    fill = missing == "median" or (missing is None and np.count_nonzero(~incomplete) < enough)
    left_out = empty if fill else incomplete
    rows = np.flatnonzero(~left_out)
    if len(rows) < FEWEST_ROWS:
        problem = message(
            "Missing values leave {left} of {all:,} rows, and a projection needs at least 3. "
            "Fill them with medians, or exclude the columns with most gaps.",
            left=len(rows),
            all=len(values),
        )
        raise InputError(problem, "missing")
    if left_out.any():
        note = message(
            "Left out {count:,} of {all:,} rows with missing values: {rows}.",
            count=len(values) - len(rows),
            all=len(values),
            rows=_rows(table, np.flatnonzero(left_out)),
        )
        notes.append(note)
        values, gaps = values[rows], gaps[rows]
    if not fill:
        return values, rows, None
    medians = np.nanmedian(values, axis=0)
    if gaps.any():
        note = plural(
            "Filled {count:,} missing value with its column’s median, in row {rows}.",
            "Filled {count:,} missing values with their columns’ medians, in {touched:,} of {all:,} rows: {rows}.",
            int(gaps.sum()),
        )
        touched = rows[gaps.any(axis=1)]
        notes.append(note.given(touched=len(touched), all=len(rows), rows=_rows(table, touched)))
    return np.where(gaps, medians, values), rows, medians


def _check_variation(features: list[str], varies: list[bool], *, quiet: bool) -> list[Message]:
    constant = [name for name, differs in zip(features, varies, strict=True) if not differs]
    if not any(varies):
        raise InputError(message("Nothing varies: every feature has the same value in all rows."))
    if sum(varies) < FEWEST_FEATURES:
        problem = message(
            "Only one feature, “{name}”, varies, and a projection needs at least 2. Constant columns: {names}.",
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


def _grouping(label: pd.Series, rows: Integers, notes: list[Message]) -> dict[str, Any]:
    """The fields of `Prepared` that describe the label. Groups without a row are dropped."""
    if label.dtype.kind == "O":
        codes, names = label.cat.codes.to_numpy()[rows], label.cat.categories
    else:
        codes, distinct = pd.factorize(label.iloc[rows], sort=True)
        few = len(distinct) <= min(MOST_NUMERIC_GROUPS, len(rows) / 2)
        if label.dtype.kind == "M":
            if not few:
                return {}
            names = distinct.astype("str")
        elif few or (
            are_whole(distinct.to_numpy()) and len(distinct) <= min(100, len(rows) / 10) and _is_run(distinct)
        ):
            names = pd.Index(spell_numbers(distinct.to_numpy()), dtype="str")
        else:
            return {"label_values": label.to_numpy()[rows]}
    present = np.bincount(codes + 1, minlength=len(names) + 1)[1:] > 0
    group_names = tuple(names[present].tolist())
    notes += _lookalike_notes(str(label.name), group_names)
    return {"groups": np.append(np.cumsum(present) - 1, -1)[codes], "group_names": group_names}


def _is_run(distinct: pd.Index) -> bool:
    """Class numbers start at 0 or 1 and skip none, as ages and counts seldom do."""
    return bool(distinct[0] in (0, 1) and distinct[-1] - distinct[0] + 1 == len(distinct))


def _lookalike_notes(label: str, names: tuple[str, ...]) -> list[Message]:
    spellings = defaultdict(list)
    for name in names if len(names) <= MOST_CATEGORIES else ():
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(f"“{name}”")
    alike = [name for key, each in spellings.items() if len(each) > 1 and len(key) > 2 for name in each]
    note = message(
        "Some groups of “{label}” differ only in spelling, and are kept apart: {names}.",
        label=label,
        names=listing(alike),
    )
    return [note] if alike else []
