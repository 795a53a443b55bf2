"""Exploratory factor analysis, as R's `factanal`, `psych::fa` and `psych::principal` do it."""

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.fa.coefficients import correlations_of
from eigenlens.reducers.methods.fa.factoring import run
from eigenlens.reducers.methods.fa.flip import FLIP
from eigenlens.reducers.methods.fa.parallel import parallel_analysis


def most_factors(data: Prepared, settings: Settings) -> int:
    return min(len(data.rows) - 1, len(data.features) - (settings["extraction"] != "pc"))


def usual_factors(data: Prepared, settings: Settings) -> int:
    """For principal components, Kaiser's rule, as in SPSS."""
    if settings["extraction"] != "pc":
        return min(2, most_factors(data, settings))
    return max(1, int((correlations_of(data, settings["correlation"]).eigenvalues > 1 + 1e-9).sum()))


def formula(settings: Settings) -> str:
    return "R ≈ ΛΦΛᵀ + Ψ" if settings.get("rotation") in ("promax", "oblimin") else "R ≈ ΛΛᵀ + Ψ"


def code(settings: Settings) -> str:
    return """
from eigenlens.estimators import FactorAnalysis
model = FactorAnalysis(
    {components}, rotation="{rotation}", extraction="{extraction}", correlation="{correlation}"
)
coordinates = model.fit_transform(X)
""".format(**settings)


def sentence(settings: Settings) -> Message:
    matrices = {
        "pearson": message("the Pearson correlation matrix"),
        "spearman": message("the Spearman rank correlation matrix"),
        "polychoric": message("the polychoric correlation matrix"),
    }
    extractions = {
        "ml": message("maximum likelihood"),
        "minres": message("minimum residuals"),
        "pa": message("principal axis factoring"),
        "pc": message("principal-component extraction"),
    }
    rotations = {
        "none": message("no rotation"),
        "varimax": message("varimax rotation with Kaiser normalisation"),
        "promax": message("promax rotation (power 4)"),
        "oblimin": message("direct oblimin rotation"),
    }
    given = "observations" in settings
    fitted = message(
        "An exploratory factor analysis of {matrix} was fitted by {extraction}, with {rotation}.",
        matrix=message("the given correlation matrix") if given else matrices[settings["correlation"]],
        extraction=extractions[settings["extraction"]],
        rotation=rotations[settings["rotation"] if settings["components"] > 1 else "none"],
    )
    if not given:
        fitted = message("{fitted} Factor scores were estimated by regression.", fitted=fitted)
    if not {"kmo", "bartlett_p"} <= settings.keys():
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
        Choice(
            name="correlation",
            label=message("Correlation"),
            help=message("Polychoric suits answers on a short scale."),
            default="pearson",
            options={
                "pearson": message("Pearson"),
                "spearman": message("Spearman"),
                "polychoric": message("Polychoric"),
            },
            folded=True,
        ),
        Choice(
            name="extraction",
            label=message("Extraction"),
            help=message("SPSS’s default is principal components."),
            default="ml",
            options={
                "ml": message("Maximum likelihood"),
                "minres": message("Minimum residuals"),
                "pa": message("Principal axis"),
                "pc": message("Principal components"),
            },
        ),
        components_parameter(
            most_factors,
            default=usual_factors,
            label=message("Factors"),
            help=message("Parallel analysis suggests how many to fit."),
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
        FLIP,
    ),
    run=run,
    code=code,
    also_takes=frozenset({"correlations"}),
    pairwise=True,
    sentence=sentence,
    formula=formula,
    extras=parallel_analysis,
)
