"""Writes Python in which users' text can only ever be text."""

import json
import math
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

WIDTH = 100


def format(value: object) -> str:
    """A literal. A long list runs over several lines."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, float) and not math.isfinite(value):
        return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
    if isinstance(value, list | tuple):
        return _enclosed("[", [format(each) for each in value], "]")
    if isinstance(value, Mapping):
        return _enclosed("{", [f"{format(key)}: {format(each)}" for key, each in value.items()], "}")
    if value is None or isinstance(value, int | float):
        return repr(value)
    raise TypeError(f"{type(value).__name__} has no literal")


def call(function: str, given: Sequence[str], named: Mapping[str, object]) -> str:
    """`given` is code, and `named` holds values."""
    parts = [*given, *(f"{name}={format(value)}" for name, value in named.items())]
    line = f"{function}({', '.join(parts)})"
    return line if len(line) <= WIDTH or "\n" in line else _wrapped(f"{function}(", parts, ")")


def comment(words: object) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in str(words))
    return [f"# {line}" for line in textwrap.wrap(printable, WIDTH - 2)]


def _enclosed(opening: str, parts: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(parts)}{closing}"
    return line if len(line) <= WIDTH - 16 else _wrapped(opening, parts, closing)


def _wrapped(opening: str, parts: list[str], closing: str) -> str:
    lines = ["   "]
    for part in parts:
        if len(lines[-1]) + len(part) + 2 > WIDTH and lines[-1].strip():
            lines.append("   ")
        lines[-1] += f" {part},"
    return "\n".join([opening, *lines, closing])
