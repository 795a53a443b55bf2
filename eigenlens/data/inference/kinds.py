"""Recognising what kind of table it is, from its numbers wherever they can tell."""

import re
from dataclasses import replace
from statistics import mode

import numpy as np

from eigenlens.core.kinds import KINDS, SQUARE, Kind
from eigenlens.core.messages import listing, message
from eigenlens.core.table import Floats, Role, Table, features_in
from eigenlens.data.inference.headers import are_in_order
from eigenlens.data.inference.long_tables import pivot_column
from eigenlens.data.inference.prose import names_as_text, prose_columns
from eigenlens.data.inference.square_matrices import as_square
from eigenlens.data.preprocessing.coded_columns import is_survey

FEWEST_DIMENSIONS, FEWEST_NAMED_DIMENSIONS = 32, 8
FEWEST_WAVELENGTHS = 30
_ROWS_SAMPLED = 200
# R puts an X before a name that starts with a digit, and a matrix's name before each of its columns.
_WAVELENGTH = re.compile(
    r"(?:X|[^\W\d]+\.(?=.*[a-z]))?(\d+(?:[.,]\d+)?)"
    r"(?:[ ._]?\(?(nm|[µμu]m|cm[-.⁻^]*[1¹]|1/cm|ppm|k?eV|[kM]?Hz)\)?)?"
)
_NUMBERED = re.compile(r"(\D*)(\d{1,6}(?:\.\d+)?)")
_DIMENSION = re.compile(r"(?:.*[\W_])?(?:emb(?:ed(?:dings?)?)?|vec(?:tor)?|latent)[\W_]?\d+", re.IGNORECASE)


def with_kind(table: Table, asked: Kind | None) -> Table:
    """The table as the kind that was `asked` for, or that its format gave it, or that it is seen to be."""
    kind = asked or (None if table.kind == "measurements" else table.kind)
    if asked in (*SQUARE, "spectra", "categories"):
        table = table.dense(message("This kind of table"))
    if table.sparse:
        kind = kind or ("vectors" if _are_directions(table) else None)
    elif (asked in SQUARE or (not asked and kind in (None, "counts", *SQUARE))) and (
        square := as_square(table, kind if kind in SQUARE else None)
    ):
        table, kind = square, square.kind if square.kind != "measurements" else None
    elif kind in (None, "vectors") and (dimensions := _dimensions(table)):
        others = [name for name in features_in(table.roles) if name not in dimensions]
        table, kind = replace(table, roles={**table.roles, **dict.fromkeys(others, "annotation")}), "vectors"
    elif kind is None and _are_directions(table):
        kind = "vectors"
    elif kind in (None, "spectra") and (wavelengths := _wavelengths(table, certain=kind is not None)):
        table, kind = _as_spectra(table, wavelengths), "spectra"
    elif kind is None and is_survey(table) and not pivot_column(table.frame, table.roles):
        kind = "categories"
    if kind is None:
        return table
    notes = table.notes
    if not asked:
        said = message("Read as: {kind}. {meaning}", kind=KINDS[kind].title, meaning=KINDS[kind].help)
        notes += (said,)
    return replace(table, kind=kind, scale=KINDS[kind].scale, notes=notes)


def _sample(table: Table, columns: list[str]) -> Floats:
    return np.asarray(table.cells(columns, slice(None, None, len(table.frame) // _ROWS_SAMPLED + 1)), float)


def _dimensions(table: Table) -> set[str]:
    """The features named like those of an embedding, as emb_0, emb_1 and so on, if most are."""
    features = table.numeric_features
    if not features or not _DIMENSION.fullmatch(features[len(features) // 2]):
        return set()
    named = set(filter(_DIMENSION.fullmatch, features))
    return named if len(named) >= max(FEWEST_NAMED_DIMENSIONS, len(features) / 2) else set()


def _are_directions(table: Table) -> bool:
    """Rows of 0/1 marks for one category also have a length of 1."""
    features = table.numeric_features
    if len(features) < FEWEST_DIMENSIONS or not len(table.frame):
        return False
    if not np.hypot.reduce(table.cells(features[:FEWEST_DIMENSIONS], slice(1)).to_numpy()[0]) < 1.005:
        return False
    values = _sample(table, features)
    lengths = np.hypot.reduce(values, axis=1)
    return bool((np.abs(lengths - 1) < 0.005).all() and np.count_nonzero(values) > len(values))


def _wavelengths(table: Table, certain: bool) -> dict[str, float]:
    """The columns that are named by numbers in order, unless those are a count or years."""
    if not certain and table.numbers == list(map(str, range(len(table.numbers)))):
        return {}  # as an array's columns are named
    named = {name: found for name in table.numbers if (found := _WAVELENGTH.fullmatch(name))}
    if certain and len(named) < 2:
        return _numbered(table.numbers)
    places = np.array([float(found[1].replace(",", ".")) for found in named.values()])
    if len(named) < (2 if certain else FEWEST_WAVELENGTHS) or not are_in_order(places):
        return {}
    is_curve = certain or all(found[2] for found in named.values()) or _is_curve(table, list(named), places)
    return dict(zip(named, places.tolist(), strict=True)) if is_curve else {}


def _is_curve(table: Table, names: list[str], places: Floats) -> bool:
    """Numbered items, years, dates and identifiers of genes come in order too, but make no curve."""
    steps = np.abs(np.diff(places))
    whole, step = not (places % 1).any(), np.median(steps)
    counted = whole and step == 1 and places.min() <= 2
    years = whole and places.min() >= (1000 if step == 1 else 1700) and places.max() <= 2100
    if counted or years or places.max() > 100_000:
        return False
    return bool(step != 1 and steps.max() < 2 * step) or _is_smooth(_sample(table, names))


def _numbered(names: list[str]) -> dict[str, float]:
    """Those that one word and a rising number name, as wl1, wl2 and so on."""
    found = [each for name in names if (each := _NUMBERED.fullmatch(name))]
    stem = mode(each[1] for each in found) if found else ""
    places = {each[0]: float(each[2]) for each in found if each[1] == stem}
    return places if len(places) >= FEWEST_WAVELENGTHS and (np.diff(list(places.values())) > 0).all() else {}


def may_be_curves(table: Table) -> bool:
    """Numbered columns, each of which all but repeats the one before, unlike the items of a test."""
    features = [name for name in table.numbers[:2000] if table.roles[name] == "feature"]
    if len(features) < FEWEST_WAVELENGTHS or not (numbered := _numbered(features)):
        return False
    values = np.nan_to_num(_sample(table, list(numbered)))
    values -= values.mean(axis=0)
    return bool(_is_smooth(values) and 5 * np.abs(np.diff(values)).mean() < np.abs(values).mean())


def may_be_vectors(table: Table) -> bool:
    """Numbered columns of both signs and like spread, beside texts or, as word vectors are saved, names."""
    features = table.numeric_features
    stems = [each[1] for name in features[:2000] if (each := _NUMBERED.fullmatch(name))]
    if len(stems) < max(FEWEST_NAMED_DIMENSIONS, 0.9 * len(features[:2000])) or len(set(stems)) > 1:
        return False
    worded = table.named_rows and not re.search(r"\d", "".join(map(str, table.frame.index[:3])))
    if not ((worded and stems[0] in ("", "V")) or prose_columns(names_as_text(table))):
        return False
    values = np.nan_to_num(_sample(table, features[:200]))
    narrow, wide = np.quantile(values.std(axis=0), [0.1, 0.9])
    return bool(np.mean(values < 0) > 0.25 and (values % 1).any() and wide < 3 * narrow)


def _is_smooth(values: Floats) -> bool:
    """Neighbouring columns are far more alike than distant ones."""
    values, far = np.nan_to_num(values), values.shape[1] // 2
    return bool(2 * np.abs(np.diff(values)).mean() < np.abs(values[:, far:] - values[:, :-far]).mean())


def _as_spectra(table: Table, wavelengths: dict[str, float]) -> Table:
    """Other numbers, such as what the spectra are to predict, are no features. One may be the label."""
    others = [name for name in features_in(table.roles) if name not in wavelengths]
    roles: dict[str, Role] = {**table.roles, **dict.fromkeys(others, "annotation")}
    roles |= dict.fromkeys(wavelengths, "feature")
    if others and "label" not in roles.values():
        roles[others[0]] = "label"
    beside = message("Beside the spectra, and so not features: {names}.", names=listing(others))
    return replace(
        table, roles=roles, wavelengths=wavelengths, notes=(*table.notes, *[beside] * bool(others))
    )
