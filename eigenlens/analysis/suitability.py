"""Whether the features suit factor analysis, as a paper reports it."""

from collections.abc import Mapping
from dataclasses import dataclass

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Statistic


@dataclass(frozen=True)
class Suitability:
    kmo: float
    bartlett_p: float
    suggested_factors: int | None
    """By parallel analysis, once that is done."""

    @staticmethod
    def of(statistics: Mapping[str, Statistic]) -> "Suitability | None":
        """None where the tests were not made."""
        kmo, bartlett, suggested = map(statistics.get, ("kmo", "bartlett_p", "suggested_factors"))
        if kmo is None or bartlett is None:
            return None
        return Suitability(kmo.value, bartlett.value, suggested.value if suggested else None)

    @property
    def verdict(self) -> Message:
        p = "< 0.001" if self.bartlett_p < 0.001 else f"= {self.bartlett_p:.3f}"
        tests = message("KMO {kmo:.2f}, Bartlett’s p {p}", kmo=self.kmo, p=p)
        if self.kmo < 0.5 or self.bartlett_p > 0.05:
            return message("The features do not suit factor analysis ({tests}).", tests=tests)
        if self.kmo < 0.7:
            return message("The features barely suit factor analysis ({tests}).", tests=tests)
        return message("The features suit factor analysis ({tests}).", tests=tests)
