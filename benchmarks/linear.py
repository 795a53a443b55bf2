"""PCA, factor analysis and ICA beside scikit-learn's defaults."""

import warnings
from collections.abc import Iterator

import numpy as np
from harness import Row, fashion, timed
from sklearn.decomposition import PCA, FactorAnalysis, FastICA

import eigenlens

COMPONENTS = 10


def mixed_signals(rows: int, features: int) -> np.ndarray:
    """Another shape and kind of data: heavy-tailed sources, mixed, under noise of unequal sizes."""
    random = np.random.default_rng(0)
    signal = random.laplace(size=(rows, COMPONENTS)) @ random.normal(size=(COMPONENTS, features))
    return signal + random.normal(size=(rows, features)) * random.uniform(1, 6, features)


def ours(values: np.ndarray, method: str, repeats: int = 3) -> tuple[float, eigenlens.Projection]:
    # Raw, since the peers do not standardise either.
    return timed(lambda: eigenlens.project(values, method, COMPONENTS, scale="none", cache=False), repeats)


def pca(values: np.ndarray, name: str, target: float | None) -> Row:
    seconds, found = ours(values, "pca", repeats=9)
    theirs, scores = timed(lambda: PCA(COMPONENTS, random_state=0).fit_transform(values), repeats=9)
    kept = [
        each.var(axis=0).sum() / values.var(axis=0).sum() for each in (found.coordinates.to_numpy(), scores)
    ]
    quality = "variance kept {:.6f} against {:.6f}".format(*kept)
    return Row(f"PCA, {name}", seconds, "scikit-learn", theirs, target, quality)


def log_likelihood(values: np.ndarray, loadings: np.ndarray, noise: np.ndarray) -> float:
    """Per row, of a normal distribution with the covariance ΛΛᵀ + Ψ."""
    implied = loadings @ loadings.T + np.diag(noise)
    trace = np.linalg.solve(implied, np.cov(values.T, bias=True)).trace()
    return -(len(noise) * np.log(2 * np.pi) + np.linalg.slogdet(implied)[1] + trace) / 2


def factor_analysis(values: np.ndarray, name: str, target: float | None) -> Row:
    seconds, found = ours(values, "fa")
    peer, spread = FactorAnalysis(COMPONENTS, random_state=0), values.std(axis=0)
    theirs, _ = timed(lambda: peer.fit_transform(values), repeats=1)
    noise = found.statistics["uniquenesses"].to_numpy() * spread**2
    reached = log_likelihood(values, found.loadings.to_numpy() * spread[:, None], noise)
    peer_reached = log_likelihood(values, peer.components_.T, peer.noise_variance_)
    quality = f"log-likelihood per row {reached:.3f} against {peer_reached:.3f}"
    return Row(f"Factor analysis, {name}", seconds, "scikit-learn", theirs, target, quality)


def contrast(sources: np.ndarray) -> float:
    """What FastICA raises: how far each source's mean log cosh is from a Gaussian's."""
    return np.abs(np.log(np.cosh(sources / sources.std(axis=0))).mean(axis=0) - 0.374567).sum()


def ica(values: np.ndarray, name: str, target: float | None) -> Row:
    seconds, found = ours(values, "ica")
    with warnings.catch_warnings(action="ignore"):
        theirs, sources = timed(lambda: FastICA(COMPONENTS, random_state=0).fit_transform(values), repeats=1)
    quality = f"contrast {contrast(found.coordinates.to_numpy()):.4f} against {contrast(sources):.4f}"
    return Row(f"ICA, {name}", seconds, "scikit-learn", theirs, target, quality)


def measure() -> Iterator[Row]:
    tables = {
        "Fashion-MNIST 20,000 × 784": fashion(20_000),
        "mixed signals 60,000 × 300": mixed_signals(60_000, 300),
    }
    for name, values in tables.items():
        yield pca(values, name, 1 / 1.5)
        yield factor_analysis(values, name, 4)
        yield ica(values, name, 5)
