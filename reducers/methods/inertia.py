"""From principal axes to a result in FactoMineR's terms, for MCA, FAMD and CA alike."""

from collections.abc import Mapping
from dataclasses import dataclass

from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import SPARE_COMPONENTS, Problem
from eigenlens.core.result import Reduction, Spectrum, Statistic
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.components import available_components
from eigenlens.reducers.methods.contributions import feature_tables
from eigenlens.reducers.numerics.axes import Axes
from eigenlens.reducers.numerics.lengths import ratio
from eigenlens.reducers.numerics.linear import LinearMap

AXIS = message("Dim {number}")


@dataclass(frozen=True, eq=False)
class Inertia:
    axes: Axes
    """Their `squares` are inertias: each row weighs its share of the whole."""
    vectors: Floats
    kept: int
    notes: tuple[Message, ...]

    @classmethod
    def of(cls, axes: Axes, problem: Problem) -> "Inertia":
        kept, notes = available_components(problem, axes.rank)
        return cls(axes, axes.vectors[:, : max(kept, SPARE_COMPONENTS)].copy(), kept, notes)

    @property
    def eigenvalues(self) -> Floats:
        return self.axes.squares[: self.vectors.shape[1]]

    @property
    def parts(self) -> Floats:
        """The inertia of each feature along each axis."""
        return self.vectors**2 * self.eigenvalues

    def of_categories(
        self, coordinates: Floats, squared_cosines: Floats | None = None
    ) -> dict[str, Statistic]:
        if squared_cosines is None:
            squared_cosines = ratio(self.parts, self.axes.feature_squares[:, None])
        return {
            "categories": Statistic(
                message("Categories"),
                coordinates,
                message("Where each category lies: on the side of the rows that have it most."),
                ("feature", "component"),
            ),
            **feature_tables(self.vectors, squared_cosines),
        }

    def reduction(
        self, coordinates: Floats, statistics: Mapping[str, Statistic], *notes: Message
    ) -> Reduction:
        rank, shares = self.axes.rank, self.axes.shares
        return Reduction(
            coordinates=coordinates,
            kept=self.kept,
            summary=plural(
                "The first dimension keeps {share:.1%} of the inertia.",
                "The first {count} dimensions keep {share:.1%} of the inertia.",
                self.kept,
                share=float(shares[: self.kept].sum()),
            ),
            axis_shares=shares[: self.vectors.shape[1]],
            spectrum=Spectrum(
                title=message("Eigenvalue"),
                values=self.axes.squares[:rank],
                shares=shares[:rank],
                shares_title=message("Cumulative inertia"),
            ),
            statistics=statistics,
            notes=(*self.notes, *notes),
            transform=LinearMap(self.axes.mean, self.vectors),
        )
