"""What a step of preprocessing is. Steps need only NumPy, since the command line imports their parameters."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.messages import Listing, Message, listing, message
from eigenlens.core.notes import Remedy
from eigenlens.core.parameters import Parameter
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats, Integers

Setting = TypeVar("Setting", covariant=True)


@dataclass(frozen=True)
class Fitting:
    """What a step may ask and tell while it is fitted."""

    notes: list[Message]
    name_rows: Callable[[NDArray[np.bool_]], Listing]
    saved_features: Collection[str] | None = None
    """Those that a saved analysis ended with."""
    pixels: bool = False
    counts: bool = False


class Step(Generic[Setting]):
    """It runs whenever its setting is not its parameter's default."""

    parameter: ClassVar[Parameter]
    details: ClassVar[tuple[Parameter, ...]] = ()
    """Further parameters, which apply only while it runs."""
    along_rows = False
    """What it makes of one feature depends on the row's others."""
    kept: Integers | None = None
    """The features that it passes on, unless that is all."""

    def __init__(self, settings: Settings, features: Sequence[str]) -> None:
        self.setting: Setting = settings[self.parameter.name]
        self.settings, self.features = settings, features

    @property
    def invertible(self) -> bool:
        """Where it is not, rebuilt rows stay as this step left them."""
        return True

    @property
    def streams(self) -> bool:
        """It can do without having all rows at once, as every step can that learns nothing from them."""
        return type(self).fit_transform is Step.fit_transform

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        return self.transform(values)

    def fit_sparse(self, values: SparseMatrix, fitting: Fitting) -> Values:
        """A step that can keep the zeros out overrides this."""
        without = Remedy(message("Do without it"), Settings({self.parameter.name: None}))
        step = message("“{step}”", step=self.parameter.described(self.setting))
        return self.fit_transform(values.dense(step, (without,)), fitting)

    def transform(self, values: Floats) -> Floats:
        raise NotImplementedError

    def inverse(self, values: Floats, rows: Integers | slice) -> Floats:
        """`rows` says which of the fitted rows these are."""
        return values

    def code(self) -> list[str] | None:
        """The same for the DataFrame `X` of an exported script. With None, the script calls Eigenlens."""
        return None

    def sentence(self) -> Message | None:
        """What was done, for a paper's methods section."""
        raise NotImplementedError

    def passed_on(self, names: Sequence[str]) -> list[str]:
        return list(names) if self.kept is None else [names[place] for place in self.kept.tolist()]

    def named(self, features: NDArray[np.bool_]) -> Listing:
        return listing(self.features[place] for place in np.flatnonzero(features).tolist())
