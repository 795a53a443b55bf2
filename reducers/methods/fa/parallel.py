"""Horn's parallel analysis: keep the factors whose eigenvalues beat those of random data."""

from collections.abc import Mapping

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.method import Problem
from eigenlens.core.result import Progress, Statistic
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.fa.coefficients import correlations_of

LEVEL = 0.95
MOST_EXACT_WORK = 1e7


def parallel_analysis(problem: Problem) -> Mapping[str, Statistic]:
    correlations = correlations_of(problem.data, problem.settings["correlation"], problem.report)
    if not correlations.rows:
        return {}
    random = np.random.default_rng(problem.seed)
    freedom, size = correlations.rows - 1, correlations.size
    smaller = min(freedom, size)
    exact = smaller**2 * size <= MOST_EXACT_WORK
    # The eigenvalues of a large random table hardly vary, so few draws serve.
    draws = int(np.clip(20_000 / max(smaller, size / 20), 20, 500))
    spectra = []
    for draw in range(draws):
        problem.report(Progress(message("Drawing random tables"), draw, draws))
        spectra.append((noise_spectrum if exact else large_noise_spectrum)(freedom, size, random))
    threshold = np.quantile(spectra, LEVEL, axis=0)
    threshold = np.pad(threshold, (0, len(correlations.eigenvalues) - smaller))
    beaten = correlations.eigenvalues > threshold
    if exact:
        how = message("The 95th percentile of the eigenvalues of {draws} random tables.", draws=draws)
    else:
        how = message(
            "The 95th percentile of {draws} random spectra, by a large-table approximation.", draws=draws
        )
    return {
        "suggested_factors": Statistic(
            message("Suggested factors"),
            int(beaten.cumprod().sum()),
            message("By parallel analysis: the eigenvalues above those of random data."),
        ),
        "parallel_threshold": Statistic(message("Random data"), threshold, how, ("spectrum",)),
    }


def noise_spectrum(freedom: int, size: int, random: np.random.Generator) -> Floats:
    """The correlations' eigenvalues for normal noise. Bartlett's decomposition saves drawing every row."""
    smaller = min(freedom, size)
    root = np.triu(random.normal(size=(smaller, size)))
    np.fill_diagonal(root, np.sqrt(random.chisquare(freedom - np.arange(smaller))))
    root /= np.linalg.norm(root, axis=0)
    return np.linalg.eigvalsh(root @ root.T)[::-1]


def large_noise_spectrum(freedom: int, size: int, random: np.random.Generator) -> Floats:
    """The covariances' eigenvalues, which large correlation matrices follow (Dumitriu and Edelman, 2002)."""
    from scipy.linalg import eigvalsh_tridiagonal

    smaller, larger = sorted((freedom, size))
    main = random.chisquare(larger - np.arange(smaller))
    beside = random.chisquare(np.arange(smaller - 1, 0, -1))
    values = eigvalsh_tridiagonal(
        main + np.append(0, beside), np.sqrt(main[:-1] * beside), lapack_driver="sterf"
    )
    return np.asarray(values[::-1] * size / values.sum())
