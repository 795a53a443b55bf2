"""Chooses between the exact kernel matrix and landmarks, and refines the landmarks until they pass."""

from dataclasses import replace

from eigenlens.core.errors import InputError
from eigenlens.core.memory import free_memory, require_memory
from eigenlens.core.messages import message
from eigenlens.core.method import SPARE_COMPONENTS
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.kpca.exact import fit_exact, fit_linear
from eigenlens.reducers.estimators.kpca.kernel_axes import Fit
from eigenlens.reducers.estimators.kpca.kernels import Kernel, sample
from eigenlens.reducers.estimators.kpca.nystrom import PROBES, Approximation, approximate
from eigenlens.reducers.methods.kpca.checks import advice, no_components
from eigenlens.reducers.methods.landmarks import TOLERABLE_ERROR, sound_components

ALWAYS_EXACT_ROWS = 4000
EXACT_IF_NEEDED_ROWS = 20_000
LANDMARKS = (500, 1000, 2000, 4000)
GOOD_ERROR = 0.02
GOOD_AGREEMENT = 0.998
QUICK_WORK, MOST_WORK = 1e11, 4e12
"""In rows × landmarks²: a few seconds, and about a minute."""


def fit_kernel(values: Floats, kernel: Kernel, kept: int, seed: int, report: OnProgress) -> Fit:
    rows, count = len(values), max(kept, SPARE_COMPONENTS)
    if kernel.is_pca:
        require_memory(2 * values.nbytes, message("Use fewer rows or features, or try incremental PCA."))
        if linear := fit_linear(values, kernel.name == "cosine", count, report):
            return linear
        raise no_components(kernel, values)
    require_memory(24 * rows * count, message("Ask for fewer components."))
    if rows > ALWAYS_EXACT_ROWS and kernel.name == "rbf":
        # A wide kernel, near 1 throughout, has all its information in the digits that would be lost.
        kernel = replace(kernel, single=bool(kernel.matrix(sample(values)).mean() < 0.9))
    whole_fits = rows <= EXACT_IF_NEEDED_ROWS and 5 * rows**2 < free_memory()
    found = None
    for landmarks in _ladder(rows, count, whole_fits):
        work = rows * landmarks**2
        if found and work > (QUICK_WORK if _error(found, kept) <= GOOD_ERROR else MOST_WORK):
            break
        found = approximate(values, kernel, count, landmarks, seed, report)
        if _error(found, kept) <= GOOD_ERROR and found.agreement[:kept].min(initial=1) >= GOOD_AGREEMENT:
            return _noted(found, kept)
    if whole_fits and (exact := fit_exact(values, kernel, count, report)):
        note = message("The whole kernel matrix was computed, in single precision: to about five digits.")
        return replace(exact, notes=(note,) if kernel.single else ())
    if found and _error(found, kept) <= TOLERABLE_ERROR:
        return _noted(found, kept)
    problem = message(
        "{rows:,} rows are too many to solve this kernel exactly, and landmarks cannot approximate it to "
        "within {tolerance:.0%}. {advice} Fewer components or rows would help too.",
        rows=rows,
        tolerance=TOLERABLE_ERROR,
        advice=advice(kernel, values),
    )
    raise InputError(problem, "gamma")


def _ladder(rows: int, count: int, whole_fits: bool) -> list[int]:
    if whole_fits and rows <= ALWAYS_EXACT_ROWS:
        return []
    # Past this share of the rows, the whole matrix is the quicker way.
    most = max(LANDMARKS[0], rows / 16 if whole_fits else rows / 2)
    return [landmarks for landmarks in LANDMARKS if 4 * count <= landmarks <= min(most, rows - PROBES - 1)]


def _error(found: Approximation, kept: int) -> float:
    return float(found.errors[:kept].max(initial=0))


def _noted(found: Approximation, kept: int) -> Fit:
    fit, error = found.fit, _error(found, kept)
    notes = [
        message(
            "The kernel matrix of {rows:,} rows was approximated through {landmarks:,} of them (Nyström "
            "landmarks). Checked against its exact rows, the components asked for are off by {error:.2%}.",
            rows=len(fit.coordinates),
            landmarks=fit.landmarks,
            error=error,
        )
    ]
    if (agreement := found.agreement[:kept].min(initial=1)) < GOOD_AGREEMENT:
        notes.append(
            message(
                "Some components have nearly equal eigenvalues, so their directions are uncertain: with half "
                "the landmarks, an axis correlates {agreement:.3f} with the one shown.",
                agreement=agreement,
            )
        )
    sound = fit.coordinates[:, : sound_components(found.errors)]
    return replace(fit, coordinates=sound, error=error, notes=tuple(notes))
