"""The Export menu and its downloads."""

from dash import Dash

from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.callbacks.workspace import Workspace


def add_to(visit: Visit, scene: Scene) -> None:
    pass


def connect(app: Dash, workspace: Workspace) -> None:
    pass


def link_of_saved_analysis(workspace: Workspace, upload_id: str) -> str | None:
    """The view that an uploaded saved analysis opens on; None for any other upload."""
    return None
