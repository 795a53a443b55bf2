"""Finding the numbers that stand for no answer, such as 9 among answers from 1 to 5, or −9999."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from eigenlens.core.table import Floats
from eigenlens.data.readers.cells import are_whole

USUAL_CODES = (-99999, -9999, -999.9, -999, -99.9, -99, -9, 99, 999, 9999, 99999)
SCALE_CODES = frozenset(
    (*USUAL_CODES, *range(-9, 0), -66, -77, -88, -97, -98, 7, 8, 9, 66, 77, 88, 97, 98, 888, 997, 998)
)
LOWEST_ANSWER, HIGHEST_ANSWER = -5, 11
_FIRST_ROWS = 200

Codes = dict[int, tuple[float, ...]]
"""By the position of the column."""


@dataclass(frozen=True)
class Found:
    certain: Codes = field(default_factory=dict)
    doubtful: Codes = field(default_factory=dict)


def find_codes(values: Floats) -> Found:
    """Only a column's lowest or highest value starts a search, so most tables cost a single pass."""
    if not values.size:
        return Found()
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    coded_low, coded_high = (np.isin(ends, list(SCALE_CODES)) for ends in (lows, highs))
    if not (coded_low | coded_high).any():
        return Found()
    short = (coded_low | (lows >= LOWEST_ANSWER)) & (coded_high | (highs <= HIGHEST_ANSWER))
    short &= (lows == lows.round()) & (highs == highs.round())
    distinct = {
        place: _distinct(values[:, place], lows[place], highs[place])
        for place in np.flatnonzero(short).tolist()
    }
    found = Found(_beside_scales(values, {place: each for place, each in distinct.items() if each}))
    # Among thousands of counts, some end on 99 as others do on 98.
    usual = [
        code
        for code in USUAL_CODES
        if code < 0 or (highs == code).sum() > ((highs < code) & (highs >= code - 3)).sum()
    ]
    for place in np.flatnonzero(np.isin(lows, usual) | np.isin(highs, usual)).tolist():
        for code in () if place in found.certain else sorted({lows[place], highs[place]} & {*usual}):
            count = int(np.count_nonzero(values[:, place] == code))
            if _is_far(values[:, place], code, count):
                codes = found.certain if count > 1 or code < -9 or code > 999 else found.doubtful
                codes[place] = (*codes.get(place, ()), float(code))
    return found


def longest_run(values: Sequence[float]) -> list[float]:
    """Of sorted whole numbers, those that follow one another; of equal runs, the one nearest to 1."""
    runs = np.split(np.asarray(values, float), np.flatnonzero(np.diff(values) != 1) + 1)
    return list(
        max(
            runs,
            key=lambda run: (run.size and -abs(run - 1).min() > -5, len(run), run.size and -abs(run[0] - 1)),
        )
    )


def _distinct(column: Floats, low: float, high: float) -> list[float]:
    """None unless they are whole. The first rows often show them all."""
    first = column[:_FIRST_ROWS]
    if not are_whole(first):
        return []
    seen = np.unique(first[~np.isnan(first)])
    seen = seen if len(seen) == high - low + 1 else np.sort(pd.unique(column))
    return seen[~np.isnan(seen)].tolist() if are_whole(seen) and len(seen) < 20 else []


def _beside_scales(values: Floats, distinct: dict[int, list[float]]) -> Codes:
    runs = {place: longest_run(each) for place, each in distinct.items()}
    found: Codes = {}
    for (low, high), count in Counter((run[0], run[-1]) for run in runs.values()).most_common():
        if count < 2 or not (LOWEST_ANSWER <= low <= 1 and low < high <= HIGHEST_ANSWER):
            continue
        beyond = {place: {each for each in own if not low <= each <= high} for place, own in distinct.items()}
        # A code leaves a gap after the scale.
        members = [
            place
            for place, own in beyond.items()
            if own <= SCALE_CODES - {low - 1, high + 1} and len(own) < len(distinct[place])
        ]
        coded = [place for place in members if beyond[place]]
        if len(members) < 3 or len(coded) < 1 + (low < 1):
            continue
        # Counts thin out towards their largest, and go further in some columns. A scale just ends.
        longer = sum(bool({low - 1, high + 1} & own) for own in beyond.values())
        ends = np.mean([np.mean(values[:100_000, place] == high) for place in members[:50]]) >= 0.01
        alone = 4 * longer <= len(members) and (low == 1 or 2 * count > len(members))
        # A questionnaire may have longer scales too. Many rows without a 0 are no counts.
        near = any(abs(code) < 10 for place in coded for code in beyond[place])
        one_of_several = low == 1 and len(values) >= 30 and (min(count, len(coded)) >= 3 or not near)
        if ends and (alone or one_of_several):
            found |= {place: tuple(sorted(beyond[place])) for place in coded if place not in found}
    return found


def _is_far(column: Floats, code: float, count: int) -> bool:
    rest = column[
        ~np.isin(
            column, USUAL_CODES if abs(code) < 100 else [each for each in USUAL_CODES if abs(each) > 100]
        )
        & ~np.isnan(column)
    ]
    if len(rest) <= 5 or not np.ptp(rest):
        return False
    alone_below_zero = code < 0 <= rest.min() and (code < -9 or count > 1)
    return bool(alone_below_zero or abs(code - rest.mean()) > 4 * np.ptp(rest))
