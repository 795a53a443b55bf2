"""The steps that follow the choice of rows and columns, in the order in which they act."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Choice, Number, Switch
from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats, Integers
from eigenlens.data.preprocessing.dispersion import dispersion_scores
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.scale import Scale
from eigenlens.data.preprocessing.spectra import SavitzkyGolay, StandardNormalVariate
from eigenlens.data.preprocessing.step import Fitting, Step


class Normalize(Step[str]):
    parameter = Choice(
        name="normalize",
        label=message("Normalise rows"),
        help=message("Makes rows of different overall size comparable."),
        default="none",
        options={
            "none": message("No"),
            "cpm": message("Counts per million"),
            "median": message("Median total"),
            "unit": message("Unit length"),
        },
    )
    along_rows = True
    total = 1e6
    """What each row of counts is to add up to."""

    @property
    def streams(self) -> bool:
        return self.setting != "median"

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        return values / self._fit(values, fitting)[:, None]

    def fit_sparse(self, values: SparseMatrix, fitting: Fitting) -> SparseMatrix:
        return replace(values, sizes=self._fit(values, fitting))

    def transform(self, values: Floats) -> Floats:
        return values / self._divisors(self._measures(values))[:, None]

    def inverse(self, values: Floats, rows: Integers | slice) -> Floats:
        return values * self.sizes[rows, None]

    def code(self) -> list[str]:
        sizes = {
            "cpm": "X.sum(axis=1) / 1e6",
            "median": "X.sum(axis=1) / X.sum(axis=1).replace(0, np.nan).median()",
            "unit": "np.sqrt((X**2).sum(axis=1))",
        }
        return [f"X = X.div(({sizes[self.setting]}).replace(0, 1), axis=0)"]

    def sentence(self) -> Message:
        if self.setting == "median":
            return message(
                "Each observation was scaled to the median total, {total:,.10g}.", total=self.total
            )
        if self.setting == "cpm":
            return message("Each observation was scaled to counts per million.")
        return message("Each observation was scaled to unit length.")

    def _fit(self, values: Values, fitting: Fitting) -> Floats:
        measures = self._measures(values)
        if self.setting == "median" and measures.any():
            self.total = float(np.median(measures[measures > 0]))
        if not measures.all():
            zeros = fitting.name_rows(measures == 0)
            note = message("Rows of zeros cannot be normalised and stay zero: {rows}.", rows=zeros)
            fitting.notes.append(note)
        self.sizes = np.where(measures > 0, self._divisors(measures), 0)
        return self._divisors(measures)

    def _divisors(self, measures: Floats) -> Floats:
        return np.where(measures > 0, measures if self.setting == "unit" else measures / self.total, 1)

    def _measures(self, values: Values) -> Floats:
        """Each row's length, or its total."""
        if self.setting == "unit":
            if isinstance(values, SparseMatrix):
                return np.sqrt(values.squared_distances(np.zeros(values.shape[1])))
            return np.asarray(np.sqrt(np.einsum("ij,ij->i", values, values)))
        if (negative := _lows(values) < 0).any():
            problem = message(
                "{step} needs counts, but there are negative values in {names}. Try unit length.",
                step=self.parameter.described(self.setting),
                names=self.named(negative),
            )
            raise InputError(problem, "normalize")
        return values.totals if isinstance(values, SparseMatrix) else np.asarray(values.sum(axis=1))


def _lows(values: Values) -> Floats:
    return values.lows() if isinstance(values, SparseMatrix) else np.asarray(values.min(axis=0))


class Log(Step[bool]):
    parameter = Switch(
        name="log", label=message("log(1 + x)"), help=message("Tames counts and other skewed values.")
    )

    def fit_sparse(self, values: SparseMatrix, fitting: Fitting) -> SparseMatrix:
        self._check(values)
        return replace(values, log=True)

    def transform(self, values: Floats) -> Floats:
        self._check(values)
        return np.log1p(values)

    def _check(self, values: Values) -> None:
        if (too_low := _lows(values) <= -1).any():
            problem = message(
                "log(1 + x) needs values above −1, but there are lower ones in {names}. "
                "Turn it off, or exclude them.",
                names=self.named(too_low),
            )
            raise InputError(problem, "log")

    def inverse(self, values: Floats, rows: Integers | slice) -> Floats:
        return np.expm1(values)

    def code(self) -> list[str]:
        return ["X = np.log1p(X)"]

    def sentence(self) -> Message:
        return message("The values were transformed by log(1 + x).")


class MostVariable(Step[int]):
    parameter = Number(
        name="top",
        label=message("Most variable features"),
        help=message("Keep only this many features: those that vary most, in counts for their mean."),
        minimum=2,
        integer=True,
        slider=(2, 5000),
        log=True,
    )

    for_their_mean = False

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        self._fit(values, fitting)
        return self.transform(values)

    def fit_sparse(self, values: SparseMatrix, fitting: Fitting) -> SparseMatrix:
        self._fit(values, fitting)
        return values if self.kept is None else values.take(columns=self.kept)

    def _fit(self, values: Values, fitting: Fitting) -> None:
        top, count = self.setting, len(self.features)
        self.for_their_mean = fitting.counts and _lows(values).min() >= 0
        if top > count:
            fitting.notes.append(message("There are only {all:,} features, so all are kept.", all=count))
        elif top < count and fitting.saved_features:
            saved = set(fitting.saved_features)
            self.kept = np.flatnonzero([name in saved for name in self.features])
        elif top < count:
            self.kept = np.sort(np.argsort(-self._scores(values), kind="stable")[:top])
            note = message("Kept the {top:,} most variable of {all:,} features.", top=top, all=count)
            fitting.notes.append(note)

    def _scores(self, values: Values) -> Floats:
        unlogged = self.for_their_mean and self.settings.get("log")
        if isinstance(values, SparseMatrix):
            mean, squares = (replace(values, log=False) if unlogged else values).moments
            variance = squares / (len(values) - 1)
        else:
            values = np.expm1(values) if unlogged else values
            mean, variance = values.mean(axis=0), values.var(axis=0, ddof=1)
        return dispersion_scores(mean, variance) if self.for_their_mean else variance

    def transform(self, values: Floats) -> Floats:
        return values if self.kept is None else values[:, self.kept]

    def code(self) -> list[str] | None:
        if self.kept is None:
            return []
        return None if self.for_their_mean else [f"X = X[X.var().nlargest({len(self.kept)}).index]"]

    def sentence(self) -> Message | None:
        kept = message("Of {all:,} features, the {count:,} with the largest variance were kept.")
        if self.for_their_mean:
            kept = message(
                "Of {all:,} features, the {count:,} with the largest dispersion for their mean were kept "
                "(Satija et al., 2015)."
            )
        return None if self.kept is None else kept.given(all=len(self.features), count=len(self.kept))


STEPS: tuple[type[Step[object]], ...] = (
    Fill,
    Normalize,
    Log,
    StandardNormalVariate,
    SavitzkyGolay,
    MostVariable,
    Scale,
)


def steps_in(settings: Mapping[str, object]) -> list[type[Step[object]]]:
    """Those that these settings turn on."""
    return [each for each in STEPS if settings.get(each.parameter.name) not in (None, each.parameter.default)]
