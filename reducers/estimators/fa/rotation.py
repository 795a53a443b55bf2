"""Rotations. Each gives a matrix T: the pattern is loadings @ T, and the factors correlate as (TᵀT)⁻¹."""

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.linear import nearest_rotation

# R's stopping rules, so that the loadings agree with its own to the digits that it prints.
MOST_STEPS = 1000
TOLERANCE = 1e-5
PROMAX_POWER = 4
WIDEST_SWING = 0.1


def rotate(loadings: Floats, rotation: str, extraction: str) -> tuple[Floats, bool]:
    """T, and whether the search for it converged."""
    if rotation == "none" or loadings.shape[1] < 2:
        return np.eye(loadings.shape[1]), True
    if rotation == "oblimin":
        return oblimin(loadings)
    turn, converged = varimax(_unit_rows(loadings))
    if rotation == "promax":
        # factanal and principal take their target from the loadings as they are; fa normalises them first.
        turn = turn @ promax((loadings if extraction in ("ml", "pc") else _unit_rows(loadings)) @ turn)
    return turn, converged


def varimax(loadings: Floats) -> tuple[Floats, bool]:
    """R's answer, unless its steps swing wide of the optimum, as they can with two clean factors."""
    turn: Floats = np.eye(loadings.shape[1])
    reached = 0.0
    for _ in range(MOST_STEPS):
        before, (turn, reached) = reached, _varimax_step(loadings, turn)
        if reached <= before * (1 + TOLERANCE):
            break
    onward = _varimax_step(loadings, turn)[0]
    if np.abs(onward - turn).max() < WIDEST_SWING:
        return turn, True
    for _ in range(MOST_STEPS):
        turn = nearest_rotation(turn + onward)
        onward = _varimax_step(loadings, turn)[0]
        if np.abs(onward - turn).max() < TOLERANCE:
            return turn, True
    return turn, False


def _varimax_step(loadings: Floats, turn: Floats) -> tuple[Floats, float]:
    turned = loadings @ turn
    squares = turned**2
    gradient = loadings.T @ (turned * (squares - squares.mean(axis=0)))
    onward = nearest_rotation(gradient)
    return onward, float(np.vdot(onward, gradient))


def promax(simple: Floats) -> Floats:
    """From varimax loadings towards their own power, in which the small ones vanish."""
    towards = np.linalg.lstsq(simple, np.sign(simple) * np.abs(simple) ** PROMAX_POWER)[0]
    return np.asarray(towards * np.linalg.norm(np.linalg.pinv(towards), axis=1))


def oblimin(loadings: Floats) -> tuple[Floats, bool]:
    """Direct oblimin with γ = 0, by gradient projection (Jennrich, 2002)."""

    def complexity(axes: Floats) -> tuple[float, Floats]:
        inverse = np.linalg.inv(axes)
        pattern = loadings @ inverse.T
        squares = pattern**2
        elsewhere = squares.sum(axis=1, keepdims=True) - squares
        gradient = -inverse.T @ (pattern * elsewhere).T @ pattern
        return (squares * elsewhere).sum() / 4, gradient - axes * (axes * gradient).sum(axis=0)

    axes: Floats = np.eye(loadings.shape[1])
    stride, (value, gradient) = 1.0, complexity(axes)
    # Rounding hides the last digits of a sum over many features.
    tolerance = TOLERANCE * max(1, value)
    for _ in range(5 * MOST_STEPS):
        slope = float(np.linalg.norm(gradient))
        if slope < tolerance:
            break
        stride *= 2
        for _ in range(30):
            moved = _unit_rows((axes - stride * gradient).T).T
            new_value, new_gradient = complexity(moved)
            if value - new_value > stride * slope**2 / 2:
                break
            stride /= 2
        axes, value, gradient = moved, new_value, new_gradient
    return np.linalg.inv(axes).T, slope < tolerance


def _unit_rows(matrix: Floats) -> Floats:
    """Kaiser's normalisation."""
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-12))
