"""Rows that took no part in the fit, placed in its picture: those of a second table, and those left out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import NEW_ROWS
from eigenlens.analysis.saved import saved_places
from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, message, plural, text
from eigenlens.core.notes import warning
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import OnProgress, Progress, Result
from eigenlens.core.table import Floats, Integers
from eigenlens.data.cache import TableCache
from eigenlens.data.inference.names import row_listing
from eigenlens.data.new_rows import read_new_rows
from eigenlens.data.preprocessing.categories import NO_ANSWER
from eigenlens.data.readers.archive import is_saved
from eigenlens.data.readers.frames import has_row_names

MOST_CELLS = 20_000_000
"""In the left-out rows of a sparse table, whose zeros are written out to place them."""


@dataclass(frozen=True, eq=False)
class NewRows:
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Its index holds each row's name, or its number from 1 in its own table."""
    rows: Integers = field(default_factory=lambda: np.arange(0))
    """A left-out row's position in the table, and -1 for a row of the second table."""
    coordinates: Floats | None = None
    """None where the method cannot place them."""
    file: str = ""
    notes: tuple[Message, ...] = ()
    problem: Message | None = None
    """Why the second table cannot be used."""

    @property
    def sets(self) -> list[str]:
        """What each row is."""
        new, left_out = text("new"), text("left out")
        return [new if row < 0 else left_out for row in self.rows.tolist()]

    def name(self, at: int) -> str:
        if isinstance(name := self.frame.index[at], str):
            return name
        return (
            text("New row {number:,}", number=name)
            if self.rows[at] < 0
            else text("Row {number:,}", number=name)
        )


@dataclass(frozen=True)
class NewRowsRef:
    recipe: Recipe
    result: Result = field(compare=False)
    new_rows: Source | None
    left_out: bool


def asked_of(analysis: Analysis) -> NewRowsRef | None:
    left_out = analysis.display.left_out and len(analysis.omitted) > 0
    if not (analysis.new_rows or left_out):
        return None
    return NewRowsRef(analysis.recipe, analysis.result, analysis.new_rows, left_out)


def new_rows_of(analysis: Analysis) -> NewRows | None:
    """None if there are none, or none yet. The page keeps its picture beside a file that does not fit."""
    asked = asked_of(analysis)
    found = analysis.answer(Task(place_new_rows, asked)) if asked else None
    if found and found.problem and not analysis.runner:
        raise InputError(found.problem, NEW_ROWS)
    return found


def require_features(analysis: Analysis) -> None:
    if analysis.table.kind in SQUARE:
        raise InputError(
            message("A matrix of distances or correlations cannot place new rows: it has no features.")
        )


def placing(analysis: Analysis) -> Callable[[Floats], Floats]:
    """From prepared rows to their coordinates."""
    require_features(analysis)
    method, reduction = analysis.method, analysis.result.reduction
    if method.place:
        return partial(method.place, analysis.problem, reduction.coordinates)
    if reduction.transform is None:
        problem = message(
            "{method} cannot place new rows: it lays out all rows at once, and keeps no rule for others. "
            "Try PCA, kernel PCA, t-SNE or UMAP."
        )
        raise InputError(problem.given(method=method.title))
    return reduction.transform


def place_new_rows(asked: NewRowsRef, on_progress: OnProgress, tables: TableCache) -> NewRows:
    recipe, steps, table = asked.recipe, asked.result.steps, tables.read(asked.recipe.reading)
    analysis = Analysis(recipe, asked.result, table, tables=tables, on_progress=on_progress)
    on_progress(Progress(message("Placing the new rows")))
    found, notes, parts = NewRows(file=asked.new_rows.name if asked.new_rows else ""), list[Message](), []
    try:
        require_features(analysis)
        if (
            asked.left_out
            and table.sparse
            and len(analysis.omitted) > (most := MOST_CELLS // len(table.roles))
        ):
            too_many = message("Left-out rows are not drawn: this table has room for {most:,} of them.")
            notes.append(too_many.given(most=most))
        elif asked.left_out:
            parts.append(
                _usable(analysis, table.cells(list(table.roles), analysis.omitted), analysis.omitted, notes)
            )
        if asked.new_rows:
            new = read_new_rows(asked.new_rows, recipe.reading, table)
            found = replace(found, file=new.name)
            notes += new.said
            parts.append(_usable(analysis, new.frame, np.full(len(new.frame), -1), notes))
    except InputError as error:
        found, notes = replace(found, problem=error.message), [warning(error.message), *notes]
    if not (parts := [each for each in parts if len(each[0])]):
        return replace(found, notes=tuple(notes))
    frames, rows = zip(*parts, strict=True)
    found = replace(found, frame=pd.concat(frames), rows=np.concatenate(rows))
    try:
        stored = _stored_coordinates(asked, found.rows)
        coordinates = placing(analysis)(steps.apply(found.frame)) if stored is None else stored
        found = replace(found, coordinates=coordinates)
    except InputError as error:
        notes.insert(0, warning(error.message))
    return replace(found, notes=tuple(notes))


def _stored_coordinates(asked: NewRowsRef, rows: Integers) -> Floats | None:
    """Where a saved analysis has these very rows. A new fit might not be the one that its picture shows."""
    source = asked.recipe.reading.source
    if asked.new_rows in (None, source) and is_saved(source) and (stored := saved_places(asked.recipe)):
        stored_rows, coordinates = stored
        wanted = np.isin(stored_rows, rows)
        return coordinates[wanted] if np.array_equal(stored_rows[wanted], rows) else None
    return None


def _usable(
    analysis: Analysis, frame: pd.DataFrame, rows: Integers, notes: list[Message]
) -> tuple[pd.DataFrame, Integers]:
    """Without the rows that cannot be prepared as the table's were. Lacking a column is an error."""
    steps, left_out = analysis.result.steps, bool(rows[0] >= 0)
    named = analysis.table.named_rows if left_out else has_row_names(frame)
    numbers = (rows if left_out else np.arange(len(rows))) + 1
    frame = frame.set_axis(pd.Index(list(map(str, frame.index)) if named else numbers.tolist(), dtype=object))
    usable = np.ones(len(frame), bool)
    try:
        steps.apply(frame)
    except InputError:
        usable = _whole(analysis, frame)
        steps.apply(frame[usable] if usable.any() else frame)
        note = plural(
            "{count:,} row has a gap, or an answer that the fit never saw, and is not placed: {rows}.",
            "{count:,} rows have a gap, or an answer that the fit never saw, and are not placed: {rows}.",
            int((~usable).sum()),
        )
        notes.append(warning(note.given(rows=row_listing(frame.index, np.flatnonzero(~usable)))))
    return frame[usable], rows[usable]


def _whole(analysis: Analysis, frame: pd.DataFrame) -> NDArray[np.bool_]:
    """The rows that have only known answers, and no gap unless gaps are filled."""
    steps, filled = analysis.result.steps, analysis.result.plan.settings["missing"] != "drop"
    answers, whole = {**steps.categories, **steps.orders}, np.ones(len(frame), bool)
    for name in filter(frame.__contains__, steps.columns):
        column = frame[name]
        gaps = column.isna() | column.isin(analysis.table.missing_codes.get(name, ()))
        known = column.astype("str").str.removesuffix(".0").isin(answers[name]) if name in answers else True
        whole &= np.where(gaps, filled or NO_ANSWER in answers.get(name, ()), known)
    return whole
