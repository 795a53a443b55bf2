from collections.abc import Iterator, Mapping
from typing import Any


class Settings(Mapping[str, Any]):
    """Parameter values by name. Frozen and hashable, so that a recipe can be its own cache key."""

    def __init__(self, values: Mapping[str, object] | None = None, /, **more: object) -> None:
        self._values = dict(sorted({**(values or {}), **more}.items()))

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self._values.items()))

    def __repr__(self) -> str:
        return f"Settings({self._values!r})"
