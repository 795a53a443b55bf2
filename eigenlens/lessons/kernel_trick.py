"""Kernel PCA."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.parameters import Number
from eigenlens.core.result import Reduction
from eigenlens.core.table import Floats
from eigenlens.figures import sketches as draw
from eigenlens.figures.sheet import Panel
from eigenlens.lessons.lab import Lab, loadings, reach_of
from eigenlens.lessons.lesson import (
    SCALING,
    STRETCHED,
    Exhibit,
    Fitted,
    Lesson,
    Measure,
    Outline,
    Step,
    choice,
    decades,
    evenly,
    slider,
    step,
)
from eigenlens.reducers.estimators.kpca.kernels import Kernel
from eigenlens.reducers.methods.kpca import METHOD, formula

SHAPE = choice("shape", message("Shape"), {"circles": message("Circles"), "moons": message("Moons")})
GAMMA, DATA, KERNEL_PCA = message("Gamma γ"), message("The data"), message("Kernel PCA")
MOST_MATRIX_ROWS = 150
GAUSSIAN = "kpca-rbf"


def _best_cut(lab: Lab, scores: Floats) -> Measure:
    """How well one threshold on these scores tells two groups apart."""
    groups = lab.data().groups
    assert groups is not None
    ordered = groups[np.argsort(scores)]
    right = np.cumsum(ordered == 0) + ordered.sum() - np.cumsum(ordered)
    share = max(right.max(), len(groups) - right.min()) / len(groups)
    return Measure(message("Sorted correctly by the best cut on the first axis"), share, ".0%")


@step(
    heading=message("PCA cannot straighten a curve"),
    text=message(
        "PCA can only turn the cloud and look at it from one side. No straight axis parts a circle from the "
        "circle around it, or two hooked moons. Along the first component, the colours overlap."
    ),
    controls=(SHAPE, slider("noise", message("Noise"), evenly(0, 0.2, 20), 0.05)),
)
def straight(lab: Lab) -> Exhibit:
    lab.load(lab["shape"], noise=lab["noise"])
    found, values = lab.project("pca"), lab.data().values
    points, scores = values - values.mean(axis=0), found.coordinates[:, 0]
    axis = draw.ruler(loadings(found)[:, 0], 1.1 * reach_of(points), message("PC1"))
    along = draw.strip(message("The points along PC1"), scores, lab.colouring, message("PC1"))
    panels = [draw.plane(DATA, [lab.dots(points), *axis]), along]
    link = {"dataset": lab["shape"], "noise": lab["noise"]}
    return Exhibit(panels, {"cut": _best_cut(lab, scores)}, link, "a a b")


def _with_kernel(lab: Lab, shape: str, secret: bool = False) -> Exhibit:
    lab.load(shape)
    found = lab.project("kpca", gamma=lab["gamma"])
    panels = [
        lab.picture(DATA, lab.data().values),
        lab.picture(KERNEL_PCA, found.coordinates, names=METHOD.axis_names(2), secret=secret),
    ]
    link = {"dataset": shape, "method": "kpca", "gamma": lab["gamma"]}
    return Exhibit(panels, {"cut": _best_cut(lab, found.coordinates[:, 0])}, link)


@step(
    heading=message("A kernel pulls curved groups apart"),
    text=message(
        "A kernel scores how alike two points are, and PCA is run on those scores. This one is near 1 for "
        "close neighbours and near 0 for the rest. At γ = 4 the first axis splits the circles; the moons "
        "need about 20."
    ),
    maths=r"k(x, z) = \exp({-\gamma} \|x - z\|^2)",
    controls=(SHAPE, slider("gamma", GAMMA, decades(-1, 2), 4)),
)
def curved(lab: Lab) -> Exhibit:
    return _with_kernel(lab, lab["shape"])


def _gamma_for(outline: Outline) -> Number:
    """Squared distances grow with the total variance, so the start and the ends follow it."""
    suited = 2 / outline.variance
    power = math.floor(math.log10(suited))
    stops = decades(min(-4, power - 3), max(2, power + 3))
    return slider("gamma", GAMMA, stops, min(stops, key=lambda stop: abs(stop - suited)))


@step(
    heading=message("Gamma sets how far likeness reaches"),
    text=message(
        "The kernel matrix holds the likeness of every pair of rows, and is all that kernel PCA sees. With a "
        "small γ, everything is alike. With a large one, each row is like only itself. Structure shows in "
        "between."
    ),
    seen=message("The rows are sorted by species, so the three blocks are the three species of iris."),
    maths=r"K_{ij} = \exp({-\gamma} \|x_i - x_j\|^2)",
    controls=(Fitted("gamma", _gamma_for),),
    dataset="iris",
    any_table=True,
)
def likeness(lab: Lab) -> Exhibit:
    data, found = lab.data(), lab.project("kpca", gamma=lab["gamma"])
    rows = np.unique(np.linspace(0, len(data.rows) - 1, MOST_MATRIX_ROWS).round().astype(int))
    rows = rows if data.groups is None else rows[np.argsort(data.groups[rows], kind="stable")]
    cells = Kernel("rbf", lab["gamma"]).matrix(data.values[rows])
    remark = message("{count} of {total:,} rows", count=len(rows), total=len(data.rows))
    matrix = draw.matrix(message("Kernel matrix K"), cells, top=1)
    panels = [
        replace(matrix, remark=remark if len(rows) < len(data.rows) else None),
        lab.picture(KERNEL_PCA, found.coordinates, names=METHOD.axis_names(2)),
    ]
    mean = Measure(message("Mean likeness of two rows"), cells[np.triu_indices(len(rows), 1)].mean())
    return Exhibit(panels, {"likeness": mean}, {"method": "kpca", "gamma": lab["gamma"]})


def _kept(found: Reduction) -> Message | None:
    shares = found.axis_shares
    return None if shares is None else message("{share:.0%} of the variance", share=shares[:2].sum())


def _grid(name: str, areas: str, heading: Message, text: Message, seen: Message, maths: str = "") -> Step:
    """A step that walks one of the Grid view's presets."""
    preset = next(each for each in METHOD.presets if each.name == name)

    def show(lab: Lab) -> Exhibit:
        panels, said, remarks = [], set[Message](), defaultdict[Message, list[str]](list)
        for values in itertools.product(*preset.vary.values()):
            options = dict(zip(preset.vary, values, strict=True))
            try:
                result = lab.run("kpca", scale=lab["scale"], **preset.fixed, **options).result
            except InputError as error:
                panels.append(
                    Panel(", ".join(f"{key} = {options[key]}" for key in options), remark=error.message)
                )
                continue
            title = formula(result.plan.settings)
            kept = _kept(result.reduction) if name == GAUSSIAN else None
            panels.append(lab.picture(title, result.reduction.coordinates, 6, one_scale=False, remark=kept))
            for note in result.reduction.notes:
                said.add(note)
                remarks[note.given(advice="")].append(title)
        # What several panels say is said once, with no advice on a parameter that the grid has fixed.
        lab.notes = [note for note in lab.notes if note not in said] + [
            note
            if len(titles) == len(panels)
            else message("{panel}: {note}", panel=listing(titles, 1), note=note)
            for note, titles in sorted(remarks.items(), key=lambda remark: len(remark[1]))
        ]
        lab.notes.append(STRETCHED)
        return Exhibit(panels, {}, {"view": "grid", "preset": name, "scale": lab["scale"]}, areas)

    words = {"heading": heading, "text": text, "seen": seen, "maths": maths}
    return step(**words, controls=(SCALING,), dataset="iris", any_table=True)(show)


four_kernels = _grid(
    "kpca-kernels",
    "ab cd",
    message("Each kernel has its own idea of likeness"),
    message(
        "Here are the linear, polynomial, RBF and sigmoid kernels, each under its formula. The linear kernel "
        "is the plain dot product, and gives back ordinary PCA. The others bend the picture."
    ),
    message("On raw iris, all four set setosa apart."),
)
polynomial = _grid(
    "kpca-poly",
    "abcd efgh",
    message("A high degree lets the largest rows take over"),
    message(
        "The polynomial kernel adds products of up to p features. The upper row has degree 3 and the lower "
        "row degree 10, where rows far from the origin outweigh all others."
    ),
    message("On raw iris, γ and r change the picture far less than the degree does."),
    r"k(x, z) = (\gamma\, x \cdot z + r)^p",
)
gaussian = _grid(
    GAUSSIAN,
    "ab cd",
    message("A narrow RBF kernel sees only the densest spots"),
    message(
        "As γ grows, fewer rows count as alike. Each axis then describes one dense patch, and the rows "
        "outside those patches fall together."
    ),
    message("On raw iris, two components keep less of the variance in each panel than in the one before."),
    r"k(x, z) = \exp({-\gamma} \|x - z\|^2)",
)
sigmoid = _grid(
    "kpca-sigmoid",
    "ace bdf",
    message("The sigmoid kernel saturates easily"),
    message(
        "Past about 3, tanh is flat. Pairs of rows that get that far all have a likeness of almost 1, and "
        "the picture shows only the little that is left."
    ),
    message("Raw iris saturates it from γ = 0.1. Standardise, and all six panels recover."),
    r"k(x, z) = \tanh(\gamma\, x \cdot z + r)",
)


@step(
    heading=message("What does a very small gamma do?"),
    text=message("With γ = 0.01, the kernel reaches far beyond both circles. What will kernel PCA draw?"),
    answers=(
        message("Two groups, further apart than ever"),
        message("The same two circles"),
        message("A single dot"),
    ),
    right=2,
    seen=message(
        "Over short distances the kernel just falls with the squared distance, and those distances are all "
        "that PCA uses. The circles come back, only smaller. Raise γ to 2 and they part."
    ),
    controls=(slider("gamma", GAMMA, decades(-2, 1), 0.01),),
)
def question(lab: Lab) -> Exhibit:
    return _with_kernel(lab, "circles", secret=True)


LESSON = Lesson(
    name="kernels",
    title=message("Kernels"),
    blurb=message("Where no straight axis helps, a kernel can pull the groups apart."),
    steps=(straight, curved, likeness, four_kernels, polynomial, gaussian, sigmoid, question),
    cover=(2, 1),
    cover_controls={"shape": "moons"},
)
