"""One request of the page, and the update that answers it."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NotRequired, TypedDict

from eigenlens.analysis.display_options import NEW_ROWS
from eigenlens.analysis.recipes import build_reading, build_recipe
from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.recipe import Reading, Recipe, Source
from eigenlens.core.result import Plan
from eigenlens.core.table import Table
from eigenlens.figures.common import Figure
from eigenlens.figures.projection.density import Window
from eigenlens.layouts.components.controls import Children
from eigenlens.server.jobs.job import Job, TransientError
from eigenlens.server.url_state import Changes, UrlState
from eigenlens.server.workspace import Workspace

# Quick work is answered in one reply. Slower work is reported at this pace.
SECONDS_TO_WAIT = 0.25
# When many wait, each hears less often, so that the server has time for everyone's clicks.
REPORTS_A_SECOND, LONGEST_WAIT = 8, 2


class PageRequest(TypedDict):
    """What the page sends with a callback: `request` and `ask` in session.js."""

    search: str
    """The URL's query."""
    tab_id: NotRequired[str]
    ticket: NotRequired[int]
    theme: NotRequired[str]
    window: NotRequired["WindowJson | None"]
    drawn: NotRequired[bool]
    held: NotRequired[dict[str, str]]
    """A digest of each output that the page already has."""
    typed: NotRequired[list[str]]
    """The keys whose values the user typed. It is absent unless a control has changed the URL."""
    previous: NotRequired[str]
    """The query before that change."""
    trial: NotRequired[bool]
    """The query names a new upload, which replaces the current table only if it proves usable."""
    dragging: NotRequired[bool]


class WindowJson(TypedDict):
    x: list[float]
    y: list[float]
    width: int
    height: int
    revision: NotRequired[str]


@dataclass
class Update:
    """What a view's callback has found for its outputs. One that it does not name stays as it is."""

    status: Literal["running", "ready", "error"] = "running"
    message: Children = None
    panes: dict[str, Children] = field(default_factory=dict)
    """Children, by id."""
    figures: dict[str, Figure | None] = field(default_factory=dict)
    """By the graph's id. None empties it."""
    attributes: dict[str, str] = field(default_factory=dict)
    """Data attributes of the page's root, from which the style sheet arranges it."""
    frames: int = 0
    """How many frames of the run can be played."""
    redirect: str | None = None
    """A query that takes the place of the request's."""
    notes: list[Message] = field(default_factory=list)
    """Why it does."""
    subject: UrlState | None = None
    """What the left pane edits, where that is one part of the link."""
    table: Table | None = None
    plan: Plan | None = None
    planned_method: str | None = None
    """The method whose parameters the plan holds. It need not be the one that the link names."""
    varied: Sequence[str] = ()
    error: InputError | None = None

    @property
    def accepted(self) -> bool:
        """The link's table has proved usable."""
        return self.plan is not None or self.status == "ready"

    def take_plan(self, workspace: Workspace, job: Job | None) -> None:
        """The left pane shows what this projection works on, as soon as that is known."""
        if job and job.plan:
            self.plan, self.table = job.plan, workspace.table(job.task.argument.reading)
            self.planned_method = job.task.argument.method


@dataclass
class RequestContext:
    """One request of one browser tab: its link, and the work that the answer needs."""

    workspace: Workspace
    state: UrlState
    tab_id: str = ""
    """The browser tab."""
    ticket: int = 0
    """It rises with each of the viewer's choices."""
    drawn: bool = False
    """The page already shows this choice's final picture."""
    window: Window | None = None
    """What the user zoomed to, where the picture depends on it."""
    theme: str | None = None
    more_to_come: bool = False
    """Some `later` task is still open, so the page should ask again."""
    _tasks: list[Task] = field(default_factory=list)
    _later: set[Task] = field(default_factory=set)
    _began: float = field(default_factory=time.monotonic)

    @property
    def dataset(self) -> str:
        return self.state.dataset or self.workspace.opening

    def sources(self) -> tuple[Source, Source | None]:
        """The table, and the one that annotates it."""
        source, annotations = self.workspace.source, self.state.annotations
        return source(self.dataset), source(annotations) if annotations else None

    def new_rows(self) -> Source | None:
        try:
            return self.workspace.source(self.state.new_rows) if self.state.new_rows else None
        except InputError as error:
            problem = message("The new rows: {problem}", problem=error.message)
            raise InputError(problem, NEW_ROWS) from error

    def reading(self) -> Reading:
        source, annotations = self.sources()
        return build_reading(source, self.state.options, annotations)

    def table_in_hand(self) -> Table | None:
        """The link's table, if it has been read. A lesson may have one of its own."""
        with suppress(InputError):
            return None if self.state.view == "learn" else self.workspace.peek(self.reading())
        return None

    def recipe(self, options: Mapping[str, object]) -> Recipe:
        source, annotations = self.sources()
        return build_recipe(source, options, annotations)

    def run(self, *tasks: Task, urgent: bool = True) -> list[Job]:
        """The jobs that the picture needs, as they stand after a short wait.

        If they are `urgent`, the viewer's other work is dropped at once, and else when the request ends.
        """
        self._later.difference_update(tasks)
        jobs = self._want(tasks)
        if urgent and not all(job.finished for job in jobs):
            self.drop_other_work()
        # A single run is shown from its first frame.
        filming = len(jobs) == 1 and not jobs[0].frames
        self._wait(lambda: all(job.finished for job in jobs) or (filming and bool(jobs[0].frames)))
        # Copies, since the jobs go on in other threads.
        return [replace(job) for job in jobs]

    def planned(self, task: Task) -> bool:
        """Whether the task's table has proved usable by now. Its job goes on."""
        [job] = self._want([task])
        self.drop_other_work()
        # Reading has no progress to report, and each reply takes a core from it.
        self._wait(lambda: job.finished or job.plan is not None, LONGEST_WAIT)
        return job.plan is not None

    def later(self, task: Task) -> Job | None:
        """The task's job once it has finished. It starts after the picture is drawn, never before."""
        if self.drawn or self.workspace.runner.find(task):
            if task not in self._tasks:
                self._later.add(task)
            try:
                [job] = self._want([task])
            except TransientError as busy:
                return Job(task, finished=True, error=busy)
            if self._wait(lambda: job.finished) if self.drawn else job.finished:
                return job
        self.more_to_come = True
        return None

    def drop_other_work(self) -> None:
        """Cancels whatever this viewer wanted before and has not asked for again."""
        self.workspace.runner.want(self.tab_id, self.ticket, self._tasks, later=self._later)

    def stop_waiting(self) -> None:
        """For a callback that follows one which has waited already."""
        self._began -= LONGEST_WAIT

    def _want(self, tasks: Sequence[Task]) -> list[Job]:
        jobs = self.workspace.runner.want(self.tab_id, self.ticket, tasks, only=False, later=self._later)
        self._tasks += tasks
        return jobs

    def _wait(self, until: Callable[[], bool], at_least: float = SECONDS_TO_WAIT) -> bool:
        if until():
            return True
        runner = self.workspace.runner
        seconds = min(max(at_least, runner.tabs_waiting / REPORTS_A_SECOND), LONGEST_WAIT)
        left = max(0, self._began + seconds - time.monotonic())
        runner.wait(lambda: until() or runner.superseded(self.tab_id, self.ticket), left)
        return until()


Command = Callable[[RequestContext, Any], Changes]
"""Turns a gesture into changes of the link, where the browser cannot work them out."""
