"""Which steps of a run are kept, to watch and replay."""

import math

import numpy as np

MOST_FRAMES = 100
FRAMES_OF_A_MILLION_ROWS = 12
FRAME_BYTES = 100e6


def recorded_steps(iterations: int, rows: int, components: int = 2) -> frozenset[int]:
    """The steps that get a frame: the first, the last, and more early than late."""
    frames = int(
        max(
            2,
            min(
                MOST_FRAMES,
                FRAMES_OF_A_MILLION_ROWS * math.sqrt(1e6 / rows),
                FRAME_BYTES / (4 * components * rows),
            ),
        )
    )
    return frozenset(np.ceil(iterations * np.linspace(0, 1, frames) ** 1.5).astype(int).tolist())
