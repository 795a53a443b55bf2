"""Coordinates that came with the file, such as the UMAP of an h5ad file. Nothing is computed."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Name
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared
from eigenlens.reducers.methods.components import components_parameter


def _usual(data: Prepared, settings: Settings) -> str:
    """A map of two axes was made to be looked at, which the first of many components were not."""
    if not data.embeddings:
        raise InputError(message("This table came with no stored embedding. Choose a method."), "method")
    return min(data.embeddings, key=lambda name: (name != "umap", data.embeddings[name].shape[1]))


def _chosen(data: Prepared, settings: Settings) -> Floats:
    if (name := settings["embedding"]) not in data.embeddings:
        _usual(data, settings)
        problem = message("There is no stored embedding “{name}”. Choose one of {names}.")
        raise InputError(problem.given(name=name, names=listing(data.embeddings)), "embedding")
    return data.embeddings[name]


def run(problem: Problem) -> Reduction:
    name = problem.settings["embedding"]
    coordinates = _chosen(problem.data, problem.settings)[:, : problem.settings["components"]]
    if np.isnan(coordinates).any():
        raise InputError(
            message("Some rows have no place in “{name}”. Choose another.", name=name), "embedding"
        )
    summary = message("“{name}” is drawn as it was stored, and scored against the table as prepared here.")
    return Reduction(coordinates=np.array(coordinates), summary=summary.given(name=name))


EMBEDDING = Name(
    name="embedding",
    label=message("Embedding"),
    help=message("Which of the file’s own to draw."),
    default=_usual,
)
METHOD = Method(
    name="stored",
    title=message("From the file"),
    help=message("An embedding that was stored with the table."),
    order=200,
    purpose="groups",
    axis=message("Axis {number}"),
    axes="map",
    parameters=(EMBEDDING, components_parameter(lambda data, settings: _chosen(data, settings).shape[1])),
    run=run,
    sentence=lambda settings: message(
        "The embedding “{name}” was taken from the file as it was stored; "
        "the preparation served only to score it.",
        name=settings["embedding"],
    ),
    suits=lambda table: bool(table.embeddings),
)
