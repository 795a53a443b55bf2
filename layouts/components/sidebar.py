"""The left pane: the table's size and preparation, and the method's parameters."""

from collections.abc import Collection
from contextlib import suppress

from dash import html

from eigenlens.analysis.display_options import AXES
from eigenlens.analysis.recipes import SEED, applicable
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS, SQUARE
from eigenlens.core.messages import listing, message, plural, text
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice, Parameter
from eigenlens.core.result import Plan
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.options import KIND, NOISE, SCALE, SIZE
from eigenlens.data.preprocessing.coded_columns import CODING
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.scale import Scale
from eigenlens.data.preprocessing.steps import steps_in
from eigenlens.layouts.components.controls import Node, button, select
from eigenlens.layouts.components.frames import labelled
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.reducers.methods.fa.flip import FLIP
from eigenlens.reducers.methods.stored import EMBEDDING
from eigenlens.server.url_state import (
    OF_THE_KIND,
    OF_THE_READING,
    ROLE_KEYS,
    VIEW,
    UrlState,
)

SETTLED_BY_KIND = {"distances": ("metric", "via", "via_components"), "correlations": ("correlation",)}
"""The parameters that leave nothing to choose for these kinds."""
OF_THE_ROWS = ("selected", "point", "find", "omit", "group.*")


def views(state: UrlState) -> list[Node]:
    return [
        button(str(title), VIEW.name, name, aria_current="page" if name == state.view else None)
        for name, title in VIEW.options.items()
    ]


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
        _steps_before_scaling(plan, state.view),
        *_toy_controls(state),
    ]


def kind_choice(state: UrlState, place: str) -> html.Div:
    kind = state.options.get(KIND.name, state.kind)
    clears, about = (*OF_THE_KIND, *ROLE_KEYS, *OF_THE_READING), KINDS[state.kind].help
    control = select(KIND.name, KIND.options, kind, KIND.label, clears, place=place, title=about)
    return labelled(KIND.label, control, "inline kind")


def _steps_before_scaling(plan: Plan | None, view: str) -> html.P | None:
    """They are set in the Data view. Unsaid here, they would be forgotten."""
    used = plan.settings if plan else Settings()
    parameters = (step.parameter for step in steps_in(used) if step not in (Fill, Scale))
    steps = [each.described(used[each.name]) for each in parameters]
    said = text("Before scaling: {steps}", steps=listing(steps))
    if plan and plan.kind == "spectra" and not steps and view != "data":
        prepare = button(text("Crop, SNV, derivatives…"), VIEW.name, "data", className="link prepare")
        return html.P(prepare, className="prepared")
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


def adjustable(state: UrlState) -> list[Parameter]:
    """The parameters that the page offers: the method's own, `components`, and last the folded ones."""
    method = state.method
    applying = [parameter for parameter in method.parameters if not parameter.when]
    with suppress(InputError):
        applying = applicable(method, state.options)
    apart = ("components", FLIP.name, *SETTLED_BY_KIND.get(state.kind, ()))
    own = [_among_stored(state) if each is EMBEDDING else each for each in applying if each.name not in apart]
    count = [parameter for parameter in applying if parameter.name == "components" and method.axes != "map"]
    return sorted([*own, *count, *([SEED] if method.seeded else [])], key=lambda each: each.folded)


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
            folded=parameter.folded,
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
