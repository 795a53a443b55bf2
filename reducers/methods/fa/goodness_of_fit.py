"""Whether the data suit factor analysis, and how well a model fits. Only figures that apply are given."""

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.estimators.fa.extraction import Extraction

SALIENT_LOADING = 0.3

DESCRIPTIONS: dict[str, tuple[Message, Message]] = {
    "kmo": (message("KMO"), message("Sampling adequacy: above 0.8 is good, below 0.5 is too low.")),
    "bartlett_chi2": (message("Bartlett’s χ²"), message("Tests whether the features correlate at all.")),
    "bartlett_df": (message("Bartlett’s df"), message("The degrees of freedom of Bartlett’s test.")),
    "bartlett_p": (message("Bartlett’s p"), message("Below 0.05, the features do correlate.")),
    "chi2": (message("χ²"), message("Tests whether this many factors are enough.")),
    "df": (message("df"), message("The model’s degrees of freedom.")),
    "p_value": (message("p"), message("Below 0.05, the factors leave some correlation unexplained.")),
    "rmsea": (message("RMSEA"), message("Misfit per degree of freedom: below 0.06 is good.")),
    "rmsea_low": (message("RMSEA, lower"), message("The lower end of its 90% confidence interval.")),
    "rmsea_high": (message("RMSEA, upper"), message("The upper end of its 90% confidence interval.")),
    "tli": (message("TLI"), message("The Tucker–Lewis index of fit: above 0.95 is good.")),
    "rmsr": (message("RMSR"), message("The typical size of a correlation left unexplained.")),
    "bic": (message("BIC"), message("Among numbers of factors, prefer the one with the lowest.")),
}


def degrees_of_freedom(features: int, factors: int) -> int:
    return ((features - factors) ** 2 - features - factors) // 2


def fit_statistics(correlations: Correlations, extraction: Extraction) -> dict[str, Statistic]:
    """For correlations that have an inverse."""
    figures = {**_suitability(correlations), **_model_fit(correlations, extraction)}
    return {
        name: Statistic(
            label,
            figures[name] if name.endswith("df") else float(figures[name]),
            help,
            p_value=name in ("bartlett_p", "p_value"),
        )
        for name, (label, help) in DESCRIPTIONS.items()
        if name in figures
    }


def cronbach_alphas(correlations: Correlations, deviations: Floats, pattern: Floats) -> Floats:
    """Of the items that load most on each factor, with negative ones reversed. NaN for fewer than two."""
    magnitudes = np.abs(pattern)
    belongs = magnitudes == magnitudes.max(axis=1, keepdims=True).clip(SALIENT_LOADING)
    keys = (np.sign(pattern) * belongs * deviations[:, None] / deviations.max())[correlations.columns]
    items, parts = belongs.sum(axis=0), (keys**2).sum(axis=0)
    whole = (keys * correlations.times(keys)).sum(axis=0)
    alphas, defined = np.full(len(items), np.nan), (items > 1) & (whole > 0)
    np.divide(items * (whole - parts), (items - 1) * whole, out=alphas, where=defined)
    return alphas


def _suitability(correlations: Correlations) -> dict[str, float]:
    from scipy.special import chdtrc

    size, inverse = correlations.size, correlations.inverse
    assert inverse is not None
    plain = _off_diagonal_squares(correlations.held)
    partial = _off_diagonal_squares(inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal())))
    chi2 = max(0, -np.log(correlations.eigenvalues).sum() * _effective_rows(correlations, 0))
    df = size * (size - 1) // 2
    figures = {"bartlett_chi2": chi2, "bartlett_df": df, "bartlett_p": chdtrc(df, chi2)}
    return {"kmo": plain / (plain + partial), **figures} if plain > 1e-20 else figures


def _model_fit(correlations: Correlations, extraction: Extraction) -> dict[str, float]:
    from scipy.special import chdtr, chdtrc, chndtrinc

    loadings, uniquenesses = extraction.loadings, extraction.uniquenesses
    rows, (size, factors) = correlations.rows, loadings.shape
    df, effective_rows = degrees_of_freedom(size, factors), _effective_rows(correlations, factors)
    if df < 0:
        return {}
    if df == 0 or effective_rows <= 0:
        return {"df": df}
    # The implied matrix is diagonal plus low rank, so its inverse and determinant come from a small core.
    weighted = loadings / uniquenesses[:, None]
    core = np.eye(factors) + loadings.T @ weighted
    core_sign, core_log_determinant = np.linalg.slogdet(core)
    if core_sign * np.sign(uniquenesses).prod() <= 0:
        return {"df": df}
    shared = np.linalg.solve(core, weighted.T @ correlations.times(weighted))
    trace = (1 / uniquenesses).sum() - shared.trace()
    null_misfit, pairs = -np.log(correlations.eigenvalues).sum(), size * (size - 1) / 2
    misfit = max(0, np.log(np.abs(uniquenesses)).sum() + core_log_determinant + trace + null_misfit - size)
    chi2 = misfit * effective_rows

    def rmsea_bound(level: float) -> float:
        if chdtr(df, chi2) <= level:
            return 0
        return float(np.sqrt(chndtrinc(chi2, df, level) / (df * (rows - 1))))

    figures = {
        "chi2": chi2,
        "df": df,
        "p_value": chdtrc(df, chi2),
        "rmsea": np.sqrt(max(0, chi2 / (df * rows) - 1 / (rows - 1))),
        "rmsea_low": rmsea_bound(0.95),
        "rmsea_high": rmsea_bound(0.05),
        "rmsr": np.sqrt(_off_diagonal_squares(correlations.held - loadings @ loadings.T) / (2 * pairs)),
        "bic": chi2 - df * np.log(rows),
    }
    if (room := null_misfit / pairs - 1 / effective_rows) > 0:
        figures["tli"] = (null_misfit / pairs - misfit / df) / room
    return {name: value for name, value in figures.items() if np.isfinite(value)}


def _effective_rows(correlations: Correlations, factors: int) -> float:
    """Bartlett's correction, which brings the likelihood ratio closer to χ²."""
    return correlations.rows - 1 - (2 * correlations.size + 5) / 6 - 2 * factors / 3


def _off_diagonal_squares(matrix: Floats) -> float:
    upper = np.triu(matrix, 1)
    return float(2 * np.vdot(upper, upper))
