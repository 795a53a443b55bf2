"""Finding columns by name, pattern or range."""

import fnmatch
import re
from collections.abc import Sequence

from eigenlens.core.table import Table
from eigenlens.data.preprocessing.chosen_roles import in_bands
from eigenlens.server.url_state import UrlState


def find_columns(names: Sequence[str], query: str, table: Table | None = None) -> list[str]:
    """By their names, or by the titles that `table` shows for them."""
    found = _places_found(names, query)
    if table and (banded := set(in_bands(table, query))):
        found |= {place for place, name in enumerate(names) if name in banded}
    if table and table.titles:
        found |= _places_found(list(map(table.title, names)), query)
    return [names[place] for place in sorted(found)]


def found_in(state: UrlState, table: Table) -> list[str]:
    return find_columns(list(table.roles), state.scoped("data").get("find", ""), table)


def _places_found(names: Sequence[str], query: str) -> set[int]:
    """The names that contain `query`. Failing those, it lists names, patterns (MT-*) and ranges (A1:O5)."""
    folded, query = [name.casefold() for name in names], query.strip().casefold()
    found = {place for place, name in enumerate(folded) if query in name}
    if not found:
        places, patterns = {name: place for place, name in enumerate(folded)}, []
        for term in re.split(r"\s*[,;，、]\s*", query):
            ends = [
                places.get(end.strip(), -1) for end in ([term] if term in places else re.split("[:：]", term))
            ]
            if min(ends) >= 0:
                found.update(range(min(ends), max(ends) + 1))
            elif "*" in term:
                patterns.append(fnmatch.translate(term.replace("[", "[[]")))
        if patterns:
            pattern = re.compile("|".join(patterns))
            found.update(place for place, name in enumerate(folded) if pattern.match(name))
    return found
