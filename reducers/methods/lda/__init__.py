"""Fisher's linear discriminants, as R's `MASS::lda` finds them."""

from dataclasses import replace

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Number
from eigenlens.core.settings import Settings
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.lda.discriminants import (
    default_reduction,
    default_shrinkage,
    most_components,
    run,
)
from eigenlens.reducers.methods.lda.groups import BANDS, LEAST_ROWS_IN_BAND
from eigenlens.reducers.methods.via import VIA_COMPONENTS, VIA_PCA, as_reduced, with_via


def formula(settings: Settings) -> str:
    shrinkage = settings.get("shrinkage")
    return f"Bv = λ({1 - shrinkage:.3g} W + {shrinkage:.3g} diag W)v" if shrinkage else "Bv = λWv"


def code(settings: Settings) -> str | None:
    if settings["shrinkage"]:
        return None  # scikit-learn shrinks towards equal variances, not each feature's own
    bands = ""
    if settings.get("continuous_label"):
        bands = f"""
bands = np.clip(label.count() // {LEAST_ROWS_IN_BAND}, 2, {BANDS})
label = (label.rank() - 0.5) * bands // label.count()  # cut at its quantiles"""
    return f"""
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
{bands}
known, groups = label.notna().to_numpy(), pd.factorize(label.dropna())[0]
model = LinearDiscriminantAnalysis(n_components={settings["components"]}).fit(X[known], groups)
# Each axis gets a variance of 1 within the groups, as in R.
within = model.transform(X[known]) - model.transform(model.means_)[groups]
coordinates = model.transform(X) / within.std(axis=0, ddof=len(model.means_))
"""


def sentence(settings: Settings) -> Message:
    if settings["shrinkage"]:
        return message(
            "Linear discriminant analysis (Fisher, 1936) of the groups in “{label}” was applied, with the "
            "covariance within groups shrunk towards its diagonal by {shrinkage:g}.",
            **settings,
        )
    return message(
        "Linear discriminant analysis (Fisher, 1936) of the groups in “{label}” was applied.", **settings
    )


ON_THE_TABLE = Method(
    name="lda",
    title=message("LDA"),
    help=message("The straight axes that best separate the labelled groups."),
    order=80,
    purpose="groups",
    axis=message("LD{number}"),
    axes="nested",
    parameters=(
        VIA_PCA,
        replace(VIA_COMPONENTS, default=default_reduction, when={"via": ("auto", "pca")}),
        components_parameter(most_components, help=message("How many to keep: fewer than there are groups.")),
        Number(
            name="shrinkage",
            label=message("Shrinkage"),
            help=message("Steadies the axes when features are many."),
            default=lambda data, settings: default_shrinkage(as_reduced(data, settings)),
            minimum=0,
            maximum=1,
            slider=(0, 1),
            grid=(0, 0.1, 0.5, 1),
        ),
    ),
    run=run,
    code=code,
    sentence=sentence,
    formula=formula,
)
METHOD = with_via(ON_THE_TABLE)
