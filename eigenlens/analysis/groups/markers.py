"""What marks each group of rows: the effects that stand out, and a name made of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.features import (
    Distributions,
    distributions,
)
from eigenlens.analysis.groups.effects import MOST_WORDS, Marker, Split, effects_of
from eigenlens.analysis.tasks import Query, Task, query_task
from eigenlens.core.kinds import SQUARE, Kind
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Prepared, Table
from eigenlens.data.cache import TableCache
from eigenlens.data.inference.prose import prose_columns

MOST_LEADING = 6
SMALL_EFFECT = 0.2
FEWEST_NUMBERED = 32
LONGEST_NAME = 26
IN_PHRASE = 0.7


@dataclass(frozen=True, eq=False)
class Markers:
    frame: pd.DataFrame
    """As `effects_of` gives it."""
    leading: Sequence[Sequence[Marker]]
    """For each group, the few that describe it best, if any stand out."""
    defining: Sequence[Sequence[Marker]]
    """The same, but only of what the rows' distances are made of, where that has names."""


def markers_of(analysis: Analysis, split: Split) -> Task[Markers]:
    return query_task(find_markers, analysis.recipe, analysis.result, split.key, split)


def find_markers(query: Query[Split], on_progress: OnProgress, tables: TableCache) -> Markers:
    on_progress(Progress(message("Finding the markers")))
    table, data, split = tables.read(query.reading), query.data(tables).all_features, query.given
    frame = effects_of(table, data, split)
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
        table.short_title(each.title(table))
        + arrows[each.effect > 0] * (each.kind == "number" and table.kind not in SQUARE)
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
