"""Pickles a task without the tables that it names, which travel once and by other means."""

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from eigenlens.core.recipe import Reading, Source


@dataclass(frozen=True)
class PickledTask:
    pickled: bytes
    sources: list[Source]
    readings: list[Reading]


def pack(contents: object) -> PickledTask:
    sources: dict[Source, None] = {}
    readings: dict[Reading, None] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: object) -> object:
            if isinstance(part, Reading):
                readings.setdefault(part)
            if not isinstance(part, Source) or part.kind == "builtin":
                return None
            sources.setdefault(part)
            return pickle.dumps(replace(part, data=None))

    pickled = io.BytesIO()
    Packer(pickled, pickle.HIGHEST_PROTOCOL).dump(contents)
    return PickledTask(pickled.getvalue(), list(sources), list(readings))


def unpack(pickled: bytes, restore: Callable[[Source], Source]) -> Any:
    """`restore` gives a source its data, or its path on this machine."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, bare: bytes) -> Source:
            return restore(pickle.loads(bare))

    return Unpacker(io.BytesIO(pickled)).load()
