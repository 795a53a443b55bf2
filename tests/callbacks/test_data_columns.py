import numpy as np
import pandas as pd
import pytest

from eigenlens.callbacks.data.column_search import find_columns
from eigenlens.callbacks.data.columns import shortest_settings
from eigenlens.core.table import Table
from eigenlens.data.preprocessing.chosen_roles import roles_of

NAMES = ["A1", "A10", "MT-CO1", "SMT-3", "time: s", "x, y", "[a]b", "O5"]


@pytest.mark.parametrize(
    "query, found",
    [
        ("", NAMES),
        ("a1", ["A1", "A10"]),
        ("mt-*", ["MT-CO1"]),
        ("SMT-3 : a10", ["A10", "MT-CO1", "SMT-3"]),
        ("O5, a1，*3, absent", ["A1", "SMT-3", "O5"]),
        ("time: s, O5", ["time: s", "O5"]),
        ("x, y", ["x, y"]),
        ("[a]*", ["[a]b"]),
        ("A1:absent", []),
    ],
)
def test_finding_columns(query, found):
    assert find_columns(NAMES, query) == found


def test_any_choice_of_roles_is_spelled_exactly_and_no_longer_than_in_full():
    random, names = np.random.default_rng(0), list("abcdefg")

    def some_roles():
        share = random.random()
        roles = {name: "feature" if random.random() < share else "annotation" for name in names}
        return roles | ({str(random.choice(names)): "label"} if random.random() < 0.7 else {})

    for _ in range(500):
        table, wanted = Table(frame=pd.DataFrame(columns=names), roles=some_roles()), some_roles()
        settings = shortest_settings(table, wanted)
        assert roles_of(table, settings) == wanted
        listed = sum(len(value) for key, value in settings.items() if key != "label")
        assert listed <= list(wanted.values()).count("feature")
        assert shortest_settings(table, table.roles) == {}


@pytest.mark.parametrize("query", ["950-1000, 1400 – 1500", "1000:950，1400~1500"])
def test_bands_of_spectra_are_found_by_ends_that_were_not_measured(query):
    places = {f"X{each}": each for each in (1501.0, 1499.5, 1200.0, 952.0, 949.0)}
    frame = pd.DataFrame(0.0, [0], [*places, "960"])
    table = Table(frame=frame, roles=dict.fromkeys(frame, "feature"), wavelengths=places)
    assert find_columns(list(frame), query, table) == ["X1499.5", "X952.0"]
