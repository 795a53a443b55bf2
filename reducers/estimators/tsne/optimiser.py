"""Gradient descent on the KL divergence, with momentum and a gain for each coordinate."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.tsne.affinities import Affinities
from eigenlens.reducers.estimators.tsne.forces import Attraction
from eigenlens.reducers.estimators.tsne.repulsion import Repulsion
from eigenlens.reducers.numerics.compiling import kernel
from eigenlens.reducers.numerics.threads import ThreadPool

EARLY_MOMENTUM, LATE_MOMENTUM = 0.8, 0.9
GAIN_RISE, GAIN_FALL, LEAST_GAIN = np.float32(0.2), np.float32(0.8), np.float32(0.01)
LONGEST_STEP = np.float32(5)
EARLY_SHARE = 0.25
MOST_EXAGGERATED_STEPS = 250


@dataclass(frozen=True, kw_only=True)
class Schedule:
    iterations: int
    learning_rate: float
    exaggeration: float

    @property
    def exaggerated_steps(self) -> int:
        return min(MOST_EXAGGERATED_STEPS, int(self.iterations * EARLY_SHARE))

    def at(self, step: int, rows: int) -> tuple[float, float, float]:
        """The exaggeration, learning rate and momentum of this step."""
        if step >= self.exaggerated_steps:
            return 1.0, self.learning_rate, LATE_MOMENTUM
        # Any faster, and the exaggerated attraction overshoots.
        return self.exaggeration, min(self.learning_rate, rows / (4 * self.exaggeration)), EARLY_MOMENTUM


class _Inertia:
    """A step is the gradient over the point's mass, or over the pull on it where a heavy one pulls hard."""

    def __init__(self, affinities: Affinities, masses: Floats) -> None:
        pulls = np.add.reduceat(affinities.weights, affinities.starts[:-1])
        inertia = np.maximum(masses, len(masses) * pulls / 2)[:, None]
        self.of_pulls, self.of_pushes = 1 / inertia, masses[:, None] / inertia
        self.pair_mass = float(np.exp(2 * np.sum(pulls * np.log(masses), dtype=float)))
        """The geometric mean of mᵢ mⱼ under P. With q ∝ mᵢ mⱼ w, it is all that masses add to the KL."""


class Optimiser:
    def __init__(
        self, affinities: Affinities, start: Floats, pool: ThreadPool, masses: Floats | None = None
    ) -> None:
        count, self._components = start.shape
        # A line is a plane whose second coordinate stays at zero.
        self._points = np.zeros((count, max(2, self._components)), np.float32)
        self.points = self._points[:, : self._components]
        self.points[:] = start
        self._pool = pool
        self._attraction = Attraction(affinities, self._points)
        self.repulsion = Repulsion(self._points, masses)
        self._inertia = None if masses is None else _Inertia(affinities, masses)

    def descend(self, schedule: Schedule, measured: Container[int]) -> Iterator[tuple[int, float | None]]:
        """Moves `points`. Before each step and after the last, yields its number and any measured KL."""
        velocity, gains = np.zeros_like(self._points), np.ones_like(self._points)
        for step in range(schedule.iterations + 1):
            repulsion = self.repulsion.cheapest()
            self._pool.run(repulsion.tasks() + self._attraction.tasks(step in measured))
            pushes, normaliser = repulsion.result()
            per_pair = normaliser / (self._inertia.pair_mass if self._inertia else 1)
            yield step, self._attraction.divergence(per_pair) if step in measured else None
            if step == schedule.iterations:
                return
            if self._components == 1:
                pushes[:, 1] = 0
            if self._inertia:
                self._attraction.forces *= self._inertia.of_pulls
                pushes *= self._inertia.of_pushes
            exaggeration, rate, momentum = schedule.at(step, len(self._points))
            forces = (self._attraction.forces, 4 * exaggeration, pushes, 4 / normaliser)
            _move(self._points, velocity, gains, forces, rate, momentum)


@kernel
def _move(
    points: Floats,
    velocity: Floats,
    gains: Floats,
    forces: tuple[Floats, float, Floats, float],
    rate: float,
    momentum: float,
) -> None:
    """One step. A coordinate's gain grows while it keeps going downhill, and shrinks when it overshoots."""
    single = np.float32  # Any double in the loop would halve its speed.
    position, speed, gain = points.ravel(), velocity.ravel(), gains.ravel()
    pulls, pull_scale, pushes, push_scale = forces[0].ravel(), forces[1], forces[2].ravel(), forces[3]
    for i in range(len(position)):
        gradient = single(pull_scale) * pulls[i] - single(push_scale) * pushes[i]
        gain[i] = gain[i] + GAIN_RISE if gradient * speed[i] < 0 else max(gain[i] * GAIN_FALL, LEAST_GAIN)
        step = single(momentum) * speed[i] - single(rate) * gain[i] * gradient
        speed[i] = max(-LONGEST_STEP, min(LONGEST_STEP, step))
        position[i] += speed[i]
    # A picture that shrank far from the origin would lose its precision.
    for axis in range(points.shape[1]):
        centre = 0.0
        for i in range(len(points)):
            centre += points[i, axis]
        for i in range(len(points)):
            points[i, axis] -= single(centre / len(points))
