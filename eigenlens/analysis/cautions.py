"""Warnings about what cannot be certain, each with its remedy. An ordinary table gets none."""

import re

import numpy as np

from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import listing, message
from eigenlens.core.notes import Note, Remedy, warning, warnings_in
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Reduction
from eigenlens.core.rows import format_rows
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared, Table
from eigenlens.data.options import OMIT
from eigenlens.reducers.numerics.metrics import OF_ABUNDANCES

MANY_ROWS = 500
FEWEST_COUNTED = 30
"""Features. Among fewer, a first axis of overall size is a finding."""
FEWEST_GENES = 1000
MOST_ANSWERS = 20
"""A column with more different texts is no question with set answers."""
_CELLS_SAMPLED = 100_000
_NUMBERED = re.compile(r"(\D+)(\d{1,12})")
_WAVELENGTH = re.compile(r"wave.?(length|number)|raman.?shift|波[长数]", re.IGNORECASE)
_BARCODE = re.compile(r"(?<![A-Z])[ACGT]{12,18}(?![A-Z])")
_TURN = Remedy(message("Make the columns the points"), Settings(transpose=True))
_TURNED = message("The rows look like features, such as genes, and the columns like samples.")


def cautions(recipe: Recipe, table: Table, data: Prepared, reduction: Reduction) -> list[Note]:
    if table.kind in SQUARE or recipe.reading.source.kind == "builtin" or not data.columns:
        return []
    background = _blank_zeros(table) or _background(recipe, table, data)
    if warnings_in(reduction.notes):  # The method has spoken, but this may be the cause.
        return [background] if background else []
    for misread in (_spectra, _cells_in_columns, _features_in_rows, _vectors):
        if note := misread(recipe, table, data):
            return [note]  # The others would only be its symptoms.
    found = (
        _unused_text(recipe, table, data),
        background,
        _wide_counts(recipe, table, data)
        or _axis_of_totals(table, data, reduction)
        or _unlike_column(recipe, data, reduction),
        _lone_row(recipe, table, data, reduction),
    )
    return list(filter(None, found))


def _as_read(table: Table, data: Prepared, most_columns: int | None = None) -> tuple[slice, Floats]:
    """Some of the prepared rows, and their numbers in the table."""
    columns = list(dict.fromkeys(data.columns[:most_columns]))
    count = max(30, _CELLS_SAMPLED // max(1, len(columns)))
    some = slice(None, None, len(data.rows) // count + 1)
    return some, np.nan_to_num(table.cells(columns, data.rows[some]).select_dtypes("float").to_numpy(float))


def _spectra(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    """With a column of wavelengths, or with columns that are numbered in place of them."""
    from eigenlens.data.inference.kinds import may_be_curves

    if table.kind != "measurements" or "kind" in recipe.reading.options:
        return None
    first = data.columns[0]
    if _WAVELENGTH.match(first) and not table.reading.get("transpose"):
        places = table.column(first)
        if places.is_unique and (places.is_monotonic_increasing or places.is_monotonic_decreasing):
            return warning(
                message("Each row is one value of “{name}”, so the columns look like spectra.", name=first),
                _TURN,
            )
    if not may_be_curves(table):
        return None
    doubt = message("The numbered columns run smoothly into one another, as those of spectra do.")
    return warning(doubt, Remedy(message("Read as spectra"), Settings(kind="spectra")))


def _vectors(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    from eigenlens.data.inference.kinds import may_be_vectors

    if table.kind != "measurements" or "kind" in recipe.reading.options or not may_be_vectors(table):
        return None
    doubt = message("The numbered columns look like an embedding, which is best compared by its cosine.")
    return warning(doubt, Remedy(message("Read as vectors"), Settings(kind="vectors")))


def _cells_in_columns(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    """As R keeps single cells. Barcodes tell, or else that genes differ far more in size than cells do."""
    if table.reading.get("transpose") or not table.named_rows or len(data.columns) < FEWEST_COUNTED:
        return None
    barcodes = all(map(_BARCODE.search, data.columns[:10]))
    if not barcodes and (table.kind != "measurements" or len(data.rows) < FEWEST_GENES):
        return None
    sizes = np.arcsinh(values := _as_read(table, data, 200)[1])
    counted = _are_sparse(values) and _are_raw(values)
    if not (barcodes or (counted and sizes.mean(axis=1).var() > 5 * sizes.mean(axis=0).var())):
        return None
    remedy = Remedy(_TURN.label, Settings(transpose=True, kind="counts")) if counted else _TURN
    return warning(_TURNED, remedy)


def _features_in_rows(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    """The columns are alike and the rows are not, and the shape or the names are those of samples."""
    rows, features = len(table.frame), len(data.features)
    if table.kind != "measurements" or table.reading.get("transpose") or features < 4:
        return None
    if not table.named_rows or all(str(name).isdecimal() for name in table.frame.index[:10]):
        return None
    tall = rows >= MANY_ROWS and rows > 5 * features and not any(map(str.isdecimal, data.features[:10]))
    if recipe.reading.annotations or not (tall or _are_sample_numbers(data.features)):
        return None
    sizes = np.arcsinh(_as_read(table, data, 200)[1])
    if not sizes.size:
        return None
    by_row, by_column = sizes.mean(axis=1).var(), sizes.mean(axis=0).var()
    # Answers on one short scale also agree within a row.
    if (
        by_row <= (0.6 if tall else 0.3) * sizes.var()
        or by_row < 5 * by_column
        or len(np.unique(sizes)) < 120
    ):
        return None
    return warning(_TURNED, _TURN)


def _are_sample_numbers(names: tuple[str, ...]) -> bool:
    """Many names of one stem. Features are numbered without a break; samples keep their own numbers."""
    found = [each for name in names[:200] if (each := _NUMBERED.fullmatch(name))]
    if len(found) < max(20, 0.9 * len(names[:200])) or len({each[1] for each in found}) > 1:
        return False
    steps = np.diff([int(each[2]) for each in found])
    return bool(np.mean(steps != 1) > 0.1 and len(set(steps)) > 2)


def _unused_text(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    chosen = {"features", "include", "exclude"} & recipe.preparation.keys()
    if chosen or recipe.reading.annotations or table.kind != "measurements":
        return None
    used = {*data.columns, data.label}
    texts = [
        name
        for name, each in table.frame.select_dtypes("category").dtypes.items()
        if name not in used and 2 <= len(each.categories) <= MOST_ANSWERS
        if 2 * len(each.categories) <= len(table.frame)
    ]
    if len(texts) <= len(set(data.columns)):
        return None
    doubt = message(
        "Most of the table is not in this picture: {count:,} columns hold categories ({names}).",
        count=len(texts),
        names=listing(texts, most=3),
    )
    return warning(doubt, Remedy(message("Include them"), Settings(include=tuple(texts))))


def _blank_zeros(table: Table) -> Note | None:
    from eigenlens.data.inference.items import FEWEST_ITEMS, LEAST_ZEROS, are_sightings

    corner = table.frame.iloc[:MANY_ROWS, :100].select_dtypes("float").to_numpy()
    if corner.shape[1] < FEWEST_ITEMS or np.isnan(corner).mean() < LEAST_ZEROS or not are_sightings(corner):
        return None
    return warning(
        message(
            "These look like counts with empty cells for 0, but those count as gaps. Write 0 in the file."
        )
    )


def _background(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    """Age beside a questionnaire's items would shape a factor, and altitude would count as a species."""
    from eigenlens.data.inference.items import abundances, rating_items

    if (
        {"features", "include"} & recipe.preparation.keys()
        or table.kind != "measurements"
        or table.image_shape
        or table.sparse
    ):
        return None
    coding = data.settings.get("coding")
    of_species = coding == "ca" or recipe.parameters.get("metric") in OF_ABUNDANCES
    if coding and not of_species:
        return None
    block = (abundances if of_species else rating_items)(table, data.columns, data.rows)
    if not block or not block.others:
        return None
    if of_species:
        doubt = message("These count as abundances too, but look unlike the rest: {names}.")
        label = message("Use only the abundances")
    else:
        doubt = message("Most features are answers from {low} to {high}, unlike {names}.")
        doubt = doubt.given(low=int(np.nanmin(block.values)), high=int(np.nanmax(block.values)))
        label = message("Use only the answers")
    excluded = Settings(exclude=(*recipe.preparation.get("exclude", ()), *block.others))
    return warning(doubt.given(names=listing(block.others, most=4)), Remedy(label, excluded))


def _wide_counts(recipe: Recipe, table: Table, data: Prepared) -> Note | None:
    """Single cells in a format that does not say so, or already logged."""
    chosen = "kind" in recipe.reading.options or {"normalize", "log"} & recipe.preparation.keys()
    if chosen or table.kind != "measurements" or len(data.columns) < FEWEST_GENES:
        return None
    for most_columns in (FEWEST_COUNTED, None):  # A few columns rule most tables out.
        counts = _as_read(table, data, most_columns)[1]
        if not counts.size or counts.min() < 0 or counts.all():
            return None
    if not _are_sparse(counts):
        return None
    if _are_raw(counts):
        doubt = message("These look like raw counts, as of single cells: most are 0, and a few are large.")
        return warning(doubt, Remedy(message("Read as counts"), Settings(kind="counts")))
    if "scale" in recipe.preparation or data.settings["scale"] == "none" or not (counts % 1).any():
        return None
    doubt = message("Most values are 0, as in logged counts, so standardising magnifies the rarest features.")
    return warning(doubt, Remedy(message("Leave them unscaled"), Settings(scale="none")))


def _are_sparse(values: Floats) -> bool:
    return bool(0 < np.count_nonzero(values) < values.size / 2 and values.min() >= 0)


def _are_raw(counts: Floats) -> bool:
    """They have a long tail. Some tools share a read among genes, in fractions."""
    from eigenlens.data.inference.items import has_long_tail

    held = counts[counts > 0]
    return bool(np.mean(held % 1 == 0) >= 0.25) and has_long_tail(held)


def _axis_of_totals(table: Table, data: Prepared, reduction: Reduction) -> Note | None:
    normalised = data.settings.get("normalize", "none") != "none"
    if table.kind != "measurements" or normalised or reduction.loadings is None:
        return None
    if len(data.features) < FEWEST_COUNTED or len(data.rows) < 6:
        return None
    for most_columns in (FEWEST_COUNTED, None):  # A few columns rule most tables out.
        some, counts = _as_read(table, data, most_columns)
        if not counts.size or counts.min() < 0 or (counts % 1).any():
            return None
    # Pixels, ratings and genotypes are whole too, but have no long tail.
    if counts.max() < 10 * np.median(counts[counts > 0] if counts.any() else 1) or not np.ptp(
        counts.sum(axis=1)
    ):
        return None
    totals, first = counts.sum(axis=1), reduction.coordinates[some, 0]
    if not np.ptp(first) or (likeness := abs(np.corrcoef(totals, first)[0, 1])) < 0.9:
        return None
    doubt = message("These look like counts, and the first axis is mostly each row’s total (r = {r:.2f}).")
    remedy = Remedy(message("Normalise and take logs"), Settings(normalize="cpm", log=True))
    return warning(doubt.given(r=likeness), remedy)


def _unlike_column(recipe: Recipe, data: Prepared, reduction: Reduction) -> Note | None:
    loadings, shares = reduction.loadings, reduction.axis_shares
    if loadings is None or shares is None or data.settings["scale"] != "none" or len(loadings) < 3:
        return None
    weights = loadings[:, 0] ** 2
    if shares[0] < 0.5 or weights.max() <= 0.98 * weights.sum():
        return None
    name = data.columns[weights.argmax()]
    doubt = message(
        "“{name}” varies so much more than the other features that it is the first axis by itself."
    )
    if data.kind == "measurements":
        return warning(doubt.given(name=name), Remedy(message("Standardise"), Settings(scale="standard")))
    excluded = Settings(exclude=(*recipe.preparation.get("exclude", ()), name))
    return warning(doubt.given(name=name), Remedy(message("Leave it out"), excluded))


def _lone_row(recipe: Recipe, table: Table, data: Prepared, reduction: Reduction) -> Note | None:
    from eigenlens.data.inference.names import table_rows

    count = len(data.rows)
    if reduction.axis_shares is None or count < 7 or len(data.features) < 3:
        return None
    for axis in range(min(2, reduction.components)):
        squares = reduction.coordinates[:, axis].copy()
        squares -= squares.mean()
        squares *= squares
        # One row can have at most 1 − 1/n of the variance. Among few rows, chance gives one a large part.
        most = squares.sum() * (1 - 1 / count)
        if (
            squares.max() <= max(0.6, 1 - 0.8 * np.log10(count / 5)) * most
            or reduction.axis_shares[axis] < 0.05
        ):
            continue
        row = data.rows[[squares.argmax()]]
        doubt = message(
            "One row, {name}, makes axis {number} almost by itself.",
            name=table_rows(table, row),
            number=axis + 1,
        )
        omitted = np.r_[OMIT.positions(recipe.preparation.get(OMIT.name, ""), len(table.frame)), row]
        return warning(doubt, Remedy(message("Leave it out"), Settings(omit=format_rows(omitted))))
    return None
