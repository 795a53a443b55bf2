"""The left pane: the data, the method and its parameters."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from dash import get_relative_path, html

from eigenlens.analysis.display import AXES, DIMS, SHOW
from eigenlens.analysis.recipes import METHOD, SEED, applicable
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS, SQUARE
from eigenlens.core.messages import Message, listing, message, plural, text
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice, Parameter
from eigenlens.core.result import Plan
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.options import KIND, NOISE, SCALE, SIZE
from eigenlens.data.preprocessing.coded_columns import CODING, lacks_numbers
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.scale import Scale
from eigenlens.data.preprocessing.steps import steps_in
from eigenlens.layouts.components.controls import Node, Option, button, radios, select
from eigenlens.layouts.components.frames import labelled, menu
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.reducers.methods import methods
from eigenlens.reducers.methods.fa.flip import FLIP
from eigenlens.reducers.methods.stored import EMBEDDING
from eigenlens.server.url_state import (
    OF_THE_KIND,
    OF_THE_METHOD,
    OF_THE_READING,
    OPEN,
    ROLE_KEYS,
    VIEW,
    UrlState,
)

ALWAYS_IN_SIGHT = ("iris", "digits", "swiss_roll", "wine")
MOST_GUESTS = 3
"""With more tiles than these, the gallery would need a third row."""
NO_ROWS = message("The greyed methods need the rows’ own values, which this table does not hold.")
NO_NUMBERS = message("The greyed methods need numbers, or features that you tick in the Data view.")
SETTLED_BY_KIND = {"distances": ("metric", "via"), "correlations": ("correlation",)}
"""The parameters that leave nothing to choose for these kinds."""
OF_THE_ROWS = ("selected", "point", "find", "omit", "group.*")


@dataclass(frozen=True)
class Tile:
    """A dataset in the gallery."""

    title: Message | str
    help: Message | str


def views(state: UrlState) -> list[Node]:
    return [
        button(str(title), VIEW.name, name, aria_current="page" if name == state.view else None)
        for name, title in VIEW.options.items()
    ]


def gallery(tiles: Mapping[str, Tile], chosen: str) -> html.Div:
    """A few datasets are in sight, the chosen one among them. The rest wait in a menu, undrawn."""
    guests = [name for name in tiles if name not in BUILTINS][:MOST_GUESTS]
    if chosen in tiles and chosen not in (*ALWAYS_IN_SIGHT, *guests):
        guests = [*guests[: MOST_GUESTS - 1], chosen]
    in_sight = dict.fromkeys([*ALWAYS_IN_SIGHT, *(guests or ["circles"])])
    choices = [
        Option(value=name, label=str(tiles[name].title), title=str(tiles[name].help)) for name in in_sight
    ]
    others = [
        html.Div(
            button(str(tile.title), OPEN, name, className="face", title=tile.help),
            style={"--thumbnail": _thumbnail(name)},
        )
        for name, tile in tiles.items()
        if name not in in_sight
    ]
    title = plural("{count} more", "{count} more", len(others))
    group = radios(OPEN, choices, chosen, text("Dataset"), "in-sight")
    # The style sheet hands each radio button its picture, since a label made of components is drawn late.
    pictures = {f"--thumbnail-{place}": _thumbnail(name) for place, name in enumerate(in_sight, 1)}
    return html.Div([group, menu("more-datasets", str(title), others)], className="gallery", style=pictures)


def _thumbnail(name: str) -> str:
    return f'url("{get_relative_path("/api/thumbnail/")}{quote(name)}")'


def size_line(table: Table, plan: Plan) -> str:
    used, total = len(plan.rows), len(table.frame)
    if table.kind == "distances":
        return text("Distances between {count:,} items", count=used)
    if table.kind == "correlations":
        return text("Correlations of {count:,} features", count=used)
    rows = plural("{count:,} row", "{count:,} rows", total)
    features = plural("{count:,} feature", "{count:,} features", len(plan.features))
    if used == total:
        return text("{rows} × {features}", rows=rows, features=features)
    return text("{used:,} of {rows} × {features}", used=used, rows=rows, features=features)


def size(state: UrlState, table: Table | None, plan: Plan | None, varied: Collection[str]) -> list[Node]:
    scale = plan.settings[SCALE.name] if plan else state.options.get(SCALE.name, "")
    options = SCALE.options if scale in SCALE.options else {scale: SCALE.label, **SCALE.options}
    line, about = (
        size_line(table, plan) if table and plan else "",
        text("Choose the columns and prepare them"),
    )
    return [
        html.Span(button(line, VIEW.name, "data", className="link", title=about) if line else None),
        None
        if SCALE.name in varied or state.kind in SQUARE or (plan and CODING.name in plan.settings)
        else select(state.prefix + SCALE.name, options, scale, SCALE.label, title=SCALE.help),
        kind_choice(state, "size") if state.kind != "measurements" or KIND.name in state.options else None,
        _steps_before_scaling(plan),
        *_toy_controls(state),
    ]


def kind_choice(state: UrlState, place: str) -> html.Div:
    kind = state.options.get(KIND.name, state.kind)
    clears, about = (*OF_THE_KIND, *ROLE_KEYS, *OF_THE_READING), KINDS[state.kind].help
    control = select(KIND.name, KIND.options, kind, KIND.label, clears, place=place, title=about)
    return labelled(KIND.label, control, "inline kind")


def _steps_before_scaling(plan: Plan | None) -> html.P | None:
    """They are set in the Data view. Unsaid here, they would be forgotten."""
    used = plan.settings if plan else Settings()
    parameters = (step.parameter for step in steps_in(used) if step not in (Fill, Scale))
    steps = [each.described(used[each.name]) for each in parameters]
    said = text("Before scaling: {steps}", steps=listing(steps))
    return html.P(said, className="prepared") if steps else None


def _toy_controls(state: UrlState) -> list[Node]:
    builtin = BUILTINS.get(state.dataset)
    usual = builtin.options if builtin else {}
    return [
        parameter_control(
            each, state.options.get(each.name), usual[each.name], clears=OF_THE_ROWS if each is SIZE else ()
        )
        for each in (SIZE, NOISE)
        if each.name in usual
    ]


def why_not(method: Method, state: UrlState) -> Message | None:
    """Why the method cannot take the link's table, if it cannot."""
    wordy = not method.coding and state.table is not None and lacks_numbers(state.table, state.options)
    return method.refusal(state.kind) or (NO_NUMBERS if wordy else None)


def method_choices(state: UrlState) -> list[Node]:
    key, clears = state.prefix + METHOD.name, [state.prefix + each for each in OF_THE_METHOD]
    if state.display.raw:
        # The raw columns look alike under every method, so the click would seem to do nothing.
        clears += [SHOW.name, DIMS.name]
    choices = []
    for name, each in methods().items():
        if each.suits and each is not state.method and not (state.table and each.suits(state.table)):
            continue
        reason = why_not(each, state)
        choices.append(
            Option(value=name, label=str(each.title), title=str(reason or each.help), disabled=bool(reason))
        )
    why = str(NO_ROWS if state.kind in SQUARE else NO_NUMBERS)
    return [
        radios(key, choices, state.method.name, METHOD.label, "methods", clears),
        html.P(why, className="help") if any(each["disabled"] for each in choices) else None,
    ]


def adjustable(state: UrlState) -> list[Parameter]:
    """The parameters that the page offers, with `components` after the method's own."""
    method = state.method
    applying = [parameter for parameter in method.parameters if not parameter.when]
    with suppress(InputError):
        applying = applicable(method, state.options)
    apart = ("components", FLIP.name, *SETTLED_BY_KIND.get(state.kind, ()))
    own = [_among_stored(state) if each is EMBEDDING else each for each in applying if each.name not in apart]
    count = [parameter for parameter in applying if parameter.name == "components" and method.axes != "map"]
    return [*own, *count, *([SEED] if method.seeded else [])]


def _among_stored(state: UrlState) -> Choice:
    names = {name: message("{name}", name=name) for name in (state.table.embeddings if state.table else ())}
    return Choice(name=EMBEDDING.name, label=EMBEDDING.label, help=EMBEDDING.help, options=names)


def parameters(
    state: UrlState, plan: Plan | None, varied: Collection[str], at_fault: str | None
) -> list[Node]:
    method, used, limits = state.method, plan.settings if plan else {}, plan.limits if plan else {}
    return [
        parameter_control(
            parameter,
            state.options.get(parameter.name),
            used.get(parameter.name),
            limits.get(parameter.name),
            clears=dependants(method, parameter),
            sets=state.pinned,
            at_fault=parameter.name == at_fault,
            prefix=state.prefix,
        )
        for parameter in adjustable(state)
        if parameter.name not in varied
    ]


def about(state: UrlState, plan: Plan | None) -> list[Node]:
    method = state.method
    formula = method.formula(plan.settings) if method.formula and plan else None
    return [
        html.P(formula, className="formula") if formula else None,
        html.P(str(method.help), className="help"),
    ]


def dependants(method: Method, parameter: Parameter) -> list[str]:
    """The keys that may stop applying when this parameter changes."""
    # Fitted anew, the factors may come in another order, and a name must not pass to another one.
    stale = ["name.*", "flip"] if method.axes == "joint" else []
    if parameter.name == "components" and stale:
        return [*AXES, *stale]
    return [*stale, *(other.name for other in method.parameters if parameter.name in other.when)]
