"""The row under the pointer, and the frames of a run: small questions about the picture already drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import orjson
from dash import Dash, Input, Output
from flask import Flask, Response, request

from eigenlens.callbacks.picture import Picture, explore_recipe, place_among, points_of, projected
from eigenlens.callbacks.requests import json_response, to_json, visiting
from eigenlens.callbacks.visit import Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Plan, Progress, Result
from eigenlens.core.table import Floats, Table
from eigenlens.figures.marks import Cloud
from eigenlens.figures.scatter import flat
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task
from eigenlens.layouts.controls import Node
from eigenlens.layouts.link import AXES, SHOW, read_link
from eigenlens.layouts.point import hover_card

MARKER_PIXELS, REACH_PIXELS, FINGER_PIXELS = 4, 10, 22


@dataclass(frozen=True)
class _Run:
    recipe: Recipe
    table: Table
    plan: Plan
    frames: Sequence[Progress]
    result: Result | None


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @app.callback(Output("card", "children"), Input("pointer", "data"), prevent_initial_call=True)
    def hover(pointer: dict[str, Any]) -> Node:
        with visiting(workspace, pointer) as visit:
            try:
                return orjson.loads(to_json(describe(visit, pointer)))
            except InputError:
                return None

    @server.post("/api/panels/point")
    def point_in_panels() -> Response:
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            return json_response(locate_in_panels(visit, asked))

    @server.post("/api/frames/<int:index>")
    def recorded_frame(index: int) -> Response:
        with visiting(workspace, request.get_json()) as visit:
            return json_response(frame(visit, index))


def describe(visit: Visit, pointer: Mapping[str, Any]) -> Node:
    """`pointer` has a `row`, or over a density image a pixel `at` and the `screen` that it is on."""
    if (run := _run_on_show(visit)) is None:
        return None
    view, table, row = visit.view, run.table, pointer.get("row")
    if row is None and (cloud := cloud_on_screen(visit)):
        row = row_at(cloud, pointer)
    if row is None or not 0 <= row < len(table.frame):
        return None
    axes = [view.look[key] for key in AXES] if view.look[SHOW.name] == "raw" else []
    first = (run.plan.label, view.look["color"], *axes)
    return hover_card(table, row, [name for name in first if name and name in table.roles])


def locate_in_panels(visit: Visit, asked: Mapping[str, Any]) -> dict[str, Any] | None:
    """The row at the pixel `at` of the panel `under` the pointer, and its pixel in each of the `panels`."""
    panels, under = asked["panels"], asked["under"]
    hovered = cloud_on_screen(in_panel(visit, panels[under]))
    if hovered is None or (row := row_at(hovered, {**asked, **panels[under]})) is None:
        return None
    clouds = [
        hovered if at == under else cloud_on_screen(in_panel(visit, each)) for at, each in enumerate(panels)
    ]
    pixels = [_pixel(cloud, row, each["screen"]) for cloud, each in zip(clouds, panels, strict=True)]
    return {"row": row, "pixels": pixels}


def in_panel(visit: Visit, panel: Mapping[str, Any]) -> Visit:
    """A panel of Compare goes by the link that opens it in Explore, so Explore's picking serves it."""
    return replace(visit, view=read_link(panel["link"], visit.workspace.lists.expand))


def frame(visit: Visit, index: int) -> dict[str, Any] | None:
    """The recorded frame at `index`, or the newest if there are fewer."""
    run = _run_on_show(visit)
    if run is None or not run.frames:
        return None
    index = min(index, len(run.frames) - 1)
    step, total = run.frames[index].done, run.frames[index].total
    return {
        "index": index,
        "count": len(run.frames),
        "step": step,
        "caption": text("Step {step:,} of {total:,}", step=step, total=total or step),
        "figure": _frame_picture(visit, run, index).figure(visit, run.recipe),
    }


def cloud_on_screen(visit: Visit, frame_index: int | None = None) -> Cloud | None:
    """The points that the page shows: those of the result, or of a frame of its run."""
    if (run := _run_on_show(visit)) is None:
        return None
    if frame_index is not None and run.frames:
        return flat(_frame_picture(visit, run, frame_index).cloud)
    return flat(points_of(visit.view, run.table, run.result).cloud) if run.result else None


def _run_on_show(visit: Visit) -> _Run | None:
    """It starts no work: what the page shows has been asked for already."""
    recipe = explore_recipe(visit)
    job = visit.workspace.runner.find(Task(compute, recipe))
    if job is None or job.plan is None:
        return None
    return _Run(recipe, visit.workspace.table(recipe.reading), job.plan, tuple(job.frames), job.result)


def _frame_picture(visit: Visit, run: _Run, index: int) -> Picture:
    coordinates = run.frames[min(max(index, 0), len(run.frames) - 1)].frame
    assert coordinates is not None
    return projected(visit.view, run.table, run.plan, coordinates)


def _pixel(cloud: Cloud | None, row: int, screen: list[list[float]]) -> list[float] | None:
    if cloud is None or (at := place_among(cloud.rows, row)) is None:
        return None
    left, top, _ = on_screen(replace(cloud, axes=tuple(values[[at]] for values in cloud.axes)), screen)
    return [float(left[0]), float(top[0])]


def on_screen(cloud: Cloud, screen: list[list[float]]) -> tuple[Floats, Floats, Floats]:
    """The points' pixels and depths. `screen` maps (x, y, z, 1) to (left, top, 1) times the depth."""
    left, top, depth = (
        sum((weight * values for weight, values in zip(line, cloud.axes, strict=False)), np.float64(line[-1]))
        for line in screen
    )
    # What lies behind the camera is nowhere.
    ahead = np.where(depth > 0, depth, np.nan)
    return left / ahead, top / ahead, np.asarray(depth)


def row_at(cloud: Cloud, pointer: Mapping[str, Any]) -> int | None:
    """The row nearest the pixel `at`. Of several under it, the `hovered` one, or else the foremost."""
    x, y, depth = on_screen(cloud, pointer["screen"])
    squares = (x - pointer["at"][0]) ** 2 + (y - pointer["at"][1]) ** 2
    near = np.flatnonzero(squares <= (FINGER_PIXELS if pointer.get("finger") else REACH_PIXELS) ** 2)
    if not len(near):
        return None
    under = squares[near] <= MARKER_PIXELS**2
    hovered = under & (cloud.rows[near] == pointer.get("hovered"))
    if len(cloud.axes) < 3:
        hovered &= squares[near] == squares[near].min()
    best = np.lexsort((squares[near], np.where(under, depth[near], np.inf), ~hovered))[0]
    return int(cloud.rows[near[best]])
