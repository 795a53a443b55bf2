"""The recipes that a link sets side by side. Panel B's keys are `b.method`, `b.perplexity` and so on."""

from collections.abc import Mapping, Sequence

from eigenlens.callbacks.panels import with_options
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message, text
from eigenlens.datasets.options import PREPARATION, SCALE
from eigenlens.jobs.recipes import METHOD, SEED
from eigenlens.layouts.compare import EDITED_KEY, LETTERS_KEY
from eigenlens.layouts.controls import value_in_words
from eigenlens.layouts.link import OF_THE_METHOD, View
from eigenlens.layouts.panels import Panel

LETTERS = "abcdef"
FEWEST_PANELS = 2
USUAL_METHODS = ("pca", "tsne", "kpca", "spectral", "isomap", "mds")


def panel_views(view: View) -> dict[str, View]:
    """Each panel's view, by its letter. Until A names a method of its own, it follows Explore's recipe."""
    named = "".join(letter for letter in LETTERS if letter in "ab" or view.scoped(letter))
    letters = view.values.get(LETTERS_KEY, named)
    if len(letters) < FEWEST_PANELS or len(set(letters) & set(LETTERS)) < len(letters):
        problem = message(
            "Compare shows two to six panels, named by different letters from a to f, not “{letters}”.",
            letters=letters[:40],
        )
        raise InputError(problem, LETTERS_KEY)
    spare = [name for name in USUAL_METHODS if name != view.method.name]
    views = {}
    for letter in letters:
        own = view.scoped(letter)
        if letter == "a" and METHOD.name not in own:
            options = view.options | own
        else:
            options = of_the_table(view) | {METHOD.name: spare[LETTERS.index(letter) - 1]} | own
        views[letter] = with_options(view, options, f"{letter}.")
    return views


def edited(view: View, letters: Sequence[str]) -> str:
    chosen = view.values.get(EDITED_KEY, "")
    return chosen if chosen in letters else letters[0]


def of_the_table(view: View) -> dict[str, str]:
    """The options that all panels share, unless they say otherwise."""
    return {name: value for name, value in view.options.items() if name not in (METHOD.name, *OF_THE_METHOD)}


def own_options(view: View, own: View) -> dict[str, str]:
    shared = of_the_table(view)
    return {name: value for name, value in own.options.items() if shared.get(name) != value}


def spelled_out(view: View, views: Mapping[str, View]) -> dict[str, str | None]:
    """The changes that write these panels into the link, where a change in Explore leaves them alone."""
    changes: dict[str, str | None] = {key: None for key in view.link if key[:2] in (f"{x}." for x in LETTERS)}
    for letter, own in views.items():
        changes |= {f"{letter}.{name}": value for name, value in own_options(view, own).items()}
    return changes | {LETTERS_KEY: "".join(views)}


def pinned(view: View, panels: Mapping[str, Panel], opened: Panel) -> dict[str, str | None]:
    """The same, for a link that opens a panel in Explore: its scaling must not pass to the others."""
    changes = spelled_out(view, {letter: panel.view for letter, panel in panels.items()})
    if SCALE.name in own_options(view, opened.view):
        for letter, panel in panels.items():
            if panel.job and panel.job.plan:
                changes[f"{letter}.{SCALE.name}"] = panel.job.plan.settings[SCALE.name]
    return changes


def settings_of(view: View, panel: Panel) -> str:
    """What sets this panel apart from its method's defaults and from the shared preparation."""
    own = own_options(view, panel.view)
    known = (*panel.view.method.parameters, SEED, *PREPARATION)
    parts = [
        text("{label}: {value}", label=each.label, value=value_in_words(each, own[each.name]))
        for each in known
        if each.name in own
    ]
    return str(listing(parts)) if parts else text("Default settings")
