"""One request of the page, and the scene that answers it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import Plan
from eigenlens.core.table import Table
from eigenlens.figures.common import Figure
from eigenlens.figures.density import Window
from eigenlens.jobs.job import Job, Task
from eigenlens.jobs.recipes import build_recipe
from eigenlens.layouts.controls import Node
from eigenlens.layouts.view import View

# Quick work is answered in one reply. Slower work is reported at this pace.
SECONDS_TO_WAIT = 0.25


@dataclass
class Scene:
    """What the page should show. A pane or a figure that it does not name stays as it is."""

    status: Literal["running", "ready", "error"] = "running"
    saying: Node = None
    panes: dict[str, Node] = field(default_factory=dict)
    figures: dict[str, Figure | None] = field(default_factory=dict)
    """By the plot's id. None empties the plot."""
    shape: dict[str, str] = field(default_factory=dict)
    """Data attributes for the page's root, from which the style sheet arranges it."""
    more_to_come: bool = False
    """The picture is final, but the page should ask again."""
    frames: int = 0
    """How many frames of the run can be played."""
    table: Table | None = None
    plan: Plan | None = None
    varied: Sequence[str] = ()
    error: InputError | None = None


@dataclass
class Visit:
    workspace: Workspace
    view: View
    viewer: str = ""
    """The browser tab."""
    ticket: int = 0
    """It rises with each of the viewer's choices."""
    drawn: bool = False
    """The page already shows this choice's final picture."""
    window: Window | None = None
    """What the user zoomed to, where the picture depends on it."""

    @property
    def dataset(self) -> str:
        return str(self.view.look["dataset"] or self.workspace.opening)

    def sources(self) -> tuple[Source, Source | None]:
        """The table, and the one that annotates it."""
        annotations = self.view.look["annotations"]
        return self.workspace.source(self.dataset), self.workspace.source(
            annotations
        ) if annotations else None

    def recipe(self, options: Mapping[str, Any]) -> Recipe:
        source, annotations = self.sources()
        return build_recipe(source, options, annotations)

    def run(self, tasks: Sequence[Task], afterwards: Sequence[Task] = ()) -> list[Job]:
        """The jobs of `tasks`, after a short wait. All else that this viewer wanted is cancelled.

        The tasks `afterwards` start once the picture is drawn, so they never delay it; see `finished`.
        """
        runner = self.workspace.runner
        later = [task for task in afterwards if self.drawn or runner.find(task)]
        jobs = runner.want(self.viewer, self.ticket, [*tasks, *later])
        awaited = jobs if self.drawn else jobs[: len(tasks)]
        # A single run is shown from its first frame.
        filming = len(tasks) == 1 and not jobs[0].frames
        runner.wait(
            lambda: all(job.finished for job in awaited) or (filming and bool(jobs[0].frames)),
            SECONDS_TO_WAIT,
        )
        return jobs[: len(tasks)]

    def finished(self, task: Task) -> Job | None:
        job = self.workspace.runner.find(task)
        return job if job and job.finished else None
