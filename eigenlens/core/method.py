"""A method: a name, its parameters and one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from eigenlens.core.coded import Coding
from eigenlens.core.kinds import SQUARE, Kind
from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Number, Parameter
from eigenlens.core.result import OnProgress, Reduction, Statistic, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared, Table

SPARE_COMPONENTS = 10
"""A nested method returns this many components, where they exist, even if fewer were asked for."""
PURPOSES = {
    "groups": message("Tell groups apart"),
    "distances": message("Keep shapes and distances"),
    "categories": message("Map categories and counts"),
    "compression": message("Compress a table"),
}


@dataclass(frozen=True, eq=False)
class Problem:
    data: Prepared
    settings: Settings
    """Every parameter that applies, `components` included, checked and with defaults filled in."""
    seed: int = 0
    report: OnProgress = ignore_progress
    """Call it often in long work: it is also how the work is cancelled."""
    given: frozenset[str] = frozenset()
    """The parameters that the user set. The others hold defaults, which may adapt further."""


@dataclass(frozen=True, kw_only=True)
class Preset:
    """A ready-made grid."""

    name: str
    title: Message
    vary: Mapping[str, tuple[object, ...]]
    fixed: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    title: Message
    help: Message
    """One line on what it is for."""
    order: int
    """Its place among the methods."""
    purpose: str | None = None
    """Its heading in the page's menu, one of `PURPOSES`. A method without one is always in sight."""
    axis: Message
    """The name of a component, with the field {number}."""
    axes: Literal["nested", "joint", "map"]
    """Nested: asking for more leaves the first components as they were. Joint: all are fitted together.
    Map: only the picture as a whole has meaning, so the page's 2D/3D switch sets `components`."""
    parameters: tuple[Parameter, ...]
    """One of them is named `components`."""
    run: Callable[[Problem], Reduction]
    formula: Callable[[Settings], str] | None = None
    """What is computed, in plain Unicode maths. It shows the values of the settings that it is given."""
    code: Callable[[Settings], str | None] | None = None
    """The same in scikit-learn, for an exported script: from the array `X`, and the `label` column if it
    needs that, to `coordinates`. It is given the settings as they turned out, with `seed`, `label`,
    `continuous_label` and the statistics that are single numbers. Users' text must never go into it.
    Where there is none, or it gives another result, the script calls Eigenlens."""
    sentence: Callable[[Settings], Message] | None = None
    """What was done, for a paper's methods section. It is given the same settings as `code`."""
    place: Callable[[Problem, Floats, Floats], Floats] | None = None
    """From a problem, its coordinates and new prepared rows to their coordinates. It stands in for a
    result's `transform` where that would have to carry the whole table."""
    extras: Callable[[Problem], Mapping[str, Statistic]] | None = None
    """Costly statistics, computed when asked for and never before the picture."""
    extras_by_row: bool = False
    """They have a value for every row, so the page leaves them to Python and the workbook."""
    presets: tuple[Preset, ...] = ()
    scale: str | None = None
    """The scaling when the recipe names none, where the method overrules the table's own."""
    also_takes: frozenset[Kind] = frozenset()
    """Distances or correlations. Every method takes the kinds whose columns are features."""
    pairwise: bool = False
    """It can correlate each pair of features over the rows that have both."""
    coding: Callable[[Mapping[str, object], Table], Coding | None] | None = None
    """How it needs categories or counts prepared, under the recipe's options."""
    suits: Callable[[Table], bool] | None = None
    """The page offers it only for these tables."""
    seeded: bool = False
    """The seed changes the picture, so the page offers it."""
    traces: bool = False
    """Its components are worth drawing along the rows, as signals."""
    cost: Message | None = None
    """The name of the value that it reports while it runs."""
    warm_up: Callable[[], None] | None = None
    """Compiles ahead of the first use; the server calls it in the background."""

    def filled_in(self, options: Mapping[str, object], data: Prepared) -> Settings:
        """The parameters that apply, with the defaults for these data where none is given."""
        settings = Settings()
        for each in self.parameters:
            if each.applies(settings):
                value = options[each.name] if each.name in options else each.default_for(data, settings)
                settings = Settings({**settings, each.name: value})
        return settings

    def refusal(self, kind: Kind) -> Message | None:
        """Why it cannot take this kind of table, if it cannot."""
        if kind not in SQUARE or kind in self.also_takes:
            return None
        if kind == "distances":
            return message(
                "{method} needs the rows’ own values, and this table has only their distances.",
                method=self.title,
            )
        return message("{method} needs the rows, and this table has only correlations.", method=self.title)

    def limits(self, data: Prepared, settings: Settings) -> dict[str, float]:
        """The largest value that the data allow, by parameter."""
        numbers = [each for each in self.parameters if isinstance(each, Number) and each.name in settings]
        return {each.name: each.limit(data, settings) for each in numbers if each.limit}

    def axis_names(self, count: int) -> list[str]:
        return [str(self.axis.given(number=number)) for number in range(1, count + 1)]
