"""Refuses a job that cannot fit, before it starts."""

import psutil

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message


def require_memory(needed_bytes: float, advice: Message) -> None:
    """`advice` is a sentence on what to change."""
    free = psutil.virtual_memory().available
    if needed_bytes > free:
        problem = message(
            "This needs about {needed:,.1f} GB of memory, and {free:,.1f} GB is free. {advice}",
            needed=needed_bytes / 1e9,
            free=free / 1e9,
            advice=advice,
        )
        raise InputError(problem)
