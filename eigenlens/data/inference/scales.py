"""Which columns share a scale of ordered answers."""

import math
from collections.abc import Mapping
from itertools import pairwise

from eigenlens.data.inference.missing_codes import SCALE_CODES, longest_run
from eigenlens.data.inference.wordings import Ranks

FEWEST_COLUMNS = FEWEST_ANSWERS = 3


def _without_codes(ranks: Ranks) -> Ranks | None:
    """Numbered answers are consecutive, but for codes such as 9."""
    run = longest_run(sorted(filter(math.isfinite, ranks.values())))
    kept = {answer: rank for answer, rank in ranks.items() if rank in run or math.isinf(rank)}
    return kept if all(ranks[answer] in SCALE_CODES for answer in ranks.keys() - kept) else None


def shared_scales(columns: Mapping[str, Ranks], *, numbered: bool) -> dict[str, tuple[str, ...]]:
    """The answers in order of each column that is on one, with those that only other columns have."""
    by_answers: dict[frozenset[tuple[str, float]], list[str]] = {}
    for name, ranks in columns.items():
        by_answers.setdefault(frozenset(ranks.items()), []).append(name)
    scales: list[tuple[Ranks, list[str]]] = []
    for answers, names in sorted(by_answers.items(), key=lambda each: -len(each[0])):
        for ranks, members in scales:
            if len(answers & ranks.items()) >= 2 and not _is_coarser(dict(answers), len(names), ranks):
                ranks |= {answer: rank for answer, rank in sorted(answers) if rank not in ranks.values()}
                members += names
                break
        else:
            scales.append((dict(answers), names))
    found: dict[str, tuple[str, ...]] = {}
    for ranks, names in scales:
        scale = _without_codes(ranks) if numbered else ranks
        # Bare numbers that are kept as categories name groups, such as clusters.
        worded = any(map(str.isalpha, "".join(ranks)))
        if scale and worded and len(names) >= FEWEST_COLUMNS and len(scale) >= FEWEST_ANSWERS:
            found |= {name: _answers(scale, columns[name]) for name in names}
    return found


def _answers(scale: Ranks, own: Ranks) -> tuple[str, ...]:
    worded = {rank: answer for answer, rank in (*scale.items(), *own.items())}
    return tuple(dict.fromkeys(worded[rank] for rank in sorted(scale.values())))


def _is_coarser(own: Ranks, columns: int, scale: Ranks) -> bool:
    """Several columns skip the same steps, as five answers do among seven."""
    steps = pairwise(sorted(own.values()))
    skipped = sum(low < rank < high for low, high in steps for rank in scale.values())
    return columns >= FEWEST_COLUMNS and skipped > 0
