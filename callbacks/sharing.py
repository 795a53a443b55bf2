"""The Share menu."""

from dash import Dash

from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.callbacks.workspace import Workspace


def add_to(visit: Visit, scene: Scene) -> None:
    pass


def connect(app: Dash, workspace: Workspace) -> None:
    pass
