"""Eigenlens: explore PCA, t-SNE and other projections of a table."""

from importlib import import_module
from typing import TYPE_CHECKING

from eigenlens.core.errors import InputError

if TYPE_CHECKING:
    from eigenlens.api import compare, load, project
    from eigenlens.projection import Projection
    from eigenlens.server.serve import explore

__all__ = ["InputError", "Projection", "compare", "explore", "load", "project"]

# Imported on first use, so that the command line and the workers start quickly.
_HOMES = {
    "Projection": "projection",
    "project": "api",
    "load": "api",
    "compare": "api",
    "explore": "server.serve",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenlens' has no attribute {name!r}")
    return getattr(import_module(f"eigenlens.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
