"""Independent component analysis: FastICA on the leading principal components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Choice
from eigenlens.core.result import Diagnostic, OnProgress, Progress, Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.components import available_components, components_parameter
from eigenlens.reducers.methods.principal import placing, shared_axes
from eigenlens.reducers.numerics.linear import LinearMap, Remix, nearest_rotation, signs

MOST_STEPS = 400
FULL_STEPS = 60
TOLERANCE = 1e-9
ROUGH_TOLERANCE = 1e-7
STARTS = 3
MOST_CELLS_FOR_SEVERAL_STARTS = 50_000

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
FORMULAS = {"logcosh": "log cosh s", "exp": "−exp(−s²/2)", "cube": "s⁴/4"}


@dataclass(frozen=True, eq=False)
class Unmixing:
    rotation: Floats
    """Sources × whitened components."""
    negentropy: Floats
    steps: int
    converged: bool


def run(problem: Problem) -> Reduction:
    values, axes = problem.data.values, shared_axes(problem, problem.settings["components"])
    count, notes = available_components(problem, axes.rank)
    vectors = axes.vectors[:, :count]
    whiten = placing(axes, vectors, whiten=True)
    white = np.ascontiguousarray(whiten(values).T)

    random, contrast = np.random.default_rng(problem.seed), CONTRASTS[problem.settings["contrast"]]
    starts = random.normal(size=(STARTS if white.size <= MOST_CELLS_FOR_SEVERAL_STARTS else 1, count, count))
    tries = [unmix(white, start, contrast, problem.report) for start in starts]
    best = max(tries, key=lambda each: (each.converged, each.negentropy.sum()))

    mixing = vectors * np.sqrt(axes.variances[:count]) @ best.rotation.T
    shares = best.rotation**2 @ axes.shares[:count]
    order = np.argsort(-shares, kind="stable")
    arrange = np.eye(count)[:, order] * signs(mixing[:, order])
    mixing, rotation, negentropy = mixing @ arrange, best.rotation.T @ arrange, best.negentropy[order]
    place, sources = LinearMap(axes.mean, whiten.weights @ rotation), white.T @ rotation
    return Reduction(
        coordinates=sources,
        summary=plural(
            "The one source accounts for {share:.1%} of the variance.",
            "The {count} unmixed sources account for {share:.1%} of the variance.",
            count,
            share=float(shares.sum()),
        ),
        axis_shares=shares[order],
        diagnostic=Diagnostic(
            title=message("Non-Gaussianity"),
            help=message("Negentropy: zero for Gaussian noise, higher for a distinct signal."),
            values=negentropy,
        ),
        loadings=mixing,
        statistics=_statistics(sources, place.weights, best.steps),
        notes=(*notes, *_doubts(best.converged, negentropy, len(values))),
        transform=place,
        reconstruct=Remix(place, mixing),
    )


def unmix(white: Floats, start: Floats, contrast: Contrast, report: OnProgress) -> Unmixing:
    """Hyvärinen's symmetric fixed-point iteration, on whitened components × rows."""
    # Single precision is several times quicker, and good enough until the last steps.
    rotation, current = nearest_rotation(start), white.astype(np.float32)
    for step in range(1, MOST_STEPS + 1):
        report(Progress(message("Unmixing the sources"), step, MOST_STEPS))
        slopes, curvatures = contrast(rotation.astype(current.dtype) @ current)
        target = nearest_rotation(slopes @ current.T / white.shape[1] - curvatures[:, None] * rotation)
        agreement = np.vecdot(target, rotation)
        change = 1 - np.abs(agreement).min()
        converged = bool(change < TOLERANCE and current is white)
        if change < ROUGH_TOLERANCE:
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


def _doubts(converged: bool, negentropy: Floats, rows: int) -> list[Message]:
    notes = []
    if not converged:
        notes.append(
            message(
                "ICA did not converge in {steps} steps, so another seed may give other sources. "
                "Try fewer components or another contrast.",
                steps=MOST_STEPS,
            )
        )
    # For noise, 2n × negentropy is χ² with 2 degrees of freedom, plus what a search of k directions gains.
    gaussian = np.flatnonzero(2 * rows * negentropy < 10 + 3 * len(negentropy))
    if len(gaussian) > 1:
        notes.append(
            message(
                "Sources {numbers} look Gaussian, or there are too few rows to tell. ICA cannot separate "
                "Gaussian sources, so their directions are arbitrary.",
                numbers=listing((gaussian + 1).tolist()),
            )
        )
    return notes


def _statistics(sources: Floats, weights: Floats, steps: int) -> dict[str, Statistic]:
    squares = sources**2
    return {
        "iterations": Statistic(message("Iterations"), steps, message("The steps that the search took.")),
        "kurtosis": Statistic(
            message("Excess kurtosis"),
            (squares**2).mean(axis=0) / squares.mean(axis=0) ** 2 - 3,
            message("Above zero for a spiky source, below for a flat or two-level one."),
            ("component",),
        ),
        "unmixing": Statistic(
            message("Unmixing weights"),
            weights,
            message("Each source is the centred features times these weights."),
            ("feature", "component"),
        ),
    }


def sentence(settings: Settings) -> Message:
    return message(
        "Independent components were found by symmetric FastICA (Hyvärinen, 1999) on the whitened leading "
        "principal components, with the contrast function G(s) = {contrast} and the seed {seed}.",
        contrast=FORMULAS[settings["contrast"]],
        seed=settings["seed"],
    )


METHOD = Method(
    name="ica",
    title=message("ICA"),
    help=message("Unmixes independent signals that were recorded together."),
    order=30,
    axis=message("IC{number}"),
    axes="joint",
    parameters=(
        components_parameter(
            lambda data, settings: min(len(data.values) - 1, len(data.features)),
            help=message("How many sources were mixed."),
        ),
        Choice(
            name="contrast",
            label=message("Contrast"),
            help=message("How non-Gaussianity is measured."),
            default="logcosh",
            options={"logcosh": message("Log cosh"), "exp": message("Exp"), "cube": message("Cube")},
        ),
    ),
    run=run,
    sentence=sentence,
    formula=lambda settings: f"x = As,  G(s) = {FORMULAS[settings['contrast']]}",
    seeded=True,
    traces=True,
)
