"""What a link says. The link is the page's whole state: every control writes to it, and all else follows."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import parse_qsl, urlencode

from eigenlens.analysis.clusters.options import CLUSTER, CLUSTERING
from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import AXES, DISPLAY, NEW_ROWS
from eigenlens.analysis.recipes import GENERAL, METHOD, method_parameter_names
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import Kind
from eigenlens.core.messages import Message, languages, message
from eigenlens.core.method import Method, Preset
from eigenlens.core.parameters import Choice, Name, Number, Parameter
from eigenlens.core.table import Table
from eigenlens.data.options import OBSERVATIONS, OMIT, PREPARATION, READING, STEP_PARAMETERS
from eigenlens.reducers.methods import methods

Changes = Mapping[str, str | None]
"""New values for keys of the link. None drops a key."""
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
FIND_FEATURE = "table.find"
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
_NAMES = ("dataset", "annotations", NEW_ROWS, "lesson", "step", *GRID_KEYS[1:])
OF_THE_PAGE: tuple[Parameter, ...] = (
    *(VIEW, HIDE, PRESET, LANGUAGE),
    *(Name(name=name, label=Message(name), help=Message(name)) for name in _NAMES),
)
# These mean something only on this server, or to this reader.
NOT_OF_THE_ANALYSIS = ("dataset", "annotations", NEW_ROWS, "lesson", "step", LANGUAGE.name)

# What stops making sense when the dataset or the method changes, and so leaves the link.
OF_THE_TABLE = (
    OPEN,
    "annotations",
    NEW_ROWS,
    *("left_out", "level"),
    "color",
    "focus",
    "selected",
    "point",
    "find",
    "shape",
    "supplementary",
    "by",
    "k",
    "group.*",
    *(each.name for each in CLUSTERING),
    f"{CLUSTER}*",
    "name.*",
    "data.*",
    *("rows.sort", "rows.page", "rows.find"),
    "table.*",
    *AXES,
    *(each.name for each in (*READING, *PREPARATION)),
)
OF_THE_METHOD = (*sorted(method_parameter_names()), "seed", "hide", "k", "name.*", *AXES, *GRID_KEYS)
OF_THE_KIND = (METHOD.name, *OF_THE_METHOD, *(each.name for each in (OBSERVATIONS, *STEP_PARAMETERS)))
OF_THE_FILE = (*OF_THE_TABLE, "names", "strongest", "show", "table", METHOD.name, *OF_THE_METHOD)
"""A new file opens on the picture, by the first method of its kind."""
ROLE_KEYS = ("features", "include", "exclude", "label")
OF_THE_READING = (
    OMIT.name,
    *(
        key
        for key in OF_THE_TABLE
        if key not in {"annotations", NEW_ROWS, *(each.name for each in (*READING, *PREPARATION))}
    ),
)
"""Another reading may renumber the rows and rename the columns. Roles are kept where their names are."""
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
    """The same with those lists in full, and without a value that is at fault."""
    display: Display = field(default_factory=Display)
    options: dict[str, str] = field(default_factory=dict)
    """The recipe's options as the link spells them, a preset's included."""
    ignored: list[str] = field(default_factory=list)
    prefix: str = ""
    """What the controls put before a method's keys, where the view is one part of a link."""
    pinned: dict[str, str] = field(default_factory=dict)
    """What a control writes along with its own key, so that its value never passes to another method."""
    table: Table | None = None
    """The link's table, if it had been read when the request came."""
    dragging: bool = False
    """A slider is held at this state, which is not in the address yet."""
    problem: InputError | None = None
    """The link's first fault. Its key is left at the default, so that the controls can still be drawn."""

    @property
    def view(self) -> str:
        return self.values.get(VIEW.name, "explore")

    @property
    def dataset(self) -> str:
        return self.values.get("dataset", "")

    @property
    def annotations(self) -> str:
        return self.values.get("annotations", "")

    @property
    def new_rows(self) -> str:
        return self.values.get(NEW_ROWS, "")

    @property
    def language(self) -> str:
        return self.values.get(LANGUAGE.name, "")

    @property
    def kind(self) -> Kind:
        return self.table.kind if self.table else "measurements"

    @property
    def method(self) -> Method:
        return methods()[self.options.get(METHOD.name, METHOD.default)]

    @property
    def preset(self) -> Preset | None:
        method, preset = presets().get(self.values.get(PRESET.name, ""), (None, None))
        return preset if method is self.method else None

    def scoped(self, scope: str) -> dict[str, str]:
        """The values of the keys `scope.name`, by name. Whoever owns the scope checks them."""
        start = f"{scope}."
        return {key.removeprefix(start): value for key, value in self.values.items() if key.startswith(start)}

    def href(self, **changes: str | None) -> str:
        """A link to this view with these keys set, or dropped where None. One to drop may end in `*`."""
        endings = [key for key in changes if key.endswith("*") and changes[key] is None]
        link = {key: value for key, value in self.link.items() if not among(key, endings)} | changes
        return f"?{urlencode({key: value for key, value in link.items() if value is not None})}"


def parse_url(query: str, expand: Callable[[str, str], str] = lambda key, value: value) -> UrlState:
    state = UrlState(dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True)))
    for key, value in state.link.items():
        try:
            state.values[key] = expand(key, value)
        except InputError as error:
            state.problem = state.problem or error
    checked = {each.name: each for each in (*OF_THE_PAGE, *DISPLAY, METHOD)}
    recipe_keys = {parameter.name for parameter in GENERAL} | method_parameter_names()
    for key in list(state.values):
        if key in checked:
            _check(state, checked[key])
        elif key not in recipe_keys and "." not in key:
            _stray_key(state, key, [*recipe_keys, *checked])
    state.options = {key: value for key, value in state.values.items() if key in recipe_keys}
    others = {*recipe_keys, *state.ignored, *NOT_OF_THE_ANALYSIS}
    state.display = Display.parse({key: value for key, value in state.values.items() if key not in others})
    if preset := state.values.get(PRESET.name):
        state.options.setdefault(METHOD.name, presets()[preset][0].name)
    if state.preset:
        state.options = {name: str(value) for name, value in state.preset.fixed.items()} | state.options
    return state


def _check(state: UrlState, parameter: Parameter) -> None:
    try:
        value = parameter.parse(state.values[parameter.name])
    except InputError as error:
        state.problem = state.problem or error
        del state.values[parameter.name]
    else:
        if isinstance(parameter, Choice):
            state.values[parameter.name] = value


def _stray_key(state: UrlState, key: str, known: list[str]) -> None:
    """A slip of the pen is a fault; what a mail program tacked on is not."""
    if close := difflib.get_close_matches(key.lower(), known, 1, cutoff=0.8):
        problem = message(
            "The link has no setting “{name}”. Did you mean “{close}”?", name=key, close=close[0]
        )
        state.problem = state.problem or InputError(problem, key)
    else:
        state.ignored.append(key)
