"""A file of new rows is as private as any upload."""

import io
import zipfile

import pandas as pd

from support.tab import Tab, changes_after

OLD = "email,Zinc,Iron,Lead\n" + "".join(f"a{i}@x.org,{i % 7}.5,{i * i},{i % 3}.1\n" for i in range(30))
NEW = "email,Lead,Iron,Zinc,phone\nsecret@x.org,9,4,2.5,555-0100\nhidden@x.org,1,90,3,555-0101\n"


def test_others_see_new_rows_only_once_they_are_shared_and_until_they_are_deleted(api_server):
    owner, guest = Tab(api_server.url), Tab(api_server.url)
    table, new = owner.open_file(OLD), owner.send(NEW, "new.csv")["id"]
    link = f"dataset={table}&new_rows={new}"
    status, page = owner.show(link)
    assert status == "ready" and "secret@x.org" in page
    assert f"{table} {new}" in owner.menu(link=link).text
    owner.menu("share", link, table)
    status, page = guest.show(link)
    assert status == "error" and "not shared" in page and "secret" not in page
    assert guest.get(f"api/export/coordinates.csv?{link}").status_code == 400
    owner.menu("share", link, new)
    assert "secret@x.org" in guest.get(f"api/export/coordinates.csv?{link}").text
    assert changes_after(owner.menu("delete", link, new)) == {"new_rows": None}
    assert guest.show(link)[0] == "error"


def test_an_ignored_column_of_new_rows_goes_nowhere(api_server):
    owner, guest = Tab(api_server.url), Tab(api_server.url)
    new = owner.send(NEW, "new.csv")["id"]
    link = f"dataset={owner.open_file(OLD)}&types=email:ignore&new_rows={new}&explain=outliers"
    status, page = owner.show(link)
    assert status == "ready" and "New row 1" in page and "@x.org" not in page
    saved = owner.get(f"api/export/analysis.eigenlens?{link}").content
    copies = changes_after(owner.menu("copy", link))
    held = pd.read_parquet(io.BytesIO(zipfile.ZipFile(io.BytesIO(saved)).read("new-rows.parquet")))
    assert list(held.reset_index()) == ["index", "Lead", "Iron", "Zinc"] and list(held.index) == [0, 1]
    status, page = guest.show(f"dataset={copies['new_rows']}&view=data")
    assert "Lead" in page and "@x.org" not in page and "555-01" not in page
    assert "New row 2" in guest.show(f"dataset={copies['dataset']}&new_rows={copies['new_rows']}")[1]
    assert "New row 2" in guest.show(guest.send(saved, "saved.eigenlens")["link"].removeprefix("?"))[1]
