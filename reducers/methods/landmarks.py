"""What a method says when it has worked through landmarks."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.notes import warning
from eigenlens.core.result import Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.classical_scaling import LANDMARKS

MOST_ROWS_EXACT, MOST_ROWS = 10_000, 100_000
"""Of classical scaling."""
TOLERABLE_ERROR = 0.05


def landmark_statistics(count: int, error: float) -> dict[str, Statistic]:
    return {
        "landmarks": Statistic(
            message("Landmarks"), count, message("The rows with which all the others were compared.")
        ),
        "landmark_error": Statistic(
            message("Landmark error"),
            error,
            message("How far the components are from solving the exact problem."),
            share=True,
        ),
    }


def sound_components(errors: Floats) -> int:
    """Spare components are offered only as far as they pass the check."""
    return int(np.logical_and.accumulate(errors <= TOLERABLE_ERROR).sum())


def noting_landmarks(reduction: Reduction, errors: Floats) -> Reduction:
    """For classical scaling."""
    error = float(errors[: reduction.components].max())
    sound = max(reduction.components, sound_components(errors))
    note = message(
        "The rows were placed by their distances to {landmarks:,} of them (landmarks). Checked against the "
        "exact distances of other rows, the components asked for are off by {error:.2%}.",
        landmarks=LANDMARKS,
        error=error,
    )
    return replace(
        reduction,
        coordinates=reduction.coordinates[:, :sound],
        statistics={**reduction.statistics, **landmark_statistics(LANDMARKS, error)},
        notes=(*reduction.notes, note if error <= TOLERABLE_ERROR else warning(note)),
    )


def citing_landmarks(sentence: Message, settings: Settings) -> Message:
    if "landmarks" not in settings:
        return sentence
    return message(
        "{sentence} The solution was approximated through {landmarks:,} random landmarks (de Silva and "
        "Tenenbaum, 2004).",
        sentence=sentence,
        landmarks=int(settings["landmarks"]),
    )
