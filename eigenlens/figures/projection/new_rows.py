"""New rows and left-out rows, as hollow points among the fitted ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.rows.new_rows import NewRows, new_rows_of
from eigenlens.core.messages import Message, text
from eigenlens.core.table import Floats
from eigenlens.data.inference.prose import texts_in
from eigenlens.figures.colours import SHADES, cell_text, css, scale_ends, shade_codes
from eigenlens.figures.common import shorten
from eigenlens.figures.projection.marks import Cloud, Hollow
from eigenlens.figures.projection.points import Picture

INK = "var(--ink)"
LONGEST_TIP = 70


def with_new_rows(analysis: Analysis, picture: Picture) -> Picture:
    if not (new := new_rows_of(analysis)):
        return picture
    cloud, places = picture.cloud, None
    if analysis.display.raw:
        places = (
            new.frame.reindex(columns=picture.axes.chosen).apply(pd.to_numeric, errors="coerce").to_numpy()
        )
    elif new.coordinates is not None:
        places = new.coordinates[:, picture.axes.components]
    if places is not None and len(places) and cloud.of_rows:
        cloud = replace(cloud, extras=replace(cloud.extras, hollow=hollow(analysis, cloud, new, places)))
    notes: tuple[Message, ...] = (*new.notes, *picture.notes)
    return replace(picture, cloud=cloud, notes=notes)


def hollow(analysis: Analysis, cloud: Cloud, new: NewRows, places: Floats) -> Hollow:
    sets = {
        text("New rows"): ("circle-open", new.rows < 0),
        text("Left out"): ("diamond-open", new.rows >= 0),
    }
    names, texts = [new.name(at) for at in range(len(places))], texts_in(analysis.table, new.frame)
    return Hollow(
        names=names,
        tips=[
            f"{name}: {shorten(words, LONGEST_TIP)}" if words else name
            for name, words in zip(names, texts, strict=True)
        ],
        places=places,
        colours=_colours(analysis, cloud, new.frame),
        sets={name: (symbol, np.flatnonzero(at)) for name, (symbol, at) in sets.items() if at.any()},
        rows=new.rows,
        opened=next(iter(np.flatnonzero(new.rows + 1 == analysis.display.point).tolist()), None),
    )


def _colours(analysis: Analysis, cloud: Cloud, frame: pd.DataFrame) -> list[str]:
    """Those of the fitted rows with the same value, where they have the column that colours."""
    colouring = cloud.colouring
    if (column := colouring.column) not in frame or column not in analysis.table.roles:
        return [INK] * len(frame)
    if not colouring.ends:
        known = {group.value: css(group.colour) for group in colouring.present}
        return [known.get(cell_text(value), INK) for value in frame[column]]
    fitted, values = analysis.table.column(column).iloc[cloud.rows], frame[column]
    logged = analysis.table.kind == "counts" and analysis.table.roles[column] == "feature"
    if logged or values.dtype.kind != fitted.dtype.kind or not fitted.max() > fitted.min():
        return [INK] * len(frame)
    codes = shade_codes(values, *scale_ends(fitted, analysis.display.palette))
    return [css(colouring.palette[code]) if code < SHADES else INK for code in codes]
