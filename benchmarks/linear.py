"""PCA, factor analysis and ICA beside scikit-learn's defaults."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Row, fashion, timed
from sklearn.decomposition import PCA, FactorAnalysis, FastICA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eigenlens
from eigenlens import estimators

COMPONENTS = 10


def mixed_signals(rows: int, features: int) -> np.ndarray:
    """Another shape and kind of data: heavy-tailed sources, mixed, under noise of unequal sizes."""
    random = np.random.default_rng(0)
    signal = random.laplace(size=(rows, COMPONENTS)) @ random.normal(size=(COMPONENTS, features))
    return signal + random.normal(size=(rows, features)) * random.uniform(1, 6, features)


def ours(
    values: np.ndarray, method: str, repeats: int = 3, scale: str = "none"
) -> tuple[float, eigenlens.Projection]:
    return timed(lambda: eigenlens.project(values, method, COMPONENTS, scale, cache=False), repeats)


def pca(values: np.ndarray, name: str, target: float | None, scale: str = "none") -> Row:
    seconds, found = ours(values, "pca", 9, scale)
    peer = make_pipeline(*[StandardScaler()] * (scale == "standard"), PCA(COMPONENTS, random_state=0))
    theirs, _ = timed(lambda: peer.fit_transform(values), repeats=9)
    kept = found.variance_ratio[:COMPONENTS].sum(), peer[-1].explained_variance_ratio_.sum()
    quality = "variance kept {:.9f} against {:.9f}".format(*kept)
    return Row(f"PCA, {name}", seconds, "scikit-learn", theirs, target, quality)


def wide_factor_analysis(values: np.ndarray) -> Row:
    seconds, _ = timed(lambda: eigenlens.project(values, "fa", cache=False), repeats=1)
    peer = FactorAnalysis(2, random_state=0)
    theirs, _ = timed(lambda: peer.fit_transform(values), repeats=1)
    # The peer's own score would form a matrix of features × features.
    reached = estimators.FactorAnalysis(2).fit(values).score(values), peer.loglike_[-1] / len(values)
    quality = "log-likelihood per row {:,.0f} against {:,.0f}".format(*reached)
    return Row(
        "Factor analysis, {:,} × {:,}".format(*values.shape), seconds, "scikit-learn", theirs, None, quality
    )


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
        yield (unscaled := pca(values, name, 1))
        product, _ = timed(partial(np.matmul, values.T, values), repeats=9)
        yield Row(unscaled.work, unscaled.ours, "XᵀX alone", product)
        yield pca(values, f"{name}, standardised", 1, "standard")
        yield pca(values.astype(np.float32), f"{name}, float32", None)
        yield factor_analysis(values, name, 4)
        yield ica(values, name, 5)
    yield pca(mixed_signals(60, 20_000), "60 × 20,000, standardised", 1, "standard")
    yield wide_factor_analysis(mixed_signals(12, 99_999))
