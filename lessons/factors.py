"""Factor analysis."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Reduction
from eigenlens.core.table import Floats
from eigenlens.figures import sketches as draw
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import ACCENT, RIVAL
from eigenlens.lessons.lab import Lab, direction, loadings, reduce
from eigenlens.lessons.lesson import (
    Exhibit,
    Fitted,
    Lesson,
    Measure,
    angle,
    choice,
    evenly,
    feature,
    fitted_slider,
    made_up,
    slider,
    step,
)

ON_SURVEY = {"dataset": "questionnaire", "any_table": True}
ROTATIONS = {"none": message("Unrotated"), "varimax": message("Varimax"), "oblimin": message("Oblimin")}
ASKEW = 40


def _count(default: int) -> Fitted:
    return fitted_slider(
        "factors", message("Factors"), lambda outline: range(1, max(2, min(6, outline.components))), default
    )


THREE_FACTORS = _count(3)


def _correlations(lab: Lab) -> Floats:
    return np.asarray(np.corrcoef(lab.data().values[:, lab.listed()[0]].T))


def _by_item(lab: Lab, title: Message, values: Floats, form: str = ".2f") -> Panel:
    rows = draw.numbered(lab.listed()[1])
    return draw.matrix(title, values, rows, draw.numbers(values.shape[1]), top=1, form=form)


def _left_over(lab: Lab, pattern: Floats) -> Floats:
    """The correlations that these loadings, of uncorrelated factors, do not explain."""
    listed = pattern[lab.listed()[0]]
    rest = _correlations(lab) - listed @ listed.T
    np.fill_diagonal(rest, 0)
    return rest


def _explained(found: Reduction) -> Measure:
    return Measure(message("Variance explained"), found.statistics["communalities"].value.mean(), ".1%")


@step(
    heading=message("Items that share a cause are correlated"),
    text=message(
        "A trait cannot be measured directly, but it leaves a mark: the answers that it drives rise and fall "
        "together. Choose an item, and see which others move with it, or against it."
    ),
    seen=message("These 600 generated people answered 12 items, which fall into three blocks of four."),
    controls=(feature("item", message("Item"), 1),),
    **ON_SURVEY,
)
def correlated(lab: Lab) -> Exhibit:
    matrix, names, at = _correlations(lab), lab.listed()[1], int(lab["item"]) - 1
    others = np.where(np.arange(len(names)) == at, 0, matrix[at])
    title, closest = message("With “{name}”", name=names[at]), int(np.abs(others).argmax())
    return Exhibit(
        [
            _by_item(lab, message("Correlations"), matrix, form=""),
            draw.named_bars(title, names, others, range=[-1, 1]),
        ],
        {"strongest": Measure(message("Its strongest correlation"), others[closest])},
        {"show": "raw", "dims": "2", "x": names[at], "y": names[closest]},
    )


@step(
    heading=message("A few factors can explain many correlations"),
    text=message(
        "The model says that each answer is a weighted sum of hidden factors f, plus something of its own. "
        "The weights Λ are the loadings. Add factors until no correlation is left over."
    ),
    seen=message("Here it takes three: sociable, orderly and anxious."),
    maths=r"x = \Lambda f + \varepsilon, \qquad R \approx \Lambda \Lambda^\top + \Psi",
    controls=(_count(1),),
    **ON_SURVEY,
)
def extracting(lab: Lab) -> Exhibit:
    found = lab.project("fa", components=lab["factors"])
    rest = _left_over(lab, loadings(found))
    numbers = draw.numbers(len(rest))
    return Exhibit(
        [
            _by_item(lab, message("Loadings on each factor"), loadings(found)[lab.listed()[0]]),
            draw.matrix(message("Correlations left over"), rest, numbers, numbers, top=0.4, form=""),
        ],
        {
            "left": Measure(message("Largest correlation left over"), np.abs(rest).max()),
            "explained": _explained(found),
        },
        {"method": "fa", "components": lab["factors"], "show": "tables"},
    )


@step(
    heading=message("Rotating changes the story, not the fit"),
    text=message(
        "Any rotation T of the factors explains the items equally well, so we may pick the one that is "
        "easiest to read. Here two factors start askew. Turn them until each item lies near one axis, or "
        "near neither: that is what varimax looks for."
    ),
    maths=r"(\Lambda T)(\Lambda T)^\top = \Lambda \Lambda^\top",
    controls=(angle(0, 90),),
    **ON_SURVEY,
)
def turning(lab: Lab) -> Exhibit:
    assert lab.outline
    count = min(3, max(2, len(lab.outline.features) - 1))
    pattern = loadings(lab.project("fa", components=count))[:, :2]
    turns = [pattern @ direction([degrees - ASKEW, degrees - ASKEW + 90]) for degrees in range(91)]
    simplicity = np.array([(each**2).var(axis=0).sum() for each in turns])
    turned, places = turns[lab["angle"]], lab.listed()[0]
    spokes = draw.links(np.vstack([[0, 0], turned[places]]), np.outer(np.arange(1, len(places) + 1), [0, 1]))
    names = [message("Factor {number}", number=number) for number in (1, 2)]
    return Exhibit(
        [
            draw.plane(
                message("Each item as a point"), [spokes, draw.spots(turned[places], ACCENT)], names, 0.95
            ),
            _by_item(lab, message("Loadings on each factor"), turned[places]),
            draw.dial(message("Simplicity"), message("Angle"), lab["angle"], ("", simplicity, ACCENT)),
        ],
        {
            "simplicity": Measure(message("Simplicity"), simplicity[lab["angle"]], ".3f"),
            "explained": Measure(
                message("Variance explained by the two"), (turned**2).sum() / len(turned), ".1%"
            ),
        },
        {"method": "fa", "components": count, "show": "tables"},
        "aaaabbb aaaabbb ccccbbb",
    )


@step(
    heading=message("An oblique rotation lets the traits correlate"),
    text=message(
        "Varimax keeps the factors at right angles, though real traits seldom are. Oblimin lets them lean, "
        "and reports their correlations. The variance explained stays the same."
    ),
    seen=message("In this survey, sociable people tend to be less anxious."),
    maths=r"R \approx \Lambda \Phi \Lambda^\top + \Psi",
    controls=(choice("rotation", message("Rotation"), ROTATIONS, "oblimin"), THREE_FACTORS),
    **ON_SURVEY,
)
def leaning(lab: Lab) -> Exhibit:
    options = {"components": lab["factors"], "rotation": lab["rotation"]}
    found = lab.project("fa", **options)
    pattern, oblique = loadings(found), found.statistics.get("factor_correlations")
    between, numbers = oblique.value if oblique else np.eye(pattern.shape[1]), draw.numbers(pattern.shape[1])
    stray = np.abs(pattern).sum(axis=1) - np.abs(pattern).max(axis=1)
    return Exhibit(
        [
            _by_item(lab, message("Loadings on each factor"), pattern[lab.listed()[0]]),
            draw.matrix(message("Factor correlations Φ"), between, numbers, numbers),
        ],
        {
            "stray": Measure(message("An item’s loadings on other factors"), stray.mean()),
            "explained": _explained(found),
        },
        {"method": "fa", **options, "show": "tables"},
        "aaabb",
    )


@step(
    heading=message("PCA aims at all variance, factors at what is shared"),
    text=message(
        "PCA has no term for an item’s own noise, so its components absorb some of it, and claim more of "
        "each item. Factor analysis sets that noise aside and aims only at the correlations."
    ),
    seen=message(
        "With three of each, PCA explains more variance, yet the factors fit the correlations better."
    ),
    controls=(THREE_FACTORS,),
    **ON_SURVEY,
)
def against_pca(lab: Lab) -> Exhibit:
    count, (places, names) = lab["factors"], lab.listed()
    factors = loadings(lab.project("fa", components=count))
    components = (
        lab.project("pca", scale="standard", components=count).statistics["correlations"].value[:, :count]
    )
    both = (
        (message("Explained by PCA"), components, RIVAL),
        (message("Explained by factors"), factors, ACCENT),
    )
    panels = [
        draw.named_bars(title, names, (each[places] ** 2).sum(axis=1), colour, range=[0, 1], tickformat=".0%")
        for title, each, colour in both
    ]
    worst = [np.abs(_left_over(lab, each)).max() for each in (components, factors)]
    return Exhibit(
        panels,
        {
            "pca": Measure(message("Explained by PCA"), (components**2).sum(axis=1).mean(), ".0%"),
            "fa": Measure(message("Explained by factors"), (factors**2).sum(axis=1).mean(), ".0%"),
            "pca_left": Measure(message("Largest correlation left by PCA"), worst[0]),
            "fa_left": Measure(message("Largest correlation left by factors"), worst[1]),
        },
        {"method": "fa", "components": count, "show": "tables"},
    )


@step(
    heading=message("Which method falls for a loud, useless item?"),
    text=message(
        "We add a thirteenth item that is pure noise, with three times the spread of the others. Nothing is "
        "scaled. Which method gives it an axis of its own?"
    ),
    answers=(message("PCA"), message("Factor analysis"), message("Both")),
    right=1,
    seen=message(
        "PCA follows variance, so its first component is the noise. The item correlates with nothing, so "
        "factor analysis counts nearly all of it as the item’s own."
    ),
    controls=(slider("spread", message("Spread of the noise"), evenly(0.5, 5, 18), 3),),
    dataset="questionnaire",
)
def question(lab: Lab) -> Exhibit:
    data = lab.data(scale="none")
    noise = (
        np.random.default_rng(1).normal(size=len(data.rows)) * lab["spread"] * data.values.std(axis=0).mean()
    )
    values, names = (
        np.column_stack([data.values, noise]),
        [*(lab.table.titles[name, None] for name in data.features), message("pure noise")],
    )
    pca, fa = reduce(values, "pca", components=3), reduce(values, "fa", components=3)
    found = (
        (message("PCA"), pca.statistics["correlations"].value[:, :3]),
        (message("Factor analysis"), loadings(fa)),
    )
    rows = draw.numbers(len(names))
    cells = [
        replace(
            draw.matrix(title, each, rows, draw.numbers(3), top=1, form=".1f"), one_scale=False, secret=True
        )
        for title, each in found
    ]
    return Exhibit(
        [
            draw.named_bars(message("Standard deviations"), names, values.std(axis=0, ddof=1)),
            *cells,
        ],
        {
            "pca": Measure(message("The noise, as explained by PCA"), (found[0][1][-1] ** 2).sum(), ".0%"),
            "fa": Measure(message("The noise, as explained by factors"), (found[1][1][-1] ** 2).sum(), ".0%"),
        },
        {"scale": "none", "components": 3, "show": "tables"},
        "aaabbcc",
        table=made_up(values, names),
    )


LESSON = Lesson(
    name="factors",
    title=message("Factor analysis"),
    blurb=message("Find the traits behind a questionnaire, and rotate them into focus."),
    steps=(correlated, extracting, turning, leaning, against_pca, question),
    cover=(1, 1),
)
