"""How the supplementary columns go with the axes, and where they lie among the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import measured_problem
from eigenlens.analysis.display_options import SUPPLEMENTARY
from eigenlens.analysis.features import indicators
from eigenlens.analysis.scores.quality import neighbor_count
from eigenlens.analysis.scores.ranks import Space
from eigenlens.analysis.scores.scoring import picture_of
from eigenlens.analysis.supplementary.columns import Supplementary, supplementary_columns
from eigenlens.analysis.tasks import ResultRef, Task
from eigenlens.core.coded import Profiles
from eigenlens.core.messages import Message, listing, message, paragraph, plural
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.data.cache import TableCache
from eigenlens.data.preprocessing.chosen_roles import named_columns
from eigenlens.reducers.numerics.lengths import ratio

AXES_CHARTED, MOST_TOLD = 5, 3
CHANCE, LEAST_WORTH_TELLING = 0.01, 0.1
WARPING = ("tsne", "umap", "stored")
"""The methods whose axes and long distances mean nothing."""
EXPLAINED = message(
    "The share of each axis’s variance that goes with the column: r² for a number, η² for a category."
)
NEIGHBOURS_EXPLAINED = message(
    "These axes mean nothing, so each column is judged by how alike the rows’ nearest neighbours in the "
    "data are in it (Moran’s I): 0% by chance, and 100% at most."
)


@dataclass(frozen=True, eq=False)
class Fit:
    """One supplementary column on some axes. Rows with a gap in it do not count."""

    name: str
    shares: Floats
    """r² or η², by axis."""
    chance: float
    """The share that an unrelated column stays under, 99 times in 100."""
    places: Floats
    """An arrow's tip, or each category's centre, × axes. NaN where the picture has no place for one."""
    categories: tuple[str, ...]
    notes: tuple[Message, ...] = ()


def fits_task(analysis: Analysis, components: Iterable[int]) -> Task[list[Fit]]:
    return Task(_fit_columns, ResultRef(analysis.recipe, analysis.result, tuple(components)))


def chart_task(analysis: Analysis, fewest: int = 0) -> tuple[Task[list[Fit]], list[str] | None]:
    """With the names of its axes, which reach past those in sight. A warped picture has none to chart."""
    if analysis.recipe.method in WARPING:
        return Task(_fit_to_neighbors, ResultRef(analysis.recipe, analysis.result, ())), None
    count = analysis.result.reduction.coordinates.shape[1]
    charted = sorted(
        list(dict.fromkeys([*analysis.axes.components, *range(count)]))[: max(fewest, AXES_CHARTED)]
    )
    names = analysis.axis_names(count)
    return fits_task(analysis, charted), [names[at] for at in charted]


def chosen_fits(analysis: Analysis, fits: Sequence[Fit]) -> list[Fit]:
    """Those that the display draws. One that it names may since have become a feature."""
    named, roles = analysis.display.supplementary, analysis.table.roles
    if len(named) == 1 and named[0] not in roles and named[0].casefold() in ("true", "false"):
        return list(fits) if named[0].casefold() == "true" else []
    wanted = named_columns(analysis.table, {SUPPLEMENTARY.name: named}, SUPPLEMENTARY.name)
    return [each for each in fits if each.name in wanted]


def associations(analysis: Analysis) -> pd.DataFrame:
    fits, names = (
        analysis.worked_out(fits_task(analysis, range(analysis.components))),
        analysis.names("component"),
    )
    return pd.DataFrame([each.shares for each in fits], [each.name for each in fits], names, float)


def places(analysis: Analysis) -> pd.DataFrame:
    """On the axes in sight, since the arrows of MDS are fitted to them together."""
    fits, names = analysis.answer(fits_task(analysis, analysis.shown)) or [], analysis.names("component")
    rows = [
        name for each in fits for name in [f"{each.name} = {one}" for one in each.categories] or [each.name]
    ]
    found = [place for each in fits for place in each.places]
    return pd.DataFrame(found, rows, names[list(analysis.shown)], float).dropna()


def strongest(fits: Sequence[Fit], axes: Sequence[str] | None, analysis: Analysis) -> Message | str:
    """The chart in words."""
    shares = np.array([np.where(each.shares > each.chance, each.shares, 0) for each in fits])
    titles = [analysis.table.short_title(each.name) for each in fits]
    best = shares.max(axis=1)
    leading = [at for at in np.argsort(-best, kind="stable") if best[at] >= LEAST_WORTH_TELLING]
    if axes is None:
        alike = message(
            "Neighbours are alike in {names}.", names=listing((titles[at] for at in leading), MOST_TOLD)
        )
        return alike if leading else message("Neighbours are not alike in any of these columns.")
    if not leading:
        return message("None of these columns goes with these axes.")
    by_axis: dict[str, list[str]] = {}
    for at in leading[:MOST_TOLD]:
        by_axis.setdefault(axes[shares[at].argmax()], []).append(titles[at])
    told = [
        plural(
            "{names} goes with {axis}.",
            "{names} go with {axis}.",
            len(names),
            names=listing(names),
            axis=axis,
        )
        for axis, names in by_axis.items()
    ]
    return paragraph(told)


def _fit_columns(ref: ResultRef, on_progress: OnProgress, tables: TableCache) -> list[Fit]:
    plan, picture, fits = ref.result.plan, picture_of(ref), []
    weights: Floats = np.ones(len(picture))
    if ref.recipe.method == "ca":
        data = tables.prepare(ref.recipe.reading, plan.preparation)
        assert isinstance(data, Profiles)
        weights = data.totals
    for column in supplementary_columns(tables.read(ref.recipe.reading), plan):
        on_progress(Progress(message("Fitting the supplementary columns")))
        fits.append(_fit(column, picture, weights, ref.recipe.method))
    return fits


def _fit(column: Supplementary, whole: Floats, weights: Floats, method: str) -> Fit:
    from scipy.special import betaincinv

    known = column.known
    values, picture, weights = column.values[known], whole[known], weights[known] / weights[known].sum()
    axes = _standardised(picture, weights)
    if column.categories:
        masses = np.bincount(values, weights)
        sums = np.array([np.bincount(values, weights * each) for each in (*axes.T, *picture.T)])
        standard, found = np.hsplit(sums.T / masses[:, None], 2)
        shares = masses @ standard**2
        if method == "mca":  # where its own categories are: in principal coordinates
            found = found / whole.std(axis=0)
        if method in WARPING:
            found = np.array([_amid(picture, values == at, each) for at, each in enumerate(found)])
    else:
        number = _standardised(values[:, None], weights)[:, 0]
        tip = (weights * number) @ axes
        shares = tip**2
        if method == "mds":
            tip = _gradient(picture, number)
        found = np.full((1, len(tip)), np.nan) if method in WARPING else tip[None]
    df = max(1, len(column.categories) - 1)
    chance = betaincinv(df / 2, (len(values) - df - 1) / 2, 1 - CHANCE)
    return Fit(column.name, shares.clip(0, 1), float(chance), found, column.categories)


def _standardised(values: Floats, weights: Floats) -> Floats:
    """A constant column becomes zeros."""
    centred = ratio(values - weights @ values, np.ptp(values, axis=0))
    return ratio(centred, np.sqrt(weights @ centred**2))


def _gradient(picture: Floats, number: Floats) -> Floats:
    """As vegan's envfit: the way in which it grows fastest, as long as its correlation with that way."""
    centred = picture - picture.mean(axis=0)
    slopes = np.linalg.lstsq(centred, number)[0]
    return np.asarray(slopes * (centred @ slopes).std() / (np.hypot.reduce(slopes) or 1))


def _amid(picture: Floats, inside: np.typing.NDArray[np.bool_], mean: Floats) -> Floats:
    """The row of a category that is nearest its mean, if its rows outnumber the others there by far."""
    squares, k = ((picture - mean) ** 2).sum(axis=1), int(inside.sum())
    if inside[squares <= np.partition(squares, k - 1)[k - 1]].mean() < (1 + inside.mean()) / 2:
        return np.full(len(mean), np.nan)
    return np.asarray(picture[inside][squares[inside].argmin()])


def _fit_to_neighbors(ref: ResultRef, on_progress: OnProgress, tables: TableCache) -> list[Fit]:
    """Moran's I over the neighbours in the data. For a category that is Cohen's κ of rows and neighbours."""
    from scipy import sparse

    from eigenlens.analysis.scores.neighbor_votes import Votes

    problem, metric = measured_problem(ref.recipe, tables)
    votes = Votes(Space(problem.data.values, metric), on_progress, problem.data.shared)
    k, fits = neighbor_count(len(problem.data.rows)), []
    for column in supplementary_columns(tables.read(ref.recipe.reading), ref.result.plan):
        known, count = column.known, int(column.known.sum())
        voters = votes.sums(sparse.csr_array(known[:, None], dtype=float), k).toarray()[:, 0] * known
        if column.categories:
            values = indicators(column.values, len(column.categories))
            by_chance = ((values.sum(axis=0) / count) ** 2).sum()
        else:
            number, by_chance = np.zeros((len(known), 1)), 0
            number[known] = _standardised(column.values[known, None], np.full(count, 1 / count))
            values = sparse.csr_array(number)
        alike = (values * votes.sums(values, k)).sum() / (voters @ (values**2).sum(axis=1) or np.inf)
        share = np.clip([(alike - by_chance) / (1 - by_chance)], 0, 1)
        chance = 3 * np.sqrt(2 / max(1, voters.sum()) / max(1, len(column.categories) - 1))
        fits.append(Fit(column.name, share, chance, np.empty((0, 0)), column.categories, tuple(votes.notes)))
    return fits
