"""FastICA's search for the rotation that makes whitened components least Gaussian."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.linear import nearest_rotation

MOST_STEPS = 400
FULL_STEPS = 60
TOLERANCE = 1e-9
ROUGH_TOLERANCE = 1e-7

Contrast = Callable[[Floats], tuple[Floats, Floats]]
"""From sources × rows to the contrast's derivative there, and each source's mean second derivative."""


def _log_cosh(sources: Floats) -> tuple[Floats, Floats]:
    slopes = np.tanh(sources)
    return slopes, 1 - np.vecdot(slopes, slopes) / sources.shape[1]


def _gaussian(sources: Floats) -> tuple[Floats, Floats]:
    bells = np.exp(-0.5 * sources**2)
    slopes = sources * bells
    return slopes, bells.mean(axis=1) - np.vecdot(slopes, sources) / sources.shape[1]


def _fourth_power(sources: Floats) -> tuple[Floats, Floats]:
    squares = sources**2
    return squares * sources, 3 * squares.mean(axis=1)


CONTRASTS: dict[str, Contrast] = {"logcosh": _log_cosh, "exp": _gaussian, "cube": _fourth_power}


@dataclass(frozen=True, eq=False)
class Unmixing:
    rotation: Floats
    """Sources × whitened components."""
    negentropy: Floats
    steps: int
    converged: bool


def unmix(
    white: Floats, start: Floats, contrast: Contrast, report: OnProgress, most_steps: int, tolerance: float
) -> Unmixing:
    """Hyvärinen's symmetric fixed-point iteration, on whitened components × rows."""
    # Single precision is several times quicker, and good enough until the last steps.
    rotation, current = nearest_rotation(start), white.astype(np.float32)
    for step in range(1, most_steps + 1):
        report(Progress(message("Unmixing the sources"), step, most_steps))
        slopes, curvatures = contrast(rotation.astype(current.dtype) @ current)
        target = nearest_rotation(slopes @ current.T / white.shape[1] - curvatures[:, None] * rotation)
        agreement = np.vecdot(target, rotation)
        change = 1 - np.abs(agreement).min()
        converged = bool(change < tolerance and current is white)
        if change < max(ROUGH_TOLERANCE, tolerance):
            current = white
        if converged or step <= FULL_STEPS:
            rotation = target
        else:
            # Full steps can circle a solution for ever; shorter ones settle on it.
            rotation = nearest_rotation(rotation + 0.5 * np.sign(agreement)[:, None] * target)
        if converged:
            break
    return Unmixing(rotation, negentropy_of(rotation @ white), step, converged)


def negentropy_of(sources: Floats) -> Floats:
    """Hyvärinen's approximation, from one odd and one even function of sources × rows."""
    bells = np.exp(-0.5 * sources**2)
    odd, even = np.vecdot(sources, bells) / sources.shape[1], bells.mean(axis=1) - np.sqrt(0.5)
    return np.asarray(36 / (8 * np.sqrt(3) - 9) * odd**2 + 24 / (16 * np.sqrt(3) - 27) * even**2)
