"""The size of an exported image. Importing this costs nothing."""

import math

from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Number


def _side(name: str, label: Message, default: int) -> Number:
    about = message("In pixels. Text and points grow with the image.")
    return Number(
        name=name,
        label=label,
        help=about,
        default=default,
        minimum=200,
        maximum=8000,
        integer=True,
        slider=(200, 8000),
    )


WIDTH, HEIGHT = _side("width", message("Width"), 2400), _side("height", message("Height"), 1800)


def drawing_size(width: object, height: object, panels: int = 1) -> dict[str, float]:
    """A large image is a sharper one: it is laid out at a size fit for reading, and then scaled."""
    sides = [
        side.default if given is None else side.parse(given)
        for side, given in ((WIDTH, width), (HEIGHT, height))
    ]
    scale = max(1.0, math.sqrt(sides[0] * sides[1] / (800 * 600 * (2.25 if panels > 4 else 1))))
    # A browser cuts off the fraction of a pixel, so rounding must never fall short.
    return {"width": (sides[0] + 0.01) / scale, "height": (sides[1] + 0.01) / scale, "scale": scale}
