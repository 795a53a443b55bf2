"""The Data view's callbacks, without a browser."""

import io
import json
import re
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array
from scipy.spatial.distance import pdist, squareform

from eigenlens.data.preprocessing.spectra import WINDOW
from eigenlens.layouts.components.parameter_controls import slider_stops
from support.data_view import measurements
from support.tab import Tab, changes_after


@pytest.fixture
def tab(api_server):
    return Tab(api_server.url)


def opened(tab, table, **link):
    return {"view": "data", "dataset": tab.send(table.to_csv(index=False))["id"], **link}


def after(tab, link, command, detail):
    """The link that a command leads to."""
    assert tab.show(urlencode(link))[0] == "ready"
    changed = link | tab.command(command, urlencode(link), detail)["changes"]
    return {key: value for key, value in changed.items() if value is not None}


def test_a_mostly_empty_column_can_be_insisted_on(tab):
    table = measurements()
    table.loc[10:, "width"] = np.nan
    link = after(tab, opened(tab, table), "roles", [["width", "width", "keep"]])
    link = after(tab, link, "roles", [["depth", "depth", "annotation"]])
    assert link.items() >= {"include": "width", "exclude": "depth"}.items()
    assert "30 rows × 3 features" in tab.show(urlencode(link))[1]


def test_a_range_runs_either_way_over_the_columns_found_and_passes_over_dates(tab):
    table = measurements().rename(columns={"depth": "other"})
    table.insert(3, "date", pd.date_range("2024-03-01", periods=30))
    link = opened(tab, table, features="other,mass", **{"data.find": "width, date, height, kind"})
    assert after(tab, link, "roles", [["height", "width", "feature"]]) == {
        key: value for key, value in link.items() if key != "features"
    }
    assert "no longer" in tab.command("roles", urlencode(link), [["width", "mass", "off"]])["problem"]


def test_a_workbook_offers_its_sheets_even_from_an_empty_one(tab):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for name, table in {"Blank": pd.DataFrame(), "Autumn": measurements(12)}.items():
            table.to_excel(writer, sheet_name=name, index=False)
    link = f"view=data&dataset={tab.send(book.getvalue(), 'book.xlsx')['id']}"
    reply = tab.settle(f"{link}&sheet=Blank")
    assert reply["status"] == "error" and "Autumn" in json.dumps(reply["outputs"]["data-reading"])


def test_rows_left_out_can_be_put_back(tab):
    page = tab.show("view=data&omit=1-50")[1]
    assert "100 of 150 rows" in page and "Reset Rows left out" in page


@pytest.mark.parametrize("mangled", ["data.sort=up:nothing", "data.page=9", "skip=x", "sheet=A", "top=1"])
def test_a_mangled_link_offers_to_reset_the_key_at_fault(tab, mangled):
    reply = tab.settle(f"view=data&{mangled}")
    way_out = json.loads(reply["message"][1]["props"]["id"]["button"])
    assert reply["status"] == "error" and way_out == {mangled.partition("=")[0]: None}


def survey():
    random = np.random.default_rng(0)
    answers = {name: random.choice(["red", "green", "blue"], 30) for name in ("q1", "q2")}
    return measurements().assign(
        **answers, plot=random.integers(0, 20, 30), email=[f"p{i}@x.org" for i in range(30)]
    )


def test_a_column_takes_the_role_of_its_new_type(tab):
    link = opened(tab, survey(), features="width,depth,plot", color="email")
    link = after(tab, link, "type", ["plot", "category"])
    assert link.items() >= {"types": "plot:category", "features": "width,depth"}.items()
    link = after(tab, link, "type", ["email", "ignore"])
    assert "color" not in link and "@x.org" not in tab.rows("cells", urlencode(link)).text
    link = after(tab, link, "type", ["email", "guessed"])
    assert link["types"] == "plot:category" and "@x.org" in tab.rows("cells", urlencode(link)).text


def test_the_columns_found_share_one_scale_which_can_be_rearranged(tab):
    link = after(tab, opened(tab, survey(), **{"data.find": "q1, q2"}), "type", [None, "ordered"])
    assert link["types"] == "q1,q2:blue<green<red"
    link = after(tab, link, "order", ["q2", "red"])
    assert link["types"] == "q1,q2:blue<red<green"
    assert after(tab, link, "order", ["q1", None])["types"] == "q1,q2:green<red<blue"
    assert "30 rows × 7 features" in tab.show(urlencode(link))[1]
    assert (
        "from 2 to 30"
        in tab.command("type", urlencode(link | {"data.find": "width, depth"}), [None, "ordered"])["problem"]
    )


def test_an_ignored_column_cannot_be_had_from_what_is_shared(tab, api_server):
    link = opened(tab, survey(), types="email:ignore;plot:category", exclude="mass", separator="comma")
    assert tab.show(urlencode(link))[0] == "ready"
    assert "Share “" not in tab.menu(link=urlencode(link)).text
    changed = link | changes_after(tab.menu("copy", urlencode(link)))
    shared, other = {key: value for key, value in changed.items() if value}, Tab(api_server.url)
    assert "30 rows × 3 features" in other.show(urlencode(shared))[1]
    assert "not shared" in other.show(urlencode(link))[1]
    bare = f"dataset={shared['dataset']}"
    seen = [other.rows("cells", bare).text, other.get(f"api/export/coordinates.csv?{bare}").text]
    assert all("elm" in each and "@x.org" not in each for each in seen)


def test_the_method_follows_the_kind(tab):
    values = measurements().iloc[:, :4]
    table = tab.send(pd.DataFrame(squareform(pdist(values))).add_prefix("p").to_csv(index=False))["id"]
    assert tab.show(f"dataset={table}")[0] == "ready"
    reply = tab.settle(f"dataset={table}")
    assert reply["link"] == f"?method=mds&variant=classical&dataset={table}"
    radios, menu = reply["outputs"]["methods"]["children"][0]["props"]["children"]
    methods = radios["props"]["children"]["props"]["options"]
    offered = {each["value"] for each in methods if not each["disabled"]}
    assert offered == {"mds", "spectral", "tsne"}
    assert set(re.findall(r"method=(\w+)", str(menu))) == {"mds", "isomap", "umap"}
    assert "only their distances" in methods[0]["title"]
    assert tab.settle(f"dataset={table}&method=mds&open=iris")["link"] == "?dataset=iris"
    assert "<circle" in tab.get(f"api/thumbnail/{table}").text


def test_a_question_is_ticked_under_mca_and_can_be_left_out(tab):
    link = {"view": "data", "dataset": "habits", "method": "mca"}
    [block] = tab.rows("columns", "dataset=habits").json()["response"].values()
    name = block["getRowsResponse"]["rowData"][1]["name"]
    assert after(tab, link, "roles", [[name, name, "off"]]) == link | {"exclude": name}


def test_a_10x_run_and_its_annotations_open_together(tab):
    counts = np.random.default_rng(0).integers(1, 9, (12, 6))
    mmwrite(matrix := io.BytesIO(), coo_array(counts))
    files = {
        "barcodes.tsv": "".join(f"cell{i}\n" for i in range(6)),
        "about.csv": "cell,tissue\n" + "".join(f"cell{i},{['lung', 'liver'][i % 2]}\n" for i in range(6)),
        "matrix.mtx": matrix.getvalue(),
        "features.tsv": "".join(f"ENSG{i}\tgene{i}\tGene Expression\n" for i in range(12)),
    }
    ids = [tab.send(contents, name)["id"] for name, contents in files.items()]
    assert "one table at a time" in tab.command("files", "", ids[:3])["problem"]
    link = after(tab, {"view": "data", "method": "tsne"}, "files", ids)
    page = tab.show(urlencode(link))[1]
    assert "method" not in link and "6 rows × 12 features" in page and "every row has its match" in page
    assert "matrix.mtx" in page and "matrix.zip" not in page  # a script must name a file that exists


def test_the_type_of_a_column_that_has_gone_is_forgotten_alone(tab):
    reply = tab.settle(urlencode(opened(tab, survey(), types="email:ignore;gone:category")))
    assert json.loads(reply["message"][1]["props"]["id"]["button"])["types"] == "email:ignore"


def test_the_slider_of_a_window_stops_at_odd_numbers():
    assert slider_stops(WINDOW, 10) == [3, 5, 7, 9]
