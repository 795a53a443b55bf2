"""The rows whose label disagrees with their neighbours', as that of a swapped sample does."""

from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.features import indicators
from eigenlens.analysis.scores.quality import NEIGHBORS
from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.messages import Message, message
from eigenlens.core.result import Metric, OnProgress
from eigenlens.core.table import Floats, Integers, Shared
from eigenlens.reducers.numerics.metrics import LOOKED_UP

MOST_AGREEING = 0.2
"""The share of a listed row's neighbours that may have its own label."""
MOST_LISTED = 0.25
"""A class with more such rows is scattered, and none of its rows stands out."""
LEAST_TOGETHER = 0.5
"""How far from chance to full agreement the other rows of a class must get with their neighbours."""
ROUNDING = 1e-9
FEW_ROWS, SHUFFLES, CHANCE = 30, 2000, 0.05


@dataclass(frozen=True, eq=False)
class Disagreements:
    """The plainest cases first."""

    rows: Integers
    """Indices into the rows that were given."""
    likelier: Integers
    """The class that most of each one's neighbours have."""
    shares: Floats
    """How many of the neighbours have it."""
    scattered: Integers
    """The classes that do not keep together, whose rows are not judged."""
    notes: tuple[Message, ...] = ()


def disagreements(
    values: Floats, metric: Metric, codes: Integers, report: OnProgress, shared: Shared
) -> Disagreements:
    """Rows with the code −1 are neither judged nor anyone's neighbours."""
    from eigenlens.analysis.scores.neighbor_votes import Votes

    rows, classes = np.flatnonzero(codes >= 0), int(codes.max()) + 1
    if len(rows) < len(codes):
        values, shared = values[np.ix_(rows, rows)] if metric in LOOKED_UP else values[rows], {}
    labels, votes = codes[rows], Votes(Space(values, metric), report, shared)
    sizes, everyone = np.bincount(labels), np.arange(len(rows))
    likelier, shares, members = labels.copy(), np.zeros(len(rows)), indicators(labels, classes)
    # A small class cannot fill ten places, so it is looked for among as many neighbours as it could fill.
    reach = np.where(sizes > 1, (sizes - 1).clip(2, NEIGHBORS), 0)
    for k in sorted(set(reach.tolist()) - {0}, reverse=True) if len(rows) > 2 else ():
        counts = votes.sums(members, k)
        leading, own = counts.argmax(axis=1), counts[everyone, labels]
        share = counts[everyone, leading] / k
        alone = own <= MOST_AGREEING * np.minimum(k, sizes[labels] - 1) + ROUNDING
        found = alone & (reach[leading] == k) & (share > np.maximum(0.5, shares) + ROUNDING)
        likelier[found], shares[found] = leading[found], share[found]
    suspect = likelier != labels

    # Judged as if the suspects were relabelled, since one swap among six rows would hide all agreement.
    mended, together = np.bincount(likelier, minlength=classes), np.zeros(classes, bool)
    reach, members = np.minimum(mended - 1, NEIGHBORS), indicators(likelier, classes)
    for k in sorted(set(reach[reach > 0].tolist()), reverse=True):
        own = votes.sums(members, k)[everyone, likelier] / k
        agreement = np.bincount(labels, own * ~suspect) / np.bincount(labels, ~suspect).clip(1)
        chance = (mended - 1) / (len(rows) - 1)
        together |= (reach == k) & (agreement - chance >= LEAST_TOGETHER * (1 - chance))
    one_of_three = (sizes == 3) & (suspect.sum() <= max(2, MOST_LISTED * len(rows)))
    together &= np.bincount(labels, suspect) <= np.maximum(MOST_LISTED * sizes, one_of_three)
    # A small class may keep together by luck, so there the other class must do so too.
    listed = np.flatnonzero(suspect & together[labels] & (together[likelier] | (sizes[labels] > NEIGHBORS)))
    listed = listed[np.argsort(-shares[listed].round(6), kind="stable")]
    scattered = np.flatnonzero(~together & (sizes > 0))
    notes = (*(_by_luck(labels, likelier) if len(listed) else ()), *votes.notes)
    return Disagreements(rows[listed], likelier[listed], shares[listed], scattered, notes)


def _by_luck(labels: Integers, likelier: Integers) -> tuple[Message, ...]:
    """Among a handful of rows, a swap cannot be told from labels that mean nothing."""
    if len(labels) > FEW_ROWS:
        return ()
    shuffled = np.random.default_rng(0).permuted(np.tile(labels, (SHUFFLES, 1)), axis=1)
    tried = np.vstack([labels, shuffled])
    pairs = ((tried[:, :, None] == tried[:, None]) & (likelier[:, None] == likelier)).sum(axis=(1, 2))
    if (chance := float((pairs >= pairs[0]).mean())) <= CHANCE:
        return ()
    doubt = message(
        "With so few rows, labels given at random would fit as well {chance:.0%} of the time. "
        "This points to a swap only if the groups are known to differ."
    )
    return (doubt.given(chance=chance),)
