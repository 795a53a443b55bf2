"""The memory that a run may take, and the threads that it leaves behind."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import numpy  # noqa: F401 (it brings BLAS)
import psutil
import pytest

from eigenlens.core import memory
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.reducers.numerics.blas import blas_libraries, serial_blas

MB = 10**6
CONTAINERS = {
    "version 2": {
        "memory.max": 300 * MB,
        "memory.current": 250 * MB,
        "memory.stat": f"anon {200 * MB}\nactive_file {20 * MB}\ninactive_file {30 * MB}",
    },
    "version 1": {
        "memory/memory.limit_in_bytes": 300 * MB,
        "memory/memory.usage_in_bytes": 250 * MB,
        "memory/memory.stat": f"inactive_file 1\ntotal_active_file {20 * MB}\ntotal_inactive_file {30 * MB}",
    },
}


@pytest.fixture
def contain(tmp_path, monkeypatch):
    def write(files):
        (tmp_path / "memory").mkdir()
        for name, content in files.items():
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(memory, "CGROUP", tmp_path)
    return write


@pytest.mark.parametrize("version", CONTAINERS)
def test_a_container_has_only_its_limit_less_what_it_cannot_give_back(contain, version):
    contain(CONTAINERS[version])
    assert memory.free_memory() == 100 * MB
    with pytest.raises(InputError, match=r"0\.2 GB of memory, and 0\.1 GB is free"):
        memory.require_memory(200 * MB, message("Use fewer rows."))


def test_a_container_without_a_limit_has_the_machine(contain):
    contain(CONTAINERS["version 2"] | {"memory.max": "max"})
    assert memory.free_memory() == pytest.approx(psutil.virtual_memory().available, rel=0.2)


def test_a_worker_has_only_its_limit_less_what_it_holds():
    context = copy_context()
    context.run(memory.worker_limit.set, int((psutil.Process().memory_info().rss + 100 * MB) / 0.95))
    assert context.run(memory.free_memory) == pytest.approx(100 * MB, rel=0.1)


def test_blas_gets_its_threads_back_when_runs_overlap():
    entered, left = threading.Event(), threading.Event()

    def threads():
        return {library["num_threads"] for library in blas_libraries().info()}

    def outlast():
        with serial_blas():
            entered.set()
            left.wait()

    usual = blas_libraries().limit(limits=2)
    with ThreadPoolExecutor(1) as pool:
        with serial_blas():
            pool.submit(outlast)
            entered.wait()
            during = threads()
        left.set()
    after = threads()
    usual.restore_original_limits()
    assert (during, after) == ({1}, {2})
