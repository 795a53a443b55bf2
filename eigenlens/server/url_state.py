"""What a link says. The link is the page's whole state: every control writes to it, and all else follows."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

from eigenlens.analysis.recipes import GENERAL, METHOD, method_parameter_names
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, languages, message
from eigenlens.core.method import Method, Preset
from eigenlens.core.parameters import Choice, Name, Number, Parameter, Switch
from eigenlens.core.rows import Rows
from eigenlens.data.options import PREPARATION, READING
from eigenlens.reducers.methods import methods

Changes = Mapping[str, str | None]
"""New values for keys of the link. None drops a key."""
AXES = ("x", "y", "z")
GRID_AXES = (("vary1", "values1"), ("vary2", "values2"), ("vary3", "values3"))


@cache
def presets() -> Mapping[str, tuple[Method, Preset]]:
    return {preset.name: (method, preset) for method in methods().values() for preset in method.presets}


VIEW = Choice(
    name="view",
    label=message("View"),
    help=message("The part of Eigenlens to show."),
    default="explore",
    options={
        "explore": message("Explore"),
        "compare": message("Compare"),
        "grid": message("Grid"),
        "data": message("Data"),
        "learn": message("Learn"),
    },
)
SHOW = Choice(
    name="show",
    label=message("Show"),
    help=message("What the main pane shows."),
    default="projection",
    options={
        "projection": message("Projection"),
        "raw": message("Raw data"),
        "traces": message("Traces"),
        "tables": message("Tables"),
        "rows": message("Selected rows"),
    },
)
DIMS = Choice(
    name="dims",
    label=message("Dimensions"),
    help=message("Flat, or in space."),
    options={"2": message("2D"), "3": message("3D")},
)
EDGES = Switch(name="edges", label=message("Edges"), help=message("Draw the neighbour graph."))
STRETCH = Switch(
    name="stretch", label=message("Stretch the axes"), help=message("Fill the pane. Distances then mislead.")
)
ARROWS = Choice(
    name="arrows",
    label=message("Arrows"),
    help=message("Which way each feature grows."),
    default="none",
    options={"none": message("None"), "biplot": message("Biplot"), "circle": message("Correlation circle")},
)
ELLIPSES = Switch(
    name="ellipses", label=message("95% ellipses"), help=message("Where 95% of a normal group would lie.")
)
NAMES = Switch(name="names", label=message("Point names"), help=message("As many as fit. Zoom in for more."))
CENTRES = Switch(
    name="centres", label=message("Group names"), help=message("At each group’s centre."), default=None
)
SHAPE = Name(name="shape", label=message("Shape"), help=message("A second grouping, of up to eight groups."))
SELECTED = Rows(name="selected", label=message("Selection"), help=message("The selected rows."))
POINT = Number(
    name="point",
    label=message("Row"),
    help=message("The row that is open."),
    minimum=1,
    integer=True,
    slider=(1, 1),
)
REBUILD = Number(
    name="k",
    label=message("Rebuilt from"),
    help=message("How many components rebuild the open row."),
    minimum=1,
    integer=True,
    slider=(1, 64),
)
FIND = Name(name="find", label=message("Find a row"), help=message("By its name, or else its number."))
FIND_FEATURE = "table.find"
GROUP = "group"
"""The scope of the keys that hold the named groups."""
BY_GROUPS = "@groups"
"""The link's `color` that stands for them."""
HIDE = Number(
    name="hide",
    label=message("Hide below"),
    help=message("Leave smaller values blank."),
    default=0,
    minimum=0,
    slider=(0, 1),
)
PRESET = Choice(
    name="preset",
    label=message("Preset"),
    help=message("A ready-made grid."),
    options={name: preset.title for name, (_, preset) in presets().items()},
)
LANGUAGE = Choice(
    name="lang",
    label=message("Language"),
    help=message("The language of the page."),
    options={language: Message(language) for language in languages()},
)
OPEN = "open"
"""Names a table to reopen as it was left. The server answers with the link that this stands for."""
GRID_KEYS = (PRESET.name, *(key for pair in GRID_AXES for key in pair))
_NAMES = (
    "dataset",
    "annotations",
    "color",
    "focus",
    "table",
    "lesson",
    "step",
    *AXES,
    *GRID_KEYS[1:],
)
DISPLAY: tuple[Parameter, ...] = (
    *(VIEW, SHOW, DIMS, EDGES, STRETCH, HIDE, PRESET, LANGUAGE),
    *(ARROWS, ELLIPSES, NAMES, CENTRES, SHAPE, SELECTED, POINT, REBUILD, FIND),
    *(Name(name=name, label=Message(name), help=Message(name)) for name in _NAMES),
)

# What stops making sense when the dataset or the method changes, and so leaves the link.
OF_THE_TABLE = (
    OPEN,
    "annotations",
    "color",
    "focus",
    "selected",
    "point",
    "find",
    "shape",
    "k",
    "group.*",
    "data.*",
    FIND_FEATURE,
    *AXES,
    *(each.name for each in (*READING, *PREPARATION)),
)
OF_THE_METHOD = (*sorted(method_parameter_names()), "seed", "table", "hide", "k", *AXES, *GRID_KEYS)
OF_THE_LESSON = ("lesson", "step", "try.*", "learn.*")


def among(key: str, keys: Iterable[str]) -> bool:
    """One of `keys` may end in `*`, which stands for any ending."""
    return any(key.startswith(each[:-1]) if each.endswith("*") else key == each for each in keys)


def query_of(link: Mapping[str, str]) -> str:
    return f"?{urlencode(link, safe=',')}"


@dataclass
class UrlState:
    link: dict[str, str]
    """As the address spells it, with long lists by their short keys."""
    values: dict[str, str] = field(default_factory=dict)
    """The same with those lists in full."""
    display: dict[str, Any] = field(default_factory=dict)
    """The checked settings that never change a result."""
    options: dict[str, str] = field(default_factory=dict)
    """The recipe's options as the link spells them, a preset's included."""
    ignored: list[str] = field(default_factory=list)
    prefix: str = ""
    """What the controls put before a method's keys, where the view is one part of a link."""
    pinned: dict[str, str] = field(default_factory=dict)
    """What a control writes along with its own key, so that its value never passes to another method."""
    dragging: bool = False
    """A slider is held at this state, which is not in the address yet."""
    problem: InputError | None = None
    """The link's first fault. Its key is left at the default, so that the controls can still be drawn."""

    @property
    def method(self) -> Method:
        return methods()[self.options.get(METHOD.name, METHOD.default)]

    @property
    def preset(self) -> Preset | None:
        method, preset = presets().get(self.display[PRESET.name], (None, None))
        return preset if method is self.method else None

    def scoped(self, scope: str) -> dict[str, str]:
        """The values of the keys `scope.name`, by name. Whoever owns the scope checks them."""
        start = f"{scope}."
        return {key.removeprefix(start): value for key, value in self.values.items() if key.startswith(start)}

    def href(self, **changes: str | None) -> str:
        """A link to this view with these keys set, or dropped where None."""
        return (
            f"?{urlencode({key: value for key, value in (self.link | changes).items() if value is not None})}"
        )


def parse_url(query: str, expand: Callable[[str, str], str] = lambda key, value: value) -> UrlState:
    state = UrlState(dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True)))
    for key, value in state.link.items():
        try:
            state.values[key] = expand(key, value)
        except InputError as error:
            state.problem = state.problem or error
    state.display = {parameter.name: _checked(state, parameter) for parameter in DISPLAY}
    recipe_keys = {parameter.name for parameter in GENERAL} | method_parameter_names()
    for key, value in state.values.items():
        if key in recipe_keys:
            state.options[key] = value
        elif key not in state.display and "." not in key:
            _stray_key(state, key, [*recipe_keys, *state.display])
    if METHOD.name in state.options:
        state.options[METHOD.name] = _checked(state, METHOD)
    if state.display[PRESET.name]:
        state.options.setdefault(METHOD.name, presets()[state.display[PRESET.name]][0].name)
    if state.preset:
        state.options = {name: str(value) for name, value in state.preset.fixed.items()} | state.options
    return state


def _checked(state: UrlState, parameter: Parameter) -> Any:
    try:
        return (
            parameter.parse(state.values[parameter.name])
            if parameter.name in state.values
            else parameter.default
        )
    except InputError as error:
        state.problem = state.problem or error
        return parameter.default


def _stray_key(state: UrlState, key: str, known: list[str]) -> None:
    """A slip of the pen is a fault; what a mail program tacked on is not."""
    if close := difflib.get_close_matches(key.lower(), known, 1, cutoff=0.8):
        problem = message(
            "The link has no setting “{name}”. Did you mean “{close}”?", name=key, close=close[0]
        )
        state.problem = state.problem or InputError(problem, key)
    else:
        state.ignored.append(key)
