"""The Compare view."""

from eigenlens.callbacks.visit import Command, Scene, Visit

COMMANDS: dict[str, Command] = {}


def show_compare(visit: Visit, scene: Scene) -> None:
    scene.status = "ready"
