"""Fisher's linear discriminants, as R's `MASS::lda` finds them."""

from eigenlens.core.messages import message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Number
from eigenlens.core.settings import Settings
from eigenlens.reducers.common.components import components_parameter
from eigenlens.reducers.lda.analysis import default_shrinkage, most_components, run


def formula(settings: Settings) -> str:
    shrinkage = settings.get("shrinkage")
    return f"Bv = λ({1 - shrinkage:.3g} W + {shrinkage:.3g} diag W)v" if shrinkage else "Bv = λWv"


METHOD = Method(
    name="lda",
    title=message("LDA"),
    help=message("The straight axes that best separate the labelled groups."),
    order=80,
    axis=message("LD{number}"),
    axes="nested",
    parameters=(
        components_parameter(most_components, help=message("How many to keep: fewer than there are groups.")),
        Number(
            name="shrinkage",
            label=message("Shrinkage"),
            help=message("Steadies the axes when there are few rows for so many features."),
            default=default_shrinkage,
            minimum=0,
            maximum=1,
            slider=(0, 1),
            grid=(0, 0.1, 0.5, 1),
        ),
    ),
    run=run,
    formula=formula,
)
