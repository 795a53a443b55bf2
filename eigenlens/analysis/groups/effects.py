"""How each group of rows differs from the rest: in its features, categories and words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pandas as pd
import xxhash
from numpy.typing import NDArray

from eigenlens.analysis.features import (
    cohens_d,
    group_sums,
    indicators,
    side_means,
)
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats, Integers, Prepared, Table
from eigenlens.data.inference.prose import prose_columns

if TYPE_CHECKING:
    from scipy.sparse import csr_array


MarkerKind = Literal["number", "category", "word"]
Names = Sequence[str] | NDArray[np.object_]
MOST_EFFECTS = 10_000_000
"""Groups × features."""
MOST_CATEGORIES = 200
"""Of a column. One with more names rows, not kinds of rows."""
MOST_WORDS = 30
TELLING = 10.83
"""Dunning's log-likelihood ratio from which a word counts, as is usual in corpus linguistics."""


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
    category: str
    """The column's value, where `kind` is "category"."""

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


def effects_of(table: Table, data: Prepared, split: Split) -> pd.DataFrame:
    """The fields of `Marker`, group after group, the strongest of each first."""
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
    return frame.iloc[np.lexsort((-frame["effect"].abs(), frame["group"]))].reset_index(drop=True)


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
            spelled = [f"{each:.12g}" if isinstance(each, float) else str(each) for each in values]
            names = [f"{name} = {each}" for each in spelled]
            lines = _of_counts("category", names, name, counts.sum(axis=1), counts.astype(float))
            yield lines.assign(category=spelled * split.count)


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
    fields = (groups, names, effects.ravel(), kind, inside.ravel(), rest.ravel(), np.nan, columns, "")
    return pd.DataFrame(dict(zip(Marker._fields, fields, strict=True)))
