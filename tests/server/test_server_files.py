"""No work on a table is lost, and no table is shared or left behind by accident."""

import json
import re
import shutil
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

import psutil
import pytest

import eigenlens
from eigenlens.core.recipe import Reading
from eigenlens.data.cache import TableCache
from eigenlens.server.access import AccessConfig
from eigenlens.server.uploads.quota import Quota
from eigenlens.server.workspace import Workspace
from support.chores import eventually
from support.serving import serving
from support.tab import TABLE, Tab, changes_after

SHEET = "name,site\n" + "".join(f"n{i},{'east' if i % 2 else 'west'}\n" for i in range(30))
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(99)
WORK = {"totals": "false", "exclude": "Lead", "method": "svd", "group.奇数": "1,3,5", "color": "@groups"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "offered.csv").write_text(TABLE)
    with ExitStack() as running:

        def start():
            running.close()
            now.process = running.enter_context(serving(home, "offered.csv", "--workers", 2))
            now.url = now.process.url

        now = SimpleNamespace(home=home, restart=start)
        start()
        yield now


def work_on(tab, table, **link):
    assert tab.show(urlencode({"dataset": table, **link}))[0] == "ready"


def reopen(tab, table, **link):
    """The link that the page is given after a click on the table's tile."""
    tab.ticket += 1
    reply = tab.ask(urlencode({"dataset": "wine", "label": "", **link, "open": table}))
    return dict(parse_qsl(reply["link"][1:], keep_blank_values=True))


def test_a_file_reopens_as_it_was_left_whatever_came_between(server):
    tab = Tab(server.url)
    table, sheet = tab.open_file(), tab.send(SHEET)["id"]
    work_on(tab, table, annotations=sheet, **WORK)
    assert tab.show(f"dataset={table}&skip=500")[0] == "error"
    work_on(tab, "wine")
    work_on(tab, table)
    between = {"method": "kpca", "gamma": "2", "view": "data", "lang": "zh"}
    expected = {"dataset": table, "annotations": sheet, **WORK, "view": "data", "lang": "zh"}
    assert reopen(tab, table, **between) == expected


def test_taking_back_the_last_change_is_remembered_too(server):
    tab = Tab(server.url)
    table = tab.open_file()
    work_on(tab, table, exclude="Lead")
    work_on(tab, table)
    assert reopen(tab, table) == {"dataset": table}


def test_a_built_in_table_keeps_its_roles_and_groups_and_takes_the_method_in_use(server):
    tab = Tab(server.url)
    kept = {"exclude": "petal width (cm)", "group.A": "1-9", "color": "@groups"}
    work_on(tab, "iris", method="svd", x="3", **kept)
    assert reopen(tab, "iris", method="ica") == {"dataset": "iris", "method": "ica", **kept}


def test_a_student_s_changes_to_a_shared_table_are_theirs_alone(server):
    owner, student, another = (Tab(server.url) for _ in range(3))
    table = owner.open_file()
    work_on(owner, table, **WORK)
    owner.menu("share", upload=table)
    work_on(student, table, exclude="Zinc")
    assert reopen(student, table) == {"dataset": table, "exclude": "Zinc"}
    assert reopen(owner, table) == {"dataset": table, **WORK}
    assert reopen(another, table) == {"dataset": table}
    assert "mine.csv" in student.show("dataset=wine")[1]
    owner.menu("unshare", upload=table)
    assert "mine.csv" not in student.show("dataset=wine")[1]
    assert "not shared" in student.show(f"open={table}")[1]


def test_a_saved_analysis_reopens_as_saved_until_it_is_changed(server, tmp_path):
    (tmp_path / "ores.csv").write_text(TABLE)
    eigenlens.project(tmp_path / "ores.csv", "svd", exclude=["Lead"]).save(tmp_path / "a.eigenlens")
    tab = Tab(server.url)
    table = tab.send((tmp_path / "a.eigenlens").read_bytes(), "a.eigenlens")["id"]
    assert reopen(tab, table, method="ica").items() >= {"method": "svd", "exclude": "Lead"}.items()
    work_on(tab, table, exclude="Zinc")
    assert reopen(tab, table) == {"dataset": table, "exclude": "Zinc"}


def test_a_table_whose_sheet_is_deleted_keeps_the_rest(server):
    tab = Tab(server.url)
    table, sheet = tab.open_file(), tab.send(SHEET)["id"]
    work_on(tab, table, annotations=sheet, label="site", shape="site", exclude="Lead")
    link = f"dataset={table}&annotations={sheet}"
    assert changes_after(tab.menu("delete", link, sheet)) == {"open": table}
    assert reopen(tab, table) == {"dataset": table, "exclude": "Lead"}


def test_only_a_button_that_names_a_file_shares_it(server):
    owner, other = Tab(server.url), Tab(server.url)
    earlier, later = owner.open_file(), owner.open_file()
    owner.menu("share", f"dataset={later}")
    owner.menu("share", f"dataset={later}", earlier)
    assert [other.show(f"dataset={each}")[0] for each in (earlier, later)] == ["ready", "error"]


@pytest.mark.parametrize(
    "lesson, aside",
    [("view=learn", False), ("view=learn&lesson=svd&step=1", False), ("view=learn&lesson=factors", True)],
)
def test_a_lesson_that_does_not_show_the_upload_shares_its_own_link_alone(server, lesson, aside):
    tab = Tab(server.url)
    table = tab.open_file()
    link = f"dataset={table}&exclude=Lead&{lesson}" + f"&learn.aside={table}" * aside
    first_section = json.dumps(tab.menu(link=link).json()["response"]["share-menu"]["children"][0])
    assert f'"./?{lesson}"' in first_section and "Copy link" in first_section and table not in first_section


def test_a_lesson_on_the_upload_offers_to_share_it(server):
    tab = Tab(server.url)
    assert "Share “mine.csv”" in tab.menu(link=f"dataset={tab.open_file()}&view=learn&lesson=factors").text


@pytest.mark.parametrize("lesson", ["view=learn", "view=learn&lesson=svd&step=1"])
def test_a_picture_is_refused_where_no_table_is_shown(server, lesson):
    tab = Tab(server.url)
    link = f"{lesson}&dataset={tab.send(PICTURE, 'cat.png')['id']}"
    status, page = tab.show(link, trial=True)
    assert status == "error" and "is a picture" in page and not tab.ask(link, trial=True)["accepted"]
    tab.ask(link)
    assert "cat.png" not in tab.menu().text


def test_a_table_dropped_on_a_lesson_is_kept(server):
    tab = Tab(server.url)
    assert tab.show(f"view=learn&lesson=svd&dataset={tab.send()['id']}", trial=True)[0] == "ready"
    assert "mine.csv" in tab.menu().text


def test_a_deleted_file_is_out_of_everyone_s_reach_until_its_owner_brings_it_back(server):
    owner, student = Tab(server.url), Tab(server.url)
    table = owner.open_file()
    work_on(owner, table, **WORK)
    owner.menu("share", upload=table)
    work_on(student, table, exclude="Zinc")
    owner.menu("delete", upload=table)
    for tab in (owner, student):
        assert "not on this server" in tab.show(f"open={table}")[1]
        assert tab.get(f"api/thumbnail/{table}").status_code == 404
        assert tab.get(f"api/export/coordinates.csv?dataset={table}").status_code == 400
    assert student.menu("restore", upload=table).status_code == 403
    owner.menu("restore", upload=table)
    assert reopen(owner, table) == {"dataset": table, **WORK}
    owner.menu("delete", upload=table)
    assert "Erased for good" in owner.menu("erase", upload=table).text
    assert "mine.csv" not in owner.menu().text
    assert list(server.home.rglob(f"{table}*")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the processes' memory maps.")
def test_no_process_keeps_a_deleted_table_mapped_which_on_windows_would_keep_its_file(server):
    def mapped():
        family = [psutil.Process(server.process.pid), *psutil.Process(server.process.pid).children(True)]
        return [each.path for process in family for each in process.memory_maps() if digest in each.path]

    tab = Tab(server.url)
    table = tab.open_file(TABLE + "last,1.5,2,3.1\n")
    digest = re.search(r'"sha256": "(\w{32})', (server.home / "uploads" / table / "about.json").read_text())[
        1
    ]
    work_on(tab, table, view="data")
    assert mapped()
    tab.menu("delete", upload=table)
    eventually(lambda: not mapped(), 20)


def test_a_server_drops_its_copies_of_what_another_on_its_home_has_deleted(server, tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLENS_HOME", str(server.home))
    tables = TableCache(tmp_path)
    runner = SimpleNamespace(backend=SimpleNamespace(tables=tables), forget=tables.forget)
    second, tab = Workspace(runner, AccessConfig(host="127.0.0.1", port=1), Quota()), Tab(server.url)
    table = tab.open_file(TABLE + "last,4.5,5,6.1\n")
    tab.menu("share", upload=table)
    reading = Reading(second.source(table))
    parsed = tables.read(reading)
    second.sweep()
    assert list(tmp_path.iterdir())
    tab.menu("delete", upload=table)
    for _ in ("at first", "and when a reading that was under way has ended"):
        second.sweep()
        assert list(tmp_path.iterdir()) == [] and tables.peek(reading) is None
        tables.keep(reading, parsed)


def test_a_restart_keeps_each_table_s_work_and_erases_what_was_deleted(server):
    tab = Tab(server.url)
    rows = "".join(f"r{i},{i % 7}.5,{i * i},{i % 3}.1\n" for i in range(200))
    table, deleted = tab.open_file(TABLE + rows), tab.open_file()
    odd = ",".join(map(str, range(1, 200, 2)))
    named = tab.command("name_group", f"dataset={table}&selected={odd}", "Odd")
    key = named["changes"]["group.Odd"]
    assert key.startswith("@")
    work_on(tab, table, **WORK, **{"group.Odd": key})
    work_on(tab, "offered.csv", exclude="Zinc")
    tab.menu("delete", upload=deleted)
    shutil.rmtree(server.home / "lists")

    server.restart()
    assert not (server.home / "uploads" / deleted).exists()
    tab.url, tab.ticket = server.url, 0
    assert tab.ask("")["link"] == "?dataset=offered.csv&exclude=Zinc"
    link = reopen(tab, table)
    assert link == {"dataset": table, **WORK, "group.Odd": key}
    assert tab.show(urlencode(link))[0] == "ready"
