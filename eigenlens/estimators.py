"""Eigenlens's fast methods as scikit-learn estimators. They take the array as it is, with no preparation."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import ClassVar, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data

from eigenlens.analysis.compute import check_limits
from eigenlens.analysis.recipes import SEED
from eigenlens.core.method import Problem
from eigenlens.core.notes import warnings_in
from eigenlens.core.result import Plan, Progress, Reduction, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared
from eigenlens.data.preprocessing.pipeline import unprepared
from eigenlens.data.sources import as_matrix
from eigenlens.reducers.estimators.ica import MOST_STEPS, TOLERANCE
from eigenlens.reducers.estimators.kpca.inverse import inverse_map
from eigenlens.reducers.estimators.kpca.kernels import Kernel
from eigenlens.reducers.methods import ica, methods
from eigenlens.reducers.numerics.threads import limiting_threads

__all__ = ["TSNE", "UMAP", "FactorAnalysis", "FastICA", "KernelPCA"]

Count = int | Literal["auto"] | None
Seed = int | np.random.RandomState | None


def _dense(X: ArrayLike) -> object:
    """Refuses a sparse matrix whose zeros would not fit in memory."""
    return as_matrix(X) if issparse(X) else X


class _Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Runs a method, so that its defaults, limits and results are the dashboard's."""

    _method: ClassVar[str]
    _fewest_features = 1
    n_components: Count
    random_state: Seed

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """`y` is not used."""
        least = {"ensure_min_samples": 2, "ensure_min_features": self._fewest_features}
        values = validate_data(self, _dense(X), dtype=np.float64, order="C", copy=True, **least)
        if (values == values[0]).all():
            raise ValueError("All the rows of X are the same, so there is nothing to project.")
        problem = self._problem(values)
        found = self._run(problem)
        self._n_features_out = found.components
        self._coordinates, self._place = found.coordinates[:, : found.components], found.transform
        self.notes_ = [str(note) for note in found.notes]
        for note in warnings_in(found.notes):
            warnings.warn(str(note), stacklevel=2)
        self._keep(problem, found)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return self.fit(X)._coordinates.copy()

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._transform(self._rows(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _rows(self, X: ArrayLike) -> Floats:
        return np.asarray(validate_data(self, _dense(X), dtype=np.float64, reset=False))

    def _transform(self, rows: Floats) -> Floats:
        assert self._place
        return self._place(rows)[:, : self._n_features_out]

    def _options(self) -> Mapping[str, object]:
        """By the method's own names. None leaves one to its default."""
        raise NotImplementedError

    def _keep(self, problem: Problem, found: Reduction) -> None:
        """Sets the fitted attributes."""
        raise NotImplementedError

    def _run(self, problem: Problem) -> Reduction:
        return methods()[self._method].run(problem)

    def _data(self, values: Floats) -> Prepared:
        return unprepared(values)

    def _problem(self, values: Floats) -> Problem:
        method, data = methods()[self._method], self._data(values)
        declared = {each.name: each for each in method.parameters}
        options = {
            **self._options(),
            "components": None if self.n_components == "auto" else self.n_components,
        }
        given = {name: declared[name].parse(value) for name, value in options.items() if value is not None}
        settings = method.filled_in(given, data)
        limits = method.limits(data, settings)
        if self.n_components is None:
            # As many as there are. Since they are not `given`, the method may settle for fewer.
            settings = Settings(settings, components=int(limits["components"]))
        check_limits(method, Plan.of(data, Settings(), settings, limits))
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Problem(data, settings, int(SEED.parse(seed)), given=frozenset(given))


class _Embedding(_Estimator):
    init: str | ArrayLike
    metric: str
    n_jobs: int | None
    verbose: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags

    def _options(self) -> Mapping[str, object]:
        return {} if self.metric == "precomputed" else {"metric": self.metric}

    def _data(self, values: Floats) -> Prepared:
        if self.metric != "precomputed":
            return super()._data(values)
        check_non_negative(values, 'metric="precomputed"')
        if values.shape != values.T.shape or not np.allclose(values, values.T):
            raise ValueError('With metric="precomputed", X must be a square, symmetric matrix of distances.')
        return replace(super()._data(values), kind="distances")

    def _run(self, problem: Problem) -> Reduction:
        with limiting_threads(self.n_jobs and effective_n_jobs(self.n_jobs)):
            problem = replace(problem, report=_Log() if self.verbose else ignore_progress)
            start = Settings(problem.settings, init=self._start(problem))
            return super()._run(replace(problem, settings=start))

    def _start(self, problem: Problem) -> str | Floats:
        shape = len(problem.data.rows), problem.settings["components"]
        if not isinstance(self.init, str):
            start = np.asarray(check_array(self.init, dtype=np.float64, input_name="init"))
            if start.shape != shape or (start == start[0]).all():
                raise ValueError(f"init must hold points that differ, in an array of the shape {shape}.")
            return start
        if self.init == "spectral":
            spectral, given = methods()["spectral"], {"components": shape[1]}
            given |= {"metric": problem.settings["metric"]}
            asked = replace(problem, settings=spectral.filled_in(given, problem.data), given=frozenset())
            return spectral.run(asked).coordinates[:, : shape[1]]
        if self.init not in ("pca", "random"):
            raise ValueError(f'init must be "pca", "random", "spectral" or an array, not {self.init!r}.')
        return self.init

    def _keep(self, problem: Problem, found: Reduction) -> None:
        self.embedding_, self._fitted = self._coordinates, problem

    def _transform(self, rows: Floats) -> Floats:
        if self._fitted.data.kind == "distances":
            raise ValueError('With metric="precomputed", new rows cannot be placed.')
        place = methods()[self._method].place
        assert place
        return place(self._fitted, self.embedding_, rows)


class _Log:
    """Prints each stage as it begins."""

    last = ""

    def __call__(self, progress: Progress) -> None:
        if (stage := str(progress.stage)) != self.last:
            print(stage)
        self.last = stage


class TSNE(_Embedding):
    """t-SNE. `perplexity` is 30, or less for a small table. Sets `embedding_` and `kl_divergence_`."""

    _method = "tsne"

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float | None = None,
        early_exaggeration: float = 12.0,
        learning_rate: float | str = "auto",
        max_iter: int = 500,
        metric: str = "euclidean",
        init: str | ArrayLike = "pca",
        verbose: int = 0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components, self.perplexity, self.early_exaggeration = (
            n_components,
            perplexity,
            early_exaggeration,
        )
        self.learning_rate, self.max_iter, self.metric, self.init = learning_rate, max_iter, metric, init
        self.verbose, self.random_state, self.n_jobs = verbose, random_state, n_jobs

    def _options(self) -> Mapping[str, object]:
        return {
            **super()._options(),
            "perplexity": self.perplexity,
            "exaggeration": self.early_exaggeration,
            "learning_rate": None if self.learning_rate == "auto" else self.learning_rate,
            "iterations": self.max_iter,
        }

    def _keep(self, problem: Problem, found: Reduction) -> None:
        super()._keep(problem, found)
        self.kl_divergence_ = found.statistics["kl_divergence"].value
        self.learning_rate_, self.n_iter_ = problem.settings["learning_rate"], problem.settings["iterations"]


class UMAP(_Embedding):
    """UMAP. `n_neighbors` is 15, or less for a small table. Sets `embedding_`."""

    _method = "umap"

    def __init__(
        self,
        n_neighbors: int | None = None,
        n_components: int = 2,
        metric: str = "euclidean",
        *,
        n_epochs: int | None = None,
        init: str | ArrayLike = "pca",
        min_dist: float = 0.1,
        spread: float = 1.0,
        verbose: int = 0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors, self.n_components, self.metric = n_neighbors, n_components, metric
        self.n_epochs, self.init, self.min_dist, self.spread = n_epochs, init, min_dist, spread
        self.verbose, self.random_state, self.n_jobs = verbose, random_state, n_jobs

    def _options(self) -> Mapping[str, object]:
        spread = check_scalar(self.spread, "spread", Real, min_val=1e-9, max_val=1e9)
        min_dist = check_scalar(self.min_dist, "min_dist", Real, min_val=0, max_val=spread)
        own = {"neighbors": self.n_neighbors, "iterations": self.n_epochs, "min_dist": min_dist / spread}
        return {**super()._options(), **own}

    def _run(self, problem: Problem) -> Reduction:
        # UMAP's curve depends on distances only through d / spread, so the spread is the picture's unit.
        found = super()._run(problem)
        return replace(found, coordinates=found.coordinates * self.spread)


class KernelPCA(_Estimator):
    """Kernel PCA. `gamma` follows the data. Sets `eigenvalues_`, `eigenvectors_` and `gamma_`."""

    _method = "kpca"

    def __init__(
        self,
        n_components: Count = "auto",
        *,
        kernel: str = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        alpha: float = 0.1,
        fit_inverse_transform: bool = False,
        random_state: Seed = 0,
    ) -> None:
        self.n_components, self.kernel, self.gamma, self.degree = n_components, kernel, gamma, degree
        self.coef0, self.alpha, self.fit_inverse_transform = coef0, alpha, fit_inverse_transform
        self.random_state = random_state

    @available_if(lambda self: self.fit_inverse_transform)  # type: ignore[untyped-decorator]
    def inverse_transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "_inverse")
        return self._inverse(check_array(X, dtype=np.float64))

    def _options(self) -> Mapping[str, object]:
        return {name: getattr(self, name) for name in ("kernel", "gamma", "degree", "coef0", "alpha")}

    def _keep(self, problem: Problem, found: Reduction) -> None:
        assert found.spectrum
        self.eigenvalues_, self.gamma_ = (
            found.spectrum.values[: found.components],
            problem.settings.get("gamma"),
        )
        self.eigenvectors_ = self._coordinates / np.sqrt(self.eigenvalues_)
        if self.fit_inverse_transform:
            kernel = Kernel.of(problem.settings)
            self._inverse = inverse_map(problem.data.values, self._coordinates, kernel, self.alpha)


class FastICA(_Estimator):
    """ICA. Sets `components_` (the unmixing matrix), `mixing_`, `mean_` and `n_iter_`."""

    _method = "ica"

    def __init__(
        self,
        n_components: Count = "auto",
        *,
        whiten: str = "unit-variance",
        fun: str = "logcosh",
        max_iter: int = MOST_STEPS,
        tol: float = TOLERANCE,
        random_state: Seed = 0,
    ) -> None:
        self.n_components, self.whiten, self.fun = n_components, whiten, fun
        self.max_iter, self.tol, self.random_state = max_iter, tol, random_state

    def inverse_transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(check_array(X, dtype=np.float64) @ self.mixing_.T + self.mean_)

    def _options(self) -> Mapping[str, object]:
        return {"contrast": self.fun}

    def _run(self, problem: Problem) -> Reduction:
        if self.whiten != "unit-variance":
            raise ValueError(f'whiten must be "unit-variance", not {self.whiten!r}.')
        most_steps = check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        return ica.run(problem, most_steps, check_scalar(self.tol, "tol", Real, min_val=0))

    def _keep(self, problem: Problem, found: Reduction) -> None:
        assert found.loadings is not None
        self.components_, self.mixing_ = found.statistics["unmixing"].value.T, found.loadings
        self.mean_, self.n_iter_ = problem.data.values.mean(axis=0), found.statistics["iterations"].value


class FactorAnalysis(_Estimator):
    """Factor analysis. Sets `components_`, `noise_variance_` and `mean_` in the units of the data, and
    `loadings_` (features × factors) in those of standardised data."""

    _method, _fewest_features = "fa", 2

    def __init__(
        self,
        n_components: Count = "auto",
        *,
        rotation: str | None = "varimax",
        extraction: str = "ml",
        correlation: str = "pearson",
        random_state: Seed = 0,
    ) -> None:
        self.n_components, self.rotation, self.extraction = n_components, rotation, extraction
        self.correlation, self.random_state = correlation, random_state

    def get_covariance(self) -> Floats:
        """That which the model implies."""
        check_is_fitted(self)
        return np.asarray(self._root @ self._root.T + np.diag(self._noise))

    def get_precision(self) -> Floats:
        return np.linalg.inv(self.get_covariance())

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log-likelihood. No matrix of features × features is formed."""
        check_is_fitted(self)
        deviations = np.sqrt(self._noise)
        rows = (self._rows(X) - self.mean_) / deviations
        axes, lengths, _ = np.linalg.svd(self._root / deviations[:, None], full_matrices=False)
        along = rows @ axes
        squares = ((rows - along @ axes.T) ** 2).sum(axis=1) + along**2 @ (1 / (1 + lengths**2))
        return np.asarray(-(squares + np.log(2 * np.pi * self._noise).sum() + np.log1p(lengths**2).sum()) / 2)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log-likelihood."""
        return float(self.score_samples(X).mean())

    def _options(self) -> Mapping[str, object]:
        return {
            "rotation": self.rotation or "none",
            "extraction": self.extraction,
            "correlation": self.correlation,
        }

    def _keep(self, problem: Problem, found: Reduction) -> None:
        assert found.loadings is not None
        values, self.loadings_ = problem.data.values, found.loadings
        self.mean_, variances = values.mean(axis=0), values.var(axis=0)
        self.components_ = found.loadings.T * np.sqrt(variances)
        self.noise_variance_ = found.statistics["uniquenesses"].value * variances
        # A constant feature has no noise, and gets scikit-learn's floor.
        self._noise = np.maximum(self.noise_variance_, 1e-12 * np.where(variances > 0, variances, 1))
        self._root = self.components_.T
        if oblique := found.statistics.get("factor_correlations"):
            self._root = self._root @ np.linalg.cholesky(oblique.value)
