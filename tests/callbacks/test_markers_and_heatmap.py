"""The markers' pane and table, and picking in the heatmap, with no browser."""

from base64 import b64decode

import numpy as np
import pytest

from support.serving import serving
from support.tab import Tab

IN_DATA_UNITS = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as server:
        yield Tab(server.url)


def test_the_table_narrows_to_a_group_and_a_name_and_its_lines_colour_the_plot(tab):
    reply = tab.settle("dataset=iris&show=tables&table=markers&table.group=1&table.find=PETAL")
    lines = reply["outputs"]["tables"]["children"][-1]["props"]["rowData"]
    assert [(each["group"], each["name"]) for each in lines] == [
        ("setosa", "petal length (cm)"),
        ("setosa", "petal width (cm)"),
    ]
    assert (lines[0]["inside"], lines[0]["rest"]) == pytest.approx((1.462, 4.906))
    assert (
        lines[0]["changes"].items() >= {"color": "petal length (cm)", "by": "species", "show": None}.items()
    )


def test_a_named_group_is_compared_with_the_rows_in_no_group(tab):
    reply = tab.settle("dataset=iris&group.Small=1-50&show=tables&table=markers")
    lines = {each["name"]: each for each in reply["outputs"]["tables"]["children"][-1]["props"]["rowData"]}
    assert lines["petal length (cm)"]["rest"] == pytest.approx(4.906)
    assert lines["species = setosa"]["enrichment"] == pytest.approx(3)


def test_a_click_on_a_bar_selects_its_group_and_the_heatmap_shows_that(tab):
    link = "dataset=iris&show=heatmap"
    axis = tab.settle(link)["outputs"]["projection"]["figure"]["layout"]["yaxis"]
    height = axis["tickvals"][axis["ticktext"].index("versicolor")]
    picked = tab.command("select_lines", link, {"at": [-0.6, height], "screen": IN_DATA_UNITS})
    assert picked["changes"]["selected"] == "51-100"
    traces = tab.settle(f"{link}&selected=51-100")["outputs"]["projection"]["figure"]["data"]
    [veil] = [each["z"] for each in traces if "opacity" in each]
    clear = np.flatnonzero(np.isnan(np.frombuffer(b64decode(veil["bdata"]), veil["dtype"])))
    assert (len(clear), clear.mean()) == (50, height)


def test_groups_that_no_longer_divide_the_rows_are_passed_over(tab):
    status, page = tab.show("dataset=iris&omit=51-150&group.Kept=1-50&color=@groups&show=heatmap")
    assert status == "ready"
    assert "Rows by group" not in page
