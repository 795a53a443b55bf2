"""The first half of the PCA lesson, on two features, where every step can be drawn."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import message
from eigenlens.figures import sketches as draw
from eigenlens.figures.sketches import ACCENT, INK, RIVAL
from eigenlens.lessons.lab import (
    Lab,
    bearing,
    between,
    correlation,
    direction,
    loadings,
    reach_of,
    reduce,
    spectrum,
)
from eigenlens.lessons.lesson import PAIR, Exhibit, Measure, angle, slider, step

ON_IRIS = {"dataset": "iris", "any_table": True}
KEPT = message("Variance kept")


@step(
    heading=message("A plot shows only two features at a time"),
    text=message(
        "Each row of a table is a point, with one coordinate for each feature. A page has room for just two "
        "of them. Try a few pairs: none keeps more variance in view than PCA will."
    ),
    seen=message(
        "Iris has four features. The two petal measurements rise and fall together almost perfectly."
    ),
    controls=PAIR,
    **ON_IRIS,
)
def two_features(lab: Lab) -> Exhibit:
    points, names = lab.pair(scale="none")
    share = points[:, : len(set(names))].var(axis=0).sum() / lab.data(scale="none").values.var(axis=0).sum()
    panel = lab.picture(message("The rows, by two raw features"), points, names=names, one_scale=False)
    measures = {
        "correlation": Measure(message("Correlation"), correlation(points)),
        "share": Measure(message("Share of the variance in view"), share, ".1%"),
    }
    return Exhibit([panel], measures, lab.raw_link(lab.pair_places))


@step(
    heading=message("The axis with the most variance has the least error"),
    text=message(
        "Drop each point onto one axis, v. The spread along the axis is kept; the thin lines are lost. Turn "
        "the axis: the two always add up to the same total, so the best angle for one is the best for the "
        "other."
    ),
    maths=r"\|x\|^2 = (x \cdot v)^2 + \|x - (x \cdot v)\,v\|^2",
    controls=(angle(20), *PAIR),
    **ON_IRIS,
)
def turning(lab: Lab) -> Exhibit:
    points, names = lab.pair()
    points = points - points.mean(axis=0)
    covariance, axes, axis = np.cov(points.T), direction(np.arange(181)), direction(lab["angle"])
    kept, total = (axes * (covariance @ axes)).sum(axis=0), np.trace(covariance)
    shown, reach = points[lab.drawn], reach_of(points)
    ends = np.vstack([shown, np.outer(shown @ axis, axis)])
    drops = draw.links(ends, np.arange(len(ends)).reshape(2, -1).T)
    curves = (KEPT, kept, ACCENT), (message("Error"), total - kept, RIVAL)
    traces = [drops, *draw.ruler(axis, reach), lab.dots(points)]
    panels = [
        draw.plane(message("Your axis"), traces, names, 1.05 * reach),
        draw.dial(message("At every angle"), lab["angle"], *curves),
    ]
    error = ((points @ [-axis[1], axis[0]]) ** 2).sum() / (len(points) - 1)
    measures = {
        "kept": Measure(KEPT, kept[lab["angle"]], ".3g"),
        "error": Measure(message("Error"), error, ".3g"),
        "total": Measure(message("Total"), total, ".3g"),
        "best": Measure(message("PCA’s angle"), bearing(loadings(reduce(points, "pca"))[:, 0]), ".0f", "°"),
    }
    return Exhibit(panels, measures, lab.raw_link(lab.pair_places), "aaabb")


@step(
    heading=message("First, subtract the mean"),
    text=message(
        "PCA finds that axis without trying every angle. It starts by moving the mean μ, marked with a "
        "cross, to the origin. Slide it there: the cloud keeps its shape and its variance."
    ),
    maths=r"\mu = \frac{1}{n} \sum_{i=1}^{n} x_i, \qquad x_i \to x_i - \mu",
    controls=(slider("centring", message("Per cent of the mean subtracted"), range(0, 101, 2), 0), *PAIR),
    **ON_IRIS,
)
def centring(lab: Lab) -> Exhibit:
    points, names = lab.pair(scale="none")
    mean = points.mean(axis=0)
    moved = points - mean * lab["centring"] / 100
    path = draw.line([0, mean[0]], [0, mean[1]], draw.MUTED, 1, "dot")
    traces = [
        draw.room_for(np.vstack([points, points - mean])),
        path,
        lab.dots(moved),
        draw.spots([0, 0], draw.MUTED, 8),
        draw.spots(moved.mean(axis=0), INK, 18, "x"),
    ]
    panel = draw.plane(message("The rows and their mean"), traces, names, one_scale=False)
    measures = {
        "x": Measure(message("Mean across"), moved[:, 0].mean()),
        "y": Measure(message("Mean up"), moved[:, 1].mean()),
        "variance": Measure(message("Variance of the two"), moved.var(axis=0, ddof=1).sum(), ".3g"),
    }
    return Exhibit([panel], measures, lab.raw_link(lab.pair_places))


@step(
    heading=message("The covariance matrix sums up the cloud’s shape"),
    text=message(
        "Each cell says how two features vary together: positive if they rise together, negative if one "
        "falls as the other rises. The diagonal holds each feature’s own variance. Choose a pair to find its "
        "cell."
    ),
    maths=r"C = \frac{1}{n-1} \sum_{i=1}^{n} (x_i - \mu)(x_i - \mu)^\top",
    controls=PAIR,
    **ON_IRIS,
)
def covariances(lab: Lab) -> Exhibit:
    (points, pair), values = lab.pair(), lab.data().values
    centred = points - points.mean(axis=0)
    places = lab.listed(values.T @ centred, lab.pair_places)
    covariance, names = np.cov(values[:, places].T), lab.titles(places)
    column, row = map(places.index, lab.pair_places)
    rows, numbers, form = draw.numbered(names), draw.numbers(len(names)), ".2f" if len(names) <= 7 else ""
    cells = draw.matrix(message("Covariance matrix C"), covariance, rows, numbers, form=form)
    titles = [draw.fitted(name) for name in pair]
    box = draw.line(column + np.array([-1, 1, 1, -1, -1]) / 2, row + np.array([-1, -1, 1, 1, -1]) / 2, INK)
    panels = [
        replace(cells, traces=[*cells.traces, box]),
        lab.picture(message("The marked pair, centred"), centred, names=titles),
    ]
    marked = Measure(message("Covariance of the pair"), covariance[row, column], ".3g")
    return Exhibit(panels, {"covariance": marked}, lab.raw_link(lab.pair_places), "aaabb")


@step(
    heading=message("An eigenvector is a direction that C does not turn"),
    text=message(
        "Multiplying a direction v by the covariance matrix swings it towards the cloud’s long axis. Turn v "
        "until Cv lines up with it. Two directions do so, at right angles, and each one’s stretch λ is the "
        "variance along it."
    ),
    maths=r"C v = \lambda v",
    controls=(angle(20), *PAIR),
    **ON_IRIS,
)
def eigenvectors(lab: Lab) -> Exhibit:
    points, names = lab.pair()
    points = points - points.mean(axis=0)
    covariance, vectors = np.cov(points.T), direction(np.arange(181)).T
    # An eigenvector falls between whole degrees, where C may turn v sharply. The nearest stop snaps to it.
    for exact in np.linalg.eigh(covariance)[1].T:
        along = vectors @ exact
        near = np.abs(along) >= np.cos(np.radians(0.5))
        vectors[near] = np.outer(np.sign(along[near]), exact)
    # Across two features that are one, Cv vanishes and has no direction.
    vanishes = np.linalg.norm(vectors @ covariance, axis=1) < 1e-14 * np.trace(covariance)
    turns = np.where(vanishes, 0, [between(each, covariance @ each) for each in vectors])
    vector = vectors[lab["angle"]]
    reach = max(reach_of(points), 1, spectrum(reduce(points, "pca"))[0])
    arrows = [*draw.arrow(covariance @ vector, "Cv", RIVAL), *draw.arrow(vector, "v", INK)]
    panels = [
        draw.plane(message("v and Cv"), [lab.dots(points) | {"opacity": 0.35}, *arrows], names, 1.05 * reach),
        draw.dial(message("How far C turns v"), lab["angle"], ("", turns, RIVAL)),
    ]
    measures = {
        "turn": Measure(message("Turned by"), turns[lab["angle"]], ".0f", "°"),
        "stretch": Measure(message("Stretched by"), float(np.linalg.norm(covariance @ vector)), ".3g"),
    }
    return Exhibit(panels, measures, lab.raw_link(lab.pair_places), "aaabb")


STEPS = (two_features, turning, centring, covariances, eigenvectors)
