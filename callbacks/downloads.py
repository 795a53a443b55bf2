"""Downloads, and the reopening of a saved analysis."""

import io
import json
import re
import secrets
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlencode

from dash import ALL, Dash, Input, Output, State
from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import RequestTimeout

from eigenlens.analysis.compute import compute
from eigenlens.analysis.display_options import NEW_ROWS
from eigenlens.analysis.saved import saved_view
from eigenlens.analysis.tasks import Answer, Task
from eigenlens.callbacks.compare.side_by_side import compared_states
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.explore.work import explore_recipe
from eigenlens.callbacks.grid.sweeps import grid_states
from eigenlens.callbacks.http import json_response, request_context
from eigenlens.callbacks.navigation import in_browser
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, current_language, message, paragraph
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.data.readers.archive import SUFFIX, is_saved
from eigenlens.exports.formats import FORMATS, SELECTION, Image
from eigenlens.exports.pictures import NOT_FLAT
from eigenlens.exports.requests import ExportRequest, draw_fitted, draw_projection, write_file
from eigenlens.figures.printing.image_size import drawing_size
from eigenlens.figures.printing.printed_legend import with_room_for_key
from eigenlens.figures.printing.standalone import bitmap_notes, for_print, pane_in_print, with_panels
from eigenlens.figures.printing.theme import in_light
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import LANGUAGE, NOT_OF_THE_ANALYSIS, parse_url
from eigenlens.server.workspace import Workspace

DOWNLOADS = {
    "coordinates.csv": FORMATS[".csv"],
    "selection.csv": SELECTION,
    "workbook.xlsx": FORMATS[".xlsx"],
    "results.docx": FORMATS[".docx"],
    "loadings.tex": FORMATS[".tex"],
    "report.html": FORMATS[".html"],
    "script.py": FORMATS[".py"],
    f"analysis{SUFFIX}": FORMATS[SUFFIX],
}
OF_MANY_PANELS = {"grid": grid_states, "compare": compared_states}
SECONDS_BETWEEN_LOOKS = 1
LONGEST_STEM = 60


def register(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    app.clientside_callback(
        in_browser("offerFigures"),
        [Output("export-figure", "options"), Output("export-figure", "value")],
        Input("export", "n_clicks"),
        [State("export-figures", "data"), State("export-figure", "value"), State("app", "data-view")],
        prevent_initial_call=True,
    )
    app.clientside_callback(
        in_browser("downloadImage"),
        Input({"image": ALL}, "n_clicks"),
        [State(f"export-{name}", "value") for name in ("figure", "width", "height")],
        prevent_initial_call=True,
    )

    @server.get("/api/export/<name>")
    def download(name: str) -> Response:
        form, link = DOWNLOADS.get(name) or abort(404), request.query_string.decode(errors="replace")
        with _waiting(workspace, link) as context:
            # Tables and traces show the components that were asked for.
            plotted = form.draws or context.state.display.show not in ("tables", "traces")
            order = replace(context.order(), format=form, plotted=plotted)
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
        drawn, name, kind = asked["figure"] and in_light(asked["figure"]), asked["id"], asked["kind"]
        with _waiting(workspace, asked["link"]) as context:
            name = context.state.display.show if drawn and name == "projection" else name
            if kind == "pdf":
                order = replace(_order_of_image(context, asked), format=FORMATS[".pdf"])
                written = context.result(Task(write_file, order))
                about = _about(order.recipe, f"{name}.pdf", written.notes)
                return json_response({"content": b64encode(written.content).decode(), **about})
            if drawn and "lines" in drawn["layout"].get("meta", {}):  # a heatmap is fitted to a size
                drawn = context.result(Task(draw_fitted, _order_of_image(context, asked)))
            drawn = drawn or context.result(Task(draw_projection, context.order()))
            panels = len(drawn["layout"].get("meta", {}).get("panels", ()))
            size = with_room_for_key(drawn, drawing_size(asked["width"], asked["height"], panels))
            if drawn["layout"].get("meta", {}).get("groups_named"):
                order = replace(
                    context.order(), display=context.state.display, pane=pane_in_print(drawn, size)
                )
                drawn["layout"]["annotations"] = context.result(Task(draw_projection, order))["layout"][
                    "annotations"
                ]
            drawn = with_panels(drawn, size) if panels else drawn
            notes = bitmap_notes(drawn) if kind == "svg" else ()
            size |= {"scale": 1} if kind == "svg" else {}
            about = _about(explore_recipe(context), f"{name}.{kind}", notes)
            return json_response({"figure": for_print(drawn, height=size["height"]), "size": size, **about})


def _order_of_image(context: "_WaitingContext", asked: Mapping[str, Any]) -> ExportRequest:
    """For the server to draw the figure that the page shows, at its zoom."""
    name, layout, order = asked["id"], (asked["figure"] or {}).get("layout"), context.order()
    is_traces = name == "projection" and layout and context.state.display.show == "traces"
    if is_traces or name in (*OF_MANY_PANELS, "shepard") or "scene" in (layout or ()):
        raise InputError(NOT_FLAT)
    zoom: tuple[tuple[float, ...], ...] = ()
    if name == "projection" and layout:
        name, order = context.state.display.show, replace(order, display=context.state.display)
        ranges = [layout[axis].get("range") for axis in ("xaxis", "yaxis")]
        zoom = tuple((float(low), float(high)) for low, high in ranges) if all(ranges) else ()
    return replace(order, image=Image(name, str(asked["width"]), str(asked["height"]), zoom))


def link_of_saved_analysis(workspace: Workspace, dataset: str) -> str | None:
    """The view that a saved analysis opens on; None for any other table."""
    if not is_saved(source := workspace.source(dataset)):
        return None
    options, state = saved_view(source)
    kept = {key: value for key, value in (options | state).items() if key not in NOT_OF_THE_ANALYSIS}
    short = {key: workspace.lists.shorten(value) for key, value in kept.items()}
    short |= {NEW_ROWS: dataset} if NEW_ROWS in state else {}
    if request and (language := parse_url((request.referrer or "").partition("?")[2]).language):
        short[LANGUAGE.name] = language  # that of the page on which the file was dropped
    return f"?{urlencode({'dataset': dataset, **short})}"


class _WaitingContext(RequestContext):
    """It waits for its work, for as long as the browser does."""

    def run(self, *tasks: Task, urgent: bool = True) -> list[Job]:
        runner, has_left = self.workspace.runner, request.environ.get("waitress.client_disconnected", bool)
        while not has_left():
            jobs = runner.want(self.tab_id, self.ticket, tasks, only=False)
            if runner.wait(lambda: all(job.finished for job in jobs), SECONDS_BETWEEN_LOOKS):  # noqa: B023
                return jobs
        raise RequestTimeout

    def result(self, task: Task[Answer]) -> Answer:
        job: Job[Answer] = self.run(task)[0]
        if job.error:
            raise job.error
        return job.result

    def order(self) -> ExportRequest:
        """Of the projection, whatever stands in its place now."""
        recipe, display = explore_recipe(self), self.state.display.of_projection
        result = self.result(Task(compute, recipe))
        return ExportRequest(recipe, display, current_language(), result, new_rows=self.new_rows())

    def panels(self) -> list[tuple[Recipe, Result]]:
        """The results that the Grid or the Compare view shows."""
        tasks = []
        for state in OF_MANY_PANELS.get(self.state.view, lambda _: [])(self.state):
            with suppress(InputError):  # A panel that is refused has no result.
                tasks += [] if state.problem else [Task(compute, self.recipe(state.options))]
        return [(job.task.argument, job.result) for job in self.run(*tasks) if job.result] if tasks else []


@contextmanager
def _waiting(workspace: Workspace, link: str) -> Iterator[_WaitingContext]:
    with request_context(workspace, {"search": link, "tab_id": secrets.token_hex(8)}) as context:
        if context.state.problem:
            raise context.state.problem
        if context.state.view == "learn":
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
