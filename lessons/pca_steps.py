"""PCA, one step at a time."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import message
from eigenlens.figures import sketches as draw
from eigenlens.figures.sketches import ACCENT, INK, RIVAL
from eigenlens.lessons.lab import (
    Lab,
    bearing,
    between,
    direction,
    loadings,
    reach_of,
    reduce,
    shares,
    spectrum,
)
from eigenlens.lessons.lesson import (
    SCALING,
    Exhibit,
    Lesson,
    Measure,
    angle,
    component,
    decades,
    feature,
    slider,
    step,
)
from eigenlens.reducers import methods

ON_IRIS = {"dataset": "iris", "any_table": True}
PAIR = (feature("x", message("Across"), 1), feature("y", message("Up"), 3))
COMPONENT = message("Component")
KEPT = message("Variance kept")
MOST_BARS = 30


def _raw_link(names: list[str]) -> dict[str, str]:
    return {"show": "raw", "dims": "2", "x": names[0], "y": names[1]}


@step(
    heading=message("Two features show only part of a table"),
    text=message(
        "Each row of a table is a point, with one coordinate for each feature. A page has room for just two "
        "of them. Try a few pairs: PCA will look for a better view than any pair can give."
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
    return Exhibit(
        [lab.picture(message("The rows, by two raw features"), points, names=names, one_scale=False)],
        {
            "correlation": Measure(message("Correlation"), np.corrcoef(points.T)[0, 1]),
            "share": Measure(message("Share of the variance in view"), share, ".1%"),
        },
        _raw_link(names),
    )


@step(
    heading=message("The axis with the most variance has the least error"),
    text=message(
        "Drop each point onto one axis. The spread along the axis is kept; the thin lines are lost. Turn the "
        "axis: the two always add up to the same total, so the best angle for one is the best for the other."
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
    return Exhibit(
        [
            draw.plane(
                message("Your axis"), [drops, *draw.ruler(axis, reach), lab.dots(points)], names, 1.05 * reach
            ),
            draw.dial(message("At every angle"), message("Angle"), lab["angle"], *curves),
        ],
        {
            "kept": Measure(KEPT, kept[lab["angle"]], ".3g"),
            "error": Measure(
                message("Error"), ((points @ [-axis[1], axis[0]]) ** 2).sum() / (len(points) - 1), ".3g"
            ),
            "total": Measure(message("Total"), total, ".3g"),
            "best": Measure(message("PCA’s angle"), bearing(loadings(reduce(points, "pca"))[:, 0]), ".0f°"),
        },
        _raw_link(names),
        "aaabb",
    )


@step(
    heading=message("First, subtract the mean"),
    text=message(
        "PCA finds that axis without trying every angle. It starts by moving the mean, marked with a cross, "
        "to the origin. Slide it there: the cloud keeps its shape and its variance."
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
    corners = np.vstack([points, points - mean])
    held = draw.spots([corners.min(axis=0), corners.max(axis=0)]) | {"opacity": 0}
    traces = [
        held,
        path,
        lab.dots(moved),
        draw.spots([0, 0], draw.MUTED, 8),
        draw.spots(moved.mean(axis=0), INK, 18, "x"),
    ]
    return Exhibit(
        [draw.plane(message("The rows and their mean"), traces, names, one_scale=False)],
        {
            "x": Measure(message("Mean across"), moved[:, 0].mean()),
            "y": Measure(message("Mean up"), moved[:, 1].mean()),
            "variance": Measure(message("Variance of the two"), moved.var(axis=0, ddof=1).sum(), ".3g"),
        },
        _raw_link(names),
    )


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
    (points, pair), (places, names) = lab.pair(), lab.listed()
    covariance, column, row = np.cov(lab.data().values[:, places].T), int(lab["x"]) - 1, int(lab["y"]) - 1
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [f"{name} · {number}" for name, number in zip(names, numbers, strict=True)]
    cells = draw.matrix(
        message("Covariance matrix C"), covariance, rows, numbers, form=".2f" * (len(names) <= 7)
    )
    box = draw.line(column + np.array([-1, 1, 1, -1, -1]) / 2, row + np.array([-1, -1, 1, 1, -1]) / 2, INK)
    return Exhibit(
        [
            replace(cells, traces=[*cells.traces, box]),
            lab.picture(message("The marked pair, centred"), points - points.mean(axis=0), names=pair),
        ],
        {"covariance": Measure(message("Covariance of the pair"), covariance[row, column], ".3g")},
        _raw_link(pair),
    )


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
    covariance, vector = np.cov(points.T), direction(lab["angle"])
    turns = np.array([between(each, covariance @ each) for each in direction(np.arange(181)).T])
    reach = max(reach_of(points), 1, spectrum(reduce(points, "pca"))[0])
    arrows = [*draw.arrow(covariance @ vector, "Cv", RIVAL), *draw.arrow(vector, "v", INK)]
    return Exhibit(
        [
            draw.plane(
                message("v and Cv"), [lab.dots(points) | {"opacity": 0.35}, *arrows], names, 1.05 * reach
            ),
            draw.dial(message("How far C turns v"), message("Angle"), lab["angle"], ("", turns, RIVAL)),
        ],
        {
            "turn": Measure(message("Turned by"), turns[lab["angle"]], ".0f°"),
            "stretch": Measure(message("Stretched by"), float(np.linalg.norm(covariance @ vector)), ".3g"),
        },
        _raw_link(names),
        "aaabb",
    )


@step(
    heading=message("Sorting by eigenvalue puts the best axis first"),
    text=message(
        "The whole matrix has one eigenvector for each feature. Sorted from the largest eigenvalue down, "
        "they are the principal components. Step through them: each mixes the features, and spreads the rows "
        "less than the one before."
    ),
    seen=message("On iris, the first is mostly petal length."),
    maths=r"\lambda_1 \ge \lambda_2 \ge \cdots \ge \lambda_p \ge 0",
    controls=(component("component", COMPONENT, 1),),
    **ON_IRIS,
)
def sorting(lab: Lab) -> Exhibit:
    found, (places, names) = lab.project("pca"), lab.listed()
    at = min(lab["component"], found.coordinates.shape[1]) - 1
    name, scores = methods()["pca"].axis_names(at + 1)[at], found.coordinates[:, at]
    strip = np.column_stack([scores, np.random.default_rng(0).uniform(size=len(scores))])
    reach = 1.05 * np.abs(found.coordinates).max()
    spread = draw.chart(
        message("The rows along {name}", name=name), [lab.dots(strip)], name, range=[-reach, reach]
    )
    weights = (loadings(found)[places, at], ACCENT)
    return Exhibit(
        [
            draw.columns(message("Eigenvalues"), spectrum(found)[:MOST_BARS], [at], COMPONENT),
            draw.named_bars(message("The eigenvector of {name}", name=name), names, weights, range=[-1, 1]),
            replace(spread, y={"visible": False}),
        ],
        {
            "eigenvalue": Measure(message("Eigenvalue"), spectrum(found)[at], ".3g"),
            "variance": Measure(message("Variance along it"), scores.var(ddof=1), ".3g"),
        },
        {"x": at + 1},
        "ab ab ab cc cc",
    )


@step(
    heading=message("The scree chart says how many components to keep"),
    text=message(
        "Each eigenvalue, divided by their sum, is the share of the variance that its component keeps. Keep "
        "those before the bars level off, or enough to reach a total such as 95%."
    ),
    seen=message("On iris, two components keep about 98%."),
    maths=r"\frac{\lambda_1 + \cdots + \lambda_k}{\lambda_1 + \cdots + \lambda_p}",
    controls=(component("keep", message("Components kept"), 2),),
    **ON_IRIS,
)
def scree(lab: Lab) -> Exhibit:
    parts = shares(lab.project("pca"))[:MOST_BARS]
    totals, count = np.cumsum(parts), min(lab["keep"], len(parts))
    numbers, percentages = np.arange(1, len(parts) + 1), {"tickformat": ".0%", "range": [0, 1.05]}
    rising = [
        draw.line(numbers[[0, -1]], [0.95, 0.95], draw.MUTED, 1, "dot"),
        draw.line(numbers, totals) | {"mode": "lines+markers"},
        draw.spots([count, totals[count - 1]], ACCENT, 16),
    ]
    return Exhibit(
        [
            draw.columns(message("Scree chart"), parts, range(count), COMPONENT, **percentages),
            draw.chart(
                message("Cumulative variance"),
                rising,
                message("Components kept"),
                percentages,
                dtick=len(parts) // 14 * 4 + 1,
            ),
        ],
        {
            "kept": Measure(KEPT, totals[count - 1], ".1%"),
            "lost": Measure(message("Variance lost"), 1 - totals[count - 1], ".1%"),
        },
        {"components": count},
    )


@step(
    heading=message("Projecting gives each row its new coordinates"),
    text=message(
        "A row’s score on a component is its centred values times that eigenvector. The first two scores "
        "make the flat picture with the most variance. Try any other pair, and watch the cloud shrink."
    ),
    seen=message("PCA never saw the species, yet the first component sets setosa wholly apart."),
    maths=r"y_{ij} = (x_i - \mu) \cdot v_j",
    controls=(
        component("across", message("Component across"), 1),
        component("up", message("Component up"), 2),
    ),
    **ON_IRIS,
)
def projecting(lab: Lab) -> Exhibit:
    found = lab.project("pca")
    chosen = [min(lab[key], found.coordinates.shape[1]) - 1 for key in ("across", "up")]
    names = [f"{methods()['pca'].axis_names(at + 1)[at]} ({shares(found)[at]:.1%})" for at in chosen]
    reach = 1.05 * np.abs(found.coordinates[:, :2]).max(axis=0)
    panel = lab.picture(message("The projection"), found.coordinates[:, chosen], names=names)
    return Exhibit(
        [
            replace(
                panel,
                x={**panel.x, "range": [-reach[0], reach[0]]},
                y={**panel.y, "range": [-reach[1], reach[1]]},
            )
        ],
        {"kept": Measure(KEPT, shares(found)[list(set(chosen))].sum(), ".1%")},
        {"x": chosen[0] + 1, "y": chosen[1] + 1},
    )


@step(
    heading=message("Standardising stops the units from deciding"),
    text=message(
        "Variance depends on units. Multiply one feature, as if its metres became centimetres, and it takes "
        "over the first component. Dividing each feature by its standard deviation gives all an equal say, "
        "whatever their units."
    ),
    maths=r"z = \frac{x - \mu}{s}",
    controls=(
        slider("factor", message("Multiply it by"), decades(-2, 2), 1),
        feature("feature", message("Feature"), 2),
    ),
    **ON_IRIS,
)
def standardising(lab: Lab) -> Exhibit:
    data, (places, names) = lab.data(scale="none"), lab.listed(scale="none")
    at = data.features.index(lab.name("feature"))
    values = data.values * np.where(np.arange(len(data.features)) == at, lab["factor"], 1)
    deviations = values.std(axis=0, ddof=1)
    raw, standard = reduce(values, "pca"), reduce(values / np.where(deviations, deviations, 1), "pca")
    title = message("Each feature’s part in PC1")
    return Exhibit(
        [
            lab.picture(message("PCA of the raw features"), raw.coordinates),
            lab.picture(message("PCA of the standardised features"), standard.coordinates),
            *(
                draw.named_bars(
                    title, names, (loadings(each)[places, 0] ** 2, ACCENT), range=[0, 1], tickformat=".0%"
                )
                for each in (raw, standard)
            ),
        ],
        {
            "raw": Measure(message("Its part in PC1, raw"), loadings(raw)[at, 0] ** 2, ".1%"),
            "standard": Measure(
                message("Its part in PC1, standardised"), loadings(standard)[at, 0] ** 2, ".1%"
            ),
        },
        {"scale": "standard"},
        "ab cd",
    )


@step(
    heading=message("How much will one component keep?"),
    text=message(
        "These wines have 13 chemical measurements, each in its own units. With no scaling, how much of the "
        "variance will the first component keep?"
    ),
    answers=(message("About a thirteenth"), message("About a third"), message("More than 99%")),
    right=3,
    seen=message(
        "Proline is counted in hundreds, so its variance dwarfs the rest and the first component is little "
        "else. Standardised, the first component keeps about a third."
    ),
    controls=(SCALING,),
    dataset="wine",
)
def question(lab: Lab) -> Exhibit:
    data, parts = lab.data(scale=lab["scale"]), shares(lab.project("pca", scale=lab["scale"]))
    bars = draw.columns(message("Scree chart"), parts, [0], COMPONENT, tickformat=".0%", range=[0, 1.05])
    deviations = (data.values.std(axis=0, ddof=1), ACCENT)
    return Exhibit(
        [
            draw.named_bars(message("Standard deviations"), data.features, deviations),
            replace(bars, secret=True),
        ],
        {"first": Measure(message("Kept by the first component"), parts[0], ".1%")},
        {"scale": lab["scale"]},
    )


LESSON = Lesson(
    name="pca-steps",
    title=message("PCA, step by step"),
    blurb=message("Turn an axis by hand, then let the covariance matrix find it."),
    steps=(
        *(two_features, turning, centring, covariances, eigenvectors),
        *(sorting, scree, projecting, standardising, question),
    ),
    cover=(2, 1),
    cover_controls={"angle": "50"},
)
