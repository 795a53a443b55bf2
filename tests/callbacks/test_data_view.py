"""The Data view's callbacks, without a browser."""

import io
import json
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from support.data_view import measurements
from support.tab import Tab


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
