"""Small pictures: of a dataset for the gallery, and of a row that is an image."""

from collections.abc import Sequence

import numpy as np

from eigenlens.core.result import Result
from eigenlens.core.table import Floats, Table, features_in
from eigenlens.figures.colours import colour_by, css
from eigenlens.figures.common import png
from eigenlens.figures.palettes import OKABE_ITO

WIDTH, HEIGHT, MARGIN = 96, 52, 5
MOST_DOTS = 500
POSITIVE, NEGATIVE, GREY = (59, 130, 246), (240, 128, 60), (125, 135, 155)


def thumbnail(table: Table, result: Result) -> str:
    """An SVG of the table's own images or signals, of its raw shape, or else of the result."""
    plan = result.plan
    features = features_in(table.roles)
    if table.image_shape:
        body = _images(table.frame[features].iloc[:8].to_numpy(), table.image_shape)
    elif table.sequence:
        body = _signals(table.frame[features[:3]].iloc[::10].to_numpy())
    else:
        some = np.random.default_rng(0).choice(len(plan.rows), min(len(plan.rows), MOST_DOTS), replace=False)
        points = result.reduction.coordinates[some][:, [0, min(1, result.reduction.coordinates.shape[1] - 1)]]
        if 2 <= len(features) <= 3:
            points = np.nan_to_num(table.frame[[features[0], features[-1]]].iloc[plan.rows[some]].to_numpy())
        colouring = colour_by(table, plan.label, plan.rows[some])
        body = _dots(points, [css(colouring.palette[code]) for code in colouring.codes])
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{body}</svg>'


def as_pixels(table: Table, features: Sequence[str], values: Floats) -> Floats:
    """The features' values in their places in the table's images. A pixel that is not among them is blank."""
    assert table.image_shape
    known = dict(zip(features, values.tolist(), strict=True))
    pixels = [known.get(name, 0) for name in features_in(table.roles)]
    return np.reshape(pixels, table.image_shape)


def ink_image(pixels: Floats, like: Floats) -> str:
    """Black ink, as strong as it would be in the image `like`."""
    ink = np.clip((np.nan_to_num(pixels) - np.nanmin(like)) / (np.nanmax(like) - np.nanmin(like) or 1), 0, 1)
    return png(np.dstack([np.zeros((*pixels.shape, 3)), 255 * ink]).astype(np.uint8))


def signed_image(pixels: Floats) -> str:
    """Blue where positive and orange where negative, as in the table of loadings."""
    strength = np.minimum(np.abs(pixels) / (np.abs(pixels[np.isfinite(pixels)]).max(initial=0) or 1), 1)
    tints = np.where(pixels[..., None] > 0, POSITIVE, NEGATIVE)
    return png(np.dstack([tints, 255 * strength]).astype(np.uint8))


def _spread(values: Floats) -> Floats:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))


def _dots(points: Floats, colours: list[str]) -> str:
    across = MARGIN * 2 + _spread(points[:, 0]) * (WIDTH - 4 * MARGIN)
    down = HEIGHT - MARGIN - _spread(points[:, 1]) * (HEIGHT - 2 * MARGIN)
    radius = 1.5 if len(points) < 300 else 1.1
    return "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{colour}" opacity=".85"/>'
        for x, y, colour in zip(across, down, colours, strict=True)
    )


def _images(rows: Floats, shape: tuple[int, int]) -> str:
    return "".join(
        f'<image x="{7 + at % 4 * 21}" y="{5 + at // 4 * 22}" width="20" height="20" '
        f'style="image-rendering:pixelated" href="{_grey_ink(pixels, shape)}"/>'
        for at, pixels in enumerate(rows)
    )


def _grey_ink(pixels: Floats, shape: tuple[int, int]) -> str:
    """On a clear ground, so that it suits both themes."""
    ink = 255 * _spread(np.nan_to_num(pixels)).reshape(shape)
    return png(np.dstack([np.full((*shape, 3), GREY), ink]).astype(np.uint8))


def _signals(columns: Floats) -> str:
    across, lane = np.linspace(MARGIN, WIDTH - MARGIN, len(columns)), (HEIGHT - MARGIN) / columns.shape[1]
    lines = []
    for at, values in enumerate(columns.T):
        down = MARGIN / 2 + lane * (at + 0.9 - 0.8 * _spread(values))
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, down, strict=True))
        lines.append(
            f'<polyline points="{points}" fill="none" stroke="{css(OKABE_ITO[at])}" stroke-width=".9"/>'
        )
    return "".join(lines)
