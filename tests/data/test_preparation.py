import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import minmax_scale, normalize, robust_scale

from eigenlens.core.errors import InputError
from eigenlens.core.settings import Settings
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.preprocessing.preparation import prepare

NUMERIC = ["height", "leaves", "mass"]


@pytest.fixture
def prepared(read):
    return lambda given, **settings: prepare(read(given), Settings({"scale": "none", **settings}))


def notes(data):
    return " ".join(map(str, data.notes))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"scale": "standard"}, lambda x: (x - x.mean()) / x.std()),
        ({"scale": "minmax"}, minmax_scale),
        ({"scale": "robust"}, robust_scale),
        ({"normalize": "unit"}, normalize),
        ({"normalize": "cpm", "log": True}, lambda x: np.log(1 + 1e6 * normalize(x, "l1"))),
    ],
)
def test_steps_match_their_formulas_repeat_and_undo(settings, expected, prepared, plants):
    data = prepared(plants, **settings)
    steps = pickle.loads(pickle.dumps(data.steps))
    np.testing.assert_allclose(data.values, expected(plants[NUMERIC]), atol=1e-12)
    np.testing.assert_allclose(steps.undo(data.values), plants[NUMERIC])
    for rows in (plants.iloc[:1, ::-1], plants.iloc[0], plants[NUMERIC].to_numpy()[0], [*plants.iloc[0, :3]]):
        np.testing.assert_allclose(steps.apply(rows), data.values[:1], atol=1e-12)


def test_the_most_variable_are_judged_after_the_logarithm(prepared, plants):
    plants["mass"] += 1e6
    data = prepared(plants, log=True, top=2, scale="standard")
    assert (prepared(plants, top=2).features, data.features) == (("leaves", "mass"), ("height", "leaves"))
    for rows in (plants, plants[["height", "leaves"]], plants[NUMERIC].to_numpy()):
        np.testing.assert_allclose(data.steps.apply(rows), data.values)


@pytest.mark.parametrize(("offset", "unit"), [(1e13, 1), (0, 1e200), (0, 1e-200)])
def test_standardising_is_exact_at_any_offset_and_size(offset, unit, prepared):
    small = np.random.default_rng(0).integers(100, size=(999, 2))
    mean = Fraction(int(small[:, 0].sum()), len(small))
    centred = np.array([float(int(value) - mean) for value in small[:, 0]])
    values = prepared(small * float(unit) + offset, scale="standard").values
    np.testing.assert_allclose(values[:, 0], centred / centred.std(ddof=1), atol=1e-12)


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
def test_constant_columns_stay_exactly_constant(scale, prepared, plants):
    data = prepared(plants.assign(depth=[0.3, 0.1 + 0.2] * 6), scale=scale)
    assert not data.values[:, 3].any()
    assert "constant" in notes(data) and "depth" in notes(data)


def test_missing_values_follow_the_rule(prepared, plants):
    plants["rare"] = [1.5, 2.5, 4, *[np.nan] * 9]
    plants.loc[["p1", "p4"], "mass"] = np.nan
    data = prepared(plants)
    assert (data.features, data.settings["missing"], len(data.rows)) == (tuple(NUMERIC), "drop", 10)
    assert "rare" in notes(data) and "p1, p4" in notes(data)
    assert "rare" in prepared(plants, include=("rare",)).features

    plants.loc["p7", "height"] = np.nan
    assert prepared(plants).settings["missing"] == "model"
    data = prepared(plants, missing="median")
    np.testing.assert_array_equal(data.values, plants[NUMERIC].fillna(plants[NUMERIC].median()))
    np.testing.assert_array_equal(data.steps.apply(plants), data.values)
    assert "rows with missing values: 2, 5, 8." in notes(prepared(plants.to_csv(index=False), missing="drop"))


def test_text_is_one_hot_encoded(prepared, plants):
    data = prepared(plants, include=("soil",))
    assert (data.features[3:], data.label) == (("soil = clay", "soil = loam", "soil = sand"), None)
    np.testing.assert_array_equal(data.values[:, 3:], pd.get_dummies(plants["soil"]))
    np.testing.assert_array_equal(data.steps.apply(plants.tail(1)), data.values[-1:])
    with pytest.raises(InputError, match="peat"):
        data.steps.apply(plants.assign(soil="peat"))


def test_the_recipe_changes_roles(read, plants):
    table = read(plants)
    roles = roles_of(table, {"features": ("mass", "soil", "height"), "exclude": ("mass",), "label": "leaves"})
    assert list(roles.values()) == ["feature", "label", "annotation", "feature"]
    assert "label" not in roles_of(table, {"label": ""}).values()
    with pytest.raises(InputError, match="Did you mean “height”"):
        roles_of(table, {"exclude": ("Hieght",)})


def test_labels_are_groups_or_numbers(prepared, plants):
    data = prepared(plants.assign(dose=[10, 2, np.nan] * 4), label="dose")
    assert (data.group_names, list(data.groups[:3]), data.label_values) == (("2", "10"), [1, 0, -1], None)
    data = prepared(plants, label="mass")
    assert data.groups is None
    np.testing.assert_array_equal(data.label_values, plants["mass"])


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("a,b\n1,2\n3,5\n", {}, "only 2 rows"),
        ("a,b\nx,u\nx,v\ny,u\n", {}, "the table holds categories. Use MCA"),
        ("a,b\nx,u\nx,v\nx,u\n", {}, "No column holds numbers"),
        ("a,b\n1.5,u\n2,v\n7,u\n", {}, "Only one column, “a”"),
        ("a,b\n1,2\n1,2\n1,2\n", {}, "Nothing varies"),
        ("a,b\n1,2.5\n1,3\n1,7\n", {}, "Only one feature, “b”"),
        ("a,b\n1,-2\n5,3\n2,7\n", {"log": True}, "lower ones in b"),
        ("a,b\n1,-2\n5,3\n2,7\n", {"normalize": "cpm"}, "negative values in b"),
        ("a,b\n1,\n5,3\n2,7\n", {"missing": "drop"}, "leave 2 of 3"),
    ],
)
def test_too_little_to_project(text, settings, cause, prepared):
    with pytest.raises(InputError, match=cause):
        prepared(text, **settings)


def test_bad_new_rows_are_explained(prepared, plants):
    steps = prepared(plants).steps
    cases = {
        "lack the column mass": plants.drop(columns="mass"),
        "needs 3 values": np.ones((2, 4)),
        "missing values in leaves": [1, np.nan, 3],
        "need numbers in mass": plants.assign(mass="heavy"),
    }
    for cause, rows in cases.items():
        with pytest.raises(InputError, match=cause):
            steps.apply(rows)


def test_raw_floats_are_neither_copied_nor_changed(prepared, read):
    values = np.random.default_rng(0).random((50, 4))
    before = values.copy()
    frame = pd.DataFrame(values, copy=False)
    assert np.shares_memory(prepared(frame).values, values)
    for given in (frame, frame.assign(kind="a"), frame[[0, 2]], values):
        table = read(given)
        prepare(table, Settings(scale="standard"))
        np.testing.assert_array_equal(table.frame["2"], before[:, 2])
