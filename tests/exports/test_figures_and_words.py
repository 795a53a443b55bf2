import html
import re
import sys

import numpy as np
import pytest

import eigenlens
from eigenlens import InputError
from support.serving import run_command


def test_a_figure_has_its_own_legend_and_real_colours(awkward):
    p = eigenlens.project(awkward, label="类别")
    figure = p.figure(x=2, y=3, ellipses=True)
    assert sorted(trace.name for trace in figure.data if trace.showlegend) == [
        "&#60;img src=x&#62;",
        "=HYPERLINK(1)",
        "甲",
    ]
    assert html.unescape(figure.layout.xaxis.title.text) == f"PC2 ({p.variance_ratio[1]:.1%})"
    assert "var(--" not in figure.to_json()
    assert '"showSendToCloud": false' in figure.to_html(include_plotlyjs=False)
    np.testing.assert_allclose(p.figure("scree").data[0].y, p.spectrum)


@pytest.mark.parametrize(
    "method, display, drawn",
    [
        ("pca", {"dims": 3, "color": "ash", "arrows": "biplot", "shape": "cultivar"}, "proline"),
        ("kpca", {"arrows": "circle", "names": True, "centres": True}, "flavanoids"),
        ("spectral", {"edges": True, "color": "@error"}, "colorbar"),
    ],
)
def test_plotly_accepts_every_look(method, display, drawn):
    p = eigenlens.project("wine", method)
    figure = p.figure(**display)
    assert drawn in figure.to_json() and drawn not in p.figure().to_json()
    assert figure.data[-1].type == ("scatter3d" if "dims" in display else "scatter")


@pytest.mark.parametrize(
    "act, said",
    [
        (lambda p: p.figure(colour="species"), "no option “colour”"),
        (lambda p: p.figure(color="kind"), "no column “kind”"),
        (lambda p: p.figure("biplot"), "It has projection, scree, cumulative"),
        (lambda p: p.save("out.pptx"), "cannot write “.pptx” files"),
        (lambda p: p.figure(component_names="a,b,c,d,e"), "more names than the 4 components"),
        (lambda p: p.save("out.png", width=10**6), "Width must be"),
        (lambda p: p.save("nowhere/out.csv"), "Cannot write"),
    ],
)
def test_slips_are_explained_and_leave_no_file(act, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=re.escape(said)):
        act(eigenlens.project("iris"))
    assert list(tmp_path.iterdir()) == []


def test_an_image_says_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-browser"))
    with pytest.raises(InputError, match="need Chrome or Chromium"):
        eigenlens.project("iris").save(tmp_path / "out.png")
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(InputError, match="pip install kaleido"):
        eigenlens.project("iris").save(tmp_path / "out.png")


def test_the_methods_paragraph_is_true_of_what_was_done(awkward):
    counts = awkward.iloc[:, :4].abs()
    counts.iloc[[1, 2], 0] = np.nan
    dropped = eigenlens.project(counts, "kpca", gamma=0.25, omit="10-12").methods_paragraph()
    for fact in (
        "19 observations of 4 features",
        "3 had been set aside",
        "further 2 observations",
        "−0.25‖x",
    ):
        assert fact in dropped
    filled = eigenlens.project(counts, missing="median", log=True, top=3, scale="none").methods_paragraph()
    for fact in ("24 observations of 3", "(2 in all)", "log(1 + x)", "Of 4 features, the 3", "not scaled"):
        assert fact in filled
    assert "excluded" not in filled and "median" not in dropped


def test_what_a_method_could_not_do_is_in_the_paragraph():
    assert re.search(r"\[To report.* pieces", eigenlens.project("iris", "isomap").methods_paragraph())


def test_the_paragraph_names_the_distance_of_the_scores():
    assert (
        "neighbours (Cosine distance)"
        in eigenlens.project("wine", "isomap", metric="cosine").methods_paragraph()
    )


def test_scores_from_a_sample_are_noted():
    p = eigenlens.project(np.random.default_rng(0).normal(size=(3500, 2)))
    assert p.quality()["trustworthiness"] > 0.999
    assert "estimated from 2,000 random rows" in p.notes[-1]


def test_the_structure_check_tells_groups_from_noise():
    assert eigenlens.project("iris").check_structure().found
    assert not eigenlens.project(np.random.default_rng(0).normal(size=(100, 5))).check_structure().found


def test_the_command_line_prints_scores_beside_clean_csv():
    done = run_command("project", "questionnaire", "--method", "fa", "--scores")
    p = eigenlens.project("questionnaire", "fa")
    assert done.stdout.startswith("row,strongest trait,Factor 1,Factor 2\n")
    assert f"Trustworthiness: {p.quality()['trustworthiness']:.3f}\n" in done.stderr
    assert f"KMO: {p.statistics['kmo']:.3f}\n" in done.stderr


def test_the_cumulative_chart_of_factors_ends_at_what_they_explain():
    found = eigenlens.project("swiss_roll", "fa")
    [line] = found.figure("cumulative").data
    assert line.y[-1] == pytest.approx(found.statistics["communalities"].mean(), abs=1e-4)
