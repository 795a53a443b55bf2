"""The recipes that a link sets side by side. Panel B's keys are `b.method`, `b.perplexity` and so on."""

from collections.abc import Mapping, Sequence

from eigenlens.analysis.recipes import METHOD, SEED
from eigenlens.callbacks.panel_runs import with_options
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message, text
from eigenlens.data.options import PREPARATION, SCALE
from eigenlens.data.preprocessing.coded_columns import lacks_numbers
from eigenlens.layouts.compare import EDITED_KEY, LETTERS_KEY
from eigenlens.layouts.components.panels import Panel
from eigenlens.layouts.components.parameter_controls import value_in_words
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import OF_THE_METHOD, UrlState

LETTERS = "abcdef"
FEWEST_PANELS = 2
USUAL_METHODS = ("pca", "tsne", "kpca", "spectral", "isomap", "mds")


def panel_views(state: UrlState) -> dict[str, UrlState]:
    """Each panel's view, by its letter. Until A names a method of its own, it follows Explore's recipe."""
    named = "".join(letter for letter in LETTERS if letter in "ab" or state.scoped(letter))
    letters = state.values.get(LETTERS_KEY, named)
    if len(letters) < FEWEST_PANELS or len(set(letters) & set(LETTERS)) < len(letters):
        problem = message(
            "Compare shows two to six panels, named by different letters from a to f, not “{letters}”.",
            letters=letters[:40],
        )
        raise InputError(problem, LETTERS_KEY)
    spare = [name for name in suited_methods(state) if name != state.method.name]
    states = {}
    for letter in letters:
        own = state.scoped(letter)
        if letter == "a" and METHOD.name not in own:
            options = state.options | own
        else:
            options = (
                of_the_table(state) | {METHOD.name: spare[(LETTERS.index(letter) - 1) % len(spare)]} | own
            )
        states[letter] = with_options(state, options, f"{letter}.")
    return states


def suited_methods(state: UrlState) -> list[str]:
    """Those that can take the table, the usual ones first."""
    table, every = state.table, dict.fromkeys(USUAL_METHODS) | dict.fromkeys(methods())
    able = [each for name in every if not (each := methods()[name]).refusal(state.kind)]
    if table and lacks_numbers(table, state.options):
        able = [each for each in able if each.coding and each.coding({}, table) == "mca"]
    return [each.name for each in able]


def edited(state: UrlState, letters: Sequence[str]) -> str:
    chosen = state.values.get(EDITED_KEY, "")
    return chosen if chosen in letters else letters[0]


def of_the_table(state: UrlState) -> dict[str, str]:
    """The options that all panels share, unless they say otherwise."""
    return {name: value for name, value in state.options.items() if name not in (METHOD.name, *OF_THE_METHOD)}


def own_options(state: UrlState, own: UrlState) -> dict[str, str]:
    shared = of_the_table(state)
    return {name: value for name, value in own.options.items() if shared.get(name) != value}


def link_changes(state: UrlState, states: Mapping[str, UrlState]) -> dict[str, str | None]:
    """The changes that write these panels into the link, where a change in Explore leaves them alone."""
    changes: dict[str, str | None] = {
        key: None for key in state.link if key[:2] in (f"{x}." for x in LETTERS)
    }
    for letter, own in states.items():
        changes |= {f"{letter}.{name}": value for name, value in own_options(state, own).items()}
    return changes | {LETTERS_KEY: "".join(states)}


def pinned(state: UrlState, panels: Mapping[str, Panel], opened: Panel) -> dict[str, str | None]:
    """The same, for a link that opens a panel in Explore: its scaling must not pass to the others."""
    changes = link_changes(state, {letter: panel.state for letter, panel in panels.items()})
    if SCALE.name in own_options(state, opened.state):
        for letter, panel in panels.items():
            if panel.plan:
                changes[f"{letter}.{SCALE.name}"] = panel.plan.settings[SCALE.name]
    return changes


def settings_of(state: UrlState, panel: Panel) -> str:
    """What sets this panel apart from its method's defaults and from the shared preparation."""
    own = own_options(state, panel.state)
    known = (*panel.state.method.parameters, SEED, *PREPARATION)
    parts = [
        text("{label}: {value}", label=each.label, value=value_in_words(each, own[each.name]))
        for each in known
        if each.name in own
    ]
    return str(listing(parts)) if parts else text("Default settings")
