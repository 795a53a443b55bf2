"""The built-in datasets. Listing them imports nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Role, Table
from eigenlens.datasets import toys


@dataclass(frozen=True)
class Builtin:
    title: Message
    help: Message
    make: Callable[..., Table]
    options: Settings = field(default_factory=Settings)
    """The reading options of generated data, `size` and `noise`, with their defaults."""

    def load(self, given: Mapping[str, Any] | None = None) -> Table:
        used = {name: (given or {}).get(name, usual) for name, usual in self.options.items()}
        return replace(self.make(**used), reading=Settings(used))


def _table(values: Floats, features: Sequence[str], label: Mapping[str, Any], **traits: Any) -> Table:
    import pandas as pd

    frame = pd.DataFrame(np.asarray(values, float), columns=list(features)).assign(**label)
    roles: dict[str, Role] = {name: "label" if name in label else "feature" for name in frame.columns}
    return Table(frame=frame, roles=roles, **traits)


def _groups(codes: Any, names: Sequence[str]) -> Any:
    import pandas as pd

    return pd.Categorical.from_codes(codes, list(names))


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
    features = [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")]
    label = {"species": _groups(species, ["setosa", "versicolor", "virginica"])}
    return _table(values, features, label, scale="none")


def _digits() -> Table:
    values, digits = _bundled("digits.csv.gz")
    pixels = [f"pixel_{row}_{column}" for row, column in np.ndindex(8, 8)]
    return _table(values, pixels, {"digit": _groups(digits, "0123456789")}, scale="none", image_shape=(8, 8))


def _swiss_roll() -> Table:
    """The points of scikit-learn's `make_swiss_roll(1500, random_state=0)`, hence the old generator."""
    along, across = np.random.RandomState(0).uniform(size=(2, 1500))
    angle = 1.5 * np.pi * (1 + 2 * along)
    points = np.column_stack([angle * np.cos(angle), 21 * across, angle * np.sin(angle)])
    return _table(points, "xyz", {"position": angle}, scale="none")


def _wine() -> Table:
    values, cultivars = _bundled("wine_data.csv", skip=1)
    features = (
        *("alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols", "flavanoids"),
        *("nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue"),
        *("od280/od315_of_diluted_wines", "proline"),
    )
    return _table(values, features, {"cultivar": _groups(cultivars, "123")})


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
    return _table(
        heard, [f"microphone {number}" for number in "123"], {"time": time}, scale="none", sequence=True
    )


def _questionnaire() -> Table:
    """Twelve five-point items, four for each of three correlated traits; each trait's last is reversed."""
    items = {
        "sociable": ["enjoys parties", "starts conversations", "makes friends easily", "prefers solitude"],
        "orderly": ["plans ahead", "keeps things tidy", "meets deadlines", "loses things"],
        "anxious": ["worries often", "is easily upset", "dwells on mistakes", "stays calm"],
    }
    random, people = np.random.default_rng(0), 600
    correlations = [[1, 0.25, -0.35], [0.25, 1, -0.2], [-0.35, -0.2, 1]]
    traits = random.normal(size=(people, 3)) @ np.linalg.cholesky(correlations).T
    weights = np.array([0.82, 0.78, 0.72, -0.66, 0.78, 0.72, 0.68, -0.6, 0.8, 0.74, 0.7, -0.64])
    leanings = np.repeat(traits, 4, axis=1) * weights + random.normal(size=(people, 12)) * np.sqrt(
        1 - weights**2
    )
    answers = np.digitize(leanings, [-1.3, -0.45, 0.45, 1.3]) + 1.0
    label = {"strongest trait": _groups(traits.argmax(axis=1), list(items))}
    return _table(answers, [item for group in items.values() for item in group], label)


def _drawn(draw: Callable[[int, float], toys.Points], size: int, noise: float) -> Table:
    points = draw(size, noise)
    count = points.values.shape[1]
    features = list("xyz"[:count]) if count <= 3 else [f"x{number}" for number in range(1, count + 1)]
    label = _groups(points.marks, points.groups) if points.groups else points.marks
    return _table(points.values, features, {points.label: label} if points.label else {}, scale="none")


def _toy(
    title: Message, help: Message, draw: Callable[[int, float], toys.Points], size: int, noise: float
) -> Builtin:
    return Builtin(title, help, partial(_drawn, draw), Settings(size=size, noise=noise))


BUILTINS: Mapping[str, Builtin] = {
    "iris": Builtin(message("Iris"), message("Four measurements of 150 flowers of three species."), _iris),
    "digits": Builtin(message("Digits"), message("1,797 handwritten digits, each of 8 × 8 pixels."), _digits),
    "swiss_roll": Builtin(message("Swiss roll"), message("1,500 points on a rolled-up sheet."), _swiss_roll),
    "wine": Builtin(message("Wine"), message("The chemistry of 178 wines of three cultivars."), _wine),
    "signals": Builtin(message("Signals"), message("Three sounds, mixed in three microphones."), _signals),
    "questionnaire": Builtin(
        message("Survey"), message("600 generated answers to 12 items on three traits."), _questionnaire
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
