"""The methods that "Try every method" runs."""

import pytest

from eigenlens.callbacks.compare.side_by_side import compared_states
from eigenlens.data.builtin import BUILTINS
from eigenlens.server.url_state import parse_url


@pytest.mark.parametrize(("dataset", "has_mca"), [("habits", True), ("iris", False)])
def test_they_follow_the_kind_of_table(dataset, has_mca):
    state = parse_url(f"dataset={dataset}&view=compare&compare.show=all")
    state.table = BUILTINS[dataset].load()
    names = [each.method.name for each in compared_states(state)]
    assert "tsne" in names and ("mca" in names) == has_mca
