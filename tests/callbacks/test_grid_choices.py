"""What the Grid view offers for each kind of table."""

import pytest

from eigenlens.callbacks.grid.sweeps import grid_states
from eigenlens.data.builtin import BUILTINS
from eigenlens.layouts.grid import tools
from eigenlens.server.url_state import parse_url


def grid_of(dataset, link="method=pca"):
    state = parse_url(f"dataset={dataset}&view=grid&{link}")
    state.table = BUILTINS[dataset].load()
    return state


@pytest.mark.parametrize(("dataset", "scaled"), [("correlations", False), ("iris", True)])
def test_scaling_is_varied_only_where_it_applies(dataset, scaled):
    assert {"scale" in each.options for each in grid_states(grid_of(dataset))} == {scaled}


@pytest.mark.parametrize(("dataset", "offered"), [("distances", False), ("habits", True), ("iris", True)])
def test_presets_are_of_methods_that_take_the_table(dataset, offered):
    shown = str(tools(grid_of(dataset), [], [], None))
    assert "method=tsne" in shown and ("method=kpca" in shown) == offered


def test_a_method_with_nothing_to_vary_gets_one_panel():
    assert len(grid_states(grid_of("habits", "method=mca"))) == 1
    assert len(grid_states(grid_of("habits", "method=mca&vary1=components"))) == 3


def test_panels_fill_their_cards_unless_drawn_to_scale():
    assert all(each.display.stretch for each in grid_states(grid_of("iris")))
    assert not any(each.display.stretch for each in grid_states(grid_of("iris", "grid.to_scale=true")))
