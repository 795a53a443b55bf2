"""Windows, Macs and clusters, as far as this machine can play them."""

import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from logging import getLogger
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from distributed.cli import dask_worker
from distributed.system import MEMORY_LIMIT
from distributed.worker_memory import parse_memory_limit
from packaging.requirements import Requirement

from eigenlens.server.access import AccessConfig
from support.serving import COMMAND, serving
from support.tab import Tab

ROOT = Path(__file__).parents[2]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}


def test_the_page_loads_whatever_types_the_system_gives_to_files(tmp_path):
    expected = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    start = (
        f"import mimetypes; [mimetypes.add_type('text/plain', ending) for ending in {list(expected)}];"
        "from eigenlens.cli import main; main(['serve', '--port=0', '--no-browser', '--workers=1'])"
    )
    with serving(tmp_path, command=[sys.executable, "-c", start]) as server:
        tab = Tab(server.url)
        files = re.findall(r'(?:src|href)="/?([^"?]+(\.(?:js|css|svg)))\b', tab.arrival.text)
        served = {(ending, tab.get(path).headers["Content-Type"].split(";")[0]) for path, ending in files}
    assert served == set(expected.items())


@pytest.mark.parametrize("encoding, language", [("cp1252", "en"), ("cp932", "en"), ("gbk", "zh")])
def test_help_can_be_piped_in_a_windows_code_page(encoding, language):
    environment = {**os.environ, "PYTHONIOENCODING": encoding, "EIGENLENS_LANG": language}
    shown = subprocess.check_output([COMMAND, "project", "--help"], env=environment, encoding=encoding)
    assert "--perplexity" in shown and ("默认" in shown) == (language == "zh")


def test_the_server_starts_though_its_log_cannot_spell_the_greeting(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("EIGENLENS_LANG", "zh")
    with serving(tmp_path, "--workers", 1) as server:
        assert Tab(server.url).arrival.ok


@pytest.mark.parametrize(
    "others, reachable",
    [
        ({"VirtualBox Host-Only Network": "192.168.56.1"}, {"Wi-Fi": "192.168.1.23"}),
        ({"以太网 2": "192.168.56.1", "vEthernet (WSL)": "172.20.48.1"}, {"WLAN": "10.3.7.41"}),
        ({"en0": "10.3.7.41"}, {"bridge100": "192.168.2.1"}),
        ({"Wi-Fi": "10.3.7.41"}, {"本地连接* 10": "192.168.137.1"}),
        ({"enp3s0": "10.3.7.41"}, {"wlp2s0": "10.42.0.1"}),
        ({"bridge100": "192.168.64.1", "utun4": "100.64.0.7"}, {"en0": "10.3.7.41"}),
        ({"cni0": "10.42.0.1", "wg0": "10.8.0.2"}, {"eth0": "10.3.7.41"}),
        ({"lo": "127.0.0.1", "eth1": "169.254.3.3", "docker0": "172.17.0.1"}, {"eth0": "10.0.0.1"}),
    ],
)
def test_the_join_link_has_the_address_that_a_class_can_reach(others, reachable, monkeypatch):
    adapters = others | reachable
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=at)] for name, at in adapters.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(adapters, SimpleNamespace(isup=True)))
    [expected] = reachable.values()
    assert AccessConfig(host="0.0.0.0", port=8050).url_for_others() == f"http://{expected}:8050/"


@pytest.mark.parametrize("file", ["docs/serving.md", "compose.yaml"])
def test_a_documented_worker_may_use_its_machine_s_memory(file):
    [words] = re.findall(r"dask worker (.+)", (ROOT / file).read_text("utf-8"))
    flags = dask_worker.main.make_context("worker", shlex.split(words, comments=True)).params
    limit = parse_memory_limit(flags["memory_limit"], flags["nthreads"], total_cores=16, logger=getLogger())
    assert limit == MEMORY_LIMIT


@pytest.mark.parametrize(
    "name, good, bad, machine",
    [
        ("numba", "0.62.1", "0.63.0", INTEL_MAC),
        ("numba", "0.68.1", "0.61.0", INTEL_MAC | {"platform_machine": "arm64"}),
        ("distributed", "2025.11.0", "2025.10.0", {}),
        ("waitress", "3.0.1", "3.0.0", {}),
        ("waitress", "3.0.2", "4.0.0", {}),
    ],
)
def test_versions_that_cannot_work_are_ruled_out(name, good, bad, machine):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = map(Requirement, project["dependencies"] + project["optional-dependencies"]["cluster"])
    rules = [r.specifier for r in declared if r.name == name and (not r.marker or r.marker.evaluate(machine))]
    assert [all(version in rule for rule in rules) for version in (good, bad)] == [True, False]


def test_app_py_asks_uv_for_the_clone_alone():
    block = re.search(r"# /// script\n(.*)# ///", (ROOT / "app.py").read_text("utf-8"), re.DOTALL)[1]
    script = tomllib.loads(re.sub(r"(?m)^# ", "", block))
    [needed] = map(Requirement, script["dependencies"])
    assert needed.url and needed.extras == {"formats"}
    assert script["tool"]["uv"]["sources"][needed.name] == {"path": ".", "editable": True}
