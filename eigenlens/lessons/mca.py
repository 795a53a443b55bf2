"""Multiple correspondence analysis."""

from collections.abc import Sequence

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.method import Problem
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Table
from eigenlens.data.builtin.habits import QUESTIONS, habits
from eigenlens.figures import sketches as draw
from eigenlens.figures.colours import colour_by
from eigenlens.figures.common import Trace
from eigenlens.lessons.lab import Lab, reach_of, shares
from eigenlens.lessons.lesson import Exhibit, Lesson, Measure, choice, evenly, slider, step
from eigenlens.reducers.methods.mca import METHOD

ANSWERS = [answer for answers in QUESTIONS.values() for answer in answers]
PEOPLE, MAP = message("The people"), message("The map of answers")
DATASET, LINK = "habits", {"method": METHOD.name}


def _mca(table: Table) -> Reduction:
    from eigenlens.data.preprocessing.preparation import prepare

    data = prepare(table, Settings(coding="mca", scale="none"))
    return METHOD.run(Problem(data, METHOD.filled_in({}, data)))


def _plane(found: Reduction, name: str) -> Floats:
    return np.asarray(found.statistics[name].value[:, :2])


def _names(places: Floats, named: Sequence[int]) -> Trace:
    """Each stands beside its point, on the side away from the nearest other."""
    across, up = (places[None] - places[:, None]).T
    nearest = (across**2 + (4 * up) ** 2 + np.diag(np.full(len(places), np.inf))).argmin(axis=0)
    sides = ["middle left" if places[nearest[at], 0] > places[at, 0] else "middle right" for at in named]
    written = draw.words(places[list(named)], [ANSWERS[at] for at in named])
    return written | {"textposition": sides, "text": [f"  {each}  " for each in written["text"]]}


@step(
    heading=message("An answer lies among the people who gave it"),
    text=message(
        "Answers such as bike, car and bus are no numbers, so PCA cannot take them. MCA places people near "
        "those who answered alike. Choose a question: each diamond is the average of those who gave one "
        "answer, and η² is the share of a dimension that these averages explain."
    ),
    seen=message("Transport and news part the people well. Pets say little about them."),
    maths=r"\eta^2 = \frac{\sum_j n_j \bar{y}_j^2}{\sum_i y_i^2}",
    controls=(
        choice("question", message("Question"), {str(at): each for at, each in enumerate(QUESTIONS, 1)}),
    ),
)
def centres(lab: Lab) -> Exhibit:
    lab.load(DATASET)
    found, at = lab.project(METHOD.name), int(lab["question"]) - 1
    people, column, etas = found.coordinates[:, :2], lab.table.frame.columns[at], _plane(found, "eta_squared")
    answers = [3 * at, 3 * at + 1, 3 * at + 2]
    means = _plane(found, "categories") * people.std(axis=0)
    colouring = colour_by(lab.table, column, np.arange(len(people)))
    traces = [
        draw.dots(people, colouring) | {"opacity": 0.7},
        draw.spots(means[answers], size=15, symbol="diamond"),
        _names(means, answers),
    ]
    colours = [draw.ACCENT if place == at else draw.FAINT for place in range(len(QUESTIONS))]
    bars = draw.named_bars(
        message("η², mean of both dimensions"), list(QUESTIONS), etas.mean(axis=1), colours
    )
    measures = {
        "first": Measure(message("η² on dimension 1"), etas[at, 0]),
        "second": Measure(message("η² on dimension 2"), etas[at, 1]),
    }
    link = LINK | {"dataset": DATASET, "color": column}
    return Exhibit([draw.plane(PEOPLE, traces), bars], measures, link, "ab", legend=colouring)


@step(
    heading=message("Answers that the same people give lie together"),
    text=message(
        "The map of answers shows those averages, stretched a little. Read it by direction from the centre. "
        "An answer’s contribution is its part in making the dimensions, so start with those that contribute "
        "most, and then add the rest."
    ),
    seen=message("Bike and phone go together, and so do bus and newspaper. The pets come last."),
    maths=r"g_j = \frac{\bar{y}_j}{\sqrt{\lambda}}",
    controls=(slider("named", message("Answers named"), range(3, len(ANSWERS) + 1), 6),),
)
def reading(lab: Lab) -> Exhibit:
    lab.load(DATASET)
    found = lab.project(METHOD.name)
    places, contributions = _plane(found, "categories"), _plane(found, "contributions").mean(axis=1) / 100
    order = np.argsort(-contributions, kind="stable")
    named = order[: lab["named"]].tolist()
    panels = [
        draw.plane(
            MAP,
            [
                draw.spots([0, 0], draw.MUTED, 9, "cross"),
                draw.spots(places, draw.FAINT, 8),
                draw.spots(places[named], draw.ACCENT, 10),
                _names(places, named),
            ],
            reach=1.15 * reach_of(places),
        ),
        draw.named_bars(
            message("Contribution to both dimensions"),
            [ANSWERS[at] for at in order],
            contributions[order],
            [draw.ACCENT if at in named else draw.FAINT for at in order],
            tickformat=".0%",
        ),
    ]
    measures = {"named": Measure(message("Contribution of those named"), contributions[named].sum(), ".0%")}
    return Exhibit(panels, measures, LINK | {"dataset": DATASET}, "ab")


@step(
    heading=message("Low percentages are normal"),
    text=message(
        "These people have just two hidden tastes. Yet however strongly you let those decide the answers, "
        "two dimensions keep under two thirds of the inertia: every further answer adds inertia of its own. "
        "Benzécri’s correction counts only what exceeds 1/Q, for Q questions."
    ),
    seen=message("The correction is generous: even random answers get more than half. Report both figures."),
    maths=r"\lambda' = \left(\frac{Q}{Q - 1}\right)^2 \left(\lambda - \frac{1}{Q}\right)^2",
    controls=(slider("pull", message("Strength of the tastes"), evenly(0, 3, 15), 1.2),),
)
def percentages(lab: Lab) -> Exhibit:
    found = _mca(table := habits(lab["pull"]))
    corrected, across = found.statistics["corrected_shares"].value, message("Dimension")
    up = {"tickformat": ".0%", "range": [0, 0.7]}
    panels = [
        draw.columns(message("Raw shares"), shares(found)[: len(corrected)], (0, 1), across, **up),
        draw.columns(message("Corrected shares"), corrected, (0, 1), across, **up),
    ]
    measures = {
        "raw": Measure(message("Two dimensions, raw"), shares(found)[:2].sum(), ".0%"),
        "corrected": Measure(message("Two dimensions, corrected"), corrected[:2].sum(), ".0%"),
    }
    return Exhibit(panels, measures, LINK, table=table)


@step(
    heading=message("What do a few unfinished forms do to the map?"),
    text=message(
        "A few of the 400 people stop after two questions, and each missing answer counts as a category of "
        "its own. Where will MCA put these people?"
    ),
    answers=(
        message("In the middle, since little is known of them"),
        message("Among the others, by their two answers"),
        message("Far out, on a dimension of their own"),
    ),
    right=3,
    seen=message(
        "MCA weighs an answer by its rarity, so the fewer they are, the farther out they lie. They take the "
        "first dimension, and the real pattern moves to the next two. Leave such rows out."
    ),
    maths=r"d^2(a, b) = \frac{1}{Q} \sum_j \frac{(z_{aj} - z_{bj})^2}{p_j}",
    controls=(slider("skipping", message("People who stop"), range(1, 13), 4),),
)
def question(lab: Lab) -> Exhibit:
    whole, found = _mca(habits()), _mca(table := habits(skipping=lab["skipping"]))
    colouring = colour_by(table, table.frame.columns[-1], np.arange(len(table.frame)))
    few = found.coordinates[: lab["skipping"], :2]
    traces = [
        draw.dots(found.coordinates, colouring),
        draw.words(few.mean(axis=0), [message("unfinished")], position="top left"),
    ]
    panels = [
        draw.plane(message("With every form finished"), [draw.dots(whole.coordinates, colouring)]),
        draw.plane(message("With a few unfinished"), traces, secret=True),
    ]
    part = (few[:, 0] ** 2).sum() / (found.coordinates[:, 0] ** 2).sum()
    measures = {
        "part": Measure(message("Their part of dimension 1"), part, ".0%"),
        "distance": Measure(
            message("Their distance from the centre"), float(np.linalg.norm(few.mean(axis=0)))
        ),
    }
    return Exhibit(panels, measures, LINK, table=table, legend=colouring)


LESSON = Lesson(
    name="mca",
    title=message("Maps of answers"),
    blurb=message("Read a survey of categories with MCA."),
    steps=(centres, reading, percentages, question),
    cover=(1, 1),
)
