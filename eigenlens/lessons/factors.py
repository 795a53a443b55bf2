"""Factor analysis."""

from dataclasses import replace

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import Reduction
from eigenlens.core.table import Floats, Integers
from eigenlens.figures import sketches as draw
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import ACCENT, RIVAL
from eigenlens.lessons.lab import MOST_LISTED, MOST_OFFERED, Lab, direction, loadings, reduce
from eigenlens.lessons.lesson import (
    Exhibit,
    Fitted,
    Lesson,
    Measure,
    Outline,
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
FOR_ONE_FACTOR, FOR_TWO_FACTORS = 3, 5
"""The fewest items that identify the model."""
BLOCK = 500


def _count(default: int, fewest: int = 1) -> Fitted:
    def stops(outline: Outline) -> range:
        return range(fewest, max(fewest + 1, min(6, outline.components)))

    return fitted_slider("factors", message("Factors"), stops, default)


THREE_FACTORS = _count(3)


def _unit_columns(lab: Lab) -> Floats:
    """The product of two of them is their correlation. A constant feature has none."""
    values = lab.data().values
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.where(np.ptp(values, axis=0), np.linalg.norm(centred, axis=0), np.inf))


def _by_factor(title: draw.Words, pattern: Floats, rows: draw.Names, form: str = ".2f") -> Panel:
    cells = draw.matrix(title, pattern, rows, draw.numbers(pattern.shape[1]), top=1, form=form)
    return replace(cells, one_scale=False)


def _loadings_panel(lab: Lab, pattern: Floats, places: list[int]) -> Panel:
    """Its items have numbers only where they are all there, as in the matrix beside it."""
    names, title = lab.titles(places), message("Loadings on each factor")
    rows = draw.numbered(names) if len(places) == len(pattern) else names
    return _by_factor(title, pattern[places], rows)


def _left_over(units: Floats, pattern: Floats, places: Integers) -> Floats:
    """What the loadings, of uncorrelated factors, leave of these items' correlations with all others."""
    rest = units[:, places].T @ units - pattern[places] @ pattern.T
    rest[np.arange(len(places)), places] = 0
    return np.asarray(rest)


def _largest_left_over(units: Floats, pattern: Floats) -> Floats:
    """For each item. In blocks, since a wide table's whole matrix would not fit in memory."""
    blocks = np.array_split(np.arange(len(pattern)), len(pattern) // BLOCK + 1)
    return np.concatenate([np.abs(_left_over(units, pattern, each)).max(axis=1) for each in blocks])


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
    units, at = _unit_columns(lab), lab.place("item")
    others = units.T @ units[:, at]
    others[at] = 0
    bars, places = (lab.listed(others, [at], most) for most in (MOST_LISTED, MOST_OFFERED))
    matrix, names = units[:, places].T @ units[:, places], lab.titles(places)
    rows, heads = (draw.numbered(names), draw.numbers(len(names))) if bars == places else (names, [])
    title, closest = message("With “{name}”", name=lab.titles([at])[0]), int(np.abs(others).argmax())
    panels = [
        draw.matrix(message("Correlations"), matrix, rows, heads, top=1, form=""),
        draw.named_bars(title, lab.titles(bars), others[bars], range=[-1, 1]),
    ]
    strongest = Measure(message("Its strongest correlation"), others[closest])
    return Exhibit(panels, {"strongest": strongest}, lab.raw_link([at, closest]))


@step(
    heading=message("A few factors can explain many correlations"),
    text=message(
        "The model says that each answer is a weighted sum of hidden factors f, plus something of its own. "
        "The weights Λ are the loadings. Add factors until little correlation is left over."
    ),
    seen=message("Here it takes three: sociable, orderly and anxious."),
    maths=r"x = \Lambda f + \varepsilon, \qquad R \approx \Lambda \Lambda^\top + \Psi",
    controls=(_count(1),),
    fewest_features=FOR_ONE_FACTOR,
    **ON_SURVEY,
)
def extracting(lab: Lab) -> Exhibit:
    found = lab.project("fa", components=lab["factors"])
    units, pattern = _unit_columns(lab), loadings(found)
    largest = _largest_left_over(units, pattern)
    places = np.array(lab.listed(largest, most=MOST_OFFERED))
    rest = _left_over(units, pattern, places)[:, places]
    numbers = draw.numbers(len(rest)) if len(rest) <= MOST_LISTED else []
    panels = [
        _loadings_panel(lab, pattern, lab.listed(pattern)),
        draw.matrix(message("Correlations left over"), rest, numbers, numbers, top=0.4, form=""),
    ]
    left = Measure(message("Largest correlation left over"), largest.max())
    link = {"method": "fa", "components": lab["factors"], "show": "tables"}
    return Exhibit(panels, {"left": left, "explained": _explained(found)}, link, "aaabb")


@step(
    heading=message("Rotating changes the story, not the fit"),
    text=message(
        "Any rotation T of the factors explains the items equally well, so we may pick the one that is "
        "easiest to read. Here the first two start askew. Turn them to bring each item near one axis, or "
        "near neither: that is what varimax looks for."
    ),
    maths=r"(\Lambda T)(\Lambda T)^\top = \Lambda \Lambda^\top",
    controls=(angle(0, 90), _count(3, fewest=2)),
    fewest_features=FOR_TWO_FACTORS,
    **ON_SURVEY,
)
def turning(lab: Lab) -> Exhibit:
    count = lab["factors"]
    pattern = loadings(lab.project("fa", components=count))[:, :2]
    turns = [pattern @ direction([degrees - ASKEW, degrees - ASKEW + 90]) for degrees in range(91)]
    simplicity = np.array([(each**2).var(axis=0).sum() for each in turns])
    turned, places = turns[lab["angle"]], lab.listed(pattern)
    spokes = draw.links(np.vstack([[0, 0], turned[places]]), np.outer(np.arange(1, len(places) + 1), [0, 1]))
    names = [message("Factor {number}", number=number) for number in (1, 2)]
    items, explained = draw.spots(turned[places], ACCENT), (turned**2).sum() / len(turned)
    panels = [
        draw.plane(message("Each item as a point"), [spokes, items], names, 0.95),
        _loadings_panel(lab, turned, places),
        draw.dial(message("Simplicity"), lab["angle"], ("", simplicity, ACCENT)),
    ]
    measures = {
        "simplicity": Measure(message("Simplicity"), simplicity[lab["angle"]], ".3f"),
        "explained": Measure(message("Variance explained by the two"), explained, ".1%"),
    }
    return Exhibit(panels, measures, {"method": "fa", "components": count, "show": "tables"}, "ab ab cb")


@step(
    heading=message("An oblique rotation lets the traits correlate"),
    text=message(
        "Varimax keeps the factors at right angles, though real traits seldom are. Oblimin lets them lean, "
        "and reports their correlations. The variance explained stays the same."
    ),
    seen=message("In this survey, sociable people tend to be less anxious."),
    maths=r"R \approx \Lambda \Phi \Lambda^\top + \Psi",
    controls=(choice("rotation", message("Rotation"), ROTATIONS, "oblimin"), THREE_FACTORS),
    fewest_features=FOR_ONE_FACTOR,
    **ON_SURVEY,
)
def leaning(lab: Lab) -> Exhibit:
    options = {"components": lab["factors"], "rotation": lab["rotation"]}
    found = lab.project("fa", **options)
    pattern, oblique = loadings(found), found.statistics.get("factor_correlations")
    between, numbers = oblique.value if oblique else np.eye(pattern.shape[1]), draw.numbers(pattern.shape[1])
    stray = np.abs(pattern).sum(axis=1) - np.abs(pattern).max(axis=1)
    panels = [
        _loadings_panel(lab, pattern, lab.listed(pattern)),
        draw.matrix(message("Factor correlations Φ"), between, numbers, numbers),
    ]
    measures = {
        "stray": Measure(message("An item’s loadings on other factors"), stray.mean()),
        "explained": _explained(found),
    }
    return Exhibit(panels, measures, {"method": "fa", **options, "show": "tables"}, "aaabb")


@step(
    heading=message("PCA aims at all variance, factors at what is shared"),
    text=message(
        "PCA has no term for an item’s own noise, so its components absorb some of it, and claim more of the "
        "variance. Factor analysis sets that noise aside and aims only at the correlations."
    ),
    seen=message(
        "With three of each, PCA explains more variance, yet the factors fit the correlations better."
    ),
    controls=(THREE_FACTORS,),
    fewest_features=FOR_ONE_FACTOR,
    **ON_SURVEY,
)
def against_pca(lab: Lab) -> Exhibit:
    count, units = lab["factors"], _unit_columns(lab)
    factors = loadings(lab.project("fa", components=count))
    pca = lab.project("pca", scale="standard", components=count)
    components = pca.statistics["correlations"].value[:, :count]
    places = lab.listed((components**2).sum(axis=1))
    names = lab.titles(places)
    both = (
        (message("Explained by PCA"), components, RIVAL),
        (message("Explained by factors"), factors, ACCENT),
    )
    panels = [
        draw.named_bars(title, names, (each[places] ** 2).sum(axis=1), colour, range=[0, 1], tickformat=".0%")
        for title, each, colour in both
    ]
    worst = [_largest_left_over(units, each).max() for each in (components, factors)]
    measures = {
        "pca": Measure(message("Explained by PCA"), (components**2).sum(axis=1).mean(), ".0%"),
        "fa": Measure(message("Explained by factors"), (factors**2).sum(axis=1).mean(), ".0%"),
        "pca_left": Measure(message("Largest correlation left by PCA"), worst[0]),
        "fa_left": Measure(message("Largest correlation left by factors"), worst[1]),
    }
    return Exhibit(panels, measures, {"method": "fa", "components": count, "show": "tables"})


@step(
    heading=message("Which method falls for a loud, useless item?"),
    text=message(
        "We add a thirteenth item that is pure noise, with three times the spread of the others. Nothing is "
        "scaled. Which method gives it an axis of its own?"
    ),
    answers=(message("PCA"), message("Factor analysis"), message("Both")),
    right=1,
    seen=message(
        "PCA follows variance, so from a spread of 2.5 its first component is the noise. The item correlates "
        "with nothing, so at any spread factor analysis counts nearly all of it as the item’s own."
    ),
    controls=(slider("spread", message("Spread of the noise"), evenly(0.5, 5, 18), 3),),
    dataset="questionnaire",
)
def question(lab: Lab) -> Exhibit:
    data = lab.data(scale="none")
    noise = np.random.default_rng(1).normal(size=len(data.rows))
    values = np.column_stack([data.values, noise * lab["spread"] * data.values.std(axis=0).mean()])
    names = [*(lab.table.titles[name, None] for name in data.features), message("pure noise")]
    pca = reduce(values, "pca", components=3).statistics["correlations"].value[:, :3]
    fa, rows = loadings(reduce(values, "fa", components=3)), draw.numbers(len(names))
    panels = [
        draw.named_bars(message("Standard deviations"), names, values.std(axis=0, ddof=1)),
        replace(_by_factor(message("PCA"), pca, rows, ".1f"), secret=True),
        replace(_by_factor(message("Factor analysis"), fa, rows, ".1f"), secret=True),
    ]
    measures = {
        "pca": Measure(message("The noise, as explained by PCA"), (pca[-1] ** 2).sum(), ".0%"),
        "fa": Measure(message("The noise, as explained by factors"), (fa[-1] ** 2).sum(), ".0%"),
    }
    link = {"scale": "none", "components": 3, "show": "tables"}
    return Exhibit(panels, measures, link, "aaabbcc", table=made_up(values, names))


LESSON = Lesson(
    name="factors",
    title=message("Factor analysis"),
    blurb=message("Find the traits behind a questionnaire, and rotate them into focus."),
    steps=(correlated, extracting, turning, leaning, against_pca, question),
    cover=(1, 1),
)
