"""How often ordinary rows fall past the 99% limits of T² and Q, by simulation."""

import numpy as np

from eigenlens.reducers.estimators.control_limits import Model

COMPONENTS, NEW_ROWS, FITTED_IN_ALL = 3, 300, 6000
SHAPES = ((20, 5), (50, 4), (500, 10), (200, 200), (30, 500), (100, 1000))


def false_alarms(rows: int, spreads: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The shares past the limits of T² and of Q: among the fitted rows, and then among new ones."""
    shares = []
    for _ in range(FITTED_IN_ALL // rows):
        fitted, new = np.split(random.normal(size=(rows + NEW_ROWS, len(spreads))) * spreads, [rows])
        model = Model(fitted, COMPONENTS)
        limits = (*model.limits(0.99), *model.new_limits(0.99))
        found = (*model.fitted, *model.distances(new))
        shares.append([(each > limit).mean() for each, limit in zip(found, limits, strict=True)])
    return np.mean(shares, axis=0)


if __name__ == "__main__":
    print("| Rows × features | Spectrum | T², fitted | Q, fitted | T², new | Q, new |\n" + "|---" * 6 + "|")
    for rows, features in SHAPES:
        spectra = {
            "three factors": np.r_[np.array([2, 1.6, 1.2]) * features**0.5, np.ones(features - COMPONENTS)],
            "falling": 1 / np.arange(1, features + 1),
        }
        for name, spreads in spectra.items():
            shares = false_alarms(rows, spreads, np.random.default_rng(0))
            print(f"| {rows} × {features:,} | {name} |", " | ".join(f"{each:.1%}" for each in shares), "|")
