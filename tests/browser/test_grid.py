import re

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import KernelPCA

from eigenlens import project


def titles(visitor):
    return visitor.page.locator("#grid-panels .head b").all_inner_texts()


def scores(visitor, count):
    visitor.page.locator("#grid-panels .score").nth(count - 1).wait_for()
    return visitor.page.locator("#grid-panels .score").all_inner_texts()


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("kpca-kernels", ["Linear", "Poly", "RBF", "Sigmoid"]),
        (
            "kpca-poly",
            [f"Degree {p} · Gamma {g} · Coef0 {r}" for p in (3, 10) for g in (1, 10) for r in (1, 10)],
        ),
        ("kpca-rbf", [f"Gamma {gamma}" for gamma in (0.5, 1, 4, 10)]),
        ("kpca-sigmoid", [f"Gamma {g} · Coef0 {r}" for g in (0.01, 0.1, 0.2) for r in (0.1, 0.2)]),
        ("tsne-perplexity", [f"Perplexity {value}" for value in (2, 5, 30, 50, 100)]),
    ],
)
def test_a_preset_draws_its_panels(visitor, preset, expected):
    assert visitor.open(f"view=grid&preset={preset}") == "ready"
    assert titles(visitor) == expected
    assert len(visitor.points("grid")) == 150 * len(expected)


def test_a_panel_holds_what_its_formula_says_and_opens_in_explore(visitor):
    visitor.open("view=grid&preset=kpca-rbf")
    assert re.sub(r"\s", "", visitor.text("#grid-panels .panel:nth-child(2) .formula")) == "exp(−‖x−z‖²)"
    second = visitor.points("grid")[150:300]
    expected = KernelPCA(2, kernel="rbf", gamma=1).fit_transform(load_iris().data)
    np.testing.assert_allclose(np.abs(second), np.abs(expected), atol=1e-4)
    visitor.page.locator("#grid-panels .panel").nth(1).click()
    assert visitor.settle() == "ready"
    assert visitor.link == {"preset": "kpca-rbf", "method": "kpca", "kernel": "rbf", "gamma": "1"}
    np.testing.assert_allclose(visitor.points(), second, atol=1e-6)


def test_the_user_varies_two_parameters_over_their_own_values(visitor):
    visitor.open("view=grid")
    visitor.page.get_by_role("link", name="Number of neighbours").click()
    assert visitor.settle() == "ready"
    assert visitor.link["preset"] == "spectral-neighbors"
    visitor.type("Values of Neighbours, separated by commas", "12, 40")
    visitor.select("Varied parameter 2", "weights")
    assert [title.split(" · ")[0] for title in titles(visitor)] == ["Neighbours 12"] * 2 + [
        "Neighbours 40"
    ] * 2
    expected = project("iris", "spectral", neighbors=40, weights="heat").coordinates
    np.testing.assert_allclose(visitor.points("grid")[450:], expected, atol=1e-5)
    visitor.press("0/1")
    assert visitor.link["values2"] == "heat"
    np.testing.assert_allclose(visitor.points("grid")[150:], expected, atol=1e-5)


def test_each_panel_is_scored_and_the_best_is_marked(visitor):
    visitor.open("view=grid&preset=kpca-rbf")
    kept = [project("iris", "kpca", gamma=gamma).quality()["neighbors_kept"] for gamma in (0.5, 1, 4, 10)]
    assert scores(visitor, 4) == [f"{'Best: ' * (each == max(kept))}{each:.1%} kept" for each in kept]


def test_no_scaling_is_called_the_best(visitor):
    visitor.open("view=grid&vary1=scale")
    assert not any("Best" in each for each in scores(visitor, 4))
    assert "no panel is marked" in visitor.text("#grid-notes")


def test_panels_fill_in_as_they_finish(visitor):
    visitor.open("dataset=swiss_roll")
    visitor.page.evaluate(
        "eigenlens.url.open('?dataset=swiss_roll&view=grid&method=tsne&vary1=iterations&values1=10,100000')"
    )
    visitor.page.get_by_text("1 of 2 panels drawn").wait_for(state="attached")
    visitor.page.wait_for_function("document.querySelector('#grid .js-plotly-plot')?.data?.length === 1")
    assert len(visitor.points("grid")) == 1500
    assert visitor.page.locator("#grid-panels .spinner").count() == 1
    visitor.open()


def test_an_impossible_value_fails_alone_and_a_mangled_one_keeps_the_picture(visitor):
    assert visitor.open("view=grid&preset=tsne-perplexity&values1=5,900") == "ready"
    assert "allows up to 149" in visitor.text("#grid-panels .refused")
    assert visitor.type("Values of Perplexity, separated by commas", "5, lots") == "error"
    assert "“lots”" in visitor.text("#status")
    assert (
        visitor.type("Values of Perplexity, separated by commas", ",".join(map(str, range(2, 40)))) == "error"
    )
    assert "38 panels" in visitor.text("#status")
    assert len(visitor.points("grid")) == 150
