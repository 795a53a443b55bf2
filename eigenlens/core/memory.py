"""Keeps work within memory: it is done a span of rows at a time, or refused before it starts."""

from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

import psutil

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message

CGROUP = Path("/sys/fs/cgroup")
CGROUP_FILES = (
    ("memory.max", "memory.current", "memory.stat", ""),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "memory/memory.stat", "total_"),
)
"""A container’s limit, usage and statistics, and the prefix of the latter, in versions 2 and 1."""
MOST_CELLS = 500_000_000
"""That a table may hold. The zeros of a sparse one do not count."""
USABLE_SHARE = 0.95
"""Dask ends a worker that passes this share of its limit."""

worker_limit: ContextVar[int | None] = ContextVar("worker_limit", default=None)
"""The bytes that this process may hold, where it is a cluster’s worker."""


def spans(count: int, size: int) -> list[slice]:
    """Slices of `size` that cover `count` rows. The last may be shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def free_memory() -> int:
    """The least of what the machine, the container and the worker have left."""
    free = [psutil.virtual_memory().available, *_free_in_container()]
    if limit := worker_limit.get():
        free.append(int(USABLE_SHARE * limit) - psutil.Process().memory_info().rss)
    return max(0, min(free))


def _free_in_container() -> Iterator[int]:
    for limit, usage, statistics, prefix in CGROUP_FILES:
        with suppress(OSError, ValueError):  # Without a limit, the file is missing or says "max".
            left = int((CGROUP / limit).read_text()) - int((CGROUP / usage).read_text())
            held = dict(line.split() for line in (CGROUP / statistics).read_text().splitlines())
            # Cached files count as used, but give way.
            yield left + sum(int(held.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))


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
