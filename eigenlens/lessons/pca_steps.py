"""PCA, one step at a time."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import Reduction
from eigenlens.figures import sketches as draw
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import ACCENT
from eigenlens.lessons.lab import Lab, loadings, reduce, shares, spectrum
from eigenlens.lessons.lesson import (
    SCALING,
    Exhibit,
    Lesson,
    Measure,
    component,
    decades,
    feature,
    slider,
    step,
)
from eigenlens.lessons.pca_plane import KEPT, ON_IRIS, STEPS
from eigenlens.reducers.methods.pca import METHOD

COMPONENT, COMPONENTS_KEPT = message("Component"), message("Components kept")
MOST_BARS, MOST_PARTS = 30, 7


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
    found = lab.project("pca")
    at = min(lab["component"], found.coordinates.shape[1]) - 1
    name, scores = METHOD.axis.given(number=at + 1), found.coordinates[:, at]
    reach, title = 1.05 * np.abs(found.coordinates).max(), message("The rows along {name}", name=name)
    places = lab.listed(loadings(found)[:, at])
    names, weights = lab.titles(places), loadings(found)[places, at]
    panels = [
        draw.columns(message("Eigenvalues"), spectrum(found)[:MOST_BARS], [at], COMPONENT),
        draw.named_bars(message("The eigenvector of {name}", name=name), names, weights, range=[-1, 1]),
        draw.strip(title, scores[lab.drawn], lab.colouring, name, range=[-reach, reach]),
    ]
    measures = {
        "eigenvalue": Measure(message("Eigenvalue"), spectrum(found)[at], ".3g"),
        "variance": Measure(message("Variance along it"), scores.var(ddof=1), ".3g"),
    }
    return Exhibit(panels, measures, {"x": at + 1}, "ab ab ab cc cc")


@step(
    heading=message("The scree chart says how many components to keep"),
    text=message(
        "Each eigenvalue, divided by their sum, is the share of the variance that its component keeps. Keep "
        "those before the bars level off, or enough to reach a total such as 95%."
    ),
    seen=message("On iris, two components keep about 98%."),
    maths=r"\frac{\lambda_1 + \cdots + \lambda_k}{\lambda_1 + \cdots + \lambda_p}",
    controls=(component("keep", COMPONENTS_KEPT, 2),),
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
    every = len(parts) // 14 * 4 + 1
    panels = [
        draw.columns(message("Scree chart"), parts, range(count), COMPONENT, **percentages),
        draw.chart(message("Cumulative variance"), rising, COMPONENTS_KEPT, percentages, dtick=every),
    ]
    measures = {
        "kept": Measure(KEPT, totals[count - 1], ".1%"),
        "lost": Measure(message("Variance lost"), 1 - totals[count - 1], ".1%"),
    }
    return Exhibit(panels, measures, {"components": count})


@step(
    heading=message("Projecting gives each row its new coordinates"),
    text=message(
        "A row’s score y on a component is its centred values times that eigenvector. The first two scores "
        "make the flat picture with the most variance. Try later components, and watch the cloud shrink."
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
    names = [f"{METHOD.axis.given(number=at + 1)} ({shares(found)[at]:.1%})" for at in chosen]
    # The axes keep the first picture's size, so that a smaller cloud looks smaller.
    extents = np.abs(found.coordinates).max(axis=0)
    across, up = 1.05 * np.maximum(extents[:2], extents[chosen])
    panel = lab.picture(message("The projection"), found.coordinates[:, chosen], names=names)
    held = replace(panel, x={**panel.x, "range": [-across, across]}, y={**panel.y, "range": [-up, up]})
    kept = Measure(KEPT, shares(found)[list(set(chosen))].sum(), ".1%")
    return Exhibit([held], {"kept": kept}, {"x": chosen[0] + 1, "y": chosen[1] + 1})


def _parts(lab: Lab, found: Reduction, chosen: int) -> Panel:
    parts = loadings(found)[:, 0] ** 2
    places, title = lab.listed(parts, [chosen], MOST_PARTS), message("Each feature’s part in PC1")
    colours = [ACCENT if place == chosen else draw.FAINT for place in places]
    return draw.named_bars(title, lab.titles(places), parts[places], colours, range=[0, 1], tickformat=".0%")


@step(
    heading=message("Standardising stops the units from deciding"),
    text=message(
        "Variance depends on units. Multiply one feature, as if its metres became centimetres, and its part "
        "in the first component grows. Dividing each feature by its standard deviation s gives all an equal "
        "say, whatever their units."
    ),
    seen=message("On iris, any feature takes over at 100 times."),
    maths=r"z = \frac{x - \mu}{s}",
    controls=(
        feature("feature", message("Feature"), 2),
        slider("factor", message("Multiply it by"), decades(-2, 2), 1),
    ),
    **ON_IRIS,
)
def standardising(lab: Lab) -> Exhibit:
    data, at = lab.data(scale="none"), lab.place("feature")
    values = data.values * np.where(np.arange(len(data.features)) == at, lab["factor"], 1)
    deviations = values.std(axis=0, ddof=1)
    raw, standard = reduce(values, "pca"), reduce(values / np.where(deviations, deviations, 1), "pca")
    panels = [
        lab.picture(message("PCA of the raw features"), raw.coordinates),
        lab.picture(message("PCA of the standardised features"), standard.coordinates),
        *(_parts(lab, each, at) for each in (raw, standard)),
    ]
    measures = {
        "raw": Measure(message("Its part in PC1, raw"), loadings(raw)[at, 0] ** 2, ".1%"),
        "standard": Measure(message("Its part in PC1, standardised"), loadings(standard)[at, 0] ** 2, ".1%"),
    }
    return Exhibit(panels, measures, {"scale": "standard"}, "ab cd")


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
    names = lab.titles(range(len(data.features)))
    deviations = draw.named_bars(message("Standard deviations"), names, data.values.std(axis=0, ddof=1))
    first = Measure(message("Kept by the first component"), parts[0], ".1%")
    return Exhibit([deviations, replace(bars, secret=True)], {"first": first}, {"scale": lab["scale"]})


LESSON = Lesson(
    name="pca-steps",
    title=message("PCA, step by step"),
    blurb=message("Turn an axis by hand, then let the covariance matrix find it."),
    steps=(*STEPS, sorting, scree, projecting, standardising, question),
    cover=(2, 1),
    cover_controls={"angle": "50"},
)
