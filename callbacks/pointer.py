"""The row under the pointer, and the frames of a run: small questions about the picture already drawn."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from dash import Dash, Input, Output
from flask import Flask, Response, request

from eigenlens.callbacks.picture import explore_recipe, projected, raw
from eigenlens.callbacks.requests import json_response, to_json, visiting
from eigenlens.callbacks.visit import Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.core.table import Floats
from eigenlens.figures.marks import Cloud
from eigenlens.figures.scatter import flat
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task
from eigenlens.layouts.controls import Node
from eigenlens.layouts.link import AXES, SHOW
from eigenlens.layouts.point import hover_card

MARKER_PIXELS, REACH_PIXELS, FINGER_PIXELS = 4, 10, 22


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @app.callback(Output("card", "children"), Input("pointer", "data"), prevent_initial_call=True)
    def hover(pointer: dict[str, Any]) -> Node:
        with visiting(workspace, pointer) as visit:
            try:
                return orjson.loads(to_json(describe(visit, pointer)))
            except InputError:
                return None

    @server.post("/api/frames/<int:index>")
    def recorded_frame(index: int) -> Response:
        with visiting(workspace, request.get_json()) as visit:
            return json_response(frame(visit, index))


def describe(visit: Visit, pointer: Mapping[str, Any]) -> Node:
    """`pointer` has a `row`, or over a density image a pixel `at` and the `screen` that it is on."""
    view, recipe = visit.view, explore_recipe(visit)
    job = visit.workspace.runner.find(Task(compute, recipe))
    if job is None or job.plan is None:
        return None
    table, row = visit.workspace.table(recipe.reading), pointer.get("row")
    if row is None and (cloud := cloud_on_screen(visit)):
        row = row_at(cloud, pointer)
    if row is None or not 0 <= row < len(table.frame):
        return None
    named = (
        job.plan.label,
        view.look["color"],
        *(view.look[key] for key in AXES if view.look[SHOW.name] == "raw"),
    )
    return hover_card(table, row, [name for name in named if name and name in table.roles])


def frame(visit: Visit, index: int) -> dict[str, Any] | None:
    """The recorded frame at `index`, or the newest if there are fewer."""
    recipe = explore_recipe(visit)
    job = visit.workspace.runner.find(Task(compute, recipe))
    if job is None or job.plan is None or not job.frames:
        return None
    count = len(job.frames)
    index = min(max(index, 0), count - 1)
    progress = job.frames[index]
    assert progress.frame is not None
    picture = projected(visit.view, visit.workspace.table(recipe.reading), job.plan, progress.frame)
    return {
        "index": index,
        "count": count,
        "step": progress.done,
        "caption": text(
            "Step {step:,} of {total:,}", step=progress.done, total=progress.total or progress.done
        ),
        "figure": picture.figure(visit, recipe),
    }


def cloud_on_screen(visit: Visit, frame_index: int | None = None) -> Cloud | None:
    """The points that the page shows: those of the result, or of a frame of its run."""
    view, recipe = visit.view, explore_recipe(visit)
    job = visit.workspace.runner.find(Task(compute, recipe))
    if job is None or job.plan is None:
        return None
    table = visit.workspace.table(recipe.reading)
    if frame_index is not None and job.frames:
        coordinates = job.frames[min(max(frame_index, 0), len(job.frames) - 1)].frame
        assert coordinates is not None
        return flat(projected(view, table, job.plan, coordinates).cloud)
    if job.result is None:
        return None
    if view.look[SHOW.name] == "raw":
        return flat(raw(view, table, job.plan, job.result.reduction).cloud)
    return flat(projected(view, table, job.plan, job.result.reduction.coordinates).cloud)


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
