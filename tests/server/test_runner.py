"""The runner on real workers: this machine's, and a Dask cluster's."""

import logging
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.data.sources import as_source
from eigenlens.server.jobs import backend, cluster, scheduling
from eigenlens.server.jobs.local import LocalWorkers
from eigenlens.server.jobs.runner import Runner
from support import chores
from support.chores import Chore, eventually

TESTS = str(Path(chores.__file__).parents[1])


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """A client of a real scheduler with two workers, each in a folder of its own."""

    def dask(*words):
        folder = tmp_path_factory.mktemp("dask")
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"],
            cwd=folder,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join([TESTS, *sys.path]),
                "DASK_TEMPORARY_DIRECTORY": str(folder),
            },
            stderr=stack.enter_context((folder / "log").open("w")),
        )
        stack.callback(kill_family, process)
        return folder / "log"

    with ExitStack() as stack:
        log = dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        address = eventually(lambda: re.search(r"Scheduler at:\s+(\S+)", log.read_text()))[1]
        for _ in range(2):
            dask(
                "worker", address, "--nthreads=1", "--memory-limit=3GB", "--dashboard-address", "127.0.0.1:0"
            )
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client


def kill_family(process):
    for each in (psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)):
        with suppress(psutil.Error):
            each.kill()
    process.wait()


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    workers = LocalWorkers(tmp_path_factory.mktemp("cache"), 2, compile_methods=False)
    with closing(Runner(workers)) as runner:
        yield runner


@pytest.fixture(scope="module")
def dask(scheduler, tmp_path_factory):
    workers = cluster.Cluster(scheduler.scheduler.address, tmp_path_factory.mktemp("cache"))
    with closing(Runner(workers)) as runner:
        yield runner


@pytest.fixture(params=["local", "dask"])
def runner(request):
    runner = request.getfixturevalue(request.param)
    yield runner
    for tab_id in "ab":
        runner.leave(tab_id)


@pytest.fixture
def chore(tmp_path):
    return Chore(tmp_path, "secret-cell")


def outcome(runner, job):
    assert runner.wait(lambda: job.finished, 90)
    return job.error or job.result


def gone(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def both_workers(scheduler, dask):
    eventually(lambda: len(scheduler.nthreads()) == 2 and dask.backend.ready == 2)


def table_file(folder, seed=0, rows=200):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 4)) * [1, 2, 3, 4], columns=[*"pqrs"])
    frame.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv", frame


def variances(frame):
    return np.linalg.eigvalsh(np.cov(frame.T))[::-1]


def test_equal_tasks_are_computed_once_watched_live_and_cached(runner, chore):
    task = chore.task(chores.obedient)
    [job], [same] = runner.want("a", 0, [task]), runner.want("b", 0, [task])
    assert runner.wait(lambda: job.frames, 60) and same is job and not job.finished
    assert job.frames[0].frame.tolist() == [[0, 1], [2, 3], [4, 5]] and job.curve == [(1, 0.5)]
    runner.leave("a")
    chore.release()
    assert outcome(runner, job) == chore.name
    runner.leave("b")
    assert runner.want("a", 0, [task])[0].result == chore.name
    assert len(chore.pids()) == 1


def test_a_recipe_gives_what_numpy_does_and_the_server_gets_the_table(runner, tmp_path):
    path, frame = table_file(tmp_path)
    for given in (path, frame):
        recipe = build_recipe(as_source(given), {"scale": "none"})
        result = runner.finish(Task(compute, recipe), 90).result
        np.testing.assert_allclose(result.reduction.spectrum.values, variances(frame))
        np.testing.assert_allclose(runner.backend.tables.peek(recipe.reading).frame, frame)


def test_a_job_that_nobody_wants_is_stopped_by_its_flag(runner, chore, monkeypatch):
    monkeypatch.setattr(backend, "SECONDS_TO_STOP", 60)
    [job] = runner.want("a", 0, [chore.task(chores.obedient)])
    [pid] = eventually(chore.pids)
    runner.want("a", 1, [])
    assert outcome(runner, job) is None
    assert chore.pids("unwound") == [pid] and not gone(pid)
    assert runner.find(job.task) is None


def test_a_short_job_passes_the_long_ones_which_wait_in_line(runner, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "SECONDS_ON_TRIAL", 0.2)
    monkeypatch.setattr(backend, "SECONDS_TO_STOP", 60)
    eventually(lambda: runner.backend.ready == 2)
    first, second = Chore(tmp_path, "first"), Chore(tmp_path, "second")
    [running] = runner.want("a", 0, [first.task(chores.obedient)])
    eventually(lambda: running.long)
    [waiting] = runner.want("b", 0, [second.task(chores.obedient)])
    assert "number 1 in the queue" in str(waiting.progress.stage)
    assert runner.finish(Chore(tmp_path, "short").task(chores.quick), 60).result == "short"
    assert not running.finished and not second.pids()
    first.release()
    second.release()
    assert (outcome(runner, running), outcome(runner, waiting)) == ("first", "second")


def test_refusals_lack_of_memory_and_faults_are_told_apart(runner, chore, caplog):
    refusal = runner.finish(chore.task(chores.refusing), 60).error
    assert (str(refusal), refusal.setting) == ("Not secret-cell.", "gamma")
    assert "memory" in str(runner.finish(chore.task(chores.greedy), 60).error)
    assert "fault of its own" in str(runner.finish(chore.task(chores.faulty), 60).error)
    assert "ValueError" in caplog.text and "chores.py" in caplog.text and "secret-cell" not in caplog.text


def test_a_job_that_ignores_its_flag_is_killed(runner, chore, monkeypatch):
    monkeypatch.setattr(backend, "SECONDS_TO_STOP", 0.3)
    [job] = runner.want("a", 0, [chore.task(chores.deaf)])
    [pid] = eventually(chore.pids)
    runner.leave("a")
    assert outcome(runner, job) is None
    eventually(lambda: gone(pid))
    assert runner.finish(chore.task(chores.quick), 60).result == chore.name


def test_a_job_that_hangs_is_ended_and_says_so(runner, chore, monkeypatch):
    [job] = runner.want("a", 0, [chore.task(chores.deaf)])
    [pid] = eventually(chore.pids)
    monkeypatch.setattr(backend, "SECONDS_SILENT", 0.5)
    assert "stopped responding" in str(outcome(runner, job))
    eventually(lambda: gone(pid))


def test_a_killed_worker_costs_only_its_own_job_which_can_be_tried_again(local, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "SECONDS_ON_TRIAL", 60)
    eventually(lambda: local.backend.ready == 2)
    victim, bystander = Chore(tmp_path, "victim"), Chore(tmp_path, "bystander")
    [lost] = local.want("c", 0, [victim.task(chores.deaf)])
    [spared] = local.want("d", 0, [bystander.task(chores.deaf)])
    eventually(bystander.pids)
    psutil.Process(eventually(victim.pids)[0]).kill()
    assert "stopped before it finished" in str(outcome(local, lost))
    assert local.want("c", 0, [lost.task]) == [lost]
    bystander.release()
    victim.release()
    assert outcome(local, spared) == "bystander" and len(bystander.pids()) == 1
    assert outcome(local, local.want("c", 1, [lost.task])[0]) == "victim"


def test_only_a_job_that_uses_no_processor_time_hangs_soon():
    stuck, slow = backend.Watchdog(), backend.Watchdog()
    assert [stuck.hangs(10, 5.0) for _ in range(5)] == [False, False, False, False, True]
    assert [slow.hangs(60, minute * 60.0) for minute in range(1, 32)] == [False] * 30 + [True]


def test_a_table_goes_to_the_cluster_once_and_its_batches_are_spread(scheduler, dask, tmp_path):
    both_workers(scheduler, dask)
    path, frame = table_file(tmp_path, seed=1, rows=1001)
    source = as_source(path)
    assert dask.finish(Task(compute, build_recipe(source, {})), 90).result
    path.unlink()
    recipe = build_recipe(source, {"method": "ipca", "batch_size": 100, "scale": "none"})
    scheduler.get_task_stream()
    result = dask.finish(Task(compute, recipe), 90).result
    np.testing.assert_allclose(result.reduction.spectrum.values, variances(frame))
    ran = {each["key"].split("-")[0]: each["worker"] for each in scheduler.get_task_stream()}
    assert ran["add_up_here"] != ran["eigenlens"]


def test_the_memory_check_sees_the_limit_of_a_worker_of_the_cluster(dask, chore):
    assert 2e9 < dask.finish(chore.task(chores.measuring), 90).result < 3e9


def test_losing_a_worker_of_the_cluster_loses_no_result(scheduler, dask, tmp_path):
    both_workers(scheduler, dask)
    path, frame = table_file(tmp_path, seed=2)
    chore = Chore(tmp_path, "reader", build_recipe(as_source(path), {}).reading)
    [job] = dask.want("c", 0, [chore.task(chores.obedient)])
    assert dask.wait(lambda: job.frames, 60)
    psutil.Process(chore.pids()[0]).kill()
    eventually(lambda: len(chore.pids()) == 2)
    chore.release()
    assert outcome(dask, job) == len(frame) and len(job.frames) == 1


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address} does not answer"):
            cluster.Cluster(address, tmp_path)


def test_a_worker_that_cannot_start_fails_the_job_and_is_logged(tmp_path, monkeypatch, caplog):
    def no_more_processes(*arguments):
        raise BlockingIOError

    monkeypatch.setattr("eigenlens.server.jobs.local.get_context", no_more_processes)
    monkeypatch.setattr(logging.getLogger("eigenlens"), "propagate", True)
    with closing(Runner(LocalWorkers(tmp_path, 1))) as runner:
        job = runner.finish(Chore(tmp_path, "a").task(chores.quick), 30)
    assert "log has more" in str(job.error) and "BlockingIOError" in caplog.text
