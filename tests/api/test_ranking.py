import io

import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.preprocessing import scale

import eigenlens
from eigenlens.cli import main


def test_methods_are_scored_and_ranked_and_one_that_fails_says_why():
    ranking = eigenlens.compare("wine", [{"method": "lle", "neighbors": 900}, "pca", "tsne"])
    assert list(ranking.index) == ["tsne", "pca", "lle neighbors=900"]
    assert list(ranking["rank"].fillna(0)) == [1, 2, 0]
    values = scale(load_wine().data)
    expected = trustworthiness(values, PCA(2).fit_transform(values), n_neighbors=10)
    assert ranking.loc["pca", "trustworthiness"] == pytest.approx(expected, abs=1e-5)
    assert "too large" in ranking["notes"].iloc[-1][0]


def test_the_command_prints_the_same_table_and_refuses_a_bad_one(capsys):
    assert main(["compare", "iris", "--methods", "pca,lda", "--scale", "standard"]) == 0
    out, notes = capsys.readouterr()
    expected = eigenlens.compare("iris", ["pca", "lda"], scale="standard").drop(columns="notes")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out), index_col=0), expected, check_dtype=False)
    assert "lda: It is fitted to the label." in notes
    assert main(["compare", "iris", "--exclude", "petals"]) == 2
