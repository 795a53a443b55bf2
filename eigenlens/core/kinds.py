"""The kinds of table. Each is prepared in its own way, and has a method of its own to start with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from eigenlens.core.messages import Message, message
from eigenlens.core.settings import Settings

Kind = Literal["measurements", "categories", "spectra", "vectors", "counts", "distances", "correlations"]
SQUARE: frozenset[Kind] = frozenset({"distances", "correlations"})
"""Their rows and their columns stand for the same things."""
USUAL_TOP = 2000


@dataclass(frozen=True)
class Traits:
    title: Message
    help: Message
    scale: str = "none"
    start: Settings = field(default=Settings(method="pca"))
    """The options that stand in where no method is named."""
    preparation: Settings = field(default_factory=Settings)
    """The steps that are taken unless the recipe says otherwise."""


KINDS: Mapping[Kind, Traits] = {
    "measurements": Traits(
        message("Measurements"), message("Each column measures something of each row."), "standard"
    ),
    "categories": Traits(
        message("Categories"),
        message("Each column holds the answers to a question."),
        "standard",
        Settings(method="mca"),
    ),
    "spectra": Traits(message("Spectra"), message("Each row is a curve. It is centred, and not scaled.")),
    "vectors": Traits(
        message("Vectors"), message("Each row is an embedding. It is not scaled, and compared by its cosine.")
    ),
    "counts": Traits(
        message("Counts"),
        message("Rows are scaled to the median total and logged, and the most variable features are kept."),
        preparation=Settings(normalize="median", log=True, top=USUAL_TOP),
    ),
    "distances": Traits(
        message("Distances"),
        message("Each cell is the distance between two items."),
        start=Settings(method="mds", variant="classical"),
    ),
    "correlations": Traits(
        message("Correlations"),
        message("Each cell is the correlation of two features, which are the points."),
    ),
}
