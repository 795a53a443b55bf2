"""Laplacian eigenmaps."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import Reduction
from eigenlens.core.table import Floats, Integers
from eigenlens.figures import sketches as draw
from eigenlens.figures.colours import Colouring
from eigenlens.figures.common import Figure
from eigenlens.figures.projection.marks import Cloud
from eigenlens.figures.projection.scatter import scatter
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import ACCENT
from eigenlens.lessons.lab import Lab, reduce, spectrum
from eigenlens.lessons.lesson import Exhibit, Fitted, Lesson, Measure, fitted_slider, made_up, slider, step
from eigenlens.reducers.methods.spectral import METHOD

NEIGHBOURS, EIGENMAP = message("Neighbours"), message("The eigenmap")
FEW = slider("neighbors", NEIGHBOURS, range(1, 5), 2)
HANDFUL = np.array([0.0, 0.05, 0.14, 0.2, 0.3, 0.37, 0.44])
"""How far along the roll each of the few points lies."""
LETTERS = list("ABCDEFG")
MOST_EDGES, CLOSE_UP = 6000, 50
BOX_SCALE = 0.72
"""The camera fits a pane's height, and this one is taller than wide."""


def _neighbours(default: int, most: int = 50) -> Fitted:
    return fitted_slider(
        "neighbors",
        NEIGHBOURS,
        lambda outline: range(2, max(2, min(most, len(outline.plan.rows) - 1)) + 1),
        default,
    )


def _places(lab: Lab) -> tuple[Floats, tuple[str, ...]]:
    """The rows in space: by their own three features, or else by principal components."""
    data = lab.data()
    if len(data.features) <= 3:
        return data.values, tuple(map(lab.table.title, data.features))
    names = (str(message("PC{number}", number=number)) for number in (1, 2, 3))
    return lab.project("pca").coordinates[:, :3], tuple(names)


def _edges(lab: Lab, found: Reduction) -> Integers:
    """The edges among the drawn rows, by their places among those."""
    if found.edges is None:
        lab.notes.append(message("The graph has too many edges to draw."))
        return np.zeros((0, 2), int)
    return np.asarray(np.searchsorted(lab.drawn, found.edges[np.isin(found.edges, lab.drawn).all(axis=1)]))


def _in_space(lab: Lab, edges: Integers | None = None, colouring: Colouring | None = None) -> Figure | None:
    points, names = _places(lab)
    if points.shape[1] < 3:
        return None
    cloud = Cloud(tuple(points[lab.drawn].T), names, lab.drawn, colouring or lab.colouring, edges)
    figure = scatter(cloud, revision=" ".join(names))
    scene = figure["layout"]["scene"]
    scene["hovermode"] = False
    scene["aspectratio"] = {letter: side * BOX_SCALE for letter, side in scene["aspectratio"].items()}
    for letter in "xyz":
        scene[f"{letter}axis"]["showticklabels"] = False
    if edges is not None:
        lines, specks = figure["data"][:2]
        lines["line"], specks["marker"]["size"] = {"color": draw.MUTED, "width": 1.5}, 2
    return figure


def _side_on(lab: Lab, edges: Integers) -> Panel:
    points = _places(lab)[0][:, [0, -1]]
    if len(edges) > MOST_EDGES:
        lengths = np.linalg.norm(np.diff(points[lab.drawn][edges], axis=1), axis=(1, 2))
        edges = edges[np.argsort(-lengths)[:MOST_EDGES]]
        lab.notes.append(message("The flat view draws the {count:,} longest edges.", count=MOST_EDGES))
    return draw.plane(
        message("The graph, seen flat"), [draw.links(points[lab.drawn], edges), lab.dots(points)]
    )


def _close_up(lab: Lab, edges: Integers) -> Panel:
    """The points around one, seen from above their own patch of the sheet."""
    values = lab.data().values[lab.drawn]
    near = np.sort(np.argsort(np.linalg.norm(values - values[0], axis=1))[:CLOSE_UP])
    points = reduce(values[near], "pca", components=2).coordinates
    inner = np.searchsorted(near, edges[np.isin(edges, near).all(axis=1)])
    joins = draw.links(points, inner, draw.MUTED)
    colouring = replace(lab.colouring, codes=lab.colouring.codes[near])
    return draw.plane(message("A close-up of the graph"), [joins, draw.dots(points, colouring)])


def _counts(found: Reduction) -> dict[str, Measure]:
    return {
        name: Measure(found.statistics[name].label, found.statistics[name].value, ",.0f")
        for name in ("edges", "pieces")
    }


@step(
    heading=message("Trust only short distances"),
    text=message(
        "On a curved sheet, a straight line between far points leaves the sheet. So join each point to its "
        "nearest neighbours, and forget every other distance. Drag the 3D view to turn it."
    ),
    seen=message("With 5 to 15 neighbours, the graph is one piece and follows the roll all the way round."),
    controls=(_neighbours(6, most=15),),
    dataset="swiss_roll",
    any_table=True,
)
def graph(lab: Lab) -> Exhibit:
    found = lab.project("spectral", neighbors=lab["neighbors"])
    edges = _edges(lab, found)
    link = {"method": "spectral", "neighbors": lab["neighbors"], "show": "raw", "edges": "true"}
    return Exhibit([_close_up(lab, edges)], _counts(found), link, space=_in_space(lab, edges))


def _handful(lab: Lab) -> tuple[Exhibit, Reduction, Floats]:
    """Seven points of the roll: their graph, their eigenmap and their weights."""
    lab.load("swiss_roll")
    roll = lab.data()
    assert roll.label_values is not None
    rows = np.argsort(roll.label_values)[(HANDFUL * len(roll.rows)).astype(int)]
    points = roll.values[rows][:, [0, 2]]
    found = reduce(points, "spectral", neighbors=lab["neighbors"], components=1)
    assert found.edges is not None
    weights = np.zeros((len(points), len(points)))
    weights[tuple(found.edges.T)] = 1
    joins = draw.links(points, found.edges, draw.MUTED, 2)
    nodes = [draw.spots(points, ACCENT, 26), draw.words(points, LETTERS, "var(--on-accent)", "middle center")]
    panel = draw.plane(message("Seven points of the roll"), [joins, *nodes])
    link = {"method": "spectral", "neighbors": lab["neighbors"], "components": 1, "scale": "none"}
    shown = Exhibit([panel], _counts(found), link, table=made_up(points, "xz"))
    return shown, found, weights + weights.T


def _matrix(title: draw.Words, values: Floats) -> Panel:
    return draw.matrix(title, values, LETTERS, LETTERS, form=".0f")


@step(
    heading=message("The graph is two matrices, W and D"),
    text=message(
        "Take just seven points. W has a 1 wherever two are joined, which they are if either counts the "
        "other as a neighbour. D holds each point’s number of edges: the sum of its row of W."
    ),
    maths=r"D_{ii} = \sum_{j} W_{ij}",
    controls=(FEW,),
)
def matrices(lab: Lab) -> Exhibit:
    shown, _, weights = _handful(lab)
    both = _matrix(message("Weights W"), weights), _matrix(message("Degrees D"), np.diag(weights.sum(axis=1)))
    return replace(shown, panels=[*shown.panels, *both], areas="ab ac")


@step(
    heading=message("The Laplacian measures how far edges are stretched"),
    text=message(
        "Give each point a place y on a line. The Laplacian L adds up the squared lengths of the edges. For "
        "a graph in one piece, the eigenvector with the smallest λ above zero stretches them least, of all "
        "layouts with the same spread."
    ),
    maths="L = D - W\ny^\\top L\\, y = \\sum_{i<j} W_{ij} (y_i - y_j)^2\nL y = \\lambda D y",
    controls=(FEW,),
)
def laplacian(lab: Lab) -> Exhibit:
    shown, found, weights = _handful(lab)
    cells, places = np.diag(weights.sum(axis=1)) - weights, found.coordinates[:, 0]
    bars = draw.named_bars(message("Each point’s place y"), LETTERS, places)
    panels = [*shown.panels, _matrix(message("Laplacian L = D − W"), cells), replace(bars, margins="ticks")]
    if (pieces := shown.measures["pieces"].value) > 1:
        lab.notes.append(
            message(
                "This graph is in {count} pieces, so each is laid out alone, and their order means nothing. "
                "Add neighbours to join them.",
                count=pieces,
            )
        )
    stretch = Measure(message("Stretch yᵀLy"), places @ cells @ places, ".3f")
    return replace(shown, panels=panels, measures={**shown.measures, "stretch": stretch}, areas="ab cb")


@step(
    heading=message("The smallest eigenvectors unroll the sheet"),
    text=message(
        "On the whole graph, each eigenvector is a slow wave that gives neighbours similar values. Use two "
        "of them as coordinates: the smaller their eigenvalues, the closer neighbours stay on the page."
    ),
    seen=message(
        "The first runs along the roll. The second and third only repeat it in faster waves; the fourth is "
        "the first to run across, and opens the sheet."
    ),
    controls=(slider("up", message("Eigenvector up"), range(2, 7), 4),),
    dataset="swiss_roll",
    any_table=True,
)
def unrolling(lab: Lab) -> Exhibit:
    found = lab.project("spectral")
    up = min(lab["up"], found.coordinates.shape[1])
    names, eigenvalues = [METHOD.axis.given(number=number) for number in (1, up)], spectrum(found)
    panel = lab.picture(EIGENMAP, found.coordinates[:, [0, up - 1]], names=names, one_scale=False)
    measures = {
        "across": Measure(message("Eigenvalue across"), eigenvalues[0], ".2g"),
        "up": Measure(message("Eigenvalue up"), eigenvalues[up - 1], ".2g"),
    }
    return Exhibit([panel], measures, {"method": "spectral", "y": up}, space=_in_space(lab))


@step(
    heading=message("Too few neighbours tear it; too many glue it"),
    text=message(
        "With too few neighbours the graph falls into pieces, and each is laid out alone. With too many, "
        "edges jump between folds, and the eigenmap can no longer pull those apart."
    ),
    seen=message("Try 3, then 10, then 50. At 50, the first axis has lost the order of the colours."),
    controls=(_neighbours(3),),
    dataset="swiss_roll",
    any_table=True,
)
def breaking(lab: Lab) -> Exhibit:
    from scipy.stats import spearmanr

    found, positions = lab.project("spectral", neighbors=lab["neighbors"]), lab.data().label_values
    measures = _counts(found)
    if positions is not None:
        order = abs(spearmanr(found.coordinates[:, 0], positions, nan_policy="omit")[0])
        measures["order"] = Measure(message("Rank correlation of the first axis with the colour"), order)
    panels = [_side_on(lab, _edges(lab, found)), lab.picture(EIGENMAP, found.coordinates)]
    return Exhibit(panels, measures, {"method": "spectral", "neighbors": lab["neighbors"]})


@step(
    heading=message("Will linked rings stay linked?"),
    text=message("These two rings pass through each other. With 10 neighbours, what will the eigenmap show?"),
    answers=(message("Two rings that cross"), message("Two separate rings"), message("One large ring")),
    right=2,
    seen=message(
        "The rings never touch, so no edge joins them, and the graph knows nothing of the link. It has two "
        "pieces, which are laid out side by side until about 60 neighbours bridge the gap."
    ),
    controls=(slider("neighbors", NEIGHBOURS, range(5, 101, 5), 10),),
    dataset="rings",
)
def question(lab: Lab) -> Exhibit:
    found = lab.project("spectral", neighbors=lab["neighbors"])
    panel = lab.picture(EIGENMAP, found.coordinates, secret=True)
    link = {"method": "spectral", "neighbors": lab["neighbors"]}
    return Exhibit([panel], _counts(found), link, space=_in_space(lab))


LESSON = Lesson(
    name="eigenmaps",
    title=message("Laplacian eigenmaps"),
    blurb=message("Build a graph of neighbours, and use it to unroll a sheet."),
    steps=(graph, matrices, laplacian, unrolling, breaking, question),
    cover=(5, 1),
)
