"""How features and rows make up the components, in FactoMineR's terms."""

from eigenlens.core.messages import message
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.lengths import ratio


def correlation_table(correlations: Floats) -> dict[str, Statistic]:
    about = message("The correlation of each feature with each component.")
    return {"correlations": Statistic(message("Correlations"), correlations, about, ("feature", "component"))}


def feature_tables(vectors: Floats, squared_cosines: Floats) -> dict[str, Statistic]:
    return {
        "contributions": Statistic(
            message("Contributions (%)"),
            100 * vectors**2,
            message("How much of each component comes from each feature."),
            ("feature", "component"),
        ),
        "squared_cosines": Statistic(
            message("Squared cosines"),
            squared_cosines,
            message("How well each component shows each feature, from 0 to 1."),
            ("feature", "component"),
        ),
    }


def row_tables(squares: Floats, distances: Floats, weights: Floats | float = 1) -> dict[str, Statistic]:
    """From the rows' squared coordinates, and their squared distances from the centre."""
    return {
        "row_contributions": Statistic(
            message("Row contributions (%)"),
            100 * ratio(weights * squares, (weights * squares).sum(axis=0)),
            message("How much of each component’s variance comes from each row."),
            ("row", "component"),
        ),
        "row_squared_cosines": Statistic(
            message("Row squared cosines"),
            ratio(squares, distances[:, None]),
            message("How well each component shows each row, from 0 to 1."),
            ("row", "component"),
        ),
    }
