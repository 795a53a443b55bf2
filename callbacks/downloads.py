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

from eigenlens.analysis.compute import compute
from eigenlens.analysis.saved import saved_view
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.compare.side_by_side import show_compare
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.explore.follow_ups import ask_follow_ups
from eigenlens.callbacks.explore.full_picture import full_picture
from eigenlens.callbacks.explore.picture import Picture, axes_of, explore_recipe
from eigenlens.callbacks.grid.sweeps import show_grid
from eigenlens.callbacks.http import json_response, language_of, request_context
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, paragraph
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.core.settings import Settings
from eigenlens.data.readers.archive import SUFFIX, is_saved
from eigenlens.exports.formats import FORMATS, SELECTION
from eigenlens.exports.requests import ExportRequest, draw_charts, write_file
from eigenlens.figures.image_size import drawing_size
from eigenlens.figures.printing import bitmap_notes, for_print, with_panels
from eigenlens.figures.scatter import scatter
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import LANGUAGE, SHOW, VIEW, UrlState, parse_url
from eigenlens.server.workspace import Workspace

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


def register(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.get("/api/export/<name>")
    def download(name: str) -> Response:
        form, link = DOWNLOADS.get(name) or abort(404), request.query_string.decode(errors="replace")
        with _waiting(workspace, link) as context:
            order = replace(context.order(link), format=form)
            if not form.draws and context.state.display[SHOW.name] in ("tables", "traces"):
                order = replace(order, axes=())  # these show the components that were asked for
            if form.draws:
                picture = context.picture(order)
                order = replace(order, picture=scatter(picture.cloud), caption=picture.notes)
            if name.endswith(SUFFIX):
                order = replace(order, panels=context.panels())
            written = context.result(Task(write_file, order))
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
        with _waiting(workspace, asked["link"]) as context:
            size = drawing_size(asked["width"], asked["height"], len(titles))
            if drawn is None:
                drawn = scatter(context.picture(context.order(asked["link"])).cloud)
            elif titles:
                drawn = with_panels(drawn, [each or [""] for each in titles], asked["columns"], size)
            elif name in ("scree", "cumulative"):
                # On the page their axes go without titles.
                drawn = context.result(Task(draw_charts, context.order(asked["link"]))).get(name, drawn)
            notes = bitmap_notes(drawn) if kind == "svg" else ()
            size |= {"scale": 1} if kind == "svg" else {}
            about = _about(explore_recipe(context), f"{name}.{kind}", notes)
            return json_response({"figure": for_print(drawn), "size": size, **about})


def link_of_saved_analysis(workspace: Workspace, dataset: str) -> str | None:
    """The view that a saved analysis opens on; None for any other table."""
    if not is_saved(source := workspace.source(dataset)):
        return None
    options, state = saved_view(source)
    kept = {key: value for key, value in (options | state).items() if key not in NOT_OF_THE_ANALYSIS}
    short = {key: workspace.lists.shorten(value) for key, value in kept.items()}
    if request and (language := parse_url((request.referrer or "").partition("?")[2]).display[LANGUAGE.name]):
        short[LANGUAGE.name] = language  # that of the page on which the file was dropped
    return f"?{urlencode({'dataset': dataset, **short})}"


@dataclass
class _WaitingContext(RequestContext):
    """It waits for its work, for as long as the browser does."""

    finished: list[Job] = field(default_factory=list)

    def run(self, *tasks: Task) -> list[Job]:
        runner, has_left = self.workspace.runner, request.environ.get("waitress.client_disconnected", bool)
        while not has_left():
            jobs = runner.want(self.tab_id, self.ticket, tasks, only=False)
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

    def order(self, link: str) -> ExportRequest:
        recipe, state = explore_recipe(self), self.state
        others = {*state.options, *state.ignored, *NOT_OF_THE_ANALYSIS}
        display = {key: value for key, value in state.values.items() if key not in others}
        result = self.result(Task(compute, recipe))
        axes = axes_of(self.projection, result.plan, result.reduction.coordinates.shape[1]).components
        return ExportRequest(recipe, Settings(display), language_of(link), result, axes=tuple(axes))

    @property
    def projection(self) -> UrlState:
        """The view with the projection in its main pane, whatever stands there now."""
        display = self.state.display
        raw_axes = dict.fromkeys(("x", "y", "z", "dims") if display[SHOW.name] == "raw" else ())
        return replace(self.state, display=display | raw_axes | {SHOW.name: "projection"})

    def picture(self, order: ExportRequest) -> Picture:
        """Explore's picture, with all that is drawn over it."""
        state = self.projection
        answers, _ = ask_follow_ups(replace(self, state=state), order.recipe, order.result)
        return full_picture(state, self.workspace.table(order.recipe.reading), order.result, answers)

    def panels(self) -> list[tuple[Recipe, Result]]:
        """The results that the Grid or the Compare view shows."""
        if show := OF_MANY_PANELS.get(self.state.display[VIEW.name]):
            show(self, Update())
        return [(job.task.argument, job.result) for job in self.finished if isinstance(job.result, Result)]


@contextmanager
def _waiting(workspace: Workspace, link: str) -> Iterator[_WaitingContext]:
    with request_context(workspace, {"search": link, "tab_id": secrets.token_hex(8)}) as context:
        if context.state.problem:
            raise context.state.problem
        if context.state.display[VIEW.name] == "learn":
            raise InputError(message("A lesson has no files of its own. Open the step in Explore first."))
        try:
            yield _WaitingContext(**vars(context))
        finally:
            workspace.runner.leave(context.tab_id)


def _about(recipe: Recipe, name: str, notes: Sequence[Message]) -> Mapping[str, str]:
    """A name that any system accepts, and what to say about the file."""
    table = PurePosixPath(recipe.reading.source.name).stem
    stem, suffix = name.rsplit(".", 1)
    table = table.removesuffix(f"_{recipe.method}_analysis")[:LONGEST_STEM]
    words = re.findall(r"\w+", " ".join([table, *([] if stem == "compare" else [recipe.method]), stem]))
    return {"name": f"{'_'.join(words)}.{suffix}", "notes": paragraph(notes)}
