"""The numbers of a heatmap: its features, and its lines of rows in the order of their clustering."""

from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.features import correlations, effect_sizes, indicators
from eigenlens.analysis.groups.effects import Split
from eigenlens.analysis.groups.grouping import grouping_column, grouping_of
from eigenlens.analysis.tasks import Query, query_task
from eigenlens.core.kinds import SQUARE
from eigenlens.core.memory import require_memory, spans
from eigenlens.core.messages import Message, message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.data.cache import TableCache

MOST_ROWS, MOST_LINES = 500, 300
"""More rows than the first are averaged into no more lines than the second."""
ALL_FEATURES, SOME_FEATURES = 50, 30
"""Unless the user says otherwise, up to the first are all shown, and of more only the second."""
MOST_CLUSTERED = 1200
"""Rows. Ward's method needs all their pairs; each further row goes beside the nearest of them."""
MOST_LEAVES_TURNED = 300
"""Putting each leaf beside its likest neighbour takes cubic time."""
BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Heat:
    values: Floats
    """Lines × features: the mean of each line's rows."""
    features: tuple[str, ...]
    available: int
    """How many they were chosen from."""
    lines: Integers
    """The line of each of the picture's rows."""
    line_tree: Floats | None
    """SciPy's linkage, whose leaves are in order the lines, or else the blocks."""
    feature_tree: Floats | None
    blocks: Integers | None
    """The group of each line, where the lines go by groups. The number past the last is of no group."""
    notes: tuple[Message, ...]


@dataclass(frozen=True, eq=False)
class _Asked:
    lines: str
    features: int | None
    split: Split | None
    axes: Floats


def heat_of(analysis: Analysis) -> Heat | None:
    """None while it is still to come."""
    grouping, display, coordinates = (
        grouping_of(analysis),
        analysis.display,
        analysis.result.reduction.coordinates,
    )
    if grouping is None and grouping_column(analysis):
        return None
    split, shown = (grouping.split, []) if grouping else (None, analysis.axes.components)
    asked = _Asked(display.lines if split else "rows", display.most_features, split, coordinates[:, shown])
    key = (asked.lines, asked.features, split.key if split else (analysis.recipe, *shown))
    return analysis.answer(query_task(_find_heat, analysis.recipe, analysis.result, key, asked))


def _find_heat(query: Query[_Asked], on_progress: OnProgress, tables: TableCache) -> Heat:
    data, asked, notes = query.data(tables), query.given, list[Message]()
    data = data.all_features if asked.split else data
    on_progress(Progress(message("Ordering the heatmap")))
    chosen = _chosen(data, asked, notes)
    require_memory(16 * len(data.rows) * len(chosen), message("Show fewer features."))
    values = data.matrix[:, chosen]
    if data.kind not in SQUARE:
        values = _standardised(values)
    if asked.split and asked.lines != "rows":
        codes = np.where(asked.split.codes < 0, asked.split.count, asked.split.codes)
        lines, blocks, line_tree = _by_groups(values, codes, asked.lines == "groups")
    else:
        order, line_tree = _ordered(values, MOST_CLUSTERED)
        lines, blocks = _cut(order, _line_count(len(order))), None
        line_tree = line_tree if len(order) <= MOST_ROWS else None
    means = _means(values, lines)
    if data.kind == "spectra":
        order, feature_tree = np.arange(len(chosen)), None
    elif data.kind in SQUARE and len(chosen) == len(lines):
        order, feature_tree = np.argsort(lines, kind="stable"), line_tree if blocks is None else None
    elif asked.split and blocks is not None and len(chosen) < len(data.features):
        # Each group's markers stand together, and so form a staircase.
        of_blocks = _means(means, np.cumsum(np.diff(blocks, prepend=blocks[0]) != 0))
        order, feature_tree = np.lexsort((-of_blocks.max(axis=0), of_blocks.argmax(axis=0))), None
    else:
        order, feature_tree = _ordered(means.T, len(chosen))
    if len(means) < len(lines) and asked.lines != "groups":
        binned = message(
            "Each of the {lines:,} lines is the mean of about {size:,} similar rows, of {rows:,}."
        )
        notes.append(binned.given(lines=len(means), size=round(len(lines) / len(means)), rows=len(lines)))
    if len(lines) > MOST_CLUSTERED and asked.lines != "groups":
        placed = message(
            "About {count:,} rows, drawn at random, set the order; each other row follows its nearest."
        )
        notes.append(placed.given(count=MOST_CLUSTERED))
    features = tuple(data.features[at] for at in chosen[order])
    return Heat(
        means[:, order], features, len(data.features), lines, line_tree, feature_tree, blocks, tuple(notes)
    )


def _chosen(data: Prepared, asked: _Asked, notes: list[Message]) -> Integers:
    count = len(data.features)
    # A curve or a matrix needs no name at each column.
    whole = MOST_ROWS if data.kind in ("spectra", *SQUARE) else 0
    most = asked.features or whole or (count if count <= ALL_FEATURES else SOME_FEATURES)
    if count <= most:
        return np.arange(count)
    if data.kind == "spectra":
        notes.append(
            message("Shown are {shown} of {count:,} features, evenly spaced.", shown=most, count=count)
        )
        return np.linspace(0, count - 1, most).round().astype(np.intp)
    if asked.split:
        scores = effect_sizes(data.matrix, asked.split.codes, asked.split.count)
        scores = np.abs(scores) if len(scores) == 1 else scores
        note = message(
            "Shown are {shown} of {count:,} features: the strongest markers of each group in turn."
        )
    else:
        scores = np.abs(correlations(data.matrix, asked.axes).T)
        note = message("Shown are {shown} of {count:,} features: those most correlated with the plot’s axes.")
    notes.append(note.given(shown=most, count=count))
    best = np.argsort(-scores, axis=1, kind="stable")[:, :most]
    # Where a turn cannot go all the way round, the strongest go first.
    by_strength = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=0, kind="stable")
    in_turn = np.take_along_axis(best, by_strength, axis=0).T.ravel().tolist()
    return np.sort(list(dict.fromkeys(in_turn))[:most])


def _standardised(values: Floats) -> Floats:
    span = np.ptp(values, axis=0)
    values = (values - values.mean(axis=0)) / np.where(span > 0, span, np.inf)  # so that no square overflows
    values /= np.where(span > 0, values.std(axis=0, ddof=1), 1)
    return np.asarray(values)


def _by_groups(values: Floats, codes: Integers, whole: bool) -> tuple[Integers, Integers, Floats | None]:
    """Each row's line, each line's group, and the tree of the groups. A `whole` group is a single line."""
    present, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    order, tree = _ordered(_means(values, codes), len(present))
    members = np.split(np.argsort(codes, kind="stable"), sizes.cumsum()[:-1])
    lines, blocks = np.empty(len(codes), np.intp), list[int]()
    for group in order:
        rows, share = members[group], sizes[group] / len(codes)
        count = 1 if whole else min(len(rows), max(1, round(_line_count(len(codes)) * share)))
        within = (
            _ordered(values[rows], int(MOST_CLUSTERED * share) + 2)[0] if count > 1 else np.arange(len(rows))
        )
        lines[rows] = len(blocks) + _cut(within, count)
        blocks += [present[group]] * count
    return lines, np.array(blocks), tree


def _ordered(values: Floats, most: int) -> tuple[Integers, Floats | None]:
    """The rows in the order of Ward's tree of up to `most` of them, and that tree."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(values) < 2:
        return np.arange(len(values)), None
    leaves = values[np.sort(np.random.default_rng(0).permutation(len(values))[:most])]
    tree = linkage(leaves, "ward", optimal_ordering=len(leaves) <= MOST_LEAVES_TURNED)
    if len(values) <= most:
        return leaves_list(tree), tree
    leaves = leaves[leaves_list(tree)].astype(np.float32)
    halves = (leaves**2).sum(axis=1) / 2
    nearest = [
        (values[part].astype(np.float32) @ leaves.T - halves).argmax(axis=1)
        for part in spans(len(values), BLOCK_ROWS)
    ]
    return np.argsort(np.concatenate(nearest), kind="stable"), tree


def _line_count(rows: int) -> int:
    return rows if rows <= MOST_ROWS else min(MOST_LINES, rows // 2)


def _cut(order: Integers, count: int) -> Integers:
    """Each row's line, when they are cut in this order into `count` lines of equal size."""
    return np.argsort(order) * count // len(order)


def _means(values: Floats, codes: Integers) -> Floats:
    members = indicators(codes, codes.max() + 1).T
    return np.asarray(members @ values / members.sum(axis=1)[:, None])
