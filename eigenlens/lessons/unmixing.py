"""Independent component analysis."""

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats
from eigenlens.figures import sketches as draw
from eigenlens.figures.colours import css
from eigenlens.figures.common import Trace
from eigenlens.figures.palettes import OKABE_ITO
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import ACCENT, MUTED, RIVAL
from eigenlens.lessons.lab import MOST_DOTS, Lab, bearing, correlation, direction, loadings, reach_of, reduce
from eigenlens.lessons.lesson import (
    Exhibit,
    Lesson,
    Measure,
    angle,
    choice,
    component,
    evenly,
    made_up,
    slider,
    step,
)
from eigenlens.reducers.estimators.ica import negentropy_of

SAMPLES, SAMPLES_DRAWN = 1000, 400
RECORDINGS = 12
COLOURS = [css(colour) for colour in OKABE_ITO[:6]]
LEAKS = (
    slider("a", message("Leak a: saw in microphone 1"), evenly(0, 0.9, 18), 0.7),
    slider("b", message("Leak b: wave in microphone 2"), evenly(0, 0.9, 18), 0.5),
)
MICROPHONES = (message("Microphone 1"), message("Microphone 2"))
SOURCES, BY_PCA, BY_ICA = message("The sources"), message("What PCA finds"), message("What ICA finds")


def _mixed(a: float, b: float) -> tuple[Floats, Floats]:
    """The sources, and what the microphones hear with these leaks."""
    time = np.arange(SAMPLES)
    signals = np.column_stack([np.sin(2 * np.pi * time / 83), time % 51.7])
    sources = (signals - signals.mean(axis=0)) / signals.std(axis=0)
    return sources, sources @ np.array([[1, a], [b, 1]]).T


def _match(found: Floats, sources: Floats) -> float:
    """The correlation of the worse-recovered source with the signal that is most like it."""
    return float(np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).min())


def _waves(title: Message, signals: Floats, colours: list[str] = COLOURS) -> Panel:
    return draw.waves(title, signals[:SAMPLES_DRAWN], colours)


def _cloud(title: Message, points: Floats, *more: Trace, names: draw.Names = (), reach: float) -> Panel:
    specks = draw.spots(points, MUTED) | {"marker": {"color": MUTED, "size": 4, "opacity": 0.5}}
    return draw.plane(title, [specks, *more], names, reach)


def _exhibit(
    panels: list[Panel], measures: dict[str, Measure], method: str, heard: Floats, areas: str
) -> Exhibit:
    link = {"method": method, "scale": "none", **({"show": "traces"} if method == "ica" else {})}
    return Exhibit(panels, measures, link, areas, table=made_up(heard, MICROPHONES))


@step(
    heading=message("Each microphone hears a mixture"),
    text=message(
        "A smooth wave and a saw play at once, and each leaks into the other’s microphone. Change the leaks. "
        "Plotted against each other, the recordings fill a square that the mixing has sheared."
    ),
    maths="x_1 = s_1 + a\\, s_2\nx_2 = b\\, s_1 + s_2",
    controls=LEAKS,
)
def mixing(lab: Lab) -> Exhibit:
    sources, heard = _mixed(lab["a"], lab["b"])
    panels = [
        _waves(SOURCES, sources),
        _waves(message("The recordings"), heard, [MUTED]),
        _cloud(message("One recording against the other"), heard, names=MICROPHONES, reach=3.3),
    ]
    alike = Measure(message("Correlation of the recordings"), correlation(heard))
    return _exhibit(panels, {"correlation": alike}, "ica", heard, "ac bc")


@step(
    heading=message("Uncorrelated is not the same as unmixed"),
    text=message(
        "PCA picks axes at right angles, so its components are uncorrelated. But the sources run along the "
        "edges of the square, which any leak shears out of right angles. Each component is still a blend."
    ),
    controls=LEAKS,
)
def decorrelating(lab: Lab) -> Exhibit:
    sources, heard = _mixed(lab["a"], lab["b"])
    found = reduce(heard, "pca")
    axes = [*draw.arrow(3.2 * loadings(found)[:, 0], message("PC1"), COLOURS[0])]
    axes += draw.arrow(1.4 * loadings(found)[:, 1], message("PC2"), COLOURS[1])
    panels = [
        _waves(SOURCES, sources, [MUTED]),
        _waves(BY_PCA, found.coordinates),
        _cloud(message("PCA’s axes"), heard, *axes, names=MICROPHONES, reach=3.3),
    ]
    measures = {
        "correlation": Measure(message("Correlation of the components"), correlation(found.coordinates)),
        "match": Measure(message("PCA’s match with the sources"), _match(found.coordinates, sources)),
    }
    return _exhibit(panels, measures, "pca", heard, "ac bc")


@step(
    heading=message("The sources are the least Gaussian directions"),
    text=message(
        "Scale PCA’s components to equal variance, and only a rotation is left to find. A blend of signals "
        "is more bell-shaped than its parts. Turn the axis to either peak of non-Gaussianity, and a pure "
        "source appears."
    ),
    controls=(angle(0),),
)
def searching(lab: Lab) -> Exhibit:
    sources, heard = _mixed(LEAKS[0].default, LEAKS[1].default)
    white = reduce(heard, "pca", whiten=True).coordinates
    curve = negentropy_of((white @ direction(np.arange(181))).T)
    signal = white @ direction(lab["angle"])
    title = message("Non-Gaussianity")
    panels = [
        _cloud(message("Your axis"), white, *draw.ruler(direction(lab["angle"]), reach_of(white)), reach=2.5),
        draw.dial(title, lab["angle"], ("", curve, ACCENT)),
        _waves(message("The signal along your axis"), signal[:, None], [ACCENT]),
    ]
    measures = {
        "negentropy": Measure(title, curve[lab["angle"]], ".3f"),
        "match": Measure(
            message("Match with the nearer source"), np.abs(np.corrcoef(signal, sources.T)[0, 1:]).max()
        ),
    }
    return _exhibit(panels, measures, "ica", heard, "ab ab cc")


@step(
    heading=message("ICA recovers the sources where PCA cannot"),
    text=message(
        "ICA makes that search by itself, knowing neither the sources nor the leaks. However you mix them, "
        "the wave and the saw come back. Only their order, sign and loudness are lost."
    ),
    maths=r"x = A s, \qquad \hat{s} = W x",
    controls=LEAKS,
)
def unmixing(lab: Lab) -> Exhibit:
    sources, heard = _mixed(lab["a"], lab["b"])
    pca, ica = (reduce(heard, method).coordinates for method in ("pca", "ica"))
    panels = [
        _waves(SOURCES, sources, [MUTED]),
        _waves(message("The recordings"), heard, [MUTED]),
        _waves(BY_PCA, pca),
        _waves(BY_ICA, ica),
    ]
    measures = {
        "pca": Measure(message("PCA’s match with the sources"), _match(pca, sources)),
        "ica": Measure(message("ICA’s match with the sources"), _match(ica, sources)),
    }
    return _exhibit(panels, measures, "ica", heard, "ab cd")


@step(
    heading=message("Ask for as many components as there are sources"),
    text=message(
        "ICA first keeps that many principal components, and then unmixes them. With too few, some sources "
        "must share a component. Each lane follows one component down the rows of the table."
    ),
    seen=message(
        "These three microphones hold a wave, a square and a saw. Three components part them; two cannot."
    ),
    controls=(component("sources", message("Components"), 3),),
    dataset="signals",
    any_table=True,
)
def counting(lab: Lab) -> Exhibit:
    count, rows = lab["sources"], len(lab.data().rows)
    pca, ica = (lab.project(method, components=count).coordinates[:, :count] for method in ("pca", "ica"))
    remark = message("The first {count:,} rows", count=MOST_DOTS) if rows > MOST_DOTS else None
    scores = [negentropy_of((each / each.std(axis=0)).T).sum() for each in (pca, ica)]
    panels = [
        draw.waves(BY_PCA, pca[:MOST_DOTS], COLOURS, remark),
        draw.waves(BY_ICA, ica[:MOST_DOTS], COLOURS, remark),
    ]
    measures = {
        "pca": Measure(message("Non-Gaussianity of PCA’s components"), scores[0], ".3f"),
        "ica": Measure(message("Non-Gaussianity of ICA’s components"), scores[1], ".3f"),
    }
    return Exhibit(panels, measures, {"method": "ica", "components": count, "show": "traces"})


@step(
    heading=message("Can ICA unmix two hisses?"),
    text=message(
        "Now both sources are Gaussian noise. We mix them in the same way twelve times, with fresh noise "
        "each time. Will ICA find the two true directions?"
    ),
    answers=(
        message("Yes, every time"),
        message("No, it finds the same wrong ones"),
        message("No, they change each time"),
    ),
    right=3,
    seen=message(
        "Every blend of Gaussians is Gaussian, so no direction stands out and chance decides. Switch to "
        "uniform noise, and all twelve recordings agree."
    ),
    controls=(
        choice("noise", message("Noise"), {"gaussian": message("Gaussian"), "uniform": message("Uniform")}),
    ),
)
def question(lab: Lab) -> Exhibit:
    random, size = np.random.default_rng(0), (RECORDINGS, SAMPLES, 2)
    sources = random.normal(size=size) if lab["noise"] == "gaussian" else random.uniform(-1.7, 1.7, size)
    mixed = np.array([[1, 0.4], [0.3, 1]])
    found = [reduce(each @ mixed.T, "ica") for each in sources]
    truth = [trace for axis in mixed.T for trace in draw.arrow(3 * direction(bearing(axis)), "", RIVAL)]
    guesses = [
        draw.ruler(axis, 3.4, colour=ACCENT)[0] | {"opacity": 0.4}
        for each in found
        for axis in loadings(each).T
    ]
    panels = [
        _cloud(message("One recording, and the true directions"), sources[0] @ mixed.T, *truth, reach=4),
        draw.plane(message("ICA’s directions in all twelve"), [*guesses, *truth], reach=4, secret=True),
    ]
    worst = min(_match(each.coordinates, true) for each, true in zip(found, sources, strict=True))
    measures = {"worst": Measure(message("Worst match with the sources"), worst)}
    return _exhibit(panels, measures, "ica", sources[0] @ mixed.T, "")


LESSON = Lesson(
    name="ica",
    title=message("Unmixing signals"),
    blurb=message("Mix two sounds, and see ICA recover them where PCA cannot."),
    steps=(mixing, decorrelating, searching, unmixing, counting, question),
    cover=(1, 1),
)
