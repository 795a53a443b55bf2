"""The markers' pane and table, and picking in the heatmap, with no browser."""

import json
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest

from eigenlens.data.builtin import BUILTINS
from support.chores import eventually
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


def opened(tab, frame):
    return f"dataset={tab.send(frame.to_csv(index=False))['id']}"


def pane(tab, link, name, **more):
    return json.dumps(tab.settle(link, **more)["outputs"][name], ensure_ascii=False)


def topics():
    """Two clusters. Half of the first's texts have “hotel”, and no word marks the second."""
    vectors = np.random.default_rng(0).normal(size=(80, 32)) + 9 * np.eye(32)[np.repeat([0, 1], 40)]
    frame = pd.DataFrame(vectors).rename(columns="e{}".format)
    texts = [f"this is the {'hotel' * (row < 20)} of {row}" for row in range(80)]
    return frame.assign(review=texts, label=["b", *"a" * 39, *"b" * 40])


def test_a_word_finds_the_texts_that_hold_it_and_not_the_cluster_named_after_it(tab):
    link = opened(tab, topics()) + "&clusters=kmeans&cluster_count=2&color=@clusters"
    legend = pane(tab, link, "legend")
    assert "· hotel" in legend and "↑" not in legend
    assert "20 rows found" in pane(tab, link + "&find=hotel", "inspector")
    assert "40 rows found" in pane(tab, link + "&find=cluster: hotel", "inspector")


def test_a_mislabelled_row_is_tabled_with_its_text(tab):
    link = opened(tab, topics()) + "&scale=none&show=tables&table=disagreements"
    assert eventually(lambda: "this is the hotel of 0" in pane(tab, link, "tables", drawn=True), 20)


def test_names_stay_with_the_clusters_that_stay_and_the_others_are_listed(tab):
    places = np.repeat([[0, 0], [0, 30], [30, 0], [30, 30], [36, 30]], [30, 28, 26, 10, 10], axis=0)
    frame = pd.DataFrame(places + np.random.default_rng(0).normal(size=places.shape), columns=["a", "b"])
    link = opened(tab, frame) + "&explain=groups&color=@clusters&clusters=ward&cluster_count=4"
    prefix = re.search(r"cluster\.\w{8}\.", pane(tab, link, "clusters"))[0]
    link += f"&{prefix}1=T&{prefix}2=B&{prefix}3=%2B2&{prefix}4=NK"

    def shown(link):
        reply = tab.settle(link)
        legend = json.dumps(reply["outputs"]["legend"], ensure_ascii=False)
        return set(re.findall(r'"title": "([A-Z]+ · \d+)"', legend)), reply.get("link", link), str(reply)

    assert shown(link)[0] == {"T · 30", "B · 54", "NK · 20"}
    # The largest cluster is now the third.
    names, link, page = shown(link + "&omit=1-8")
    assert names == {"T · 22", "B · 54", "NK · 20"} and "set aside" not in page
    names, link, page = shown(link[1:].replace("count=4", "count=5"))
    assert names == {"T · 22", "B · 54"} and "have changed: NK." in page
    assert shown(link[1:].replace("count=5", "count=4"))[0] == {"T · 22", "B · 54", "NK · 20"}
    assert "changed: Mine." in shown("dataset=iris&explain=groups&clusters=kmeans&cluster.00000000.1=Mine")[2]


def test_the_label_is_still_tested_once_clusters_are_found(tab):
    link = "dataset=iris&explain=groups&clusters=kmeans&color=@clusters"
    assert eventually(lambda: "species accounts for" in pane(tab, link, "permanova", drawn=True), 20)
    assert "species" in pane(tab, link + "&label=", "permanova")


def test_a_long_legend_lists_a_hundred_and_the_group_in_focus(tab):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)), columns=list("xyz"))
    link = opened(tab, frame.assign(label=[f"c{row % 150:03}" for row in range(600)]))
    legend = pane(tab, link + "&focus=c140", "legend")
    assert "c140 · 4" in legend and "c139 · 4" not in legend and "and 49 more groups" in legend


def test_an_open_cell_shows_its_largest_counts_first(tab):
    counts = BUILTINS["counts"].load().frame.select_dtypes("float").iloc[4].nlargest(3)
    shown = pane(tab, "dataset=counts&point=5", "inspector")
    places = [shown.index(f'"{gene}"') for gene in counts.index]
    assert places == sorted(places) and places[-1] < shown.index("more columns")
