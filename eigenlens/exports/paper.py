"""The loadings as a journal prints them: grouped by component, with the salient ones in bold."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.result_tables import GATHERED
from eigenlens.core.messages import paragraph, text
from eigenlens.core.parameters import Choice
from eigenlens.core.result import Dimension
from eigenlens.figures.common import by_strongest_component

SALIENT = 0.3
_FORMS = {".00": "z.2f", "0": "z,.0f", "0.00": "z.2f", "0.000": "z.3f", "0.0000": "z.4f", "0.00E+00": "z.2E"}


class Cell(NamedTuple):
    value: float
    form: str
    """As Excel spells it. APA style puts no zero before the point of a correlation."""
    bold: bool = False

    def __str__(self) -> str:
        digits = f"{self.value:{_FORMS[self.form]}}" if math.isfinite(self.value) else ""
        if self.form == ".00":
            digits = re.sub(r"\b0\.", ".", digits)
        return digits.replace("-", "−")


Row = tuple[str, list[Cell]]


@dataclass(frozen=True)
class PaperTable:
    title: str
    loadings: pd.DataFrame
    beside: pd.DataFrame
    """Further columns for each feature, such as its communality."""
    below: pd.DataFrame
    """Further rows for each component, such as its share of the variance."""
    bounded: frozenset[str]
    """Those of its rows that cannot exceed 1."""
    of_correlations: bool
    """Otherwise the loadings are weights, and no size makes one salient."""
    remarks: str

    @property
    def note(self) -> str:
        return text("Note. ") + self.remarks

    @property
    def headings(self) -> list[str]:
        return [text("Feature"), *self.loadings.columns, *self.beside.columns]

    def body(self) -> list[Row]:
        rows = zip(self.loadings.itertuples(name=None), self.beside.to_numpy().tolist(), strict=True)
        return [
            (name, [*(self._cell(value, is_loading=True) for value in loadings), *map(self._cell, beside)])
            for (name, *loadings), beside in rows
        ]

    def foot(self) -> list[Row]:
        """What is said of each component. Its rows are as wide as the body's."""
        blanks = [math.nan] * self.beside.shape[1]
        return [
            (label, [Cell(value, ".00" if label in self.bounded else "0.00") for value in (*values, *blanks)])
            for label, *values in self.below.itertuples(name=None)
        ]

    def _cell(self, value: float, is_loading: bool = False) -> Cell:
        if not self.of_correlations:
            # Weights follow their features' units, so they may be of any size.
            return Cell(value, "0.00E+00" if 0 < self._largest < 0.05 else "0.000")
        return Cell(value, ".00", bold=is_loading and round(abs(value), 2) >= SALIENT)

    @cached_property
    def _largest(self) -> float:
        return float(self.loadings.abs().max(axis=None))


def paper_table(
    analysis: Analysis, features: int | None = None, components: int | None = None
) -> PaperTable | None:
    """Cut to so many `features` and `components`, where a page must hold it."""
    reduction, statistics = analysis.result.reduction, analysis.result.reduction.statistics
    if reduction.loadings is None:
        return None
    correlations, communalities, oblique = map(statistics.get, ("correlations", "communalities", "structure"))
    # What psychologists call a principal component's loadings are its correlations, not its eigenvector.
    values = correlations.value if correlations else reduction.loadings
    on_correlation_scale = bool(correlations or communalities)
    loadings = analysis.labelled(values, ("feature", "component"))
    sizes, (shown, cuts) = loadings.abs().to_numpy(), strongest_part(loadings, features, components)
    shown = shown.iloc[by_strongest_component(shown.to_numpy())]

    beside = pd.DataFrame(index=loadings.index)
    if on_correlation_scale:
        beside[text("Communality")] = communalities.value if communalities else (sizes**2).sum(axis=1)
    notes = [text("N = {rows:,}.", rows=len(analysis.result.plan.rows)), *_choices(analysis)]
    if correlations:
        notes.append(text("Loadings are the correlations of the features with the unrotated components."))
    if oblique:
        notes.append(text("Loadings are pattern coefficients."))
    if on_correlation_scale:
        notes.append(text("Loadings of {size:.2f} or more in size are in bold.", size=SALIENT))
    bounded = [_correlation_with(name) for name in loadings.columns]
    bounded += [str(each.label) for each in map(statistics.get, ("cronbach_alpha", "omega")) if each]
    return PaperTable(
        title=text("{method}: loadings", method=analysis.method.title),
        loadings=shown,
        beside=beside.loc[shown.index],
        below=_below(analysis).iloc[:, :components],
        bounded=frozenset(bounded),
        of_correlations=on_correlation_scale,
        remarks=paragraph([*notes, *cuts]),
    )


def category_table(analysis: Analysis) -> PaperTable | None:
    """What the methods of categories have in place of loadings."""
    statistics = analysis.result.reduction.statistics
    if not analysis.categories:
        return None
    places, parts = (
        analysis.labelled(each.value, each.dimensions)
        for each in (statistics["categories"], statistics["contributions"])
    )
    size = text("N = {rows:,}.", rows=len(analysis.result.plan.rows))
    return PaperTable(
        title=text("{label}: {value}", label=analysis.method.title, value=statistics["categories"].label),
        loadings=places,
        beside=parts.add_suffix(" (%)"),
        below=_below(analysis),
        bounded=frozenset(),
        of_correlations=False,
        remarks=paragraph([size, text("Principal coordinates, and then contributions.")]),
    )


def strongest_part(
    whole: pd.DataFrame, rows: int | None, columns: int | None
) -> tuple[pd.DataFrame, list[str]]:
    """The first columns' strongest rows, and a sentence if that is not all."""
    part = whole.iloc[:, :columns]
    part = part.iloc[np.sort(np.argsort(-part.abs().max(axis=1).to_numpy(), kind="stable")[:rows])]
    cut = text(
        "Shown are the strongest {features:,} features on the first {components} components; "
        "the Excel workbook has them all.",
        features=len(part),
        components=part.shape[1],
    )
    return part, [] if part.shape == whole.shape else [cut]


def heading_of(dimension: Dimension) -> str:
    headings = {"row": text("Row"), "feature": text("Feature"), "column": text("Column")}
    return headings.get(dimension, text("Component"))


def _choices(analysis: Analysis) -> list[str]:
    return [
        text("{label}: {value}.", label=each.label, value=each.options[analysis.settings[each.name]])
        for each in analysis.method.parameters
        if isinstance(each, Choice) and each.name in analysis.settings
    ]


def _correlation_with(component: str) -> str:
    return text("Correlation with {name}", name=component)


def _below(analysis: Analysis) -> pd.DataFrame:
    reduction, names = analysis.result.reduction, analysis.names("component")
    rows = {}
    if reduction.spectrum and analysis.method.axes == "nested":
        rows[str(reduction.spectrum.title)] = reduction.spectrum.values
    if reduction.axis_shares is not None:
        of_variance = not (reduction.spectrum and reduction.spectrum.shares_title)
        rows[text("% of variance") if of_variance else text("% of total")] = 100 * reduction.axis_shares
    for name, each in reduction.statistics.items():
        if each.dimensions == ("component",) and name not in GATHERED:
            rows[str(each.label)] = each.value
    if correlations := reduction.statistics.get("factor_correlations"):
        for name, values in zip(names, correlations.value, strict=True):
            rows[_correlation_with(name)] = values
    return pd.DataFrame({label: pd.Series(values[: len(names)]) for label, values in rows.items()}).T
