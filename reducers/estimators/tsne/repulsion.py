"""Chooses how the repulsion is computed at each step, and checks the mesh against the exact forces."""

from functools import cached_property, lru_cache

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.estimators.tsne.forces import ExactRepulsion
from eigenlens.reducers.estimators.tsne.mesh import KernelSpectrum, MeshRepulsion, kernel_spectrum
from eigenlens.reducers.numerics.threads import Task, ThreadPool

ALWAYS_EXACT_ROWS = 3000
PAIRS_PER_NODE = 150
"""A node of the mesh costs about as much as this many pairs of points."""
MOST_NODES = 3000**2
CHECKED_POINTS = 200
HEAVY, MOST_HEAVY = 5, 100


class SplitRepulsion:
    """Exact for the first, `heavy` points, whose mass would magnify a mesh's error. A mesh for the rest."""

    def __init__(self, points: Floats, masses: Floats, heavy: int, spectrum: KernelSpectrum) -> None:
        self._heavy, self._exact = heavy, ExactRepulsion(points, heavy, masses)
        self._mesh = MeshRepulsion(points[heavy:], spectrum, masses[heavy:])
        self.nodes = self._mesh.nodes

    def tasks(self) -> list[Task]:
        return self._mesh.tasks() + self._exact.tasks()

    def result(self) -> tuple[Floats, float]:
        (forces, normaliser), (among_rest, of_rest) = self._exact.result(), self._mesh.result()
        forces[self._heavy :] += among_rest
        return forces, normaliser + of_rest


class Repulsion:
    def __init__(self, points: Floats, masses: Floats | None = None) -> None:
        """The heavy points come first, as `heavy_first` puts them."""
        self._points, self._spectrum, self._approximated = points, lru_cache(2)(kernel_spectrum), False
        self._masses, self._heavy = masses, 0 if masses is None else len(_heavy(masses))

    def cheapest(self) -> ExactRepulsion | MeshRepulsion | SplitRepulsion:
        count, dimensions = self._points.shape
        if count <= ALWAYS_EXACT_ROWS or dimensions == 3:
            return self._exact
        mesh = self._mesh()
        if min(mesh.nodes, MOST_NODES) * PAIRS_PER_NODE > count**2 / 2:
            return self._exact
        if mesh.nodes > MOST_NODES:
            problem = message(
                "The points have spread too far for their forces to be computed accurately. "
                "Try a lower learning rate, fewer iterations or a higher perplexity."
            )
            raise InputError(problem, "learning_rate")
        self._approximated = True
        return mesh

    def notes(self, pool: ThreadPool) -> tuple[Message, ...]:
        if not self._approximated:
            return ()
        if self.cheapest() is self._exact:
            return (
                message("To save time, the forces between points were approximated in the earlier steps."),
            )
        order = np.random.default_rng(0).permutation(len(self._points))
        masses = None if self._masses is None else self._masses[order]
        both = ExactRepulsion(self._points[order], CHECKED_POINTS, masses), self._mesh()
        pool.run([task for each in both for task in each.tasks()])
        exact, approximate = both[0].result()[0][:CHECKED_POINTS], both[1].result()[0][order[:CHECKED_POINTS]]
        note = message(
            "The forces between points were approximated on a mesh. In a check of {rows} points, "
            "they were off by {error:.1%}.",
            rows=CHECKED_POINTS,
            error=float(np.linalg.norm(approximate - exact) / np.linalg.norm(exact)),
        )
        return (note,)

    def _mesh(self) -> MeshRepulsion | SplitRepulsion:
        if self._masses is not None and self._heavy:
            return SplitRepulsion(self._points, self._masses, self._heavy, self._spectrum)
        return MeshRepulsion(self._points, self._spectrum, self._masses)

    @cached_property
    def _exact(self) -> ExactRepulsion:
        return ExactRepulsion(self._points, masses=self._masses)


def heavy_first(order: Integers, masses: Floats) -> Integers:
    heavy = _heavy(masses[order])
    return np.concatenate([order[heavy], np.delete(order, heavy)])


def _heavy(masses: Floats) -> Integers:
    heavy = np.flatnonzero(masses > HEAVY)
    return heavy[np.argsort(-masses[heavy], kind="stable")[:MOST_HEAVY]]
