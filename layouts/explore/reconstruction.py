"""The open row, rebuilt from a few components."""

import numpy as np
from dash import html

from eigenlens.analysis.display_options import REBUILD
from eigenlens.analysis.rows.open_row import Rebuilt
from eigenlens.core.messages import Message, plural, text
from eigenlens.core.result import Plan
from eigenlens.core.table import Table
from eigenlens.figures.common import figure_number
from eigenlens.figures.thumbnails import as_pixels, ink_image
from eigenlens.layouts.components.controls import Node, slider
from eigenlens.layouts.components.frames import waiting
from eigenlens.layouts.components.silhouette import silhouette

MOST_IN_PROFILE = 400
MOST_SPACED_BARS = 40


def rebuild(
    table: Table, plan: Plan, found: Rebuilt | Message | None, asked: int, most: int, held: bool
) -> html.Div:
    count = min(asked, most)
    stops = np.union1d(np.arange(1, min(most, 64) + 1), np.geomspace(1, most, 60).round().astype(int))
    at = None if held else int(np.abs(stops - count).argmin())
    control = slider(REBUILD.name, list(map(str, stops)), at, text("Components to rebuild from"))
    if isinstance(found, Rebuilt):
        sketch = _images(table, plan, found) if table.image_shape else _profile(table, plan, found)
        error, baseline = (f"{each:.3g}" for each in found.errors)
        said = text("RMS error {error} (average row: {baseline})", error=error, baseline=baseline)
    else:
        sketch, said = [html.P(str(found), className="help") if found else waiting()], ""
    title = plural("Rebuilt from {count:,} component", "Rebuilt from {count:,} components", count)
    keys = [html.Span(text("Original")), html.Span(text("Rebuilt"))]
    return html.Div(
        [
            html.H3(str(title)),
            html.Div(sketch, className="sketch"),
            html.Div(keys, className="keys"),
            control,
            html.P(said, className="help error"),
        ],
        className="rebuild of-image" if table.image_shape else "rebuild",
    )


def _images(table: Table, plan: Plan, found: Rebuilt) -> list[Node]:
    both = [as_pixels(table, plan.features, values) for values in found.in_units]
    return [
        html.Img(src=ink_image(pixels, both[0]), alt=name, className="pixels")
        for pixels, name in zip(both, (text("Original"), text("Rebuilt")), strict=True)
    ]


def _profile(table: Table, plan: Plan, found: Rebuilt) -> list[Node]:
    """Each feature's departure from the average row. Of very many features, those that depart most."""
    kept = np.sort(np.argsort(-np.abs(found.prepared[0]))[:MOST_IN_PROFILE])
    row, rebuilt = 0.5 + 0.5 * found.prepared[:, kept] / (np.abs(found.prepared[:, kept]).max() or 1)
    # Each feature gets a wide bar, and a narrow one within it.
    wide, narrow = np.array([0, 1, 1, 1, 1, 1, 0]), np.array([0, 0, 1, 1, 1, 0, 0])
    tips = []
    if len(kept) <= MOST_SPACED_BARS:
        for name, (was, now) in zip(map(table.title, plan.features), found.in_units.T, strict=True):
            said = text(
                "{name}: {was}, rebuilt as {now}", name=name, was=figure_number(was), now=figure_number(now)
            )
            tips.append(html.B(title=said))
        row, rebuilt = (
            0.5 + np.outer(each - 0.5, bar).ravel() for each, bar in ((row, wide), (rebuilt, narrow))
        )
    about = text("Each feature, above or below its average")
    if len(kept) < found.prepared.shape[1]:
        about = text("The {count} features furthest from their average", count=len(kept))
    bars = [silhouette(row, "behind", 0.5), silhouette(rebuilt, "ahead", 0.5)]
    return [html.Div([*bars, *tips], className="silhouettes profile"), html.P(about, className="help")]
