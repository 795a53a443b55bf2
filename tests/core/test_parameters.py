import pytest
from hypothesis import given, settings, strategies

from eigenlens.analysis.display_options import DISPLAY
from eigenlens.analysis.recipes import GENERAL
from eigenlens.core.messages import message
from eigenlens.core.parameters import Names, Number
from eigenlens.layouts.components.parameter_controls import slider_stops
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import OF_THE_PAGE

DECLARED = [parameter for method in methods().values() for parameter in method.parameters]


@settings(derandomize=True, deadline=None)
@given(strategies.lists(strategies.text('ab,"\n =北', min_size=1).map(str.strip).filter(bool), unique=True))
def test_any_column_names_survive_a_link(names):
    parameter = Names(name="exclude", label=message("Exclude"), help=message("Exclude"))
    assert parameter.parse(parameter.format(names)) == tuple(names)


@pytest.mark.parametrize(
    "parameter", [each for each in DECLARED if isinstance(each, Number)], ids=lambda each: each.name
)
def test_every_stop_of_a_slider_and_every_value_of_a_grid_is_allowed(parameter):
    stops = slider_stops(parameter)
    assert 2 <= len(stops) <= 100
    for value in (*stops, *parameter.grid):
        assert parameter.parse(parameter.format(value)) == value


def test_no_two_kinds_of_setting_share_a_key():
    keys = [*{each.name for each in DECLARED}, *(each.name for each in (*GENERAL, *DISPLAY, *OF_THE_PAGE))]
    assert len(keys) == len(set(keys))
