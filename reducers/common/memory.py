"""Keeps work within memory: it is done a span of rows at a time, or refused before it starts."""

import psutil

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message


def spans(count: int, size: int) -> list[slice]:
    """Slices of `size` that cover `count` rows. The last may be shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def free_memory() -> int:
    return psutil.virtual_memory().available


def require_memory(needed_bytes: float, advice: Message) -> None:
    """`advice` is a sentence on what to change."""
    free = free_memory()
    if needed_bytes > free:
        problem = message(
            "This needs about {needed:,.1f} GB of memory, and {free:,.1f} GB is free. {advice}",
            needed=needed_bytes / 1e9,
            free=free / 1e9,
            advice=advice,
        )
        raise InputError(problem)
