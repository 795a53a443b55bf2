import re

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.manifold import trustworthiness

from eigenlens import project
from eigenlens.core.rows import format_rows


def names(visitor):
    return visitor.page.locator("#compare-panels .head b").all_inner_texts()


def table(visitor):
    """The cells of each row, once all are scored."""
    visitor.page.wait_for_function("!document.querySelector('.ranking').innerText.includes('Scoring')")
    rows = visitor.page.locator(".ranking tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def follow(visitor, name):
    visitor.page.get_by_role("link", name=name, exact=True).first.click()
    return visitor.settle()


def on_screen(visitor, panel, place):
    suffix = panel + 1 if panel else ""
    box = visitor.page.locator("#compare .js-plotly-plot").bounding_box()
    axes = (f"graph._fullLayout.{letter}axis{suffix}" for letter in "xy")
    return [
        box[side] + visitor.plot(f"{axis}._offset + {axis}.d2p({value})", "compare")
        for side, axis, value in zip("xy", axes, place, strict=True)
    ]


def test_compare_opens_on_pca_and_tsne_and_ranks_them(visitor):
    assert visitor.open("dataset=wine&view=compare") == "ready"
    assert names(visitor) == ["PCA", "t-SNE"]
    pca, tsne = project("wine"), project("wine", "tsne")
    np.testing.assert_allclose(
        visitor.points("compare"), np.vstack([pca.coordinates, tsne.coordinates]), atol=1e-4
    )
    first, second = table(visitor)
    assert first[:3] == ["1", "Bt-SNE", f"{tsne.quality()['neighbors_kept']:.1%}"]
    assert second[3:] == [f"{value:.3f}" for value in list(pca.quality().values())[1:]]
    visitor.press("Distance correlation")
    assert table(visitor)[0][:2] == ["1", "APCA"]


def test_each_panel_has_its_own_settings(visitor):
    visitor.open("dataset=wine&method=tsne&perplexity=5")
    visitor.press("Compare")
    assert names(visitor) == ["t-SNE", "PCA"]
    before = visitor.points("compare")
    np.testing.assert_allclose(before[:178], project("wine", "tsne", perplexity=5).coordinates, atol=1e-4)
    follow(visitor, "Add a panel")
    visitor.choose("Isomap")
    visitor.type("Neighbours", 20)
    visitor.select("Scaling", "none")
    own = {key: value for key, value in visitor.link.items() if key.startswith("c.")}
    assert own == {"c.method": "isomap", "c.neighbors": "20", "c.scale": "none"}
    expected = project("wine", "isomap", neighbors=20, scale="none").coordinates
    np.testing.assert_allclose(visitor.points("compare"), np.vstack([before, expected]), atol=1e-3)
    rank, name, *_ = table(visitor)[2]
    assert rank == "–"
    assert "prepared differently (Scaling)" in name

    follow(visitor, "Open Isomap in Explore")
    np.testing.assert_allclose(visitor.points(), expected, atol=1e-3)
    visitor.press("Compare")
    visitor.press("Remove panel C")
    np.testing.assert_allclose(visitor.points("compare"), before)
    assert visitor.page.get_by_role("button", name="Remove panel").count() == 0


def test_a_failing_panel_says_why_and_the_rest_draw(visitor):
    assert visitor.open("view=compare&b.perplexity=900&c.method=nonsense&d.method=pca&d.whitten=1") == "ready"
    reasons = visitor.page.locator("#compare-panels .refused").all_inner_texts()
    for reason, expected in zip(reasons, ["up to 149", "“nonsense”", "“whiten”"], strict=True):
        assert expected in reason
    assert len(visitor.points("compare")) == 150
    visitor.page.get_by_role("button", name="Reset it").first.click()
    visitor.settle()
    assert len(visitor.points("compare")) == 300
    assert visitor.open("view=compare&compare.panels=aaz") == "error"
    assert "two to six panels" in visitor.text("#status")


def test_hover_and_selection_are_linked(visitor):
    visitor.open("view=compare")
    pca, tsne = np.split(visitor.points("compare"), 2)
    mouse, row = visitor.page.mouse, int(pca[:, 1].argmax())
    mouse.move(*on_screen(visitor, 0, pca[row]))
    assert visitor.page.wait_for_selector("#card h3").inner_text() == f"Row {row + 1}"
    ring = visitor.page.locator(".linked .ring").nth(1).bounding_box()
    centre = [ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2]
    assert centre == pytest.approx(on_screen(visitor, 1, tsne[row]), abs=1.5)

    (left, bottom), (right, top) = tsne[:50].min(axis=0) - 0.5, tsne[:50].max(axis=0) + 0.5
    first, *others = [(right, top), (right, bottom), (left, bottom), (left, top)]
    mouse.move(*on_screen(visitor, 1, first))
    mouse.down()
    for corner in others:
        mouse.move(*on_screen(visitor, 1, corner))
    mouse.up()
    visitor.settle()
    assert visitor.link["selected"] == format_rows(np.arange(50))
    # The selected rows are drawn last, over the faded ones.
    on_top = visitor.plot("graph._fullData.map(trace => Array.from(trace.customdata).slice(-50))", "compare")
    assert [sorted(rows) for rows in on_top] == [list(range(50))] * 2
    visitor.press("Clear 50 selected rows")
    assert "selected" not in visitor.link


def test_a_panel_zooms_alone_and_stays_so_until_it_is_reset(visitor):
    def spans():
        return np.ptp(
            visitor.plot("['xaxis', 'xaxis2'].map(x => graph._fullLayout[x].range)", "compare"), axis=1
        )

    visitor.open("view=compare")
    table(visitor)
    whole = spans()
    visitor.page.mouse.move(*on_screen(visitor, 1, visitor.points("compare")[150]))
    visitor.page.mouse.wheel(0, -400)
    visitor.page.get_by_role("button", name="Reset zoom").wait_for()
    visitor.select("Colour", "")
    assert spans()[0] == pytest.approx(whole[0])
    assert spans()[1] < 0.95 * whole[1]
    visitor.press("Reset zoom")
    assert spans() == pytest.approx(whole)


def test_every_method_is_listed_and_the_best_are_drawn(visitor):
    visitor.open("dataset=wine&view=compare&method=ica")
    assert visitor.choose("Try every method") == "ready"
    rows, drawn = table(visitor), names(visitor)
    assert len(rows) == 13
    ranked = [row for row in rows if row[0] != "–"]
    kept = [float(row[2].rstrip("%")) for row in ranked]
    assert len(kept) >= 11
    assert kept == sorted(kept, reverse=True)
    assert drawn == [row[1] for row in ranked if row[1] != "Incremental PCA"][:6]
    assert any(row[1].startswith("SVDNot ranked") for row in rows)
    follow(visitor, "Edit these panels")
    assert names(visitor) == drawn
    assert len(visitor.points("compare")) == 6 * 178


def test_explore_scores_the_axes_on_show(visitor):
    visitor.open("dataset=wine&x=2&y=3")
    visitor.page.wait_for_selector("#quality [aria-busy=false]")
    whole = project("wine", components=13).coordinates.to_numpy()
    shown = visitor.page.locator("#quality dd").all_inner_texts()
    assert shown[1] == f"{trustworthiness(whole, whole[:, 1:3], n_neighbors=10):.3f}"
    visitor.press("Shepard diagram")
    visitor.page.wait_for_selector("#shepard .js-plotly-plot")
    data, picture = np.array(
        visitor.plot("[graph._fullData[0].x, graph._fullData[0].y].map(a => [...a])", "shepard")
    )
    assert (picture <= data + 1e-5).all()
    assert data.mean() == pytest.approx(pdist(whole).mean(), rel=0.02)


def test_the_structure_check_tests_the_model_on_screen(visitor):
    assert visitor.open("dataset=wine&method=fa&dims=3&view=compare&compare.show=check") == "ready"
    three = project("wine", "fa", components=3)
    np.testing.assert_allclose(visitor.points("compare")[:178], three.coordinates.iloc[:, :2], atol=1e-4)
    likeness = re.search(r"[\d.]+%", three.check_structure().explanation)[0]
    assert f"are {likeness} closer" in visitor.text(".verdict")


def test_the_structure_check_tells_data_from_noise(visitor, tmp_path):
    visitor.open("dataset=wine&method=tsne")
    real = visitor.points()
    assert visitor.press("Is this structure real?") == "ready"
    assert visitor.text(".verdict h3") == "More than chance"
    assert "does not prove" in visitor.text(".verdict")
    assert names(visitor) == ["Your data"] * 3 + ["Copy 1", "Copy 2", "Copy 3"]
    pictures = np.split(visitor.points("compare"), 6)
    np.testing.assert_allclose(pictures[0], real)
    np.testing.assert_allclose(pictures[2], project("wine", "tsne", seed=2).coordinates, atol=1e-4)

    np.savetxt(tmp_path / "noise.csv", np.random.default_rng(1).normal(size=(100, 10)), delimiter=",")
    visitor.upload(tmp_path / "noise.csv")
    visitor.choose("t-SNE")
    visitor.type("Perplexity", 2)
    assert visitor.text(".verdict h3") == "No more than shuffled data shows"
