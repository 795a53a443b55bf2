"""One score for each row, by which regions or firms are ranked."""

from eigenlens.core.messages import message
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats


def composite(scores: Floats, variances: Floats, directions: Floats) -> dict[str, Statistic]:
    import pandas as pd

    weights = directions * variances / (variances.sum() or 1)
    total = scores @ weights
    # Rounding must not part the copies of a row.
    ranks = pd.Series(total.round(10)).rank(method="min", ascending=False).to_numpy(int)
    return {
        "composite_weights": Statistic(
            message("Weight in the composite"),
            weights,
            message("Each factor’s part of the explained variance; negative where it counts in reverse."),
            ("component",),
        ),
        "composite": Statistic(
            message("Composite score"),
            total,
            message(
                "The factor scores, weighted by their parts of the explained variance. Unless you flipped "
                "it, each factor counts in the direction in which its loadings sum to more than 0."
            ),
            ("row",),
        ),
        "composite_rank": Statistic(
            message("Rank by composite score"),
            ranks,
            message("1 is the highest. Equal scores share a rank."),
            ("row",),
        ),
    }
