"""The ways a table gets into the page, and what happens to one that is refused."""

import numpy as np
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from eigenlens.data.limits import MOST_BYTES
from support.data_view import expect_cells, measurements, saved

DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_dropped_file_opens(visitor):
    visitor.open()
    visitor.page.evaluate(DROP, measurements(21).to_csv(index=False))
    assert visitor.settle() == "ready"
    assert len(visitor.points()) == 21


def test_cells_copied_from_a_spreadsheet_are_pasted_anywhere(visitor):
    table = measurements(12)
    visitor.open("view=data")
    visitor.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.page.evaluate("text => navigator.clipboard.writeText(text)", table.to_csv(index=False, sep="\t"))
    visitor.page.locator("#data-report").press("ControlOrMeta+V")
    expect(visitor.page.locator("#data-report")).to_contain_text("12 rows × 4 features")
    expect_cells(visitor, 1, [f"{value:.2f}" for value in table.width])


def test_a_refused_file_keeps_the_picture_and_can_be_mended(visitor, tmp_path):
    visitor.open()
    assert visitor.upload(saved(tmp_path, measurements()[["width", "kind"]])) == "error"
    assert "Only one column, “width”" in visitor.text("#status")
    assert (len(visitor.points()), visitor.link) == (150, {})
    visitor.page.get_by_role("link", name="Open it in the Data view").click()
    assert visitor.settle() == "error"
    assert visitor.select("Role of kind", "feature") == "ready"
    visitor.press("Explore")
    assert len(visitor.points()) == 30


def test_a_file_that_cannot_be_read_shows_its_first_lines(visitor, tmp_path):
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, measurements()))
    assert visitor.type("Lines to skip", 500) == "error"
    assert "width,depth,mass,height,kind" in visitor.text("#data-table")
    assert visitor.type("Lines to skip", 0) == "ready"


def test_a_picture_is_refused_without_false_hope(visitor, tmp_path):
    visitor.open("view=data")
    (tmp_path / "table.csv").write_bytes(visitor.page.screenshot())
    assert visitor.upload(tmp_path / "table.csv") == "error"
    assert "is a picture" in visitor.text("#status")
    assert "Data view" not in visitor.text("#status")
    expect_cells(visitor, 1, ["5.1", "4.9"])


def test_an_oversized_file_is_refused_unsent(visitor, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MOST_BYTES * 3 // 2)
    visitor.open()
    with visitor.page.expect_request("**/api/uploads?*") as sent:
        assert visitor.upload(tmp_path / "huge.csv") == "error"
    assert sent.value.sizes()["requestBodySize"] == 0
    assert "“huge.csv” is 3.00 GB, and the limit is 2 GB" in visitor.text("#status")
    assert len(visitor.points()) == 150


def test_a_refused_triangle_opens_by_its_remedy_and_on_the_method_of_its_kind(visitor, tmp_path):
    (tmp_path / "triangle.csv").write_text(",a,b,c,d\na,,,,\nb,0.3,,,\nc,0.4,0.5,,\nd,0.5,0.4,0.3,\n")
    visitor.open("method=ica")
    assert visitor.upload(tmp_path / "triangle.csv") == "error"
    visitor.page.get_by_role("link", name="Read as distances").click()
    assert visitor.settle() == "ready"
    np.testing.assert_allclose(pdist(visitor.points()), [0.3, 0.4, 0.5, 0.5, 0.4, 0.3], atol=1e-6)
    expect(visitor.page.get_by_role("radio", name="ICA", exact=True)).to_be_disabled()
    assert visitor.select("Kind of table", "correlations") == "ready"
    expect(visitor.page.get_by_role("radio", name="PCA", exact=True)).to_be_checked()


def test_a_file_is_in_the_link_before_it_is_drawn(visitor, tmp_path):
    (tmp_path / "four.csv").write_text("a,b,c\n1,2,4\n3,1,5\n2,7,1\n9,4,4\n")
    visitor.open()
    visitor.plot("void graph.once('plotly_afterplot', () => (window.drawnAt = location.search))")
    assert visitor.upload(tmp_path / "four.csv") == "ready"
    assert f"dataset={visitor.link['dataset']}" in visitor.page.evaluate("drawnAt")
