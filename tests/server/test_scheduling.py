"""The runner's queue, cache and limits, with threads for workers."""

import threading
import weakref
from contextlib import closing

import pytest

from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.tasks import ResultRef, Task
from eigenlens.core.errors import InputError
from eigenlens.core.result import Progress
from eigenlens.data.sources import as_source
from eigenlens.server.jobs import runner as limits
from eigenlens.server.jobs import scheduling
from eigenlens.server.jobs.runner import Runner, Superseded
from support.chores import eventually


def short(name, report, tables):
    return name


def long(name, report, tables):
    pass


class Threads:
    """A `long` task runs until it is cancelled or released."""

    size = ready = 4

    def __init__(self):
        self.began, self.running, self.released = [], set(), set()

    def run(self, job, on_progress):
        name = job.task.argument
        self.began.append(name)
        if job.task.function is short:
            return "done"
        self.running.add(name)
        on_progress(Progress("Step", value=1.0))
        while not job.cancelled and name not in self.released:
            threading.Event().wait(0.005)
        self.running.discard(name)
        return None if job.cancelled else "done"

    def close(self):
        pass


class Room:
    """A tab is named by its user's letter and a number."""

    def __init__(self):
        self.workers, self.user = Threads(), ""
        self.runner = Runner(self.workers, lambda: self.user)

    def ask(self, tab, function, *names, ticket=0, later=False):
        self.user, tasks = tab[0], [Task(function, name) for name in names]
        return self.runner.want(tab, ticket, tasks, later=tasks if later else ())

    def settles_on(self, *names):
        jobs = [self.runner.find(Task(long, name)) for name in names]
        eventually(lambda: self.workers.running == set(names) and all(job.long for job in jobs), 10)

    def close(self):
        self.runner.close()


@pytest.fixture
def room(monkeypatch):
    monkeypatch.setattr(scheduling, "SECONDS_ON_TRIAL", 0.05)
    monkeypatch.setattr(limits, "TICK_SECONDS", 0.01)
    with closing(Room()) as room:
        yield room


def test_a_lone_user_gets_all_workers_but_one_and_loses_no_work(room):
    room.ask("a1", long, *"pqrst")
    room.settles_on(*"pqr")
    [job] = room.ask("a2", short, "x")
    eventually(lambda: job.finished)
    [follow_up] = room.ask("a2", short, "y", later=True)
    eventually(lambda: follow_up.finished)
    assert sorted(room.workers.began) == [*"pqrxy"]


def test_long_jobs_leave_room_for_short_ones_and_know_their_place(room):
    jobs = []
    for user in "abcde":
        jobs += room.ask(f"{user}1", long, user)
        eventually(lambda job=jobs[-1]: job.long)
    room.settles_on(*"ab")
    eventually(lambda: not any(job.started for job in jobs[2:]))
    assert [dict(job.progress.stage.arguments)["place"] for job in jobs[2:]] == [1, 2, 3]
    [quick] = room.ask("f1", short, "x")
    eventually(lambda: quick.finished)
    room.workers.released.add("a")
    room.settles_on(*"bc")
    assert jobs[0].result == "done" and len(jobs[2].curve) == 1


def test_one_user_with_many_tabs_makes_way_for_another(room):
    for tab in "1234":
        room.ask(f"a{tab}", long, tab)
    room.settles_on(*"123")
    room.ask("b1", long, "b")
    room.settles_on("1", "b")


def test_work_that_follows_a_picture_makes_way_for_pictures(room):
    room.ask("a1", long, "a")
    [follow_up] = room.ask("b1", long, "scores", later=True)
    room.settles_on("a", "scores")
    room.ask("c1", long, "c")
    room.settles_on("a", "c")
    room.workers.released |= {"c", "scores"}
    eventually(lambda: follow_up.result)


def test_a_stale_ticket_starts_and_cancels_nothing(room):
    [job] = room.ask("a1", long, "new", ticket=2)
    with pytest.raises(Superseded):
        room.ask("a1", long, "old", ticket=1)
    assert not job.cancelled and room.runner.find(Task(long, "old")) is None


def test_a_request_that_arrives_after_its_tab_has_closed_starts_nothing(room):
    [job] = room.ask("a1", long, "p", ticket=3)
    room.runner.leave("a1", 4)
    with pytest.raises(Superseded):
        room.ask("a1", long, "p", ticket=4)
    eventually(lambda: job.finished)
    assert job.result is None and room.ask("a1", short, "back", ticket=5)


def test_a_tab_that_falls_silent_loses_its_work(room, monkeypatch):
    [job] = room.ask("a1", long, "p")
    assert room.runner.stay("a1")
    monkeypatch.setattr(limits, "SECONDS_UNTIL_GONE", 0)
    eventually(lambda: job.finished)
    assert job.result is None and not room.runner.stay("a1")


@pytest.mark.parametrize(
    "limit, tab, words",
    [
        ("MOST_WAITING_EACH", "a1", "up to 1 computations"),
        ("MOST_WAITING", "b1", "queue is full"),
        ("MOST_TABS_EACH", "a2", "Too many tabs"),
        ("MOST_TABS", "b1", "Too many tabs"),
    ],
)
def test_past_a_limit_new_work_is_refused_and_old_work_goes_on(room, monkeypatch, limit, tab, words):
    jobs = room.ask("a1", long, *"pqrs")
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=words):
        room.ask(tab, long, "more")
    assert room.ask("a1", long, *"pqrs") == jobs


def test_the_cache_keeps_only_the_newest_and_no_result_that_travelled_along(monkeypatch):
    class Result:
        pass

    monkeypatch.setattr(limits, "CACHE_BYTES", 3 * limits.SMALLEST_ENTRY_BYTES)
    recipe, result = build_recipe(as_source("iris"), {}), Result()
    workers = Threads()
    with closing(Runner(workers)) as runner:
        for at in range(5):
            assert runner.finish(Task(short, ResultRef(recipe, result, (at,))), 10).result
        alive, result = weakref.ref(result), None
        workers.began.clear()
        eventually(lambda: alive() is None, 5)
        kept = [bool(runner.find(Task(short, ResultRef(recipe, None, (at,))))) for at in range(5)]
    assert kept == [False, False, True, True, True]
