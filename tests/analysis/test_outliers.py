"""T² and Q, their limits, and new rows."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import eigenlens
from eigenlens import InputError
from eigenlens.analysis.display import Display
from eigenlens.analysis.rows.outlier_summary import outlier_table
from eigenlens.cli import main
from eigenlens.exports.apa_tables import main_tables
from eigenlens.figures.common import unpacked
from eigenlens.reducers.estimators.control_limits import Model


def factors(rows, features, random):
    spreads = np.r_[np.array([2, 1.6, 1.2]) * features**0.5, np.ones(features - 3)]
    return random.normal(size=(rows, features)) * spreads


@pytest.fixture
def batches(tmp_path, monkeypatch):
    """Forty rows in old.csv and four in new.csv, the first of which has too much of f5."""
    frame = pd.DataFrame(factors(44, 8, np.random.default_rng(0)), columns=[f"f{at}" for at in range(8)])
    frame.index = pd.Index([f"s{at}" for at in range(44)], name="sample")
    frame.loc["s40", "f5"] += 12
    monkeypatch.chdir(tmp_path)
    frame[:40].to_csv("old.csv")
    frame[40:].iloc[:, ::-1].to_csv("new.csv", sep=";", decimal=",")
    return frame


def fitted(**options):
    return eigenlens.project("old.csv", **{"components": 3, "scale": "none"} | options)


def test_against_the_textbook(batches):
    mean = batches[:40].mean()
    variances, vectors = (each[..., :-4:-1] for each in np.linalg.eigh(batches[:40].cov()))
    scores = (batches - mean).to_numpy() @ vectors
    residuals = batches - mean - scores @ vectors.T
    old, new = fitted().outliers(), fitted().outliers("new.csv")
    both = pd.concat([old, new])
    np.testing.assert_allclose(both.t2, (scores**2 / variances).sum(axis=1))
    np.testing.assert_allclose(both.q, (residuals**2).sum(axis=1))
    pd.testing.assert_frame_equal(fitted().contributions("new.csv"), residuals[40:])
    np.testing.assert_allclose((fitted().contributions(statistic="t2") ** 2).sum(axis=1), old.t2)
    assert list(new.index[new.outlier]) == ["s40"]
    # R: 39^2 / 40 * qbeta(0.99, 3 / 2, 36 / 2); 3 * (40^2 - 1) / (40 * 37) * qf(0.99, 3, 37)
    assert (old.attrs["t2_limit"], new.attrs["t2_limit"]) == pytest.approx((10.1629, 14.1302), abs=1e-4)


@pytest.mark.parametrize(("rows", "features", "tables"), [(250, 8, 8), (25, 300, 40)])
def test_the_limits_hold_their_level(rows, features, tables):
    random, shares = np.random.default_rng(0), []
    for _ in range(tables):
        model = Model(factors(rows, features, random), 3)
        found = (*model.fitted, *model.distances(factors(200, features, random)))
        limits = (*model.limits(0.95), *model.new_limits(0.95))
        shares.append([(each > limit).mean() for each, limit in zip(found, limits, strict=True)])
    np.testing.assert_allclose(np.mean(shares, axis=0), 0.05, atol=0.02)
    if features > rows:  # where the fitted rows' own limit would never do for new ones
        assert (found[3] > limits[1]).mean() > 0.5


def test_outliers_do_not_hide_one_another():
    random = np.random.default_rng(0)
    values = factors(100, 20, random)
    values[:8] += 3 * random.normal(size=(8, 20))
    found = eigenlens.project(values, components=3, scale="none").outliers().outlier
    assert found[:8].all() and found[8:].sum() <= 3


def test_no_residual_is_no_outlier_until_a_new_row_has_one():
    plane = np.random.default_rng(0).normal(size=(30, 2)) @ [[1, 0, 1], [0, 1, 1]]
    projection = eigenlens.project(plane, scale="none")
    assert not projection.outliers().q.any()
    assert projection.outliers([[0.1, 0.1, 0.2], [0.1, 0.1, 0.3]]).outlier.tolist() == [False, True]


def test_other_methods_and_distances_use_a_pca_and_say_so(batches):
    expected, isomap = fitted().outliers().to_numpy(float), fitted(method="isomap")
    np.testing.assert_allclose(isomap.outliers().to_numpy(float), expected)
    assert "a PCA of the same prepared data" in isomap.notes[-1]
    assert isomap.outliers("new.csv").outlier["s40"]
    with pytest.raises(InputError, match="cannot place new rows: it lays out"):
        isomap.transform("new.csv")
    matrix = eigenlens.project(squareform(pdist(batches[:40])), components=3)
    np.testing.assert_allclose(matrix.outliers().to_numpy(float), expected)
    with pytest.raises(InputError, match="no rows to check"):
        eigenlens.project("correlations").outliers()


def test_a_sparse_table_gives_what_a_dense_one_does(monkeypatch):
    from scipy.sparse import random_array

    matrix = random_array((70, 30), density=0.3, rng=0).tocsr()
    dense = eigenlens.project(matrix[:60].toarray(), scale="none")
    monkeypatch.setattr("eigenlens.core.sparse.DENSE_CELLS", 0)
    sparse = eigenlens.project(matrix[:60], scale="none")
    for rows in (None, matrix[60:].toarray()):
        np.testing.assert_allclose(sparse.outliers(rows).q, dense.outliers(rows).q, 1e-6)
        assert sparse.outliers(rows).attrs == pytest.approx(dense.outliers(rows).attrs, 1e-3)


def test_columns_that_do_not_match(batches):
    batches[40:].drop(columns=["f2", "f6"]).to_csv("fewer.csv")
    batches[40:].add_prefix("x").to_csv("other.csv")
    with pytest.raises(InputError, match="lack the columns f2, f6"):
        fitted().save("out.csv", new_rows="fewer.csv")
    with pytest.raises(InputError, match=r"shares no column with the table\. It has xf0"):
        fitted().transform("other.csv")


@pytest.mark.parametrize("dims", [2, 3])
def test_left_out_rows_are_drawn_as_new_ones_are(batches, dims):
    batches.to_csv("all.csv")
    whole = eigenlens.project("all.csv", components=3, scale="none", omit="41-44")
    expected = fitted().transform("new.csv")
    for figure in (whole.figure(left_out=True, dims=dims), fitted().figure(new_rows="new.csv", dims=dims)):
        [hollow] = [each for each in figure.to_dict()["data"] if "s40" in each.get("hovertext", ())]
        assert hollow["marker"]["symbol"].endswith("-open") and list(hollow["hovertext"]) == [*expected.index]
        places = np.transpose([unpacked(hollow[letter]) for letter in "xyz"[:dims]])
        np.testing.assert_allclose(places, expected.iloc[:, :dims], 1e-5)


def test_a_row_with_a_gap_is_set_aside_and_named(batches, capsys):
    batches[40:].assign(f1=[1, None, 1, 1]).to_csv("new.csv")
    assert main(["project", "old.csv", "--scale", "none", "--components", "3", "--new-rows", "new.csv"]) == 0
    written, said = capsys.readouterr()
    assert [line.split(",")[:2] for line in written.splitlines()[-3:]] == [[f"s4{at}", "new"] for at in "023"]
    assert "is not placed: s41" in said and "1 of 3 new rows is past a limit" in said


def test_files_hold_the_new_rows(batches, tmp_path):
    expected = fitted().transform("new.csv")
    for name in ("script.py", "report.html", "saved.eigenlens"):
        fitted().save(name, new_rows="new.csv")
    pd.testing.assert_frame_equal(runpy.run_path("script.py")["new_coordinates"], expected)
    assert "f5 ↑" in (tmp_path / "report.html").read_text("utf-8")
    (tmp_path / "new.csv").unlink()
    eigenlens.load("saved.eigenlens").save("out.csv")
    new = pd.read_csv("out.csv", index_col=0).query("Set == 'new'")
    pd.testing.assert_frame_equal(new[expected.columns], expected)
    assert new.Outlier.tolist() == [1, 0, 0, 0]


def test_a_column_that_is_headed_like_a_derived_one_keeps_its_own_values(tmp_path):
    table = pd.DataFrame(factors(40, 4, np.random.default_rng(0)), columns=list("abcd"))
    table["Residual Q"] = ["low", "high"] * 20
    p = eigenlens.project(table)
    p.save(tmp_path / "out.csv", new_rows=table[:2])
    new = pd.read_csv(tmp_path / "out.csv").query("Set == 'new'")
    assert new["Residual Q"].tolist() == ["low", "high"]
    np.testing.assert_allclose(new["Residual Q (2)"], p.outliers(table[:2]).q)


@pytest.mark.parametrize("link", [{}, {"level": "0.95"}, {"color": "@q"}, {"table": "outliers"}])
def test_a_choice_about_outliers_keeps_them_in_the_files_after_their_tab_is_left(link):
    analysis = eigenlens.project("wine")._analysis.with_display(Display.parse(link))
    assert ("Outliers" in [str(each.title) for each in main_tables(analysis)]) == bool(link)


def test_outlying_and_new_embeddings_are_known_by_their_texts():
    vectors = np.random.default_rng(0).normal(size=(42, 32))
    frame = pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).rename(
        columns="e{}".format
    )
    frame["review"] = [f"this is review number {at}" for at in range(1, 43)]
    p = eigenlens.project(frame[:40])
    table = outlier_table(p._analysis).frame
    assert table["Text"].tolist() == [f"this is review number {row}" for row in table.index]
    tips = [each.hovertext for each in p.figure(new_rows=frame[40:].reset_index(drop=True)).data]
    assert ("New row 1: this is review number 41", "New row 2: this is review number 42") in tips


def test_a_long_text_is_one_short_line_in_a_document(tmp_path):
    frame = pd.DataFrame(factors(40, 4, np.random.default_rng(0)), columns=list("abcd"))
    frame.loc[0] += 40
    frame["review"] = [f"review {at}\n" + "very " * 50 for at in range(40)]
    eigenlens.project(frame).save(tmp_path / "a.html", level=0.95)
    assert f"<td>review 0 {'very ' * 18}…</td>" in (tmp_path / "a.html").read_text(encoding="utf-8")
