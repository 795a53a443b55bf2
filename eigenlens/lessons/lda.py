"""Linear discriminant analysis."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message, text
from eigenlens.core.table import Floats, Integers
from eigenlens.data.builtin.own_tables import Label
from eigenlens.figures import sketches as draw
from eigenlens.figures.colours import Colouring, Group
from eigenlens.figures.palettes import OKABE_ITO
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import ACCENT
from eigenlens.lessons.lab import Lab, bearing, between, direction, loadings, reach_of, reduce
from eigenlens.lessons.lesson import (
    SCALING,
    STRETCHED,
    Exhibit,
    Lesson,
    Measure,
    angle,
    made_up,
    slider,
    step,
)

ROWS, NOISE_ROWS = 240, 60
SEPARATION, PCA, LDA = message("Separation"), message("PCA"), message("LDA")
UNSEEN = message("Correct on unseen rows")


def _colouring(groups: Integers) -> Colouring:
    colours = OKABE_ITO[: groups.max() + 1]
    entries = (
        Group("ABC"[at], colour, int((groups == at).sum()), "ABC"[at]) for at, colour in enumerate(colours)
    )
    return Colouring(groups.astype(np.uint8), colours, text("Group"), tuple(entries))


def _exhibit(
    panels: list[Panel], measures: dict[str, Measure], values: Floats, groups: Integers, areas: str = ""
) -> Exhibit:
    table = made_up(values, label=Label(message("group"), groups, "ABC"[: groups.max() + 1]))
    return Exhibit(panels, measures, {"method": "lda"}, areas, table=table, legend=_colouring(groups))


def _stretched(long: float, short: float) -> Floats:
    points = np.random.default_rng(3).normal(size=(ROWS, 2)) * [long, short]
    return np.asarray(points - points.mean(axis=0))


@step(
    heading=message("The widest axis can be the worst for telling groups apart"),
    text=message(
        "Your axis starts about where PCA puts it, and the two groups land on top of each other. Turn it to "
        "make the spread B between their means large beside the spread W within each. That ratio is what LDA "
        "maximises."
    ),
    maths=r"J(v) = \frac{v^\top B\, v}{v^\top W\, v}",
    controls=(angle(30),),
)
def turning(lab: Lab) -> Exhibit:
    groups = np.arange(ROWS) % 2
    points = (_stretched(2, 0.35) + np.outer(groups - 0.5, [0, 1.8])) @ direction([30, 120]).T
    scores = points @ direction(np.arange(181))
    within = (scores[groups == 0].var(axis=0) + scores[groups == 1].var(axis=0)) / 2
    separation, colouring = (scores.var(axis=0) - within) / within, _colouring(groups)
    reach, title = reach_of(points), message("The points along your axis")
    axis = draw.ruler(direction(lab["angle"]), 0.7 * reach)
    panels = [
        draw.plane(message("Your axis"), [draw.dots(points, colouring), *axis], reach=0.8 * reach),
        draw.dial(SEPARATION, lab["angle"], ("", separation, ACCENT)),
        draw.strip(title, scores[:, lab["angle"]], colouring, range=[-reach, reach]),
    ]
    pca, lda = (bearing(loadings(reduce(points, method, groups))[:, 0]) for method in ("pca", "lda"))
    measures = {
        "separation": Measure(SEPARATION, separation[lab["angle"]]),
        "pca": Measure(message("PCA’s angle"), pca, ".0f", "°"),
        "lda": Measure(message("LDA’s angle"), lda, ".0f", "°"),
    }
    return _exhibit(panels, measures, points, groups, "ab ab cc")


@step(
    heading=message("Change the labels, and the best axis turns"),
    text=message(
        "The points stay where they are; you only move the border between the two labels. PCA never looks at "
        "labels, so its axis holds still. LDA’s axis follows them."
    ),
    maths=r"v \propto W^{-1} (\mu_A - \mu_B)",
    controls=(slider("border", message("Angle of the border"), range(0, 181, 2), 30),),
)
def relabelling(lab: Lab) -> Exhibit:
    points = _stretched(1.7, 1)
    groups, reach = (points @ direction(lab["border"] + 90) > 0).astype(int), 0.8 * reach_of(points)
    pca, lda = loadings(reduce(points, "pca"))[:, 0], loadings(reduce(points, "lda", groups))[:, 0]
    traces = [
        draw.dots(points, _colouring(groups)) | {"opacity": 0.8},
        *draw.ruler(pca, reach, PCA, draw.MUTED, "dash"),
        *draw.ruler(lda, 0.85 * reach, LDA),
    ]
    measures = {
        "pca": Measure(message("PCA’s angle"), bearing(pca), ".0f", "°"),
        "lda": Measure(message("LDA’s angle"), bearing(lda), ".0f", "°"),
        "apart": Measure(message("Angle between them"), between(pca, lda), ".0f", "°"),
    }
    panel = draw.plane(message("The same points, labelled anew"), traces, reach=0.95 * reach)
    return _exhibit([panel], measures, points, groups)


@step(
    heading=message("LDA does not care about units"),
    text=message(
        "With more groups, LDA finds more axes, up to one fewer than the groups. It measures each gap "
        "against the spread within the groups, so units cancel. Switch the scaling: LDA’s picture can at "
        "most flip."
    ),
    seen=message("Raw, PCA mixes the three wine cultivars. LDA parts them either way."),
    controls=(SCALING,),
    dataset="wine",
    any_table=True,
)
def many(lab: Lab) -> Exhibit:
    try:
        pca, lda = (lab.project(method, scale=lab["scale"]) for method in ("pca", "lda"))
    except InputError as error:
        if error.setting != "label":
            raise
        problem = message(
            "This step needs a label that sorts the rows into groups, and this table has none. Rerun it on "
            "another table, or go on to the next step."
        )
        raise InputError(problem, "dataset") from error
    panels = [
        lab.picture(PCA, pca.coordinates, one_scale=False),
        lab.picture(LDA, lda.coordinates, one_scale=False),
    ]
    measures = {
        "unseen": Measure(UNSEEN, lda.statistics["cv_accuracy"].value, ".1%"),
        "chance": Measure(message("Chance level"), lda.statistics["chance_accuracy"].value, ".1%"),
    }
    return Exhibit(panels, measures, {"method": "lda", "scale": lab["scale"]}, notes=[STRETCHED])


@step(
    heading=message("What does LDA make of pure noise?"),
    text=message(
        "These 60 rows hold 50 random features, and their three labels were dealt out blindly. PCA shows one "
        "mixed cloud. What will LDA show?"
    ),
    answers=(
        message("One mixed cloud too"),
        message("Three clean groups"),
        message("Nothing: it will refuse"),
    ),
    right=2,
    seen=message(
        "With almost as many features as rows, some axis separates any labels. On rows that it has not seen, "
        "LDA is only guessing. Trust the cross-validated accuracy, never the picture alone."
    ),
    controls=(slider("features", message("Features"), range(2, 56), 50),),
)
def question(lab: Lab) -> Exhibit:
    values = np.random.default_rng(0).normal(size=(NOISE_ROWS, NOISE_ROWS))[:, : lab["features"]]
    groups = np.arange(NOISE_ROWS) % 3
    pca, lda, colouring = reduce(values, "pca"), reduce(values, "lda", groups), _colouring(groups)
    panels = [
        draw.plane(PCA, [draw.dots(pca.coordinates, colouring)]),
        draw.plane(LDA, [draw.dots(lda.coordinates, colouring)], secret=True),
    ]
    measures = {
        "seen": Measure(message("Correct on these rows"), lda.statistics["training_accuracy"].value, ".0%"),
        "unseen": Measure(UNSEEN, lda.statistics["cv_accuracy"].value, ".0%"),
        "chance": Measure(message("Chance level"), lda.statistics["chance_accuracy"].value, ".0%"),
    }
    return _exhibit(panels, measures, values, groups)


LESSON = Lesson(
    name="lda",
    title=message("Discriminant analysis"),
    blurb=message("See how labels change which axis is best."),
    steps=(turning, relabelling, many, question),
    cover=(1, 1),
    cover_controls={"angle": "120"},
)
