"""The four scores against scikit-learn and SciPy, and how often the structure check is fooled by noise."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from harness import Row, timed
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.scores.quality import point_errors, score
from eigenlens.analysis.scores.reruns import check_structure
from eigenlens.core.result import ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source

PEER = "scikit-learn and SciPy"


def by_peers(values: np.ndarray, picture: np.ndarray) -> dict[str, float]:
    return {
        "trustworthiness": trustworthiness(values, picture, n_neighbors=10),
        "continuity": trustworthiness(picture, values, n_neighbors=10),
        "distance_correlation": spearmanr(pdist(values), pdist(picture)).statistic,
    }


def against_peers(name: str, values: np.ndarray) -> Iterator[Row]:
    picture, shared = PCA(2).fit_transform(values), {}
    theirs, expected = timed(lambda: by_peers(values, picture), repeats=1)
    first, found = timed(lambda: score(values, picture))
    gap = f"scores differ by at most {max(abs(found.scores[each] - expected[each]) for each in expected):.0e}"
    yield Row(f"Quality scores, {name}", first, PEER, theirs, quality=gap)
    score(values, picture, shared=shared)
    further, _ = timed(lambda: score(values, picture, shared=shared))
    yield Row(f"Quality scores of a further picture, {name}", further, PEER, theirs, quality=gap)


def fading_noise(rows: int, features: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, features)) * 0.7 ** np.arange(features)


def measure() -> Iterator[Row]:
    yield from against_peers("digits", load_digits().data)
    yield from against_peers("5,000 × 20, sampled", fading_noise(5000, 20))


def verdicts_on_noise(tables_of_each_kind: int) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    for seed in range(tables_of_each_kind):
        random = np.random.default_rng(seed)
        for values, options in (
            (random.normal(size=(60, 6)), {}),
            (np.exp(2 * random.normal(size=(40, 4))), {}),
            (random.integers(0, 2, (30, 5)) / 2, {}),
            (random.normal(size=(60, 8)), {"method": "tsne", "perplexity": 2}),
        ):
            recipe, tables = build_recipe(as_source(values), options), TableCache()
            outcomes[
                check_structure(recipe, compute(recipe, tables=tables), ignore_progress, tables).outcome
            ] += 1
    return outcomes


if __name__ == "__main__":
    # The figures that have no peer: at this size the others need terabytes.
    million, kept = fading_noise(1_000_000, 20), {}
    flat = million[:, :2].copy()
    for work in ("Scores of 1,000,000 × 20", "Of a further picture"):
        print(f"{work}: {timed(lambda: score(million, flat, shared=kept), repeats=1)[0]:.1f} s", flush=True)
    seconds, _ = timed(lambda: point_errors(million[:100_000], flat[:100_000]), repeats=1)
    print(f"Each point's error, 100,000 × 20: {seconds:.1f} s", flush=True)
    print("Verdicts on noise:", dict(verdicts_on_noise(50)))
