"""Downloads, and the reopening of a saved analysis."""

import io
import json
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlencode

from dash import Dash
from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import RequestTimeout

from eigenlens.callbacks.compare import show_compare
from eigenlens.callbacks.follow_ups import ask_follow_ups
from eigenlens.callbacks.grid import show_grid
from eigenlens.callbacks.overlays import full_picture
from eigenlens.callbacks.picture import Picture, axes_of, explore_recipe
from eigenlens.callbacks.requests import json_response, language_of, visiting
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, paragraph
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.core.settings import Settings
from eigenlens.datasets.saved import SUFFIX, is_saved
from eigenlens.exports.formats import FORMATS, SELECTION
from eigenlens.exports.tasks import Order, draw_charts, write_file
from eigenlens.figures.image_size import drawing_size
from eigenlens.figures.printing import bitmap_notes, for_print, with_panels
from eigenlens.figures.scatter import scatter
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Job, Task
from eigenlens.jobs.saved import saved_view
from eigenlens.layouts.link import LANGUAGE, SHOW, VIEW, View, read_link

DOWNLOADS = {
    "coordinates.csv": FORMATS[".csv"],
    "selection.csv": SELECTION,
    "workbook.xlsx": FORMATS[".xlsx"],
    "loadings.tex": FORMATS[".tex"],
    "report.html": FORMATS[".html"],
    "script.py": FORMATS[".py"],
    f"analysis{SUFFIX}": FORMATS[SUFFIX],
}
OF_MANY_PANELS = {"grid": show_grid, "compare": show_compare}
# These keys mean something only on this server, or to this reader.
NOT_OF_THE_ANALYSIS = ("dataset", "annotations", "lesson", "step", LANGUAGE.name)
SECONDS_BETWEEN_LOOKS = 1
LONGEST_STEM = 60


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.get("/api/export/<name>")
    def download(name: str) -> Response:
        form, link = DOWNLOADS.get(name) or abort(404), request.query_string.decode(errors="replace")
        with _waiting(workspace, link) as visit:
            order = replace(visit.order(link), format=form)
            if not form.draws and visit.view.look[SHOW.name] in ("tables", "traces"):
                order = replace(order, axes=())  # these show the components that were asked for
            if form.draws:
                picture = visit.picture(order)
                order = replace(order, picture=scatter(picture.cloud), caption=picture.notes)
            if name.endswith(SUFFIX):
                order = replace(order, panels=visit.panels())
            written = visit.result(Task(write_file, order))
            about = _about(order.recipe, name, written.notes)
        response = send_file(io.BytesIO(written.content), form.media_type, True, about["name"])
        response.headers |= {"Eigenlens-Export": json.dumps(about), "Cache-Control": "no-store"}
        return response

    @server.post("/api/export/figure")
    def figure() -> Response:
        """Dresses a figure of the page for print, for the browser to draw.

        A page that shows tables in the projection's place sends no figure, and gets the projection.
        """
        asked = request.get_json()
        drawn, name, kind, titles = asked["figure"], asked["id"], asked["kind"], asked["titles"]
        with _waiting(workspace, asked["link"]) as visit:
            size = drawing_size(asked["width"], asked["height"], len(titles))
            if drawn is None:
                drawn = scatter(visit.picture(visit.order(asked["link"])).cloud)
            elif titles:
                drawn = with_panels(drawn, [each or [""] for each in titles], asked["columns"], size)
            elif name in ("scree", "cumulative"):
                # On the page their axes go without titles.
                drawn = visit.result(Task(draw_charts, visit.order(asked["link"]))).get(name, drawn)
            notes = bitmap_notes(drawn) if kind == "svg" else ()
            size |= {"scale": 1} if kind == "svg" else {}
            about = _about(explore_recipe(visit), f"{name}.{kind}", notes)
            return json_response({"figure": for_print(drawn), "size": size, **about})


def link_of_saved_analysis(workspace: Workspace, dataset: str) -> str | None:
    """The view that a saved analysis opens on; None for any other table."""
    if not is_saved(source := workspace.source(dataset)):
        return None
    options, view = saved_view(source)
    kept = {key: value for key, value in (options | view).items() if key not in NOT_OF_THE_ANALYSIS}
    short = {key: workspace.lists.shorten(value) for key, value in kept.items()}
    if request and (language := read_link((request.referrer or "").partition("?")[2]).look[LANGUAGE.name]):
        short[LANGUAGE.name] = language  # that of the page on which the file was dropped
    return f"?{urlencode({'dataset': dataset, **short})}"


@dataclass
class _WaitingVisit(Visit):
    """It waits for its work, for as long as the browser does."""

    finished: list[Job] = field(default_factory=list)

    def run(self, *tasks: Task) -> list[Job]:
        runner, has_left = self.workspace.runner, request.environ.get("waitress.client_disconnected", bool)
        while not has_left():
            jobs = runner.want(self.viewer, self.ticket, tasks, only=False)
            if runner.wait(lambda: all(job.finished for job in jobs), SECONDS_BETWEEN_LOOKS):  # noqa: B023
                self.finished += jobs
                return jobs
        raise RequestTimeout

    def later(self, task: Task) -> None:
        """No file holds what the page adds after its picture."""

    def result(self, task: Task) -> Any:
        [job] = self.run(task)
        if job.error:
            raise job.error
        return job.result

    def order(self, link: str) -> Order:
        recipe, view = explore_recipe(self), self.view
        others = {*view.options, *view.ignored, *NOT_OF_THE_ANALYSIS}
        look = {key: value for key, value in view.values.items() if key not in others}
        result = self.result(Task(compute, recipe))
        axes = axes_of(self.projection, result.plan, result.reduction.coordinates.shape[1]).components
        return Order(recipe, Settings(look), language_of(link), result, axes=tuple(axes))

    @property
    def projection(self) -> View:
        """The view with the projection in its main pane, whatever stands there now."""
        look = self.view.look
        raw_axes = dict.fromkeys(("x", "y", "z", "dims") if look[SHOW.name] == "raw" else ())
        return replace(self.view, look=look | raw_axes | {SHOW.name: "projection"})

    def picture(self, order: Order) -> Picture:
        """Explore's picture, with all that is drawn over it."""
        view = self.projection
        answers, _ = ask_follow_ups(replace(self, view=view), order.recipe, order.result)
        return full_picture(view, self.workspace.table(order.recipe.reading), order.result, answers)

    def panels(self) -> list[tuple[Recipe, Result]]:
        """The results that the Grid or the Compare view shows."""
        if show := OF_MANY_PANELS.get(self.view.look[VIEW.name]):
            show(self, Scene())
        return [(job.task.argument, job.result) for job in self.finished if isinstance(job.result, Result)]


@contextmanager
def _waiting(workspace: Workspace, link: str) -> Iterator[_WaitingVisit]:
    with visiting(workspace, {"link": link, "viewer": secrets.token_hex(8)}) as visit:
        if visit.view.problem:
            raise visit.view.problem
        if visit.view.look[VIEW.name] == "learn":
            raise InputError(message("A lesson has no files of its own. Open the step in Explore first."))
        try:
            yield _WaitingVisit(**vars(visit))
        finally:
            workspace.runner.leave(visit.viewer)


def _about(recipe: Recipe, name: str, notes: Sequence[Message]) -> Mapping[str, str]:
    """A name that any system accepts, and what to say about the file."""
    table = PurePosixPath(recipe.reading.source.name).stem
    stem, suffix = name.rsplit(".", 1)
    table = table.removesuffix(f"_{recipe.method}_analysis")[:LONGEST_STEM]
    words = re.findall(r"\w+", " ".join([table, *([] if stem == "compare" else [recipe.method]), stem]))
    return {"name": f"{'_'.join(words)}.{suffix}", "notes": paragraph(notes)}
