"""The built-in datasets. Listing them imports nothing heavy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from eigenlens.core.kinds import Kind
from eigenlens.core.messages import Message, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.builtin import kinds, toys
from eigenlens.data.builtin.habits import habits
from eigenlens.data.builtin.own_tables import Label, Words, own_table


@dataclass(frozen=True)
class Builtin:
    title: Message
    help: Message
    make: Callable[..., Table]
    options: Settings = field(default_factory=Settings)
    """The reading options of generated data, `size` and `noise`, with their defaults."""

    def load(self, given: Mapping[str, object] | None = None) -> Table:
        used = {name: (given or {}).get(name, usual) for name, usual in self.options.items()}
        return replace(self.make(**used), reading=Settings(used))


def _bundled(name: str, skip: int = 0) -> tuple[Floats, Integers]:
    """The measurements and classes in one of scikit-learn's files. Importing it would take a second."""
    rows = np.loadtxt(bundled_file("data", name), delimiter=",", skiprows=skip)
    return rows[:, :-1], rows[:, -1].astype(int)


def bundled_file(*parts: str) -> Path:
    package = find_spec("sklearn")
    assert package and package.origin
    return Path(package.origin).parent.joinpath("datasets", *parts)


def _iris() -> Table:
    values, species = _bundled("iris.csv", skip=1)
    features = [
        message("sepal length (cm)"),
        message("sepal width (cm)"),
        message("petal length (cm)"),
        message("petal width (cm)"),
    ]
    label = Label(
        message("species"), species, [message("setosa"), message("versicolor"), message("virginica")]
    )
    return own_table(values, features, label, scale="none")


def _digits() -> Table:
    values, digits = _bundled("digits.csv.gz")
    pixels = [message("pixel_{row}_{column}", row=row, column=column) for row, column in np.ndindex(8, 8)]
    return own_table(
        values, pixels, Label(message("digit"), digits, "0123456789"), scale="none", image_shape=(8, 8)
    )


def _swiss_roll() -> Table:
    """The points of scikit-learn's `make_swiss_roll(1500, random_state=0)`, hence the old generator."""
    along, across = np.random.RandomState(0).uniform(size=(2, 1500))
    angle = 1.5 * np.pi * (1 + 2 * along)
    points = np.column_stack([angle * np.cos(angle), 21 * across, angle * np.sin(angle)])
    return own_table(points, "xyz", Label(message("position"), angle), scale="none")


def _wine() -> Table:
    values, cultivars = _bundled("wine_data.csv", skip=1)
    features = [
        message("alcohol"),
        message("malic_acid"),
        message("ash"),
        message("alcalinity_of_ash"),
        message("magnesium"),
        message("total_phenols"),
        message("flavanoids"),
        message("nonflavanoid_phenols"),
        message("proanthocyanins"),
        message("color_intensity"),
        message("hue"),
        message("od280/od315_of_diluted_wines"),
        message("proline"),
    ]
    return own_table(values, features, Label(message("cultivar"), cultivars, "123"))


def _signals() -> Table:
    time = np.linspace(0, 8, 2000)
    wave, square, saw = (
        np.sin(2 * np.pi * 0.9 * time),
        np.sign(np.sin(3.3 * time + 0.4)),
        time * 1.3 % 1 * 2 - 1,
    )
    mixing = np.array([[1.0, 0.9, 0.7], [0.5, 1.4, -0.9], [1.3, -0.6, 1.2]])
    noise = np.random.default_rng(0).normal(scale=0.02, size=(len(time), 3))
    heard = np.column_stack([wave, square, saw]) @ mixing.T + noise
    return own_table(
        heard,
        [message("microphone {number}", number=number) for number in "123"],
        Label(message("time"), time),
        scale="none",
        sequence=True,
    )


def _questionnaire() -> Table:
    """Twelve five-point items, four for each of three correlated traits; each trait's last is reversed."""
    items = {
        message("sociable"): [
            message("enjoys parties"),
            message("starts conversations"),
            message("makes friends easily"),
            message("prefers solitude"),
        ],
        message("orderly"): [
            message("plans ahead"),
            message("keeps things tidy"),
            message("meets deadlines"),
            message("loses things"),
        ],
        message("anxious"): [
            message("worries often"),
            message("is easily upset"),
            message("dwells on mistakes"),
            message("stays calm"),
        ],
    }
    random, people = np.random.default_rng(0), 600
    correlations = [[1, 0.25, -0.35], [0.25, 1, -0.2], [-0.35, -0.2, 1]]
    traits = random.normal(size=(people, 3)) @ np.linalg.cholesky(correlations).T
    weights = np.array([0.82, 0.78, 0.72, -0.66, 0.78, 0.72, 0.68, -0.6, 0.8, 0.74, 0.7, -0.64])
    leanings = np.repeat(traits, 4, axis=1) * weights + random.normal(size=(people, 12)) * np.sqrt(
        1 - weights**2
    )
    answers = np.digitize(leanings, [-1.3, -0.45, 0.45, 1.3]) + 1.0
    label = Label(message("strongest trait"), traits.argmax(axis=1), list(items))
    return own_table(answers, [item for group in items.values() for item in group], label)


def _spectra() -> Table:
    values, protein = kinds.spectra()
    wavelengths = {f"{each} nm": float(each) for each in kinds.WAVELENGTHS}
    label = Label(message("protein (%)"), protein)
    return own_table(values, list(wavelengths), label, kind="spectra", scale="none", wavelengths=wavelengths)


def _vectors() -> Table:
    values, topics = kinds.vectors()
    label = Label(
        message("topic"), topics, [message("sport"), message("food"), message("travel"), message("music")]
    )
    return own_table(values, [f"v{number}" for number in range(1, 65)], label, kind="vectors", scale="none")


def _counts() -> Table:
    values, types = kinds.counts()
    genes = [f"G{number}" for number in range(1, values.shape[1] + 1)]
    return own_table(values, genes, Label(message("cell type"), types, "ABCDE"), kind="counts", scale="none")


def _matrix(kind: Kind, values: Floats, items: Sequence[Words], label: Label) -> Table:
    table = own_table(values, items, label, kind=kind, scale="none", named_rows=True)
    return replace(table, frame=table.frame.set_axis(table.frame.columns[:-1]))


def _distances() -> Table:
    times, regions = kinds.travel_times()
    towns = [f"{'WEN'[region]}{at % 10 + 1}" for at, region in enumerate(regions)]
    names = [message("west"), message("east"), message("north")]
    return _matrix("distances", times, towns, Label(message("region"), regions, names))


def _correlations() -> Table:
    survey = _questionnaire()
    *items, trait = survey.frame.columns
    traits = [survey.titles[trait, each] for each in survey.frame[trait].cat.categories]
    label = Label(message("trait"), np.repeat(np.arange(3), 4), traits)
    values = survey.frame[items].corr().round(2).to_numpy()
    return _matrix("correlations", values, [survey.titles[each, None] for each in items], label)


def _toy(title: Message, help: Message, make: Callable[..., Table], size: int, noise: float) -> Builtin:
    return Builtin(title, help, make, Settings(size=size, noise=noise))


BUILTINS: Mapping[str, Builtin] = {
    "iris": Builtin(message("Iris"), message("Four measurements of 150 flowers of three species."), _iris),
    "digits": Builtin(message("Digits"), message("1,797 handwritten digits, each of 8 × 8 pixels."), _digits),
    "swiss_roll": Builtin(message("Swiss roll"), message("1,500 points on a rolled-up sheet."), _swiss_roll),
    "wine": Builtin(message("Wine"), message("The chemistry of 178 wines of three cultivars."), _wine),
    "signals": Builtin(message("Signals"), message("Three sounds, mixed in three microphones."), _signals),
    "questionnaire": Builtin(
        message("Survey"), message("600 generated answers to 12 items on three traits."), _questionnaire
    ),
    "habits": Builtin(
        message("Habits"), message("400 generated answers to six questions of choice."), habits
    ),
    "spectra": Builtin(message("Spectra"), message("80 generated infrared spectra of flour."), _spectra),
    "vectors": Builtin(
        message("Vectors"), message("Generated embeddings of 360 texts on four topics."), _vectors
    ),
    "counts": Builtin(
        message("Counts"), message("Generated counts of 300 genes in 600 cells of five types."), _counts
    ),
    "distances": Builtin(
        message("Distances"), message("Travel times between 30 imaginary towns."), _distances
    ),
    "correlations": Builtin(
        message("Correlations"), message("Those of the survey’s 12 items."), _correlations
    ),
    "circles": _toy(message("Circles"), message("One circle inside another."), toys.circles, 400, 0.05),
    "moons": _toy(message("Moons"), message("Two half circles, hooked together."), toys.moons, 400, 0.05),
    "s_curve": _toy(message("S-curve"), message("A sheet bent into an S."), toys.s_curve, 1000, 0),
    "blobs": _toy(
        message("Unequal blobs"), message("Three clusters, unequal in width and gap."), toys.blobs, 300, 0.2
    ),
    "rings": _toy(message("Linked rings"), message("Two links of a chain."), toys.rings, 400, 0.02),
    "noise": _toy(
        message("Pure noise"), message("50 random features, with no structure."), toys.noise, 300, 1
    ),
}
