"""Exploratory factor analysis, as R's `factanal` and `psych::fa` do it."""

from eigenlens.core.messages import message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice
from eigenlens.core.settings import Settings
from eigenlens.reducers.common.components import components_parameter
from eigenlens.reducers.fa.analysis import run
from eigenlens.reducers.fa.parallel import parallel_analysis


def formula(settings: Settings) -> str:
    return "R ≈ ΛΦΛᵀ + Ψ" if settings.get("rotation") in ("promax", "oblimin") else "R ≈ ΛΛᵀ + Ψ"


METHOD = Method(
    name="fa",
    title=message("Factor analysis"),
    help=message("Hidden traits that explain why the features correlate."),
    order=40,
    axis=message("Factor {number}"),
    axes="joint",
    parameters=(
        components_parameter(
            lambda data, settings: min(data.values.shape) - 1,
            label=message("Factors"),
            help=message("How many factors to fit. Parallel analysis suggests a number."),
        ),
        Choice(
            name="extraction",
            label=message("Extraction"),
            help=message("Principal axis does not assume that the data are normal."),
            default="ml",
            options={"ml": message("Maximum likelihood"), "pa": message("Principal axis")},
        ),
        Choice(
            name="rotation",
            label=message("Rotation"),
            help=message("Makes the loadings simpler. Promax and oblimin let factors correlate."),
            default="varimax",
            options={
                "none": message("Unrotated"),
                "varimax": message("Varimax"),
                "promax": message("Promax"),
                "oblimin": message("Oblimin"),
            },
        ),
    ),
    run=run,
    formula=formula,
    extras=parallel_analysis,
)
