"""Hover and selection across Compare's panels. The browser names each panel by the link that opens it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash
from flask import Flask, Response, request

from eigenlens.analysis.outline import inside
from eigenlens.callbacks.panels import cloud_of
from eigenlens.callbacks.requests import json_response, visiting
from eigenlens.callbacks.visit import Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.rows import spell_rows
from eigenlens.figures.marks import Cloud
from eigenlens.figures.scatter import flat
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task
from eigenlens.layouts.view import SELECTED, read_link


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.post("/api/panels/point")
    def point_in_panels() -> Response:
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            return json_response(locate(visit, asked))


def locate(visit: Visit, asked: Mapping[str, Any]) -> dict[str, Any] | None:
    """The row near the place `at` in one `panel`, and its place in each of the panels that `links` name."""
    clouds = [_cloud(visit, link) if link else None for link in asked["links"]]
    under = clouds[asked["panel"]]
    row = _nearest_row(under, asked["at"], asked["pixel"]) if under else None
    if row is None:
        return None
    return {"row": row, "places": [_place(cloud, row) if cloud else None for cloud in clouds]}


def lasso(visit: Visit, detail: Mapping[str, Any]) -> dict[str, str | None]:
    """With `add`, the enclosed rows join those already selected."""
    if (cloud := _cloud(visit, detail["link"])) is None:
        return {}
    rows = spell_rows(cloud.rows[inside(cloud.axes[0], cloud.axes[1], np.array(detail["outline"], float))])
    earlier = visit.view.look[SELECTED.name] if detail.get("add") else ""
    return {SELECTED.name: ",".join(filter(None, (earlier, rows))) or None}


def _cloud(visit: Visit, link: str) -> Cloud | None:
    visit = replace(visit, view=read_link(link, visit.workspace.lists.expand))
    recipe = visit.recipe(visit.view.options)
    job = visit.workspace.runner.find(Task(compute, recipe))
    if job is None or job.result is None:
        return None
    return flat(cloud_of(visit, visit.view, recipe, job.result.plan, job.result.reduction.coordinates))


def _place(cloud: Cloud, row: int) -> list[float] | None:
    found = np.flatnonzero(cloud.rows == row)
    return [float(values[found[0]]) for values in cloud.axes] if len(found) else None


def _nearest_row(cloud: Cloud, at: list[float], pixel: list[float]) -> int | None:
    away = np.hypot(*((values - x) / size for values, x, size in zip(cloud.axes, at, pixel, strict=True)))
    return int(cloud.rows[away.argmin()]) if away.min() <= 8 else None
