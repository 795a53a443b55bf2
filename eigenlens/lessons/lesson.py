"""What a lesson is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.core.recipe import Reading, Recipe, Source
from eigenlens.core.result import Plan
from eigenlens.core.table import Floats, Table
from eigenlens.data.builtin.own_tables import Label, Words, own_table
from eigenlens.figures.colours import Colouring
from eigenlens.figures.common import Figure
from eigenlens.figures.sheet import Panel

if TYPE_CHECKING:
    from eigenlens.lessons.lab import Lab


@dataclass(frozen=True, kw_only=True, eq=False)
class Outline:
    """What a step's controls need to know of its table."""

    plan: Plan
    features: tuple[str, ...]
    """Those that the menus offer: all that vary, or of a very wide table those that vary most."""
    titles: tuple[Message, ...]
    leading: tuple[int, ...]
    """The numbers, from 1, of the few that vary most. The menus start on these."""
    components: int
    """How many components the controls may offer."""
    variance: float
    """The total of the prepared features."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A control whose range or options follow the table."""

    name: str
    fit: Callable[[Outline], Parameter]


@dataclass(frozen=True)
class Measure:
    label: Message
    value: float
    form: str = ".2f"
    unit: str = ""


def made_up(values: Floats, names: Sequence[Words] = (), label: Label | None = None) -> Table:
    numbered = [f"x{number + 1}" for number in range(values.shape[1])]
    return own_table(values, names or numbered, label, scale="none")


@dataclass(frozen=True, eq=False)
class Exhibit:
    """What a step shows, for one setting of its controls."""

    panels: Sequence[Panel]
    measures: Mapping[str, Measure]
    link: Mapping[str, object]
    """The keys of the link that opens the same state in another view."""
    areas: str = ""
    """The panels' places: a word for each row, a letter for each cell. Empty puts them side by side."""
    space: Figure | None = None
    """A figure in 3D, to go before the panels."""
    table: Table | None = None
    """The table that the link opens, where the step made it up. It never holds a student's data."""
    legend: Colouring | None = None
    notes: Sequence[Message] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    show: Callable[[Lab], Exhibit]
    heading: Message
    text: Message
    """True of any table that the step accepts."""
    seen: Message | None = None
    """True of the step's own data only. Of a question, the explanation of its answer."""
    maths: str = ""
    """LaTeX, with no words in it. Each line is set on its own."""
    controls: tuple[Parameter | Fitted, ...]
    cells: tuple[tuple[Number, ...], ...] = ()
    """A matrix for the student to edit."""
    dataset: str | None = None
    any_table: bool = False
    """The student's table may take the place of `dataset`."""
    fewest_features: int = 2
    answers: tuple[Message, ...] = ()
    """With these, the step is a question, and hides its outcome until one is chosen."""
    right: int = 0
    """The number of the right answer, from 1."""

    @property
    def recipe(self) -> Recipe | None:
        """That of its own table."""
        return Recipe(reading=Reading(Source("builtin", self.dataset))) if self.dataset else None

    def parameters(self, outline: Outline | None) -> list[Parameter]:
        """The controls. Those that depend on the table wait for its outline."""
        known = (
            each if isinstance(each, Parameter) else outline and each.fit(outline) for each in self.controls
        )
        return [each for each in known if each]


@dataclass(frozen=True, kw_only=True, eq=False)
class Lesson:
    name: str
    title: Message
    blurb: Message
    steps: tuple[Step, ...]
    cover: tuple[int, int]
    """The step and the panel, both from 1, that stand for it in the index."""
    cover_controls: Mapping[str, str] = field(default_factory=dict)


def step(**parts: Any) -> Callable[[Callable[[Lab], Exhibit]], Step]:
    """Keeps a step's words beside the function that draws its figure."""
    return lambda show: Step(show=show, **parts)


def slider(name: str, label: Message, stops: Iterable[float], default: float) -> Number:
    """Whole stops make a parameter of whole numbers. A default past the last stop yields to it."""
    grid = tuple(stops)
    return Number(
        name=name,
        label=label,
        help=label,
        default=min(default, grid[-1]),
        minimum=grid[0],
        maximum=grid[-1],
        integer=all(isinstance(stop, int) for stop in grid),
        slider=(grid[0], grid[-1]),
        grid=grid,
    )


def evenly(low: float, high: float, count: int) -> list[float]:
    return [round(low + (high - low) * at / count, 6) for at in range(count + 1)]


def decades(first: int, last: int) -> list[float]:
    """Round stops from 10^first to 10^last."""
    inner = [float(f"{digits}e{power}") for power in range(first, last) for digits in (1, 1.5, 2, 3, 4, 5, 7)]
    return [*inner, 10.0**last]


def choice(name: str, label: Message, options: Mapping[str, Message], default: str = "") -> Choice:
    return Choice(name=name, label=label, help=label, options=options, default=default or next(iter(options)))


class FeatureChoice(Choice):
    """Its options are the table's own features, whose names may be long."""


def feature(name: str, label: Message, default: int) -> Fitted:
    """Its value is the feature's number in the outline, from 1."""

    def chooser(outline: Outline) -> FeatureChoice:
        titles = {str(at): title for at, title in enumerate(outline.titles, 1)}
        start = str(outline.leading[:default][-1])
        return FeatureChoice(name=name, label=label, help=label, options=titles, default=start)

    return Fitted(name, chooser)


def fitted_slider(
    name: str, label: Message, stops: Callable[[Outline], Iterable[float]], default: float
) -> Fitted:
    return Fitted(name, lambda outline: slider(name, label, stops(outline), default))


def component(name: str, label: Message, default: int) -> Fitted:
    return fitted_slider(name, label, lambda outline: range(1, outline.components + 1), default)


def angle(default: int, last: int = 180) -> Number:
    return slider("angle", message("Angle in degrees"), range(last + 1), default)


SCALING = choice("scale", message("Scaling"), {"none": message("Raw"), "standard": message("Standardised")})
PAIR = (feature("x", message("Across"), 1), feature("y", message("Up"), 3))
STRETCHED = message("Each axis is stretched to fill its panel.")
