import numpy as np
import pytest
from sklearn.datasets import load_wine

import eigenlens
from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.rows.open_row import neighbours_of, rebuilding
from eigenlens.core.result import ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source

WINE = load_wine().data


def answer(task):
    return task.function(task.argument, ignore_progress, TableCache())


def test_neighbours_are_the_nearest_prepared_rows_by_their_place_in_the_table():
    recipe = build_recipe(as_source("wine"), {"omit": "1-20"})
    found = answer(neighbours_of(recipe, compute(recipe), 30))
    distances = np.linalg.norm((WINE[20:] - WINE[30]) / WINE[20:].std(axis=0, ddof=1), axis=1)
    assert found.rows.tolist() == (20 + np.argsort(distances)[1:11]).tolist()
    np.testing.assert_allclose(found.distances, np.sort(distances)[1:11])


def test_neighbours_are_by_the_methods_distance():
    cosine, plain = (
        build_recipe(as_source("wine"), {"method": "isomap", "scale": "none", "metric": metric})
        for metric in ("cosine", "euclidean")
    )
    task, directions = (
        neighbours_of(cosine, compute(cosine), 30),
        WINE / np.linalg.norm(WINE, axis=1)[:, None],
    )
    distances = 1 - directions @ directions[30]
    assert answer(task).rows.tolist() == np.argsort(distances)[1:11].tolist()
    np.testing.assert_allclose(answer(task).distances, np.sort(distances)[1:11])
    assert task != neighbours_of(plain, compute(plain), 30)


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 3),
        ({}, 12),
        ({"normalize": "cpm", "log": True}, 2),
        *(({"method": name}, 2) for name in ("ipca", "svd", "ica", "fa", "kpca")),
    ],
)
def test_one_rebuilt_row_is_that_row_of_the_rebuilt_table(options, count):
    recipe = build_recipe(as_source("wine"), {"omit": "1-5", **options})
    found = answer(rebuilding(recipe, compute(recipe), 40, count))
    expected = eigenlens.project("wine", omit="1-5", **options).reconstruct(count).loc[40]
    np.testing.assert_allclose(found.in_units, [WINE[40], expected])
