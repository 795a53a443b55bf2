"""The steps that follow the choice of rows and columns, in the order in which they act."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Choice, Number, Switch
from eigenlens.core.table import Floats, Integers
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
        options={"none": message("No"), "cpm": message("Counts per million"), "unit": message("Unit length")},
    )
    streams = along_rows = True

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        self.sizes = self._sizes(values)
        if not self.sizes.all():
            zeros = fitting.name_rows(self.sizes == 0)
            note = message("Rows of zeros cannot be normalised and stay zero: {rows}.", rows=zeros)
            fitting.notes.append(note)
        return _divided(values, self.sizes)

    def transform(self, values: Floats) -> Floats:
        return _divided(values, self._sizes(values))

    def inverse(self, values: Floats, rows: Integers | slice) -> Floats:
        return values * self.sizes[rows, None]

    def code(self) -> list[str]:
        sizes = "X.sum(axis=1) / 1e6" if self.setting == "cpm" else "np.sqrt((X**2).sum(axis=1))"
        return [f"X = X.div(({sizes}).replace(0, 1), axis=0)"]

    def sentence(self) -> Message:
        if self.setting == "cpm":
            return message("Each observation was scaled to counts per million.")
        return message("Each observation was scaled to unit length.")

    def _sizes(self, values: Floats) -> Floats:
        if self.setting == "unit":
            return np.asarray(np.sqrt(np.einsum("ij,ij->i", values, values)))
        if (negative := values.min(axis=0) < 0).any():
            problem = message(
                "Counts per million needs counts, but there are negative values in {names}. Try unit length.",
                names=self.named(negative),
            )
            raise InputError(problem, "normalize")
        return np.asarray(values.sum(axis=1) / 1e6)


def _divided(values: Floats, sizes: Floats) -> Floats:
    return values / np.where(sizes > 0, sizes, 1)[:, None]


class Log(Step[bool]):
    parameter = Switch(
        name="log", label=message("log(1 + x)"), help=message("Tames counts and other skewed values.")
    )

    def transform(self, values: Floats) -> Floats:
        if (too_low := values.min(axis=0) <= -1).any():
            problem = message(
                "log(1 + x) needs values above −1, but there are lower ones in {names}. "
                "Turn it off, or exclude them.",
                names=self.named(too_low),
            )
            raise InputError(problem, "log")
        return np.log1p(values)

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
        help=message("Keep only this many features, those with the largest variance."),
        minimum=2,
        integer=True,
        slider=(2, 5000),
        log=True,
    )

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        top, count = self.setting, len(self.features)
        if top > count:
            fitting.notes.append(message("There are only {all:,} features, so all are kept.", all=count))
        elif top < count and fitting.saved_features:
            saved = set(fitting.saved_features)
            self.kept = np.flatnonzero([name in saved for name in self.features])
        elif top < count:
            self.kept = np.sort(np.argsort(-values.var(axis=0), kind="stable")[:top])
            note = message("Kept the {top:,} most variable of {all:,} features.", top=top, all=count)
            fitting.notes.append(note)
        return self.transform(values)

    def transform(self, values: Floats) -> Floats:
        return values if self.kept is None else values[:, self.kept]

    def code(self) -> list[str]:
        return [] if self.kept is None else [f"X = X[X.var().nlargest({len(self.kept)}).index]"]

    def sentence(self) -> Message | None:
        kept = message("Of {all:,} features, the {count:,} with the largest variance were kept.")
        return None if self.kept is None else kept.given(all=len(self.features), count=len(self.kept))


STEPS: tuple[type[Step[Any]], ...] = (
    Fill,
    Normalize,
    Log,
    StandardNormalVariate,
    SavitzkyGolay,
    MostVariable,
    Scale,
)


def steps_in(settings: Mapping[str, object]) -> list[type[Step[Any]]]:
    """Those that these settings turn on."""
    return [each for each in STEPS if settings.get(each.parameter.name) not in (None, each.parameter.default)]
