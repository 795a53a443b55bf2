"""The loadings as a journal prints them: grouped by component, with the salient ones in bold."""

from dataclasses import dataclass

import pandas as pd

from eigenlens.core.messages import paragraph, text
from eigenlens.core.parameters import Choice
from eigenlens.exports.analysis import Analysis
from eigenlens.figures.common import by_strongest_component

SALIENT = 0.3


@dataclass(frozen=True)
class PaperTable:
    title: str
    loadings: pd.DataFrame
    beside: pd.DataFrame
    """Further columns for each feature, such as its communality."""
    below: pd.DataFrame
    """Further rows for each component, such as its share of the variance."""
    salient: float | None
    """Loadings this large are bold. None where they are weights, and so have no such scale."""
    note: str


def paper_table(analysis: Analysis) -> PaperTable | None:
    reduction, statistics = analysis.result.reduction, analysis.result.reduction.statistics
    if reduction.loadings is None:
        return None
    # What psychologists call a principal component's loadings are its correlations, not its eigenvector.
    values = statistics["correlations"].value if "correlations" in statistics else reduction.loadings
    on_correlation_scale = bool({"correlations", "communalities"} & statistics.keys())
    loadings = analysis.labelled(values, ("feature", "component"))
    sizes = loadings.abs().to_numpy()
    order = by_strongest_component(sizes)

    beside = pd.DataFrame(index=loadings.index)
    if on_correlation_scale:
        communalities = statistics.get("communalities")
        beside[text("Communality")] = communalities.value if communalities else (sizes**2).sum(axis=1)
    notes = [text("N = {rows:,}.", rows=len(analysis.result.plan.rows)), *_choices(analysis)]
    if "correlations" in statistics:
        notes.append(text("Loadings are the correlations of the features with the unrotated components."))
    if "structure" in statistics:
        notes.append(text("Loadings are pattern coefficients."))
    if on_correlation_scale:
        notes.append(text("Loadings of {size:.2f} or more in size are in bold.", size=SALIENT))
    return PaperTable(
        title=text("{method}: loadings", method=analysis.method.title),
        loadings=loadings.iloc[order],
        beside=beside.iloc[order],
        below=_below(analysis),
        salient=SALIENT if on_correlation_scale else None,
        note=text("Note. {sentences}", sentences=paragraph(notes)),
    )


def _choices(analysis: Analysis) -> list[str]:
    return [
        text("{label}: {value}.", label=each.label, value=each.options[analysis.settings[each.name]])
        for each in analysis.method.parameters
        if isinstance(each, Choice) and each.name in analysis.settings
    ]


def _below(analysis: Analysis) -> pd.DataFrame:
    reduction, names = analysis.result.reduction, analysis.names("component")
    rows = {}
    if reduction.spectrum and analysis.method.axes == "nested":
        rows[str(reduction.spectrum.title)] = reduction.spectrum.values
    if reduction.axis_shares is not None:
        of_variance = not (reduction.spectrum and reduction.spectrum.shares_title)
        rows[text("% of variance") if of_variance else text("% of total")] = 100 * reduction.axis_shares
    for each in reduction.statistics.values():
        if each.dimensions == ("component",):
            rows[str(each.label)] = each.value
    if correlations := reduction.statistics.get("factor_correlations"):
        for name, values in zip(names, correlations.value, strict=True):
            rows[text("Correlation with {name}", name=name)] = values
    return pd.DataFrame({label: pd.Series(values[: len(names)]) for label, values in rows.items()}).T
