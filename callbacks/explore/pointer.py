"""The row under the pointer, and the frames of a run: small questions about the picture already drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dash import Dash, Input, Output
from flask import Flask, Response, request

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import compute
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.follow_ups import Answers
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import PageRequest, RequestContext
from eigenlens.callbacks.explore.gestures import Gesture, Screen, on_screen, row_at
from eigenlens.callbacks.explore.work import analysis_of, explore_recipe
from eigenlens.callbacks.http import json_response, request_context
from eigenlens.callbacks.navigation import in_browser
from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Plan, Progress, Result
from eigenlens.core.rows import place_among
from eigenlens.core.table import Table
from eigenlens.figures.for_page import for_page
from eigenlens.figures.projection.marks import Cloud
from eigenlens.figures.projection.picture import full_picture
from eigenlens.figures.projection.points import Picture, projected
from eigenlens.figures.projection.scatter import flat
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore.point import hover_card
from eigenlens.server.url_state import parse_url
from eigenlens.server.workspace import Workspace


class Pointer(PageRequest, Gesture, total=False):
    row: int
    panels: list[Gesture]
    """In Compare, the `link` and the `screen` of each."""
    under: int


@dataclass(frozen=True)
class _Run:
    recipe: Recipe
    table: Table
    plan: Plan
    frames: Sequence[Progress]
    result: Result | None


def register(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @app.callback(Output("card", "children"), Input("pointer", "data"), prevent_initial_call=True)
    def hover(pointer: Pointer) -> Children:
        with request_context(workspace, pointer) as context:
            try:
                return describe(context, pointer)
            except InputError:
                return None

    @app.callback(Output("panel-point", "data"), Input("panel-pointer", "data"), prevent_initial_call=True)
    def point_in_panels(pointer: Pointer) -> dict[str, object] | None:
        with request_context(workspace, pointer) as context:
            return locate_in_panels(context, pointer)

    app.clientside_callback(in_browser("markPoint"), Input("panel-point", "data"), prevent_initial_call=True)

    @server.post("/api/frames/<int:index>")
    def recorded_frame(index: int) -> Response:
        with request_context(workspace, request.get_json()) as context:
            return json_response(frame(context, index, request.get_json().get("theme")))


def describe(context: RequestContext, pointer: Pointer) -> Children:
    """`pointer` has a `row`, or over a density image a pixel `at` and the `screen` that it is on."""
    if (run := _run_on_show(context)) is None:
        return None
    state, table, row = context.state, run.table, pointer.get("row")
    if row is None and (cloud := cloud_on_screen(context)):
        row = row_at(cloud, pointer)
    if row is None or not 0 <= row < len(table.frame):
        return None
    if run.result:
        table = full_table(_as_it_stands(context, run.recipe, run.result))
    axes = [state.display.x, state.display.y, state.display.z] if state.display.raw else []
    first = (run.plan.label, state.display.color, *axes)
    return hover_card(table, row, [name for name in first if name and name in table.roles])


def locate_in_panels(context: RequestContext, asked: Pointer) -> dict[str, object] | None:
    """The row at the pixel `at` of the panel `under` the pointer, and its pixel in each of the `panels`."""
    panels, under = asked["panels"], asked["under"]
    hovered = cloud_on_screen(in_panel(context, panels[under]))
    gesture = Gesture(screen=panels[under]["screen"], at=asked["at"], finger=asked.get("finger", False))
    if hovered is None or (row := row_at(hovered, gesture)) is None:
        return None
    clouds = [
        hovered if at == under else cloud_on_screen(in_panel(context, each)) for at, each in enumerate(panels)
    ]
    pixels = [_pixel(cloud, row, each["screen"]) for cloud, each in zip(clouds, panels, strict=True)]
    return {"row": row, "pixels": pixels}


def in_panel(context: RequestContext, panel: Gesture) -> RequestContext:
    """A panel of Compare goes by the link that opens it in Explore, so Explore's picking serves it."""
    return replace(context, state=parse_url(panel["link"], context.workspace.lists.expand))


def frame(context: RequestContext, index: int, theme: str | None) -> dict[str, object] | None:
    """The recorded frame at `index`, or the newest if there are fewer."""
    run = _run_on_show(context)
    if run is None or not run.frames:
        return None
    index = min(index, len(run.frames) - 1)
    step, total = run.frames[index].done, run.frames[index].total
    return {
        "index": index,
        "count": len(run.frames),
        "step": step,
        "caption": text("Step {step:,} of {total:,}", step=step, total=total or step),
        "figure": for_page(_frame_picture(context, run, index).figure(run.recipe, context.window), theme),
    }


def cloud_on_screen(context: RequestContext, frame_index: int | None = None) -> Cloud | None:
    """The points that the page shows: those of the result, or of a frame of its run."""
    if (run := _run_on_show(context)) is None:
        return None
    if frame_index is not None and run.frames:
        return flat(_frame_picture(context, run, frame_index).cloud)
    if run.result is None:
        return None
    # The colours decide the strips of a single axis, so derived columns count here too.
    return flat(full_picture(_as_it_stands(context, run.recipe, run.result), Answers()).cloud)


def _as_it_stands(context: RequestContext, recipe: Recipe, result: Result) -> Analysis:
    """With the answers that the runner has already."""
    find = context.workspace.runner.find
    return replace(
        analysis_of(context, recipe, result), runner=lambda task: (job := find(task)) and job.result
    )


def _run_on_show(context: RequestContext) -> _Run | None:
    """It starts no work: what the page shows has been asked for already."""
    recipe = explore_recipe(context)
    job = context.workspace.runner.find(Task(compute, recipe))
    if job is None or job.plan is None:
        return None
    return _Run(recipe, context.workspace.table(recipe.reading), job.plan, tuple(job.frames), job.result)


def _frame_picture(context: RequestContext, run: _Run, index: int) -> Picture:
    coordinates = run.frames[min(max(index, 0), len(run.frames) - 1)].frame
    assert coordinates is not None
    return projected(context.state.display, context.state.method, run.table, run.plan, coordinates)


def _pixel(cloud: Cloud | None, row: int, screen: Screen) -> list[float] | None:
    if cloud is None or (at := place_among(cloud.rows, row)) is None:
        return None
    left, top, _ = on_screen(replace(cloud, axes=tuple(values[[at]] for values in cloud.axes)), screen)
    return [float(left[0]), float(top[0])]
