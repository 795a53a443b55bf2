"""Hover and selection across Compare's panels.

The browser names each panel by the link that opens it in Explore, so Explore's own picking serves it.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dash import Dash
from flask import Flask, Response, request

from eigenlens.callbacks.picture import place_among
from eigenlens.callbacks.pointer import cloud_on_screen, on_screen, row_at
from eigenlens.callbacks.requests import json_response, visiting
from eigenlens.callbacks.selection import select_outline
from eigenlens.callbacks.visit import Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.figures.marks import Cloud
from eigenlens.layouts.link import read_link


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.post("/api/panels/point")
    def point_in_panels() -> Response:
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            return json_response(locate(visit, asked))


def locate(visit: Visit, asked: Mapping[str, Any]) -> dict[str, Any] | None:
    """The row at the pixel `at` of the panel `under` the pointer, and its pixel in each of the `panels`."""
    panels, under = asked["panels"], asked["under"]
    hovered = cloud_on_screen(_in_panel(visit, panels[under]))
    row = row_at(hovered, {**asked, **panels[under]}) if hovered else None
    if row is None:
        return None
    pixels = (_pixel(cloud_on_screen(_in_panel(visit, each)), row, each["screen"]) for each in panels)
    return {"row": row, "pixels": list(filter(None, pixels))}


def select_in_panel(visit: Visit, gesture: Mapping[str, Any]) -> Mapping[str, str | None]:
    return select_outline(_in_panel(visit, gesture), gesture)


def _in_panel(visit: Visit, panel: Mapping[str, Any]) -> Visit:
    return replace(visit, view=read_link(panel["link"], visit.workspace.lists.expand))


def _pixel(cloud: Cloud | None, row: int, screen: list[list[float]]) -> list[float] | None:
    if cloud is None or (at := place_among(cloud.rows, row)) is None:
        return None
    left, top, _ = on_screen(replace(cloud, axes=tuple(values[[at]] for values in cloud.axes)), screen)
    return [float(left[0]), float(top[0])]
