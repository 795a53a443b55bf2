"""Whether the data suit factor analysis, and how well a model fits. Only figures that apply are given."""

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.estimators.fa.extraction import Extraction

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
P_VALUES = ("bartlett_p", "p_value")


def degrees_of_freedom(features: int, factors: int) -> int:
    return ((features - factors) ** 2 - features - factors) // 2


def fit_statistics(correlations: Correlations, model: Extraction | None) -> dict[str, Statistic]:
    """For correlations that have an inverse. Principal components are no `model` that could be tested."""
    figures, tables = dict[str, float](), dict[str, Statistic]()
    plain, partial = _shared_squares(correlations)
    if plain.sum() > 1e-20:
        figures["kmo"] = float(plain.sum() / (plain + partial).sum())
        adequacy = np.full(len(correlations.mean), np.nan)
        adequacy[correlations.columns] = plain / np.where(plain > 1e-20, plain + partial, np.nan)
        about = message("Each feature’s sampling adequacy: below 0.5, consider leaving it out.")
        tables["msa"] = Statistic(message("MSA"), adequacy, about, ("feature",))
    if correlations.rows:
        figures |= _sphericity(correlations) | (_model_fit(correlations, model) if model else {})
    return tables | {
        name: Statistic(label, figures[name], help, p_value=name in P_VALUES)
        for name, (label, help) in DESCRIPTIONS.items()
        if name in figures
    }


def _shared_squares(correlations: Correlations) -> tuple[Floats, Floats]:
    """Each feature's sums of squared correlations with the others: the plain ones and the partial ones."""
    inverse = correlations.inverse
    assert inverse is not None
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    return _off_diagonal_squares(correlations.held), _off_diagonal_squares(partial)


def _sphericity(correlations: Correlations) -> dict[str, float]:
    from scipy.special import chdtrc

    chi2 = max(0.0, float(-np.log(correlations.eigenvalues).sum() * _effective_rows(correlations, 0)))
    df = correlations.size * (correlations.size - 1) // 2
    return {"bartlett_chi2": chi2, "bartlett_df": df, "bartlett_p": float(chdtrc(df, chi2))}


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
        "p_value": chdtrc(df, chi2),
        "rmsea": np.sqrt(max(0, chi2 / (df * rows) - 1 / (rows - 1))),
        "rmsea_low": rmsea_bound(0.95),
        "rmsea_high": rmsea_bound(0.05),
        "rmsr": np.sqrt(_off_diagonal_squares(correlations.held - loadings @ loadings.T).sum() / (2 * pairs)),
        "bic": chi2 - df * np.log(rows),
    }
    if (room := null_misfit / pairs - 1 / effective_rows) > 0:
        figures["tli"] = (null_misfit / pairs - misfit / df) / room
    return {"df": df} | {name: float(value) for name, value in figures.items() if np.isfinite(value)}


def _effective_rows(correlations: Correlations, factors: int) -> float:
    """Bartlett's correction, which brings the likelihood ratio closer to χ²."""
    return correlations.rows - 1 - (2 * correlations.size + 5) / 6 - 2 * factors / 3


def _off_diagonal_squares(matrix: Floats) -> Floats:
    """By row."""
    squares = matrix**2
    np.fill_diagonal(squares, 0)
    return np.asarray(squares.sum(axis=1))
