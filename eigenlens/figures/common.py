"""What all figures share. Colours written as `var(--name)` are filled in from the page's style sheet."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenlens.core.messages import text
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats, Integers

Figure = dict[str, Any]
Trace = dict[str, Any]

_UNSEEN = {"visible": False, "fixedrange": True}
BLANK: Figure = {
    "data": [],
    "layout": {"xaxis": _UNSEEN, "yaxis": _UNSEEN, "paper_bgcolor": "#0000", "plot_bgcolor": "#0000"},
}

MARGIN = {"l": 74, "r": 16, "t": 12, "b": 46}
"""Around the main plot. The left one has room for a title beside ticks such as −0.0005."""

# Plotly reads text as pseudo-HTML, with %{} templates and $…$ maths.
_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>$%"})


def plain(words: object, longest: int = 60) -> str:
    """Any text that reaches a figure passes through here, and so stays text."""
    return shorten(str(words), longest).translate(_ENTITIES).replace("var(--", "var&#40;--")


def shorten(words: str, longest: int) -> str:
    return words if len(words) <= longest else f"{words[: longest - 1]}…"


def packed(values: Floats | Integers) -> dict[str, str]:
    """An array in Plotly's binary form: single precision, unless that would show."""
    if values.dtype.kind == "f":
        largest = np.fmax.reduce(np.abs(values), initial=0)
        spread = np.fmax.reduce(values, initial=-largest) - np.fmin.reduce(values, initial=largest)
        kind = "f4" if 1e-30 < largest < 1e30 and spread > largest / 100 else "f8"
    else:
        kind = "u1" if values.dtype == np.uint8 else "i4"
    return {"dtype": kind, "bdata": base64.b64encode(values.astype(f"<{kind}").tobytes()).decode()}


def unpacked(values: Mapping[str, str] | Sequence[float]) -> NDArray[Any]:
    if isinstance(values, Mapping):
        return np.frombuffer(base64.b64decode(values["bdata"]), f"<{values['dtype']}")
    return np.array(values, float)


def positions(axes: Iterable[Floats]) -> dict[str, dict[str, str]]:
    """A trace's `x`, its `y` and, with three axes, its `z`."""
    return {letter: packed(values) for letter, values in zip("xyz", axes, strict=False)}


def line_trace(x: ArrayLike, y: ArrayLike, colour: str, width: float, hover: str = "", **style: str) -> Trace:
    """A NaN breaks the line. Without a template to `hover` with, it takes no notice of the pointer."""
    ends, line = positions(map(np.asarray, (x, y))), {"color": colour, "width": width, **style}
    pointer = {"hovertemplate": f"{hover}<extra></extra>"} if hover else {"hoverinfo": "skip"}
    return {"type": "scatter", "mode": "lines", **ends, "line": line, **pointer}


def png(pixels: NDArray[np.uint8]) -> str:
    """A grey or RGBA image as a data URL."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def layout(**changes: object) -> dict[str, Any]:
    return {
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "var(--font)", "size": 11, "color": "var(--muted)"},
        "hoverlabel": {
            "bgcolor": "var(--surface)",
            "bordercolor": "var(--edge)",
            "font": {"family": "var(--font)", "size": 12, "color": "var(--ink)"},
        },
        "showlegend": False,
        **changes,
    }


def axis(title: object = "", **changes: object) -> dict[str, Any]:
    return {
        "title": {"text": plain(title), "font": {"size": 12, "color": "var(--ink)"}, "standoff": 8},
        "gridcolor": "var(--gridline)",
        "zerolinecolor": "var(--hairline)",
        "exponentformat": "power",
        "minexponent": 4,
        **changes,
    }


def limits_of(settings: Mapping[str, Any]) -> list[float] | None:
    """The two ends of an axis, unless they follow the data."""
    allowed = settings.get("autorangeoptions")
    return settings.get("range") or (allowed and [allowed["minallowed"], allowed["maxallowed"]])


def figure_number(value: float) -> str:
    """A number for reading: whole where it is whole, otherwise to about four significant digits."""
    if not np.isfinite(value):
        return "–"
    if abs(value) < 1e15 and (value % 1 == 0 or abs(value) >= 1e4):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    return f"{value:.4g}"


def statistic_text(statistic: Statistic, value: float) -> str:
    if isinstance(value, bool | np.bool_):
        return text("yes") if value else text("no")
    if statistic.p_value and value < 0.001:
        return "< 0.001"
    if statistic.share and np.isfinite(value):
        return f"{value:.1%}"
    if not np.isfinite(value) or value % 1 == 0 or abs(value) >= 1e4:
        return figure_number(value)
    # As papers print them: an index such as RMSEA to three decimals, and a χ² to one.
    return f"{value:.2g}" if abs(value) < 0.001 else f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"


def by_strongest_component(loadings: Floats) -> Integers:
    """The features grouped by the component that they load on most, the strongest of each group first."""
    sizes = np.abs(loadings)
    return np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
