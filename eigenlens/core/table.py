"""A table as it was read, and the matrix that is prepared from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.kinds import USUAL_TOP, Kind
from eigenlens.core.messages import Listing, Message, message
from eigenlens.core.notes import Remedy
from eigenlens.core.settings import Settings
from eigenlens.core.short_names import is_long, short_names
from eigenlens.core.sparse import ALL, Places, SparseMatrix, Values

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Role = Literal["feature", "label", "annotation"]
Shared = dict[Hashable, Any]
"""Work that is kept for later runs on the same data, by a key that says what it is."""
Found = TypeVar("Found")


def features_in(roles: Mapping[str, Role]) -> list[str]:
    return [name for name, role in roles.items() if role == "feature"]


def label_in(roles: Mapping[str, Role]) -> str | None:
    return next((name for name, role in roles.items() if role == "label"), None)


def without_role(roles: Mapping[str, Role], dropped: Role) -> dict[str, Role]:
    """The columns that had that role become annotations."""
    return {name: "annotation" if role == dropped else role for name, role in roles.items()}


@dataclass(frozen=True, eq=False)
class SparseColumns:
    matrix: SparseMatrix
    names: pd.Index

    def take(self, rows: Places = ALL, names: Sequence[str] | None = None) -> SparseColumns:
        places = ALL if names is None else self.names.get_indexer(names)
        return SparseColumns(self.matrix.take(rows, places), self.names[places])

    def before(self, frame: pd.DataFrame, what: Message) -> pd.DataFrame:
        """One dense frame of these columns and its own, for `what` needs it."""
        import pandas as pd

        own = pd.DataFrame(self.matrix.dense(what), columns=self.names, copy=False)
        return pd.concat([own, frame.reset_index(drop=True)], axis=1).set_axis(frame.index)


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    frame: pd.DataFrame
    """Uniquely named columns of float64 (gaps are NaN), category (text) or datetime64."""
    sparse: SparseColumns | None = None
    """The first columns of a large sparse table, which `frame` lacks. `column` and `cells` read both."""
    named_rows: bool = False
    """The index holds row names. Otherwise it is the source's own, or counts from 0."""
    roles: Mapping[str, Role]
    """The guessed role of every column, before the recipe's changes."""
    kind: Kind = "measurements"
    wavelengths: Mapping[str, float] = field(default_factory=dict)
    """Of spectra: where each column lies along the curve, if its name says so."""
    texts: frozenset[str] = frozenset()
    """Columns of free text, which name no groups."""
    ignored: tuple[str, ...] = ()
    """Columns of the source that the table does not hold, as the user asked."""
    joined: frozenset[str] = frozenset()
    """Columns that came from a file of annotations."""
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """By column, the numbers that stood for no answer. They are gaps in new rows too."""
    embeddings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Coordinates that came with the file, each with the columns that hold it."""
    reading: Settings = field(default_factory=Settings)
    """The reading options that applied to this source, guessed or given."""
    sheets: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()
    scale: str = "standard"
    """The scaling that suits it, when the recipe names none."""
    image_shape: tuple[int, int] | None = None
    """Set when each row's features are the pixels of an image."""
    sequence: bool = False
    """The rows follow one another, as the samples of a signal do."""
    titles: Mapping[tuple[str, str | None], Message] = field(default_factory=dict)
    """The translatable names of a table of our own, by column and group. Users' names have none."""

    @cached_property
    def dtypes(self) -> dict[str, Any]:
        """Of every column."""
        held = dict.fromkeys(self.sparse.names.tolist() if self.sparse else (), np.dtype(float))
        return held | dict(zip(self.frame.columns.tolist(), self.frame.dtypes.tolist(), strict=True))

    @property
    def size(self) -> int:
        """How many cells are stored."""
        return int(self.frame.size + (self.sparse.matrix.stored.nnz if self.sparse else 0))

    def column(self, name: str) -> pd.Series:
        return self.frame[name] if name in self.frame else self.cells([name])[name]

    def cells(self, names: Sequence[str], rows: Places = ALL) -> pd.DataFrame:
        """Each call may read the whole of a sparse matrix, so ask for several columns at once."""
        frame = self.frame
        if not self.sparse or not (held := [name for name in names if name not in frame]):
            few_rows = isinstance(rows, slice) or len(rows) * frame.shape[1] < len(names) * len(frame)
            return frame.iloc[rows][list(names)] if few_rows else frame[list(names)].iloc[rows]
        if absent := [name for name in held if name not in self.dtypes]:
            raise KeyError(absent)
        beside = frame[[name for name in dict.fromkeys(names) if name in frame]].iloc[rows]
        return self.sparse.take(rows, list(dict.fromkeys(held))).before(beside, message("This"))[list(names)]

    @cached_property
    def size_factors(self) -> Floats:
        """Of counts: each row's total over the median total, and 1 for an empty row."""
        sparse = self.sparse
        totals = sparse.matrix.totals if sparse else self.frame[self.numeric_features].sum(axis=1).to_numpy()
        return np.where(totals > 0, totals / np.median(totals[totals > 0] if totals.any() else 1), 1)

    def dense(self, what: Message) -> Table:
        """With all its columns in `frame`, for `what` needs them there."""
        return replace(self, frame=self.sparse.before(self.frame, what), sparse=None) if self.sparse else self

    @cached_property
    def numbers(self) -> list[str]:
        """The columns that hold numbers."""
        return [name for name, each in self.dtypes.items() if each.kind == "f"]

    @property
    def numeric_features(self) -> list[str]:
        return [name for name in self.numbers if self.roles[name] == "feature"]

    def row_labels(self, rows: Integers) -> pd.Index:
        """Their names, or else their numbers from 1."""
        import pandas as pd

        return self.frame.index[rows].to_flat_index() if self.named_rows else pd.Index(rows + 1)

    def title(self, column: str, group: str | None = None) -> str:
        """The name of a column, or of one of its groups, as the reader is shown it."""
        return str(self.titles.get((column, group), column if group is None else group))

    def short_title(self, feature: str) -> str:
        """For where there is little room. The feature of a category is named “column = category”."""
        if (title := self.title(feature)) != feature or not is_long(feature):
            return title
        column, equals, category = (feature, "", "") if feature in self.roles else feature.partition(" = ")
        return self._short_names.get(column, column) + equals + category

    @cached_property
    def _short_names(self) -> Mapping[str, str]:
        return short_names(tuple(filter(is_long, self.roles)))

    def titled(self, note: Message) -> Message:
        """A note about this table, with titles for the columns that it lists."""

        def shown(value: object) -> object:
            if not isinstance(value, Listing):
                return value
            return replace(value, shown=tuple(self.title(str(each)) for each in value.shown))

        return replace(note, arguments=tuple((field, shown(value)) for field, value in note.arguments))


class Steps(Protocol):
    """A fitted preparation."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the table that it reads."""

    @property
    def categories(self) -> Mapping[str, tuple[str, ...]]:
        """Of those columns that hold text."""

    @property
    def orders(self) -> Mapping[str, tuple[str, ...]]:
        """Of those that hold ordered answers."""

    def apply(self, rows: object) -> Floats:
        """New rows, prepared as the table's were."""

    def undo(self, values: Floats, rows: Integers | slice = ...) -> Floats:
        """The prepared `rows`, or an approximation of them, back in their original units."""

    def code(self) -> list[str] | None:
        """Lines of pandas from `table`, `features`, `categorical` and `ordered` to `X`, if there are any."""

    def sentences(self) -> list[Message]:
        """What was done, for a paper's methods section."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared:
    values: Floats
    """Finite float64, rows × features, in C or Fortran order. Shared, so never written to."""
    rows: Integers
    """The position of each row in the table."""
    features: tuple[str, ...]
    columns: tuple[str, ...] = ()
    """The table's column behind each feature, where there is a table."""
    kind: Kind = "measurements"
    gaps: NDArray[np.bool_] | None = None
    """Which of the values a model filled in, if any."""
    label: str | None = None
    groups: Integers | None = None
    """Each row's index into `group_names`, or -1 for a gap. None unless the label is a grouping."""
    group_names: tuple[str, ...] = ()
    label_values: Floats | None = None
    """A numeric label's value in each row, with NaN for a gap. Set only where `groups` is None."""
    settings: Settings = field(default_factory=Settings)
    """The preparation that was applied, with its defaults filled in."""
    embeddings: Mapping[str, Floats] = field(default_factory=dict)
    """The coordinates of these rows that came with the file."""
    unselected: Prepared | None = None
    """Of counts: the same before the most variable features were chosen and scaled."""
    steps: Steps
    notes: tuple[Message, ...] = ()

    @property
    def matrix(self) -> Values:
        """The `values`, but sparse where they are held so."""
        return self.values

    @property
    def all_features(self) -> Prepared:
        return self.unselected or self

    @cached_property
    def shared(self) -> Shared:
        """Work that serves every run on these data, such as their neighbours, and goes when they do."""
        return {}

    def once(self, key: Hashable, compute: Callable[[], Found]) -> Found:
        if key not in self.shared:
            self.shared[key] = compute()
        return cast(Found, self.shared[key])


def _written_out(data: SparsePrepared) -> Floats:
    remedies = [Remedy(message("Use PCA"), Settings(method="pca"))]
    if len(data.features) > USUAL_TOP:
        keep = message("Keep the {count:,} most variable features", count=USUAL_TOP)
        remedies.insert(0, Remedy(keep, Settings(top=USUAL_TOP)))
    return data.sparse.dense(message("This method"), tuple(remedies))


@dataclass(frozen=True, kw_only=True, eq=False)
class SparsePrepared(Prepared):
    """Its `values` are made only for work that cannot do with the `matrix`."""

    values: Floats = field(init=False, repr=False, default=cast(Floats, cached_property(_written_out)))
    sparse: SparseMatrix

    @property
    def matrix(self) -> SparseMatrix:
        return self.sparse
