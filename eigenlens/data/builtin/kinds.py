"""Generated numbers for the kinds of table that are not plain measurements."""

import numpy as np

from eigenlens.core.table import Floats, Integers

WAVELENGTHS = np.arange(1100, 1700, 4)


def spectra() -> tuple[Floats, Floats]:
    """Mixtures of water, protein and starch, each stretched and lifted by scatter, and their protein."""
    random, count = np.random.default_rng(0), 80

    def bands(*peaks: tuple[float, float, float]) -> Floats:
        return np.asarray(sum(high * np.exp(-(((WAVELENGTHS - at) / wide) ** 2)) for at, wide, high in peaks))

    pure = [
        bands((1450, 45, 2)),
        bands((1190, 25, 0.9), (1510, 28, 1.6)),
        bands((1210, 40, 0.3), (1580, 70, 0.6)),
    ]
    water, protein = random.normal(0.13, 0.012, count), random.uniform(0.08, 0.18, count)
    mixed = np.column_stack([water, protein, 1 - water - protein]) @ pure + WAVELENGTHS / 5000
    scattered = mixed * random.normal(1, 0.06, (count, 1)) + random.normal(0, 0.03, (count, 1))
    return scattered + random.normal(0, 0.0005, mixed.shape), (100 * protein).round(1)


def vectors() -> tuple[Floats, Integers]:
    """Directions in 64 dimensions, and their topics. Each topic has three themes."""
    random = np.random.default_rng(0)
    themes = np.repeat(random.normal(size=(4, 64)), 3, axis=0) + 0.7 * random.normal(size=(12, 64))
    theme = random.integers(12, size=360)
    points = themes[theme] + 1.1 * random.normal(size=(len(theme), 64))
    return points / np.linalg.norm(points, axis=1, keepdims=True), theme // 3


def counts() -> tuple[Floats, Integers]:
    """Of 300 genes in 600 cells, and the cells' types. Each of five types raises twelve genes of its own."""
    random = np.random.default_rng(0)
    types = random.choice(5, 600, p=[0.35, 0.25, 0.2, 0.13, 0.07])
    rates = np.tile(random.lognormal(-0.7, 1.2, 300), (5, 1))
    for own, raised in zip(rates, random.permutation(300)[:60].reshape(5, 12), strict=True):
        own[raised] = (own[raised] + 0.3) * random.uniform(3, 8, 12)
    expected = rates[types] * random.lognormal(0, 0.4, (len(types), 1))
    return random.poisson(expected * random.gamma(4, 1 / 4, expected.shape)).astype(float), types


def travel_times() -> tuple[Floats, Integers]:
    """Minutes between 30 towns, and their regions. No road is straight, so no map fits them exactly."""
    random, region = np.random.default_rng(0), np.repeat(np.arange(3), 10)
    places = np.array([[0, 0], [110, 20], [45, 85]])[region] + random.normal(0, 19, (len(region), 2))
    straight = np.linalg.norm(places[:, None] - places, axis=2)
    times = np.triu(3 + straight * random.uniform(1, 1.2, straight.shape), 1).round()
    return times + times.T, region
