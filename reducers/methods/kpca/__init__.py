"""Kernel PCA: the principal axes of the rows in a kernel's feature space."""

from functools import partial

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Method, Preset, Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import OnProgress, Reduction, Spectrum, Statistic, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared
from eigenlens.reducers.estimators.kpca.inverse import inverse_map
from eigenlens.reducers.estimators.kpca.kernel_axes import Fit
from eigenlens.reducers.estimators.kpca.kernels import Kernel, suitable_gamma
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.kpca import checks
from eigenlens.reducers.methods.kpca.solver import ALWAYS_EXACT_ROWS, fit_kernel
from eigenlens.reducers.methods.landmarks import landmark_statistics
from eigenlens.reducers.methods.via import VIA, VIA_COMPONENTS, as_reduced, with_via
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes
from eigenlens.reducers.numerics.linear import signs

MOST_COMPONENTS_OF_LARGE_TABLES = 250


def run(problem: Problem) -> Reduction:
    values, kernel, asked = problem.data.values, Kernel.of(problem.settings), problem.settings["components"]
    fit = _fit(values, kernel, asked, problem.seed, problem.report, insist="components" in problem.given)
    found = fit.coordinates.shape[1]
    kept, flips = min(asked, found), signs(fit.coordinates)
    coordinates = fit.coordinates * flips
    shares = None if kernel.indefinite else fit.eigenvalues / max(fit.trace, fit.eigenvalues.sum())
    return Reduction(
        coordinates=coordinates,
        kept=kept,
        summary=_summary(kept, fit.eigenvalues, shares),
        axis_shares=None if shares is None else shares[:found],
        spectrum=Spectrum(title=message("Eigenvalue"), values=fit.eigenvalues, shares=shares),
        statistics=_statistics(fit),
        notes=(*fit.notes, *checks.remarks(kernel, values, fit.trace)),
        transform=fit.place.scaled(flips),
        reconstruct=partial(_reconstruct, kernel, problem.settings["alpha"], problem.seed, coordinates),
    )


def _fit(values: Floats, kernel: Kernel, count: int, seed: int, report: OnProgress, insist: bool) -> Fit:
    refuse_extreme_sizes(values)
    checks.refuse_overflow(kernel, values)
    fit = fit_kernel(values, kernel, count, seed, report)
    found = fit.coordinates.shape[1]
    if not found:
        raise checks.no_components(kernel, values)
    if insist and found < count:
        problem = plural(
            "Here this kernel has {count} positive eigenvalue, so it cannot give {asked} components.",
            "Here this kernel has {count} positive eigenvalues, so it cannot give {asked} components.",
            found,
            asked=count,
        )
        raise InputError(problem, "components")
    return fit


def _reconstruct(
    kernel: Kernel, alpha: float, seed: int, coordinates: Floats, values: Floats, count: int
) -> Floats:
    if count > coordinates.shape[1]:
        coordinates = _fit(values, kernel, count, seed, ignore_progress, insist=True).coordinates
    return inverse_map(values, coordinates[:, :count], kernel, alpha)(coordinates[:, :count])


def _summary(kept: int, eigenvalues: Floats, shares: Floats | None) -> Message:
    if shares is None:
        return message(
            "The axes follow the kernel’s largest positive eigenvalues, starting from {largest:.3g}.",
            largest=float(eigenvalues[0]),
        )
    return plural(
        "The first component keeps {share:.1%} of the variance in the kernel’s feature space.",
        "The first {count} components keep {share:.1%} of the variance in the kernel’s feature space.",
        kept,
        share=float(shares[:kept].sum()),
    )


def _statistics(fit: Fit) -> dict[str, Statistic]:
    found = {
        "trace": Statistic(
            message("Trace"), fit.trace, message("The sum of all eigenvalues of the centred kernel matrix.")
        )
    }
    if fit.landmarks:
        found |= landmark_statistics(fit.landmarks, fit.error or 0)
    return found


def _most_components(data: Prepared, settings: Settings) -> int:
    rows = len(data.rows)
    if Kernel.of(settings).is_pca:
        return int(min(rows - 1, settings.get(VIA_COMPONENTS.name) or len(data.features)))
    return int(rows - 1 if rows <= ALWAYS_EXACT_ROWS else MOST_COMPONENTS_OF_LARGE_TABLES)


def formula(settings: Settings) -> str:
    kernel = Kernel.of(settings)
    gamma = "" if kernel.gamma == 1 else f"{kernel.gamma:g}"
    inner = f"{gamma} x·z {'−' if kernel.coef0 < 0 else '+'} {abs(kernel.coef0):g}".lstrip()
    return {
        "linear": "x·z",
        "poly": f"({inner}){str(kernel.degree).translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}",
        "rbf": f"exp(−{gamma}‖x − z‖²)",
        "sigmoid": f"tanh({inner})",
        "cosine": "x·z / (‖x‖ ‖z‖)",
    }[kernel.name]


def code(settings: Settings) -> str | None:
    if "landmarks" in settings:
        return None
    numbers = "".join(
        f", {name}={settings[name]}" for name in ("gamma", "degree", "coef0") if name in settings
    )
    return f"""
from sklearn.decomposition import KernelPCA
model = KernelPCA({settings["components"]}, kernel="{settings["kernel"]}"{numbers}, random_state=0)
coordinates = model.fit_transform(X)
"""


def sentence(settings: Settings) -> Message:
    return message(
        "Kernel principal component analysis (Schölkopf, Smola and Müller, 1998) was applied, with the "
        "kernel k(x, z) = {kernel}.",
        kernel=formula(settings),
    )


ON_THE_TABLE = Method(
    name="kpca",
    title=message("Kernel PCA"),
    help=message("PCA through a kernel, which can straighten curved structure."),
    order=20,
    axis=message("KPC{number}"),
    axes="nested",
    parameters=(
        Choice(
            name="kernel",
            label=message("Kernel"),
            help=message("How the likeness of two rows is measured."),
            default="rbf",
            options={
                "linear": message("Linear"),
                "poly": message("Poly"),
                "rbf": message("RBF"),
                "sigmoid": message("Sigmoid"),
                "cosine": message("Cosine"),
            },
        ),
        VIA,
        VIA_COMPONENTS,
        Number(
            name="gamma",
            label=message("Gamma"),
            help=message("Larger bends more. The default fits the data."),
            default=lambda data, settings: suitable_gamma(
                settings["kernel"], as_reduced(data, settings).values
            ),
            when={"kernel": ("poly", "rbf", "sigmoid")},
            minimum=0,
            above_minimum=True,
            slider=(1e-5, 100),
            log=True,
            grid=(0.001, 0.01, 0.1, 1),
        ),
        Number(
            name="degree",
            label=message("Degree"),
            help=message("The highest power of the features."),
            default=3,
            when={"kernel": ("poly",)},
            minimum=1,
            maximum=50,
            integer=True,
            slider=(1, 10),
            grid=(2, 3, 5, 10),
        ),
        Number(
            name="coef0",
            label=message("Coef0"),
            help=message("The constant r added to γ x·z."),
            default=1.0,
            when={"kernel": ("poly", "sigmoid")},
            minimum=-1e6,
            maximum=1e6,
            slider=(-2, 10),
            grid=(0, 0.1, 1, 10),
            folded=True,
        ),
        components_parameter(_most_components, folded=True),
        Number(
            name="alpha",
            label=message("Ridge alpha"),
            help=message("Smooths the rebuilt table, not the picture."),
            default=0.1,
            minimum=0,
            above_minimum=True,
            slider=(1e-4, 10),
            log=True,
            grid=(0.001, 0.01, 0.1, 1),
            folded=True,
        ),
    ),
    run=run,
    code=code,
    sentence=sentence,
    formula=formula,
    presets=(
        Preset(
            name="kpca-kernels",
            title=message("Four kernels"),
            vary={"kernel": ("linear", "poly", "rbf", "sigmoid")},
        ),
        Preset(
            name="kpca-poly",
            title=message("Polynomial kernel"),
            vary={"degree": (3, 10), "gamma": (1, 10), "coef0": (1, 10)},
            fixed={"kernel": "poly"},
        ),
        Preset(
            name="kpca-rbf",
            title=message("RBF kernel"),
            vary={"gamma": (0.5, 1, 4, 10)},
            fixed={"kernel": "rbf"},
        ),
        Preset(
            name="kpca-sigmoid",
            title=message("Sigmoid kernel"),
            vary={"gamma": (0.01, 0.1, 0.2), "coef0": (0.1, 0.2)},
            fixed={"kernel": "sigmoid"},
        ),
    ),
)
METHOD = with_via(ON_THE_TABLE)
