"""The supplementary columns as tables. On the page a table is empty while its job is open."""

import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.analysis.supplementary import associations
from eigenlens.core.messages import Message, message, text

PLACES = message("The tip of each number’s arrow, and the centre of each category.")


def associations_table(analysis: Analysis) -> NotedFrame:
    task, axes = associations.chart_task(analysis, analysis.components)
    fits = analysis.answer(task) or []
    names = pd.Index([analysis.table.title(each.name) for each in fits], name=text("Column"))
    frame = pd.DataFrame([each.shares for each in fits], names, axes or [text("Neighbours")], float)
    return NotedFrame(frame, decimals=3)


def places_table(analysis: Analysis) -> NotedFrame:
    frame = associations.places(analysis).rename_axis(text("Column"))
    if analysis.answer(associations.fits_task(analysis, analysis.shown)) is not None and frame.empty:
        return NotedFrame(frame, [message("None of the other columns has a place in this picture.")])
    return NotedFrame(frame)


def methods_sentences(analysis: Analysis) -> list[Message]:
    fitted = message("Supplementary variables were fitted to the axes afterwards.")
    return [fitted] if analysis.display.supplementary else []
