import io

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_wine

import eigenlens
from eigenlens.core.messages import use_language
from eigenlens.figures.printing import raster


def written(projection, folder, **display):
    """The document's text, its tables by their titles, and its pictures."""
    projection.save(path := folder / "a.docx", **display)
    document = docx.Document(path)
    lines = [each.text for each in document.paragraphs]
    titles = [line.split(None, 2)[2] for line in lines if line.startswith(("Table ", "表 "))]
    cells = (
        [[cell.text.replace("−", "-") for cell in row.cells] for row in each.rows] for each in document.tables
    )
    frames = (pd.DataFrame(body, columns=head).set_index(head[0]) for head, *body in cells)
    pictures = [Image.open(io.BytesIO(each.blob)) for each in document.part.package.image_parts]
    return "\n".join(lines), dict(zip(titles, frames, strict=True)), pictures


def test_the_tables_of_a_pca_are_the_textbooks_and_its_figure_has_the_groups_colours(tmp_path):
    wine = load_wine()
    words, tables, pictures = written(eigenlens.project("wine"), tmp_path, ellipses=True, arrows="biplot")
    values, vectors = np.linalg.eigh(np.corrcoef(wine.data.T))
    np.testing.assert_allclose(tables["Eigenvalues"]["Variance"].astype(float), values[::-1], atol=5e-4)
    loadings = tables["PCA: loadings"].loc[wine.feature_names, "PC1"].astype(float)
    np.testing.assert_allclose(loadings.abs(), np.abs(vectors[:, -1]) * values[-1] ** 0.5, atol=5e-3)
    assert "178 observations of 13 features" in words and "Figure 3\nThe observations on PC1 and PC2" in words
    assert (0xE6, 0x9F, 0x00, 255) in [colour for _, colour in pictures[-1].getcolors(10**6)]


def test_a_factor_analysis_in_chinese_has_its_names_and_its_ranking(awkward, tmp_path):
    names = ["体格\x07", "$x^$"]
    p = eigenlens.project(awkward, "fa", 2, extraction="pc", label="类别", component_names=names)
    with use_language("zh"):
        words, tables, _ = written(p, tmp_path, color="")
    assert "表 2\u3000总方差解释" in words and "Table" not in words
    ranking = tables["综合得分排名"]
    assert list(ranking.index) == list(p.statistics["composite"].sort_values(ascending=False).index)
    assert [name.strip() for name in ranking.columns[2:]] == ["体格", "$x^$"]


@pytest.mark.parametrize(
    "source, options, display, figures, table",
    [
        ("habits", {}, {}, ["The categories on", "The observations on"], "By category"),
        ("spectra", {}, {}, ["Spectra", "Loadings"], "Eigenvalues"),
        ("iris", {"method": "mds"}, {}, ["The observations on"], "MDS: statistics"),
        ("iris", {"method": "lda", "components": 1}, {"dims": 3}, ["The observations on"], "LDA: loadings"),
        ("iris", {}, {"dims": 3, "shape": "species", "color": "@error"}, ["on PC1 and PC3"], "By feature"),
    ],
)
def test_it_holds_what_the_method_has(source, options, display, figures, table, tmp_path):
    words, tables, pictures = written(eigenlens.project(source, **options), tmp_path, **display)
    assert all(title in words for title in figures) and table in tables
    assert len(pictures) == words.count("Figure ")


def test_letters_that_no_font_has_are_pointed_out(awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(raster, "CHINESE", ())
    with pytest.warns(UserWarning, match="show boxes for .*甲"):
        written(eigenlens.project(awkward, label="类别"), tmp_path)


def test_regions_are_ranked_by_their_components_and_listed_by_cluster(tmp_path):
    wine = load_wine(as_frame=True).data.iloc[::6].rename(index="w{}".format)
    p = eigenlens.project(wine, components=3)
    groups = p.clusters("ward", 2)
    assert "Composite ranking" not in written(p, tmp_path)[1]
    p.save(tmp_path / "a.xlsx")
    ranking = pd.read_excel(tmp_path / "a.xlsx", "Composite ranking", index_col=0, engine="openpyxl")
    values, vectors = (each[..., :-4:-1] for each in np.linalg.eigh(wine.corr()))
    scores = ((wine - wine.mean()) / wine.std()) @ (vectors * np.sign(vectors.sum(axis=0)))
    expected = (scores @ (values / values.sum())).sort_values(ascending=False)
    assert list(ranking.index) == list(expected.index)
    np.testing.assert_allclose(ranking["Composite score"], expected, atol=1e-6)
    members = written(p, tmp_path)[1]["The rows of each cluster"]["Members"]
    assert {*members} == {", ".join(each.index) for _, each in groups.groupby(groups, observed=True)}


def test_respondents_are_not_ranked_and_a_test_is_printed_as_journals_do(tmp_path):
    wine = load_wine(as_frame=True).frame
    tables = written(eigenlens.project(wine, "fa", label="target"), tmp_path, by="target")[1]
    assert "Composite ranking" not in tables
    assert tables["PERMANOVA"][["df", "p"]].to_numpy().tolist() == [["2", "0.001"]]
