"""Explains a kernel that overflows, saturates or is indefinite, and names values that work."""

import math
from collections.abc import Iterator

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.kpca.kernels import Kernel, sample, suitable_gamma
from eigenlens.reducers.numerics.lengths import squared_lengths

MOST_DIGITS = 140
"""The solvers square the kernel's values and sum them, which must stay below 10³⁰⁸."""


def advice(kernel: Kernel, values: Floats) -> Message:
    if kernel.is_pca:
        return message("Try the RBF kernel.")
    gamma = suitable_gamma(kernel.name, values)
    if kernel.name == "rbf":
        other = float(f"{gamma / 10:.2g}") if kernel.gamma == gamma else gamma
        return message("Try gamma {gamma:g}.", gamma=other)
    if kernel.name == "poly" and (kernel.gamma, kernel.coef0) == (gamma, 1) and kernel.degree > 3:
        return message("Try degree 3.")
    if (kernel.gamma, kernel.coef0) == (gamma, 1):
        return message("Standardise the features, or try the RBF kernel.")
    return message("Try gamma {gamma:g} with coef0 1.", gamma=gamma)


def refuse_overflow(kernel: Kernel, values: Floats) -> None:
    if kernel.is_pca:
        return
    rows = values if kernel.name != "rbf" else np.ptp(values, axis=0)[None]
    largest = kernel.gamma * float(squared_lengths(rows).max()) + abs(kernel.coef0)
    if largest > 1 and kernel.degree * math.log10(largest) > MOST_DIGITS:
        problem = message("The kernel overflows: its values are too large to compute with. {advice}")
        raise InputError(problem.given(advice=advice(kernel, values)), "gamma")


def no_components(kernel: Kernel, values: Floats) -> InputError:
    if kernel.indefinite and not _is_flat(kernel.matrix(sample(values))):
        problem = message(
            "This kernel is indefinite, and on these data it has no positive eigenvalue to draw. {advice}"
        )
    else:
        problem = message(
            "The kernel saturates: it gives every pair of rows the same value, so there is nothing to draw. "
            "{advice}"
        )
    return InputError(problem.given(advice=advice(kernel, values)), "kernel" if kernel.is_pca else "gamma")


def remarks(kernel: Kernel, values: Floats, trace: float) -> Iterator[Message]:
    if kernel.name == "sigmoid" and (share := _saturated_share(kernel, values)) > 0.5:
        yield message(
            "The kernel saturates: tanh is within 0.01 of its limit for about {share:.0%} of the pairs of "
            "rows, so the picture shows only the little that is left. {advice}",
            share=share,
            advice=advice(kernel, values),
        )
    if kernel.name == "rbf" and trace < 1e-3 * len(values):
        yield message(
            "The kernel is so wide that it saturates near 1, which gives the picture of plain PCA. {advice}",
            advice=advice(kernel, values),
        )
    if kernel.name == "rbf" and trace > 0.9 * (len(values) - 1) and _is_narrow(kernel, values):
        yield message(
            "The kernel is so narrow that it saturates near 0: most rows resemble no other, so the axes "
            "pick out a few close rows and heap up the rest. {advice}",
            advice=advice(kernel, values),
        )
    if kernel.indefinite:
        yield message(
            "This kernel is indefinite: it can have negative eigenvalues, so shares of variance have no "
            "meaning. The components are those with positive eigenvalues."
        )


def _saturated_share(kernel: Kernel, values: Floats) -> float:
    return float(np.mean(np.abs(kernel.matrix(sample(values))) > 0.99))


def _is_flat(matrix: Floats) -> bool:
    return bool(np.ptp(matrix) <= 1e-6 * np.abs(matrix).max())


def _is_narrow(kernel: Kernel, values: Floats) -> bool:
    """A typical row's kernel values with all the others add up to less than a tenth of its own."""
    totals = sum(block.sum(axis=0) for _, block in kernel.blocks(values, sample(values, 50)))
    return bool(np.median(totals) < 1.1)
