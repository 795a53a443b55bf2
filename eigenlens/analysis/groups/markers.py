"""What marks each group of rows: its features, its categories and the words of its texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pandas as pd
import xxhash
from numpy.typing import NDArray

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.features import (
    Distributions,
    cohens_d,
    distributions,
    group_sums,
    indicators,
    side_means,
)
from eigenlens.analysis.tasks import Query, Task, query_task
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import SQUARE, Kind
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats, Integers, Prepared, Table
from eigenlens.data.cache import TableCache
from eigenlens.data.inference.prose import prose_columns

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MarkerKind = Literal["number", "category", "word"]
Names = Sequence[str] | NDArray[np.object_]

MOST_EFFECTS = 10_000_000
"""Groups × features."""
MOST_CATEGORIES = 200
"""Of a column. One with more names rows, not kinds of rows."""
MOST_WORDS, MOST_LEADING = 30, 6
TELLING = 10.83
"""Dunning's log-likelihood ratio from which a word counts, as is usual in corpus linguistics."""
SMALL_EFFECT = 0.2
FEWEST_NUMBERED = 32
LONGEST_NAME = 26
IN_PHRASE = 0.7


class Marker(NamedTuple):
    group: int
    feature: str
    effect: float
    """Cohen's d against the rest. That of a category or a word is of having it."""
    kind: MarkerKind
    inside: float
    """The group's mean, or the share of its rows that have the category or the word."""
    rest: float
    enrichment: float
    """That share, over the share among all rows."""
    column: str

    @property
    def category(self) -> str:
        return self.feature.removeprefix(f"{self.column} = ")

    @property
    def strength(self) -> str:
        if self.kind == "number":
            return f"{self.effect:+.2f}".replace("inf", "∞")
        return f"{self.enrichment:.{int(self.enrichment < 9.95)}f}×"

    def title(self, table: Table) -> str:
        if self.kind == "category":
            return f"{table.title(self.column)} = {table.title(self.column, self.category)}"
        return table.title(self.feature) if self.kind == "number" else self.feature


@dataclass(frozen=True, eq=False)
class Markers:
    frame: pd.DataFrame
    """The fields of `Marker`, group after group, the strongest of each first."""
    leading: Sequence[Sequence[Marker]]
    """For each group, the few that describe it best, if any stand out."""
    defining: Sequence[Sequence[Marker]]
    """The same, but only of what the rows' distances are made of, where that has names."""


@dataclass(frozen=True, eq=False)
class Split:
    codes: Integers
    """Of the prepared rows, as `effect_sizes` takes them."""
    count: int
    column: str | None = None
    """The one that the groups come from, which marks none of them."""

    @property
    def key(self) -> tuple[object, ...]:
        return xxhash.xxh3_128_hexdigest(self.codes.astype(np.int64).tobytes()), self.count, self.column

    @property
    def sizes(self) -> Floats:
        return np.bincount(self.codes[self.codes >= 0], minlength=self.count + 1).astype(float)

    @property
    def members(self) -> "csr_array":
        """Groups × rows, and last those that are only ever of the rest."""
        return indicators(self.codes, self.count + 1).T.tocsr()


def markers_of(analysis: Analysis, split: Split) -> Task[Markers]:
    return query_task(find_markers, analysis.recipe, analysis.result, split.key, split)


def find_markers(query: Query[Split], on_progress: OnProgress, tables: TableCache) -> Markers:
    on_progress(Progress(message("Finding the markers")))
    table, data, split = tables.read(query.reading), query.data(tables).all_features, query.given
    if split.count * len(data.features) > MOST_EFFECTS:
        problem = message(
            "{groups:,} groups × {features:,} features are more than the {limit:,} markers that are "
            "compared. Choose a column with fewer groups.",
            groups=split.count,
            features=len(data.features),
            limit=MOST_EFFECTS,
        )
        raise InputError(problem, "by")
    parts = [
        _numbers(table, data, split),
        *_categories(table, data, split),
        *_words(table, data, split),
    ]
    frame = pd.concat(parts, ignore_index=True)
    frame = frame.iloc[np.lexsort((-frame["effect"].abs(), frame["group"]))].reset_index(drop=True)
    unnamed = _lacks_names(table, data)
    clear = _standing_out(frame, split, data.kind, unnamed)
    own = clear if unnamed else clear[clear["column"].isin(data.columns or data.features)]
    if unnamed and prose_columns(table):  # “embedding 354↑” is no name for a topic
        own = own[own["kind"] != "number"]
    return Markers(frame, _leading(clear, split.count), _leading(own, split.count))


def cluster_names(analysis: Analysis, groups: pd.Categorical) -> Sequence[str] | None:
    """A short name for each category, or "" if nothing marks it. None while the markers are being found."""
    codes, count = groups.codes.astype(np.intp), len(groups.categories)
    found = analysis.answer(markers_of(analysis, Split(np.where(codes < 0, count, codes), count)))
    return [_name(analysis.table, markers) for markers in found.defining] if found else None


def _name(table: Table, markers: Sequence[Marker]) -> str:
    arrows = {True: "↑", False: "↓"}
    titles = [
        each.title(table) + arrows[each.effect > 0] * (each.kind == "number" and table.kind not in SQUARE)
        # In a spectrum or an image, the second would be the first's neighbour.
        for each in markers[: 1 if table.wavelengths or table.image_shape else 2]
        if each.kind == markers[0].kind
    ]
    return both if len(both := ", ".join(titles)) <= LONGEST_NAME else titles[0]


@dataclass(frozen=True, eq=False)
class Contrast:
    """What sets the selected rows apart."""

    effects: pd.Series
    """Of every feature that is a number."""
    strongest: Sequence[Marker]
    distributions: dict[str, Distributions]
    """Of those among the strongest that are numbers."""


def find_contrast(query: Query[Split], on_progress: OnProgress, tables: TableCache) -> Contrast:
    """The selection is the one group. Its strongest markers are listed even if none stands out."""
    markers, data = find_markers(query, on_progress, tables), query.data(tables).all_features
    frame, [strongest] = markers.frame, markers.leading
    is_number = frame["kind"] == "number"
    if not (strongest and strongest[0].kind == "word"):
        [strongest] = _leading(frame[(frame["effect"] > 0) | (is_number & (frame["effect"] < 0))], 1)
    names = [each.feature for each in strongest if each.kind == "number"]
    columns = data.matrix[:, np.array(list(map(data.features.index, names)))].T if names else ()
    drawn = (distributions(column, query.given.codes == 0) for column in columns)
    effects = frame[is_number].set_index("feature")["effect"]
    return Contrast(effects, strongest, dict(zip(names, drawn, strict=True)))


def _numbers(table: Table, data: Prepared, split: Split) -> pd.DataFrame:
    """Effects are of the values as prepared. Means are in the table's units, or of counts normalised."""
    columns = np.array(data.columns or data.features, object)
    kept = np.flatnonzero(~pd.Index(columns).isin(data.steps.categories))
    names, columns = np.array(data.features, object)[kept], columns[kept]
    if not len(kept):
        return _lines("number", names, columns, *np.zeros((3, split.count, 0)))
    matrix, (sizes, sums, squares) = data.matrix, group_sums(data.matrix, split.codes, split.count)
    effects, sizes = cohens_d(sizes, sums, squares)[:, kept], sizes[:, None]
    if isinstance(matrix, SparseMatrix):
        sums = sums if matrix.spread is None else sums * matrix.spread
    elif data.kind == "counts":
        sums = (split.members @ matrix)[:, kept]
    else:
        cells = table.cells(columns.tolist(), data.rows)
        cells = cells.assign(**{name: _scores(cells[name]) for name in data.steps.orders if name in cells})
        grouped, groups = cells.groupby(split.codes), range(split.count + 1)
        sizes, sums = (
            each.reindex(groups, fill_value=0).to_numpy() for each in (grouped.count(), grouped.sum())
        )
    return _lines("number", names, columns, effects, *side_means(sizes, sums))


def _scores(answers: pd.Series) -> pd.Series:
    return answers.cat.codes.where(answers.notna()) + 1.0


def _categories(table: Table, data: Prepared, split: Split) -> Iterator[pd.DataFrame]:
    but = {split.column, *prose_columns(table), *data.steps.orders}
    counted = split.codes >= 0
    for name in dict.fromkeys((*data.steps.categories, *table.frame.select_dtypes("category").columns)):
        if name in but:
            continue
        codes, values = pd.factorize(table.frame[name].iloc[data.rows[counted]], sort=True)
        if name in data.steps.categories or 1 < len(values) <= min(MOST_CATEGORIES, len(codes) / 2):
            cells = (split.codes[counted] * len(values) + codes)[codes >= 0]
            counts = np.bincount(cells, minlength=(split.count + 1) * len(values)).reshape(
                split.count + 1, -1
            )
            spelled = (f"{each:g}" if isinstance(each, float) else each for each in values)
            names = [f"{name} = {each}" for each in spelled]
            yield _of_counts("category", names, name, counts.sum(axis=1), counts.astype(float))


def _words(table: Table, data: Prepared, split: Split) -> Iterator[pd.DataFrame]:
    """Only those that are clearly more frequent in a group than in the rest."""
    from scipy.special import xlogy

    from eigenlens.analysis.groups.words import terms_in

    for name in prose_columns(table):
        if name == split.column:
            continue
        holds, terms = data.once(("terms", name), partial(terms_in, table.frame[name].iloc[data.rows]))
        sizes = split.sizes
        counts = split.members @ holds
        found, totals, rows = counts[: split.count].tocoo(), counts.sum(axis=0), sizes.sum()
        inside, size, total = found.data, sizes[found.row], totals[found.col]
        cells = (inside, size - inside, total - inside, rows - size - total + inside, rows)
        margins = (size, rows - size, total, rows - total)
        ratio = 2 * (sum(xlogy(each, each) for each in cells) - sum(xlogy(each, each) for each in margins))
        telling = (ratio >= TELLING) & (inside > 1) & (inside * rows > size * total)
        pairs = pd.DataFrame({"group": found.row, "term": found.col, "ratio": ratio})[telling]
        pairs = pairs.sort_values("ratio", ascending=False, kind="stable").groupby("group").head(MOST_WORDS)
        kept, places = np.unique(pairs["term"], return_inverse=True)
        lines = _of_counts("word", [terms[at] for at in kept], name, sizes, counts[:, kept].toarray())
        yield lines.iloc[pairs["group"].to_numpy() * len(kept) + places]


def _of_counts(
    kind: MarkerKind, names: Sequence[str], column: str, sizes: Floats, counts: Floats
) -> pd.DataFrame:
    inside, rest = side_means(sizes[:, None], counts)
    totals = counts.sum(axis=0)
    lines = _lines(kind, names, [column] * len(names), cohens_d(sizes, counts, totals), inside, rest)
    return lines.assign(enrichment=(inside * sizes.sum() / totals).ravel())


def _lines(
    kind: MarkerKind, names: Names, columns: Names, effects: Floats, inside: Floats, rest: Floats
) -> pd.DataFrame:
    """The last three are groups × names."""
    groups, places = np.indices(effects.shape).reshape(2, -1)
    names, columns = (pd.array(each, "str")[places] for each in (names, columns))
    fields = (groups, names, effects.ravel(), kind, inside.ravel(), rest.ravel(), np.nan, columns)
    return pd.DataFrame(dict(zip(Marker._fields, fields, strict=True)))


def _lacks_names(table: Table, data: Prepared) -> bool:
    """Whether the features are merely numbered, as those of an embedding are, and a text says more."""
    stems = {re.sub(r"\d+", "", name) for name in data.features[: 2 * FEWEST_NUMBERED]}
    numbered = len(data.features) >= FEWEST_NUMBERED and len(stems) == 1
    return data.kind == "vectors" or (numbered and bool(prose_columns(table)))


def _standing_out(frame: pd.DataFrame, split: Split, kind: Kind, unnamed: bool) -> pd.DataFrame:
    """Those larger than the largest that chance would give, in the order in which they describe a group."""
    sizes, effect = split.sizes, frame["effect"].to_numpy()
    size, is_number = sizes[frame["group"]], (frame["kind"] == "number").to_numpy()
    chance = np.sqrt(2 * np.log(2 + len(frame) / max(1, split.count)))
    with np.errstate(invalid="ignore"):
        clear = np.abs(effect) * np.sqrt(size * (1 - size / sizes.sum())) > chance
    clear &= (np.abs(effect) >= SMALL_EFFECT) & (is_number | (effect > 0))
    # What a group has says more about it than what it lacks; of distances, what it is near to.
    weight = np.where((effect > 0) != (is_number & (kind == "distances")), 1, 0.5) * np.abs(effect)
    is_word = (frame["kind"] == "word").to_numpy()
    if unnamed:
        clear &= ~is_number | ~frame["group"].isin(frame["group"][clear & ~is_number]).to_numpy()
    order = np.lexsort((-weight[clear], unnamed & ~is_word[clear], frame["group"][clear]))
    return frame.iloc[np.flatnonzero(clear)[order]]


def _leading(ranked: pd.DataFrame, count: int) -> list[list[Marker]]:
    lines = map(Marker._make, ranked.groupby("group").head(MOST_WORDS).itertuples(index=False))
    candidates = {group: list(each) for group, each in groupby(lines, lambda marker: marker.group)}
    return [list(islice(_distinct(candidates.get(group, [])), MOST_LEADING)) for group in range(count)]


def _distinct(markers: Sequence[Marker]) -> Iterator[Marker]:
    """A word gives way to the phrase that it mostly stands in, and one that repeats another is dropped."""
    said = set[str]()
    for marker in markers:
        phrases = (
            each
            for each in markers
            if each.kind == marker.kind == "word" and each.inside >= IN_PHRASE * marker.inside
            if each.feature != marker.feature and marker.feature in each.feature.split()
        )
        if not said & _parts(best := next(phrases, marker)):
            said |= _parts(best)
            yield best


def _parts(marker: Marker) -> set[str]:
    """A term's words by their first letters, so that “fee” meets “fees”; or else its pairs of characters."""
    if marker.kind != "word":
        return set()
    term = marker.feature
    if term[0] < "\u3040":
        return {word.removesuffix("s")[:5] for word in term.split()}
    return {term[at : at + 2] for at in range(len(term) - 1)}
