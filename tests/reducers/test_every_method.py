"""What every declared method must do. A new method is picked up by being declared."""

import math
import pickle
from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import KNeighborsClassifier

from eigenlens.core.errors import InputError
from eigenlens.core.parameters import Choice, Number
from eigenlens.reducers.methods import methods
from eigenlens.reducers.numerics.metrics import OF_ABUNDANCES
from support.manifolds import answers, rounded
from support.reductions import notes, posed, reduce

# A library's warning reaches the user as a note, or not at all.
pytestmark = pytest.mark.filterwarnings("error")
FITTED = {name: method for name, method in methods().items() if name != "stored"}
every_method = pytest.mark.parametrize("name", FITTED)


def clusters(rows, columns, apart=4.0):
    """Three groups, at the corners of a triangle that every feature sees from its own angle."""
    groups = np.arange(rows) % 3
    angles = 2 * np.pi * groups[:, None] / 3 + np.pi * np.arange(columns) / columns
    return np.random.default_rng(rows).normal(size=(rows, columns)) + apart * np.cos(angles), groups


PLAIN, GROUPS = clusters(60, 6)
UNTIDY = {
    "constant column": (np.c_[np.full(60, 0.1), PLAIN], GROUPS),
    "duplicated column": (np.c_[PLAIN, PLAIN[:, 0]], GROUPS),
    "total column": (np.c_[PLAIN, PLAIN.sum(axis=1)], GROUPS),
    "duplicate rows": (np.r_[PLAIN, PLAIN[:15]], np.r_[GROUPS, GROUPS[:15]]),
    "huge offset": (PLAIN + 1e9, GROUPS),
    "tiny units": (PLAIN * 1e-9, GROUPS),
    "huge units": (PLAIN * 1e12, GROUPS),
    "more columns than rows": clusters(30, 200),
    "fortran order": (np.asfortranarray(PLAIN), GROUPS),
}
DEGENERATE = {
    "three rows": (clusters(3, 4)[0], [0, 0, 1]),
    "four rows of two columns": (clusters(4, 2)[0], [0, 0, 1, 1]),
    "six wide rows": clusters(6, 40),
    "two equal columns": (PLAIN[:, [0, 0]], GROUPS),
    "three distinct rows": (PLAIN[GROUPS], GROUPS),
    "mostly one row": (np.r_[PLAIN[:6], np.tile(PLAIN[6], (54, 1))], GROUPS),
    "one far outlier": (np.r_[PLAIN[:-1], PLAIN[-1:] * 1e6], GROUPS),
}
REPEATED = {
    "yes or no": (*answers(), slice(None)),
    "half the rows identical": (np.r_[PLAIN, np.zeros((60, 6))], np.r_[GROUPS, [3] * 60], slice(60)),
}
"""Each with the rows whose groups must show."""
TIED = {
    "yes or no": (answers()[0], answers()[1] + 2 * (answers()[0][:, 0] > 0)),
    "ratings without copies": (np.unique(PLAIN.round(), axis=0), GROUPS),
}
LEAST_ROWS_NEVER_REFUSED = 6


@cache
def usual(name):
    return reduce(name, PLAIN, GROUPS)


def conditions(parameter):
    """Settings under which a parameter applies."""
    return {name: values[0] for name, values in parameter.when.items()}


def declared(kind):
    return [
        pytest.param(name, parameter, id=f"{name}-{parameter.name}")
        for name, method in FITTED.items()
        for parameter in method.parameters
        if isinstance(parameter, kind)
    ]


def assert_sound(reduction, values):
    coordinates, (rows, features) = reduction.coordinates, values.shape
    assert len(coordinates) == rows and 1 <= reduction.components <= coordinates.shape[1]
    assert np.isfinite(coordinates).all() and np.ptp(coordinates[:, 0]) > 0
    chart = reduction.spectrum or reduction.diagnostic
    assert len(chart.values) and np.isfinite(chart.values).all()
    if reduction.loadings is not None:
        assert reduction.loadings.shape == (features, coordinates.shape[1])
        assert np.isfinite(reduction.loadings).all()
    for key, statistic in reduction.statistics.items():
        assert np.ndim(statistic.value) == len(statistic.dimensions), key
        # A table may have gaps, but a figure that does not apply at all is left out.
        assert np.isfinite(statistic.value).any() and not np.isinf(statistic.value).any(), key
    for sentence in map(str, (reduction.summary, *reduction.notes)):
        assert sentence.endswith(".") and not {"nan", "inf"} & set(sentence.replace("%", " ").split())


def share_beside_their_own(reduction, groups):
    """The share of rows whose nearest row in the picture is of the same group."""
    picture = reduction.coordinates[:, : reduction.components]
    distances = cdist(picture, picture) + np.diag(np.full(len(picture), np.inf))
    return (groups[distances.argmin(axis=1)] == groups).mean()


@every_method
def test_defaults_give_two_sound_components_that_show_the_groups(name):
    assert_sound(usual(name), PLAIN)
    assert usual(name).components == 2
    assert share_beside_their_own(usual(name), GROUPS) > 0.9


@every_method
def test_the_same_seed_repeats_the_picture_and_the_input_is_left_alone(name):
    values = PLAIN.copy()
    np.testing.assert_array_equal(reduce(name, values, GROUPS).coordinates, usual(name).coordinates)
    np.testing.assert_array_equal(values, PLAIN)


@pytest.mark.parametrize("name", [name for name, method in FITTED.items() if not method.seeded])
def test_a_method_that_offers_no_seed_does_not_depend_on_it(name):
    other = reduce(name, PLAIN, GROUPS, seed=7)
    np.testing.assert_allclose(other.coordinates, usual(name).coordinates, atol=1e-6)


@every_method
@pytest.mark.parametrize("case", UNTIDY)
def test_untidy_tables_do_no_harm(name, case):
    values, groups = UNTIDY[case]
    reduction = reduce(name, values, groups)
    assert_sound(reduction, values)
    assert reduction.components == 2
    # SVD does not centre, so its first axis is the offset itself.
    if (name, case) != ("svd", "huge offset"):
        assert share_beside_their_own(reduction, groups) > 0.85


@every_method
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_tables_give_a_picture_unless_they_are_too_small(name, case):
    values, groups = DEGENERATE[case]
    try:
        reduction = reduce(name, values, groups)
    except InputError:
        assert len(np.unique(values, axis=0)) < LEAST_ROWS_NEVER_REFUSED
    else:
        assert_sound(reduction, values)


@every_method
@pytest.mark.parametrize("case", REPEATED)
def test_copies_are_one_point_and_the_groups_still_show(name, case):
    values, groups, judged = REPEATED[case]
    reduction = reduce(name, values, groups)
    assert_sound(reduction, values)
    picture = reduction.coordinates[:, : reduction.components]
    _, first, of_row = np.unique(values, axis=0, return_index=True, return_inverse=True)
    np.testing.assert_allclose(picture, picture[first][of_row], atol=1e-6 * np.ptp(picture))
    if {"neighbors", "perplexity"} & {each.name for each in methods()[name].parameters}:
        assert f"{len(values) - len(first)} rows repeat" in notes(reduction)
    assert KNeighborsClassifier(15).fit(picture, groups).score(picture[judged], groups[judged]) > 0.85


@pytest.mark.parametrize("name", [name for name, method in FITTED.items() if not method.seeded])
@pytest.mark.parametrize("case", TIED)
def test_neither_the_order_of_rows_nor_rounding_breaks_a_tie(name, case):
    values, groups = TIED[case]
    order = np.random.default_rng(0).permutation(len(values))
    # Less the offset again, the rounding stays.
    moved = rounded(values) - rounded(0 * values)
    plain, other = reduce(name, values * 0.1, groups), reduce(name, moved[order], groups[order])
    expected, found = (pdist(each[:, :2]) for each in (plain.coordinates[order], other.coordinates))
    np.testing.assert_allclose(found, expected, atol=1e-4 * expected.max())


@pytest.mark.parametrize("name", FITTED)
@pytest.mark.parametrize("unit", [1e-200, 1e50, 1e200])
def test_extreme_units_give_the_picture_or_ask_for_scaling(name, unit):
    try:
        reduction = reduce(name, PLAIN * unit, GROUPS)
    except InputError as refusal:
        assert refusal.setting == "scale" and unit != 1e50
    else:
        assert share_beside_their_own(reduction, GROUPS) > 0.85


@every_method
@pytest.mark.parametrize("components", [1, 3])
def test_it_gives_as_many_components_as_are_asked_for(name, components):
    parameter = next(each for each in methods()[name].parameters if each.name == "components")
    components = max(components, parameter.minimum)
    reduction = reduce(name, PLAIN, np.arange(60) % 6, components=components)
    assert_sound(reduction, PLAIN)
    assert reduction.components == components


@pytest.mark.parametrize(("name", "parameter"), declared(Choice))
def test_every_choice_works(name, parameter):
    for option in parameter.options:
        options = {**conditions(parameter), parameter.name: option}
        values = PLAIN.clip(0) if option in OF_ABUNDANCES else PLAIN
        values = (values / 2).round() if option == "polychoric" else values
        assert_sound(reduce(name, values, GROUPS, **options), values)
        if formula := methods()[name].formula:
            assert formula(posed(name, values, GROUPS, **options)[0].settings)


@pytest.mark.parametrize(("name", "parameter"), declared(object))
def test_a_parameter_out_of_range_is_an_input_error_that_names_it(name, parameter):
    wrong = ["nonsense", math.nan, math.inf]
    if isinstance(parameter, Number):
        limits = posed(name, PLAIN, GROUPS, **conditions(parameter))[1].limits
        wrong += [parameter.minimum - 1, parameter.maximum + 1, limits.get(parameter.name, math.inf) + 1]
        wrong += [parameter.minimum] * parameter.above_minimum + [parameter.minimum + 0.5] * parameter.integer
    for value in wrong:
        with pytest.raises(InputError) as refusal:
            reduce(name, PLAIN, GROUPS, **conditions(parameter), **{parameter.name: value})
        assert refusal.value.setting == parameter.name
        assert str(parameter.label) in str(refusal.value)


@every_method
def test_a_result_survives_pickling_with_its_maps(name):
    copy = pickle.loads(pickle.dumps(usual(name)))
    np.testing.assert_array_equal(copy.coordinates, usual(name).coordinates)
    if copy.transform:
        prepared = posed(name, PLAIN, GROUPS)[0].data.values
        np.testing.assert_allclose(copy.transform(prepared[:5]), copy.coordinates[:5], atol=1e-6)
    if copy.reconstruct:
        errors = [np.linalg.norm(copy.reconstruct(PLAIN, k) - PLAIN) for k in (1, 2)]
        assert errors[1] < errors[0] < np.linalg.norm(PLAIN - PLAIN.mean(axis=0))


@every_method
def test_it_reports_progress_and_so_can_be_cancelled(name):
    class Cancelled(Exception):
        pass

    def cancel_once_running(progress):
        if planned:
            raise Cancelled
        planned.extend([progress.plan] if progress.plan else [])

    planned = []
    with pytest.raises(Cancelled):
        reduce(name, *clusters(4000, 6), report=cancel_once_running)


@pytest.mark.parametrize("name", [name for name, method in FITTED.items() if method.extras])
@pytest.mark.parametrize("case", ["constant column", "duplicated column", "more columns than rows"])
def test_the_costly_statistics_are_finite(name, case):
    found = methods()[name].extras(posed(name, *UNTIDY[case])[0])
    assert found and all(np.isfinite(statistic.value).all() for statistic in found.values())
