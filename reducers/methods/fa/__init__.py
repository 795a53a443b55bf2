"""Exploratory factor analysis, as R's `factanal` and `psych::fa` do it."""

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice
from eigenlens.core.settings import Settings
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.fa.factoring import run
from eigenlens.reducers.methods.fa.parallel import parallel_analysis


def formula(settings: Settings) -> str:
    return "R ≈ ΛΦΛᵀ + Ψ" if settings.get("rotation") in ("promax", "oblimin") else "R ≈ ΛΛᵀ + Ψ"


def sentence(settings: Settings) -> Message:
    extractions = {"ml": message("maximum likelihood"), "pa": message("principal axis factoring")}
    rotations = {
        "none": message("no rotation"),
        "varimax": message("varimax rotation with Kaiser normalisation"),
        "promax": message("promax rotation (power 4)"),
        "oblimin": message("direct oblimin rotation"),
    }
    fitted = message(
        "An exploratory factor analysis of the Pearson correlation matrix was fitted by {extraction}, with "
        "{rotation}. Factor scores were estimated by regression.",
        extraction=extractions[settings["extraction"]],
        rotation=rotations[settings["rotation"] if settings["components"] > 1 else "none"],
    )
    if "kmo" not in settings:
        return fitted
    return message(
        "{fitted} The Kaiser–Meyer–Olkin measure was {kmo:.2f}, and Bartlett’s test of sphericity gave "
        "χ²({bartlett_df:.0f}) = {bartlett_chi2:.1f}, {p}.",
        fitted=fitted,
        p="p < .001" if settings["bartlett_p"] < 0.001 else f"p = {settings['bartlett_p']:.3f}",
        **settings,
    )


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
            help=message("Parallel analysis suggests how many to fit."),
        ),
        Choice(
            name="extraction",
            label=message("Extraction"),
            help=message("Principal axis does not assume normal data."),
            default="ml",
            options={"ml": message("Maximum likelihood"), "pa": message("Principal axis")},
        ),
        Choice(
            name="rotation",
            label=message("Rotation"),
            help=message("Promax and oblimin let the factors correlate."),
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
    sentence=sentence,
    formula=formula,
    extras=parallel_analysis,
)
