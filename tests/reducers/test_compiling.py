import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from eigenlens.reducers.numerics import compiling
from eigenlens.reducers.numerics.threads import ThreadPool, in_spans

SCRIPT = """
from eigenlens.reducers.numerics.compiling import kernel

@kernel
def double(number):
    return 2 * number

assert double(21) == 42
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is set by XDG_CACHE_HOME")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_compiles_and_keeps_what_it_can(tmp_path, home_is_writable):
    # A file in a folder's place stops even root from writing there.
    for blocked in ["__pycache__"] + ["home"] * (not home_is_writable):
        (tmp_path / blocked).touch()
    (tmp_path / "installed.py").write_text(SCRIPT)
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    subprocess.run([sys.executable, tmp_path / "installed.py"], env=environment, check=True)
    assert any(tmp_path.rglob("*.nbc")) == home_is_writable


def test_compiling_is_announced_once(monkeypatch):
    monkeypatch.setattr(compiling, "PATIENCE_SECONDS", 0.001)
    scope, heard = {}, []
    exec("def halve(number): return number / 2", scope)  # With no file, nothing is cached.
    halve = compiling.kernel(scope["halve"])
    with ThreadPool(heard.append):
        assert halve(3) == 1.5
        assert {progress.stage for progress in heard} == {compiling.COMPILING}
        heard.clear()
        assert halve(5) == 2.5 and not heard


@pytest.mark.parametrize("size", [1, 4])
def test_a_team_runs_every_task_once_and_reports_on_the_callers_thread(size):
    counts, reporters = np.zeros(103), set()

    def count(start, stop):
        time.sleep(0.001)
        counts[start:stop] += 1

    with ThreadPool(lambda progress: reporters.add(threading.current_thread()), size) as pool:
        pool.run(in_spans(count, 103, 5), compiling.COMPILING)
        assert (counts == 1).all()
    assert reporters == {threading.current_thread()}


def test_a_helpers_failure_reaches_the_caller():
    meeting = threading.Barrier(2)

    def fail_in_the_helper(caller=threading.current_thread()):  # noqa: B008
        meeting.wait(30)
        if threading.current_thread() is not caller:
            raise MemoryError

    with ThreadPool(size=2) as pool, pytest.raises(MemoryError):
        pool.run([fail_in_the_helper] * 2)
