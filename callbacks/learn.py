"""The Learn view."""

from eigenlens.callbacks.visit import Scene, Visit


def show_learn(visit: Visit, scene: Scene) -> None:
    scene.status = "ready"
