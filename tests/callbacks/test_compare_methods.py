"""The methods that Compare chooses by itself."""

import pytest

from eigenlens.callbacks.compare.panel_recipes import panel_views
from eigenlens.callbacks.compare.side_by_side import additions, compared_states
from eigenlens.data.builtin import BUILTINS
from eigenlens.server.url_state import parse_url


@pytest.mark.parametrize(("dataset", "has_mca"), [("habits", True), ("iris", False)])
def test_every_method_follows_the_kind_of_table(dataset, has_mca):
    state = parse_url(f"dataset={dataset}&view=compare&compare.show=all")
    state.table = BUILTINS[dataset].load()
    names = [each.method.name for each in compared_states(state)]
    assert "tsne" in names and ("mca" in names) == has_mca


@pytest.mark.parametrize(("dataset", "method"), [("distances", "mds"), ("correlations", "pca")])
def test_an_added_panel_has_a_method_that_takes_the_table(dataset, method):
    state = parse_url(f"dataset={dataset}&view=compare&method={method}")
    state.table = BUILTINS[dataset].load()
    added = parse_url(additions(state, panel_views(state))[0].href)
    added.table = state.table
    assert [each.method.refusal(state.kind) for each in compared_states(added)] == [None] * 3
