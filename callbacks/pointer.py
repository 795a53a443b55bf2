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
from eigenlens.figures.marks import Cloud
from eigenlens.figures.scatter import flat
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task
from eigenlens.layouts.controls import Node
from eigenlens.layouts.explore import hover_card
from eigenlens.layouts.view import AXES, SHOW

REACH_IN_PIXELS = 8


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
    """`pointer` has a `row`, or over a density image a place `at` and the size of a `pixel` there."""
    view, recipe = visit.view, explore_recipe(visit)
    job = visit.workspace.runner.find(Task(compute, recipe))
    if job is None or job.plan is None:
        return None
    table, row = visit.workspace.table(recipe.reading), pointer.get("row")
    if row is None and job.result:
        reduction = job.result.reduction
        if view.look[SHOW.name] == "raw":
            picture = raw(view, table, job.plan, reduction)
        else:
            picture = projected(view, table, job.plan, reduction.coordinates)
        row = _nearest_row(flat(picture.cloud), pointer["at"], pointer["pixel"])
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


def _nearest_row(cloud: Cloud, at: list[float], pixel: list[float]) -> int | None:
    squares = sum(
        ((values - place) / size) ** 2 for values, place, size in zip(cloud.axes, at, pixel, strict=True)
    )
    nearest = int(np.argmin(squares))
    return int(cloud.rows[nearest]) if np.min(squares) <= REACH_IN_PIXELS**2 else None
