"""Stopping, restarting, and losing things."""

import logging
import re
import signal
import socket
import sys
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from eigenlens.core.recipe import Reading, Source
from eigenlens.data import loading
from eigenlens.server.access import AccessConfig
from eigenlens.server.jobs.local import LocalWorkers
from eigenlens.server.jobs.runner import Runner
from eigenlens.server.process import DiscreetFormatter
from eigenlens.server.uploads.quota import Quota
from eigenlens.server.workspace import Workspace
from support.chores import eventually
from support.serving import serving
from support.tab import TABLE, Tab

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="signals and limits are POSIX's")
ENDLESS = "dataset=digits&method=tsne&iterations=10000&perplexity=400&dims=3"


def living(processes):
    found = []
    for each in processes:
        with suppress(psutil.Error):
            found += [each] if each.status() != psutil.STATUS_ZOMBIE else []
    return found


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("a-name-longer-than-that-of-any-socket-" * 3)
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def stop_at_work(server, tab, number):
    tab.ticket += 1
    eventually(lambda: "1,797 rows" in str(tab.ask(ENDLESS)), 120)
    family = psutil.Process(server.pid).children(recursive=True)
    server.send_signal(number)
    server.wait(30)
    eventually(lambda: not living(family), 30)


def test_however_it_stops_no_process_stays_and_the_files_are_there_again(tmp_path, temporary):
    with serving(tmp_path, "--workers", 1) as server:
        tab = Tab(server.url)
        link = f"dataset={tab.open_file()}"
        stop_at_work(server, tab, signal.SIGKILL)
        assert len(list(temporary.glob("eigenlens-*"))) == 1

    with serving(tmp_path, "--workers", 2) as server:
        tab.url = server.url
        assert "forgotten" in tab.call({"heartbeat": {"tab_id": tab.tab_id, "at": 1}}).json()["response"]
        assert "Zinc" in tab.show(link)[1]
        assert "not shared" in Tab(server.url, "owner=guessed").show(link)[1]
        without_cookie = Tab(server.url, re.search(r"owner=\S+", server.stdout.readline()).group())
        assert without_cookie.show(link)[0] == "ready" and "mine.csv" in without_cookie.menu().text
        stop_at_work(server, tab, signal.SIGTERM)
        assert server.returncode == 0 and not list(temporary.iterdir())


def test_on_a_full_disk_uploads_are_refused_pictures_go_on_and_ctrl_c_clears_up(tmp_path, temporary, capfd):
    # No file may grow past 300 kB. A shell that runs the tests in the background ignores Ctrl-C.
    cramped = (
        "import resource, signal, sys; from eigenlens.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000));"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "sys.exit(main('serve --port 0 --no-browser --workers 1'.split()))"
    )
    with serving(tmp_path, command=[sys.executable, "-B", "-c", cramped]) as server:
        tab = Tab(server.url)
        for copies in (700, 3000):
            assert "disk has no room" in tab.send(TABLE * copies)["problem"]
        eventually(lambda: not list((tmp_path / "uploads").iterdir()), 10)
        # Nor is anything left of an upload that the browser breaks off.
        with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as line:
            line.sendall(b"POST /api/uploads?name=a HTTP/1.1\r\nContent-Length: 99\r\n\r\nhalf")
            eventually(lambda: list((tmp_path / "uploads").iterdir()), 10)
        eventually(lambda: not list((tmp_path / "uploads").iterdir()), 10)
        assert "1,797 rows" in tab.show("dataset=digits")[1]
        tab.open_file()
        stop_at_work(server, tab, signal.SIGINT)
    assert list(temporary.iterdir()) == [] and "Traceback" not in capfd.readouterr().err


def test_a_table_that_the_shelf_lost_is_read_by_a_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLENS_HOME", str(tmp_path))
    monkeypatch.setattr(loading, "load_table", pytest.fail)
    with closing(Runner(LocalWorkers(tmp_path / "gone", 1))) as runner:
        workspace = Workspace(runner, AccessConfig(host="127.0.0.1", port=0), Quota())
        assert len(workspace.table(Reading(Source("builtin", "iris"))).frame) == 150


def test_the_log_tells_where_a_fault_was_but_not_what_the_table_held():
    cell = "-".join(["secret", "cell"])
    try:
        try:
            float(cell)
        except ValueError as error:
            raise KeyError(cell) from error
    except KeyError:
        entry = DiscreetFormatter().format(logging.makeLogRecord({"exc_info": sys.exc_info()}))
    assert all(word in entry for word in ("ValueError", "KeyError", __file__)) and cell not in entry
