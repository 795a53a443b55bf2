"""The singular value decomposition."""

from dataclasses import replace
from functools import cache

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.parameters import Number
from eigenlens.core.result import Reduction
from eigenlens.core.table import Floats, Table
from eigenlens.data.builtin import bundled_file
from eigenlens.figures import sketches as draw
from eigenlens.figures.sketches import ACCENT, RIVAL
from eigenlens.lessons.lab import Lab, between, loadings, reach_of, reduce, spectrum
from eigenlens.lessons.lesson import PAIR, Exhibit, Lesson, Measure, evenly, made_up, slider, step

START = ((1, 1, 1, 2), (5, 9, 9, 7), (3, 9, 6, 5), (7, 1, 6, 5), (0, 8, 4, 4))
LARGEST_CELL = 999
MOST_PHOTO_LAYERS = 100
RANK, ERROR, SINGULAR_VALUES = message("Rank"), message("Error"), message("Singular values")
LAYER = message("Layer")
CREDIT = message(
    "Photograph by danielbuechele on Flickr, CC BY 2.0, from scikit-learn; reduced and made grey."
)


def _cell(row: int, column: int, value: float) -> Number:
    label = message("Row {row}, column {column}", row=row, column=column)
    return slider(f"x{row}{column}", label, (-float(LARGEST_CELL), float(LARGEST_CELL)), value)


CELLS = tuple(
    tuple(_cell(row, column, value) for column, value in enumerate(values, 1))
    for row, values in enumerate(START, 1)
)


def _edited(lab: Lab) -> Floats:
    values = np.array([[lab[cell.name] for cell in row] for row in CELLS], float)
    if not values.any():
        problem = message("Every cell is 0, so there is nothing to take apart. Change one.")
        raise InputError(problem, CELLS[0][0].name)
    return values


def _copy(found: Reduction, rank: int) -> Floats:
    return found.coordinates[:, :rank] @ loadings(found)[:, :rank].T


def _error(values: Floats, copy: Floats) -> Measure:
    return Measure(ERROR, float(np.linalg.norm(values - copy) / np.linalg.norm(values)), ".1%")


def _link(rank: int) -> dict[str, object]:
    return {"method": "svd", "components": rank}


def _rank(found: Reduction) -> Measure:
    return Measure(RANK, found.statistics["rank"].value, ".0f")


@step(
    heading=message("Every matrix is a product of three simple ones"),
    text=message(
        "The rows of Vᵀ are directions at right angles, the diagonal of S says how much each matters, and U "
        "says how much of each is in every row. Edit the matrix X. Make one column a copy of another, and a "
        "singular value drops to zero."
    ),
    maths=r"X = U S V^\top",
    controls=(),
    cells=CELLS,
)
def three_factors(lab: Lab) -> Exhibit:
    values = _edited(lab)
    found = reduce(values, "svd", components=4)
    singular = spectrum(found)
    left = found.coordinates / np.where(singular > 1e-9 * singular[0], singular, np.inf)
    product = draw.matrix(message("Their product, U S Vᵀ"), left * singular @ loadings(found).T, form=".1f")
    panels = [
        draw.matrix("U", left, top=1),
        draw.matrix("S", np.diag(singular)),
        draw.matrix("Vᵀ", loadings(found).T, top=1),
        replace(product, one_scale=False),
    ]
    measures = {"rank": _rank(found), "largest": Measure(message("Largest singular value"), singular[0])}
    return Exhibit(panels, measures, _link(4), "abc abc abc ddd ddd", table=made_up(values))


@step(
    heading=message("The largest singular values make the best copy"),
    text=message(
        "X is a sum of layers, each a column of U times a row of Vᵀ, weighted by its singular value. The "
        "first k layers come closer to X than any other matrix of rank k."
    ),
    maths=r"X_k = s_1 u_1 v_1^\top + \cdots + s_k u_k v_k^\top",
    controls=(slider("rank", message("Rank k"), range(1, 5), 1),),
    cells=CELLS,
)
def low_rank(lab: Lab) -> Exhibit:
    values, rank = _edited(lab), lab["rank"]
    found, top = reduce(values, "svd", components=4), float(np.abs(values).max())
    copy = _copy(found, rank)
    panels = [
        draw.matrix(message("The copy of rank {rank}", rank=rank), copy, top=top, form=".1f"),
        draw.matrix(message("What it misses"), values - copy, top=top, form=".1f"),
        draw.columns(SINGULAR_VALUES, spectrum(found), range(rank), LAYER),
    ]
    measures = {"error": _error(values, copy)}
    return Exhibit(panels, measures, _link(rank), "ab ab ab cc cc", table=made_up(values))


@cache
def _photo() -> tuple[Floats, Reduction, Table]:
    from PIL import Image

    greys = np.asarray(Image.open(bundled_file("images", "china.jpg")).convert("L").reduce(2), float)
    return greys, reduce(greys, "svd", components=MOST_PHOTO_LAYERS), made_up(greys)


@step(
    heading=message("A photograph is a matrix too"),
    text=message(
        "Each of its m × n cells is the brightness of one pixel. The first layers lay down light and shade, "
        "and later ones add detail, at a cost of m + n + 1 numbers each. Raise the rank: twenty layers show "
        "the scene with a sixth of the numbers."
    ),
    controls=(slider("rank", message("Rank k"), [*range(1, 30), *range(30, MOST_PHOTO_LAYERS + 1, 5)], 5),),
)
def photograph(lab: Lab) -> Exhibit:
    (greys, found, table), rank = _photo(), lab["rank"]
    copy, singular = _copy(found, rank), spectrum(found)[:MOST_PHOTO_LAYERS]
    size = message("{rows} × {columns} pixels", rows=greys.shape[0], columns=greys.shape[1])
    panels = [
        draw.photograph(message("The copy of rank {rank}", rank=rank), copy),
        draw.photograph(message("The original"), greys, size),
        draw.columns(SINGULAR_VALUES, singular, range(rank), LAYER, type="log", dtick=1),
    ]
    measures = {
        "stored": Measure(message("Numbers stored"), rank * (sum(greys.shape) + 1) / greys.size, ".1%"),
        "error": _error(greys, copy),
    }
    return Exhibit(panels, measures, _link(rank), "aab aac", table=table, notes=[CREDIT])


@step(
    heading=message("Centring turns SVD into PCA"),
    text=message(
        "SVD measures from the origin, so far from it the first direction simply points at the data. "
        "Subtract the mean, and that direction swings onto the first principal component. The singular value "
        "then gives the variance."
    ),
    maths=r"\lambda_j = \frac{s_j^2}{n - 1}",
    controls=(
        slider("centring", message("Per cent of the mean subtracted"), range(101), 0),
        *PAIR,
    ),
    dataset="iris",
    any_table=True,
)
def centring(lab: Lab) -> Exhibit:
    points, names = lab.pair(scale="none")
    mean = points.mean(axis=0)
    moved = points - mean * lab["centring"] / 100
    svd, pca = reduce(moved, "svd"), reduce(moved, "pca")
    first, principal, centre = loadings(svd)[:, 0], loadings(pca)[:, 0], moved.mean(axis=0)
    length = reach_of(points - mean)
    traces = [
        draw.room_for(np.vstack([points, points - mean, mean + length * principal, length * principal])),
        lab.dots(moved) | {"opacity": 0.5},
        *draw.arrow(centre + length * principal, message("PC1"), RIVAL, centre),
        *draw.arrow(0.75 * length * first, message("SVD"), ACCENT),
    ]
    measures = {
        "angle": Measure(message("Angle between them"), between(first, principal), ".1f", "°"),
        "singular": Measure(message("s² / (n − 1)"), spectrum(svd)[0] ** 2 / (len(points) - 1), ".4g"),
        "eigenvalue": Measure(message("PCA’s eigenvalue"), spectrum(pca)[0], ".4g"),
    }
    # Explore centres wholly, by PCA, or not at all.
    link = {"method": "pca" if lab["centring"] == 100 else "svd", "scale": "none", **lab.only_pair()}
    return Exhibit([draw.plane(message("The first direction of each"), traces, names)], measures, link)


@step(
    heading=message("How many layers does a times table have?"),
    text=message("Here is the multiplication table up to six. How many of its singular values are not zero?"),
    answers=(message("One"), message("Two"), message("All six")),
    right=1,
    seen=message(
        "The table is one column times one row, which is exactly one layer. Add noise and the other five "
        "appear, but stay small: that is why dropping small singular values cleans data."
    ),
    controls=(slider("noise", message("Noise"), evenly(0, 2, 20), 0),),
)
def question(lab: Lab) -> Exhibit:
    counting = np.arange(1.0, 7)
    values = np.outer(counting, counting) + lab["noise"] * np.random.default_rng(0).normal(size=(6, 6))
    found = reduce(values, "svd")
    bars = draw.columns(SINGULAR_VALUES, spectrum(found).round(6), [0], LAYER)
    cells = draw.matrix(message("The table"), values, form=".1f" if lab["noise"] else ".0f")
    error = replace(_error(values, _copy(found, 1)), label=message("Error of one layer"))
    measures = {"rank": _rank(found), "error": error}
    return Exhibit([cells, replace(bars, secret=True)], measures, {"method": "svd"}, table=made_up(values))


LESSON = Lesson(
    name="svd",
    title=message("The singular value decomposition"),
    blurb=message("Take a matrix apart, and rebuild a photograph layer by layer."),
    steps=(three_factors, low_rank, photograph, centring, question),
    cover=(3, 1),
    cover_controls={"rank": "12"},
)
