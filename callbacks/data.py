"""The Data view."""

from dash import Dash

from eigenlens.callbacks.visit import Command, Scene, Visit
from eigenlens.callbacks.workspace import Workspace

COMMANDS: dict[str, Command] = {}


def show_data(visit: Visit, scene: Scene) -> None:
    scene.status = "ready"


def connect(app: Dash, workspace: Workspace) -> None:
    pass
