"""Chooses how the repulsion is computed at each step, and checks the mesh against the exact forces."""

from functools import cached_property, lru_cache

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats
from eigenlens.reducers.common.threads import Team
from eigenlens.reducers.tsne.forces import ExactRepulsion
from eigenlens.reducers.tsne.mesh import MeshRepulsion, kernel_spectrum

ALWAYS_EXACT_ROWS = 3000
PAIRS_PER_NODE = 150
"""A node of the mesh costs about as much as this many pairs of points."""
MOST_NODES = 3000**2
CHECKED_POINTS = 200


class Repulsion:
    def __init__(self, points: Floats) -> None:
        self._points, self._spectrum, self._approximated = points, lru_cache(2)(kernel_spectrum), False

    def cheapest(self) -> ExactRepulsion | MeshRepulsion:
        count, dimensions = self._points.shape
        if count <= ALWAYS_EXACT_ROWS or dimensions == 3:
            return self._exact
        mesh = MeshRepulsion(self._points, self._spectrum)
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

    def notes(self, team: Team) -> tuple[Message, ...]:
        if not self._approximated:
            return ()
        if self.cheapest() is self._exact:
            return (
                message("To save time, the forces between points were approximated in the earlier steps."),
            )
        shuffled = np.random.default_rng(0).permutation(self._points)
        both = ExactRepulsion(shuffled, CHECKED_POINTS), MeshRepulsion(shuffled, self._spectrum)
        team.run([task for each in both for task in each.tasks()])
        exact, approximate = (each.result()[0][:CHECKED_POINTS] for each in both)
        note = message(
            "The forces between points were approximated on a mesh. In a check of {rows} points, "
            "they were off by {error:.1%}.",
            rows=CHECKED_POINTS,
            error=float(np.linalg.norm(approximate - exact) / np.linalg.norm(exact)),
        )
        return (note,)

    @cached_property
    def _exact(self) -> ExactRepulsion:
        return ExactRepulsion(self._points)
