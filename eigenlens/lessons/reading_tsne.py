"""What a t-SNE picture does not show. The themes follow Wattenberg, Viégas and Johnson (Distill, 2016)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats
from eigenlens.figures.sheet import Panel
from eigenlens.lessons.lab import Lab
from eigenlens.lessons.lesson import Exhibit, Lesson, Measure, Outline, choice, fitted_slider, slider, step
from eigenlens.reducers.methods.tsne import PERPLEXITIES

STOPS = (2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 299)
PERPLEXITY, DATA = message("Perplexity"), message("The data")
USUAL = slider("perplexity", PERPLEXITY, STOPS, 30)
SHAPES = {"circles": message("Circles"), "moons": message("Moons"), "blobs": message("Unequal blobs")}
STRIP_SIZE = 200


def _allowed(outline: Outline) -> list[int]:
    return [stop for stop in STOPS if stop < len(outline.plan.rows)]


def _title(perplexity: float) -> Message:
    return message("t-SNE, perplexity {perplexity:g}", perplexity=perplexity)


def _beside(lab: Lab, first: Panel) -> Exhibit:
    """This panel, and a run at the chosen perplexity."""
    link = {"method": "tsne", "perplexity": lab["perplexity"]}
    return Exhibit([first, lab.picture(_title(lab["perplexity"]), lab.project(**link).coordinates)], {}, link)


def _measured(
    lab: Lab, ratio: Callable[[Lab, Floats], float], in_data: Message, in_picture: Message
) -> Exhibit:
    """The data beside their picture, with the same ratio taken in each."""
    values, points = lab.data().values, lab.project("tsne", perplexity=lab["perplexity"]).coordinates
    measures = {
        "data": Measure(in_data, ratio(lab, values), ".1f"),
        "picture": Measure(in_picture, ratio(lab, points), ".1f"),
    }
    return replace(_beside(lab, lab.picture(DATA, values, 5)), measures=measures)


def _blobs(lab: Lab, points: Floats) -> list[Floats]:
    return [points[lab.data().groups == group] for group in range(3)]


def _widths(lab: Lab, points: Floats) -> float:
    tight, wide, _ = (np.sqrt(each.var(axis=0).sum()) for each in _blobs(lab, points))
    return float(wide / tight)


def _gaps(lab: Lab, points: Floats) -> float:
    tight, wide, far = (each.mean(axis=0) for each in _blobs(lab, points))
    return float(np.linalg.norm(far - tight) / np.linalg.norm(wide - tight))


@step(
    heading=message("Perplexity changes the picture"),
    text=message(
        "Perplexity is roughly how many neighbours each point attends to. At 2, these shapes break into "
        "crumbs; at 100, their overall layout comes through. It is the same data each time, so look at "
        "several values."
    ),
    controls=(choice("shape", message("Shape"), SHAPES),),
)
def strip(lab: Lab) -> Exhibit:
    lab.load(lab["shape"], size=STRIP_SIZE)
    runs = [
        lab.picture(_title(each), lab.project("tsne", perplexity=each).coordinates, 5)
        for each in PERPLEXITIES
    ]
    link = {"view": "grid", "preset": "tsne-perplexity", "dataset": lab["shape"], "size": STRIP_SIZE}
    return Exhibit([lab.picture(DATA, lab.data().values, 5), *runs], {}, link, "abc def")


@step(
    heading=message("Believe what survives a change of perplexity"),
    text=message(
        "Slide from one end to the other, with PCA beside you as a fixed point. Groups that hold together "
        "throughout are worth a closer look. Those that come and go belong to the setting, not to the data."
    ),
    seen=message(
        "On iris, setosa stays apart from 5 upwards; the small islands within each species do not last."
    ),
    controls=(fitted_slider("perplexity", PERPLEXITY, _allowed, 5),),
    dataset="iris",
    any_table=True,
)
def surviving(lab: Lab) -> Exhibit:
    return _beside(lab, lab.picture(message("PCA"), lab.project("pca").coordinates))


@step(
    heading=message("The size of a cluster can mean nothing"),
    text=message(
        "The wide blob is five times as wide as the tight one. t-SNE fits each point’s reach to how crowded "
        "its surroundings are, so it swells dense clusters and shrinks sparse ones. At perplexity 30 they "
        "look alike."
    ),
    controls=(USUAL,),
    dataset="blobs",
)
def sizes(lab: Lab) -> Exhibit:
    return _measured(
        lab, _widths, message("Wide ÷ tight, in the data"), message("Wide ÷ tight, in the picture")
    )


@step(
    heading=message("The gap between clusters can mean nothing"),
    text=message(
        "Seen from the tight blob, the far one is five times as distant as the wide one. But beyond a "
        "point’s neighbours, all distances are just “far”: up to perplexity 50, the gaps look alike. From "
        "100, a cluster’s size, the far one is drawn further off, but by no steady amount."
    ),
    controls=(USUAL,),
    dataset="blobs",
)
def gaps(lab: Lab) -> Exhibit:
    return _measured(
        lab, _gaps, message("Far gap ÷ near gap, in the data"), message("Far gap ÷ near gap, in the picture")
    )


@step(
    heading=message("Noise can look clustered"),
    text=message(
        "These points are drawn from one Gaussian cloud in 50 dimensions, with no groups at all. At a low "
        "perplexity, t-SNE still gathers chance neighbours into clumps. Raise it, and they melt away."
    ),
    controls=(slider("perplexity", PERPLEXITY, STOPS[:-3], 2),),
    dataset="noise",
)
def noise(lab: Lab) -> Exhibit:
    return _beside(lab, lab.picture(message("PCA"), lab.project("pca").coordinates))


@step(
    heading=message("Will one circle still surround the other?"),
    text=message("One circle lies within another. What will t-SNE show at perplexity 10?"),
    answers=(
        message("A ring around a ring"),
        message("Separate strands, with no ring"),
        message("The two colours mixed"),
    ),
    right=2,
    seen=message(
        "Each point sees only a short stretch of its own circle, so nothing holds the rings in place. "
        "“Inside” is a fact about long distances. Raise the perplexity to 100, and the rings return."
    ),
    controls=(slider("perplexity", PERPLEXITY, STOPS, 10),),
    dataset="circles",
)
def question(lab: Lab) -> Exhibit:
    options = {"perplexity": lab["perplexity"], "init": "random"}
    points = lab.project("tsne", **options).coordinates
    panel = lab.picture(_title(lab["perplexity"]), points, secret=True, remark=message("From a random start"))
    return Exhibit([lab.picture(DATA, lab.data().values), panel], {}, {"method": "tsne", **options})


LESSON = Lesson(
    name="reading-tsne",
    title=message("Reading a t-SNE picture"),
    blurb=message("Sizes, gaps and even clusters may not be what they seem."),
    steps=(strip, surviving, sizes, gaps, noise, question),
    cover=(3, 2),
)
