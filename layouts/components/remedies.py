"""Notes, and the button that applies a remedy."""

from collections.abc import Iterable

from dash import html

from eigenlens.analysis.display_options import AXES
from eigenlens.analysis.recipes import GENERAL
from eigenlens.core.messages import Message
from eigenlens.core.notes import Note, Remedy
from eigenlens.data.options import KIND, PIVOT, TABLE_READING
from eigenlens.layouts.components.controls import button
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import OF_THE_KIND, OF_THE_READING, ROLE_KEYS, Changes


def note_list(notes: Iterable[Message | str], className: str = "notes") -> html.Ul:
    def line(note: Message | str) -> html.Li:
        remedy = note.remedy if isinstance(note, Note) else None
        return html.Li([str(note), remedy_button(remedy, "link")] if remedy else str(note))

    return html.Ul(list(map(line, notes)), className=className)


def remedy_button(remedy: Remedy, className: str) -> html.Button:
    changes = changes_of(remedy)
    key = next(iter(remedy.options))
    return button(str(remedy.label), key, changes[key], sets=changes, className=className)


def changes_of(remedy: Remedy) -> Changes:
    """Its options as a link spells them, without what they put out of date."""
    declared = {each.name: each for method in methods().values() for each in (*method.parameters, *GENERAL)}
    names, stale = remedy.options.keys(), [*AXES]
    stale += OF_THE_READING if names & {each.name for each in TABLE_READING} else ()
    stale += ROLE_KEYS if names & {"transpose", PIVOT.name} else ()
    stale += OF_THE_KIND if KIND.name in names else ()
    return dict.fromkeys(stale) | {
        name: None if value is None else declared[name].format(value)
        for name, value in remedy.options.items()
    }
