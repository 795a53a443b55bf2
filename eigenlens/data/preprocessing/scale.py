"""Putting features on one scale."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.parameters import Choice
from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats, Integers
from eigenlens.data.limits import FEWEST_FEATURES
from eigenlens.data.preprocessing.step import Fitting, Step

SCALE = Choice(
    name="scale",
    label=message("Scaling"),
    help=message("Scaling stops features in large units from taking over."),
    options={
        "none": message("Unscaled"),
        "standard": message("Standardised"),
        "minmax": message("Min–max"),
        "robust": message("Robust"),
    },
)
_CODE = {
    "none": [],
    "standard": ["X = (X - X.mean()) / X.std().replace(0, 1)  # n − 1, as in R; StandardScaler divides by n"],
    "minmax": ["from sklearn.preprocessing import minmax_scale", "X[:] = minmax_scale(X)"],
    "robust": ["from sklearn.preprocessing import robust_scale", "X[:] = robust_scale(X)"],
}
_SENTENCES = {
    "none": message("The features were not scaled."),
    "standard": message("The features were standardised to a mean of 0 and a standard deviation of 1."),
    "minmax": message("Each feature was scaled to the range from 0 to 1."),
    "robust": message("Each feature was centred on its median and divided by its interquartile range."),
}


class Scale(Step[str]):
    parameter = SCALE
    centre: Floats | None = None

    @property
    def streams(self) -> bool:
        return self.setting != "robust"

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        varies = varying(values)
        constant = self._check(varies)
        fitting.notes.extend([] if fitting.pixels else constant)
        if self.setting != "none":
            values, self.centre, self.spread = _scaled(values, self.setting, varies)
        return values

    def fit_sparse(self, values: SparseMatrix, fitting: Fitting) -> Values:
        if self.setting not in ("none", "standard"):
            return super().fit_sparse(values, fitting)
        mean, squares = values.moments
        fitting.notes.extend(self._check(squares > 0))
        if self.setting == "none":
            return values
        self.centre, self.spread = mean, np.where(squares > 0, np.sqrt(squares / (len(values) - 1)), 1)
        return replace(values, centre=self.centre, spread=self.spread)

    def fit_totals(self, mean: Floats, deviations: Floats, extremes: Floats) -> list[Message]:
        """For a stream, which has only these. Its method centres anyway, so all scalings may."""
        varies = varying(extremes)
        spreads = {"none": np.ones(1), "standard": deviations, "minmax": np.ptp(extremes, axis=0)}
        self.centre, self.spread = mean, np.where(varies, spreads[self.setting], 1.0)
        return self._check(varies)

    def transform(self, values: Floats) -> Floats:
        return values if self.centre is None else (values - self.centre) / self.spread

    def inverse(self, values: Floats, rows: Integers | slice) -> Floats:
        return values if self.centre is None else values * self.spread + self.centre

    def code(self) -> list[str]:
        return _CODE[self.setting]

    def sentence(self) -> Message:
        return _SENTENCES[self.setting]

    def _check(self, varies: NDArray[np.bool_]) -> list[Message]:
        if not varies.any():
            raise InputError(message("Nothing varies: every feature has the same value in all rows."))
        if varies.sum() < FEWEST_FEATURES:
            problem = message(
                "Only one feature, “{name}”, varies, and a projection needs at least 2. "
                "Constant columns: {names}.",
                name=self.features[int(varies.argmax())],
                names=self.named(~varies),
            )
            raise InputError(problem)
        note = plural(
            "{count:,} feature is constant and tells no rows apart: {names}.",
            "{count:,} features are constant and tell no rows apart: {names}.",
            int((~varies).sum()),
        )
        return [] if varies.all() else [note.given(names=self.named(~varies))]


def varying(values: Floats) -> NDArray[np.bool_]:
    """Which columns differ by more than rounding. A few rows settle most of them."""
    varies = _differ(values[:: len(values) // 64 + 1])
    doubtful = np.flatnonzero(~varies)
    for start in range(0, len(doubtful), 256):
        columns = doubtful[start : start + 256]
        varies[columns] = _differ(values[:, columns])
    return varies


def _differ(values: Floats) -> NDArray[np.bool_]:
    low, high = values.min(axis=0), values.max(axis=0)
    return np.asarray(high - low > 4 * np.spacing(np.abs(high)))


def _scaled(values: Floats, how: str, varies: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
    """Columns that do not vary come out as exact zeros."""
    if how == "robust":
        low, centre, high = np.percentile(values, [25, 50, 75], axis=0)
        spread = high - low
    elif how == "minmax":
        centre = values.min(axis=0)
        spread = values.max(axis=0) - centre
    else:
        centre = values.mean(axis=0)
    # pandas lends a table's own numbers read-only, so what can be written to is a copy.
    scaled = np.subtract(values, centre, out=values if values.flags.writeable else None)
    if how == "standard":
        # Under a large offset the first mean is off by its rounding; the mean of what is left is not.
        rest = scaled.mean(axis=0)
        spread = _deviations(scaled, rest)
        if (np.abs(rest) > 1e-13 * spread)[varies].any():
            scaled -= rest
            centre = centre + rest
    spread = np.where(varies & (spread > 0), spread, 1.0)
    scaled /= spread
    scaled[:, ~varies] = 0
    return scaled, centre, spread


def _deviations(centred: Floats, rest: Floats) -> Floats:
    rows = len(centred)
    with np.errstate(over="ignore", invalid="ignore"):
        deviations = np.sqrt((np.einsum("ij,ij->j", centred, centred) - rows * rest**2) / (rows - 1))
    # Squares overflow or vanish long before the numbers themselves do.
    extreme = ~((deviations > 1e-140) & (deviations < 1e140))
    size = np.abs(centred[:, extreme]).max(axis=0)
    deviations[extreme] = size * (centred[:, extreme] / np.where(size > 0, size, 1)).std(axis=0, ddof=1)
    return np.asarray(deviations)
