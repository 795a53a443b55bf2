"""Independent component analysis: FastICA on the leading principal components."""

import numpy as np

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Choice
from eigenlens.core.result import Diagnostic, Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.ica import CONTRASTS, MOST_STEPS, TOLERANCE, Unmixing, unmix
from eigenlens.reducers.methods.components import available_components, components_parameter
from eigenlens.reducers.methods.principal import placing, shared_axes
from eigenlens.reducers.numerics.linear import LinearMap, Remix, signs

STARTS = 3
MOST_CELLS_FOR_SEVERAL_STARTS = 50_000
FORMULAS = {"logcosh": "log cosh s", "exp": "−exp(−s²/2)", "cube": "s⁴/4"}


def run(problem: Problem, most_steps: int = MOST_STEPS, tolerance: float = TOLERANCE) -> Reduction:
    values, axes = problem.data.matrix, shared_axes(problem, problem.settings["components"])
    count, notes = available_components(problem, axes.rank)
    vectors = axes.vectors[:, :count]
    whiten = placing(axes, vectors, whiten=True)
    white = np.ascontiguousarray(whiten(values).T)

    random, contrast = np.random.default_rng(problem.seed), CONTRASTS[problem.settings["contrast"]]
    starts = random.normal(size=(STARTS if white.size <= MOST_CELLS_FOR_SEVERAL_STARTS else 1, count, count))
    tries = [unmix(white, start, contrast, problem.report, most_steps, tolerance) for start in starts]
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
        notes=(*notes, *_doubts(best, negentropy, len(values))),
        transform=place,
        reconstruct=Remix(place, mixing),
    )


def _doubts(best: Unmixing, negentropy: Floats, rows: int) -> list[Message]:
    notes = []
    if not best.converged:
        notes.append(
            message(
                "ICA did not converge in {steps} steps, so another seed may give other sources. "
                "Try fewer components or another contrast.",
                steps=best.steps,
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


def code(settings: Settings) -> str:
    return """
from eigenlens.estimators import FastICA
coordinates = FastICA({components}, fun="{contrast}", random_state={seed}).fit_transform(X)
""".format(**settings)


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
            lambda data, settings: min(len(data.rows) - 1, len(data.features)),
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
    code=code,
    sentence=sentence,
    formula=lambda settings: f"x = As,  G(s) = {FORMULAS[settings['contrast']]}",
    seeded=True,
    traces=True,
)
