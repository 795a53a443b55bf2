"""What PCA keeps, and what t-SNE keeps."""

import numpy as np

from eigenlens.analysis.scores.quality import score
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats
from eigenlens.figures import sketches as draw
from eigenlens.figures.sketches import INK
from eigenlens.lessons.lab import Lab
from eigenlens.lessons.lesson import Exhibit, Lesson, Measure, Outline, fitted_slider, slider, step

CLASSIC = {"learning_rate": 200, "iterations": 1000}
"""With the default perplexity, which is 30 for any table of over 90 rows."""
FEW_DIGITS = {"omit": "301-1797"}
FIRST_SEED = 123
"""About one pair of runs in ten lands nearly alike by chance. No seed of the slider does with this one."""
NEIGHBOURS = 10
ROW_STOPS = 100
PCA, TSNE = message("PCA"), message("t-SNE")
COMPARE = {"view": "compare", "a.method": "pca", "b.method": "tsne"} | {
    f"b.{key}": value for key, value in CLASSIC.items()
}


def _some_rows(outline: Outline) -> list[int]:
    return sorted({round(stop) for stop in np.linspace(1, len(outline.plan.rows), ROW_STOPS)})


ROW = fitted_slider("row", message("Point"), _some_rows, 1)


def _settings(lab: Lab) -> Message:
    return message(
        "Perplexity {perplexity:g}, learning rate {learning_rate:g}, {iterations:,} iterations",
        **{name: lab.run("tsne", **CLASSIC).result.plan.settings[name] for name in ("perplexity", *CLASSIC)},
    )


def _pictures(lab: Lab) -> tuple[Floats, Floats]:
    return lab.project("pca").coordinates[:, :2], lab.project("tsne", **CLASSIC).coordinates


def _scores(lab: Lab, name: str) -> list[float]:
    """One of the quality scores, for each picture."""
    data = lab.data()
    found = data.once(
        "lesson scores",
        lambda: [score(data.values, each, lab.report, data.shared) for each in _pictures(lab)],
    )
    lab.notes += found[0].notes
    return [each.scores[name] for each in found]


def _distances(points: Floats, row: int) -> Floats:
    return np.asarray(np.linalg.norm(points - points[row], axis=1))


@step(
    heading=message("t-SNE is a search, where PCA is a formula"),
    text=message(
        "PCA casts one shadow of the data, in a single calculation. t-SNE moves each point, step by step, "
        "towards its neighbours and away from the rest, until their closeness q on the page matches their "
        "closeness p in the data. Wind the search back to watch it."
    ),
    seen=message("On iris both agree: setosa stands apart, and the other two species touch."),
    maths=r"\mathrm{KL} = \sum_{i \ne j} p_{ij} \,\log\, \frac{p_{ij}}{q_{ij}}",
    controls=(slider("iteration", message("Iteration"), [*range(0, 300, 10), *range(300, 1001, 25)], 1000),),
    dataset="iris",
    any_table=True,
)
def searching(lab: Lab) -> Exhibit:
    run = lab.run("tsne", **CLASSIC)
    shown = min(run.frames, key=lambda recorded: abs(recorded - lab["iteration"]))
    curve = run.result.reduction.diagnostic
    assert curve and curve.steps is not None
    flat = _pictures(lab)[0]
    width, height = np.ptp(flat, axis=0)[[0, -1]]
    panels = [lab.picture(PCA, flat), lab.picture(TSNE, run.frames[shown], remark=_settings(lab))]
    measures = {
        "step": Measure(message("Nearest recorded iteration"), shown, ",.0f"),
        "cost": Measure(curve.title, float(np.interp(shown, curve.steps, curve.values))),
    }
    return Exhibit(panels, measures, COMPARE, "a b" if width > 2 * height else "ab")


@step(
    heading=message("t-SNE aims to keep neighbours"),
    text=message(
        "The lines lead from one point to its ten nearest neighbours in the full table. PCA drops every "
        "direction but two, so strangers can land in between. t-SNE spends the whole page on keeping those "
        "lines short."
    ),
    seen=message("On the 64 pixels of the digits, t-SNE keeps over four times as many neighbours as PCA."),
    controls=(ROW,),
    dataset="digits",
    any_table=True,
)
def neighbours(lab: Lab) -> Exhibit:
    row, panels = lab["row"] - 1, []
    distances = _distances(lab.data().values, row)
    distances[row] = np.inf
    near = np.argsort(distances, kind="stable")[: min(NEIGHBOURS, len(distances) - 1)]
    for title, points, remark in zip((PCA, TSNE), _pictures(lab), (None, _settings(lab)), strict=True):
        spokes = draw.links(points, np.column_stack([np.full(len(near), row), near]), INK, 1.5)
        marks = [spokes, draw.spots(points[near], INK, 8)]
        traces = [lab.dots(points) | {"opacity": 0.75}, *marks, draw.spots(points[row], INK, 16, "star")]
        panels.append(draw.plane(title, traces, remark=remark))
    pca, tsne = _scores(lab, "neighbors_kept")
    measures = {
        "pca": Measure(message("Neighbours kept by PCA"), pca, ".0%"),
        "tsne": Measure(message("Neighbours kept by t-SNE"), tsne, ".0%"),
    }
    return Exhibit(panels, measures, COMPARE)


@step(
    heading=message("PCA aims to keep long distances"),
    text=message(
        "Each dot compares a row’s true distance from one point with its distance in the picture. A faithful "
        "picture would give a straight line. PCA can only shorten distances; t-SNE does not try to keep long "
        "ones."
    ),
    seen=message("On iris, PCA’s dots lie almost on a line."),
    controls=(ROW,),
    dataset="iris",
    any_table=True,
)
def distances(lab: Lab) -> Exhibit:
    row, names = lab["row"] - 1, (message("Distance in the data"), message("Distance in the picture"))
    true = _distances(lab.data().values, row)
    panels = [
        lab.picture(title, np.column_stack([true, _distances(points, row)]), names=names, one_scale=False)
        for title, points in zip((PCA, TSNE), _pictures(lab), strict=True)
    ]
    pca, tsne = _scores(lab, "distance_correlation")
    measures = {
        "pca": Measure(message("Rank correlation of all distances, PCA"), pca),
        "tsne": Measure(message("Rank correlation of all distances, t-SNE"), tsne),
    }
    return Exhibit(panels, measures, COMPARE | {"quality.shepard": "true"})


@step(
    heading=message("Which picture changes on a second run?"),
    text=message(
        "We run both methods on 300 of the digits, then again with another random seed. t-SNE starts from "
        "random positions. Which picture will change?"
    ),
    answers=(message("Neither"), message("Only t-SNE’s"), message("Both")),
    right=2,
    seen=message(
        "PCA has one answer. t-SNE’s search ends somewhere else each time: the same groups, but turned and "
        "placed anew. Their positions are not a finding."
    ),
    controls=(slider("seed", message("Seed"), range(1, 21), 1),),
    dataset="digits",
)
def question(lab: Lab) -> Exhibit:
    # Ten groups never settle the same way twice, as the three of iris can.
    lab.load("digits", **FEW_DIGITS)
    panels, options = [], {**CLASSIC, "init": "random"}
    for seed in (FIRST_SEED, lab["seed"]):
        runs = (PCA, lab.project("pca", seed=seed)), (TSNE, lab.project("tsne", seed=seed, **options))
        for method, found in runs:
            title = message("{method}, seed {seed}", method=method, seed=seed)
            panels.append(lab.picture(title, found.coordinates, 5, secret=seed != FIRST_SEED))
    return Exhibit(panels, {}, {"method": "tsne", "seed": lab["seed"], **options, **FEW_DIGITS}, "ab cd")


LESSON = Lesson(
    name="pca-vs-tsne",
    title=message("PCA or t-SNE?"),
    blurb=message("One keeps long distances, the other keeps neighbours."),
    steps=(searching, neighbours, distances, question),
    cover=(2, 2),
)
