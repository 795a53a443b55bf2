"""Incremental PCA of a file of any size: one pass adds up its moments, and a second places its rows.

Where the first batch misleads about the gaps, as when a column starts late, the first pass is made again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from eigenlens.analysis.compute import preparation_of, refuse_unsuited
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, features_in, label_in
from eigenlens.data.inference.kinds import with_kind
from eigenlens.data.limits import FEWEST_ROWS
from eigenlens.data.options import OMIT
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.preprocessing.encoding import Encoding, encoding_of
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.missing import Coverage, Losses
from eigenlens.data.preprocessing.role_notes import check_enough, role_notes
from eigenlens.data.preprocessing.scale import Scale
from eigenlens.data.preprocessing.steps import steps_in
from eigenlens.data.readers.batches import Batch, read_batches
from eigenlens.data.readers.cells import as_selector
from eigenlens.data.readers.numerals import Mask
from eigenlens.reducers.methods.principal import placing, variance_summary
from eigenlens.reducers.numerics.axes import axes_of_moments
from eigenlens.reducers.numerics.linear import LinearMap
from eigenlens.reducers.numerics.moments import Moments

MOST_NOTES = 20


@dataclass(frozen=True, eq=False)
class Placed:
    batch: Batch
    rows: Integers
    """The positions, in the batch, of its complete rows."""
    coordinates: Floats


class Stream:
    """Making one reads the whole file once. Iterating reads it again, and yields the coordinates."""

    def __init__(self, recipe: Recipe, on_progress: OnProgress) -> None:
        _refuse_what_cannot_stream(recipe.preparation)
        self._recipe, self._report = recipe, on_progress
        self.label: str | None = None
        self.notes: list[Message] = []
        moments = self._survey()
        self._scale = Scale(self._options, self._features)
        extremes = np.array([moments.minima, moments.maxima])
        self.notes += self._scale.fit_totals(moments.mean, moments.deviations, extremes)
        asked = recipe.parameters.get("components")
        axes = axes_of_moments(moments.scaled(moments.mean, self._scale.spread), asked or 2)
        self.components: int = axes.count(asked) if asked else min(2, axes.rank)
        if self.components > axes.rank:
            problem = message("These data have only {count:,} components. Ask for fewer.", count=axes.rank)
            raise InputError(problem, "components")
        self._place: LinearMap = placing(axes, axes.vectors[:, : self.components])
        self.summary: Message = variance_summary(axes.shares, self.components)

    def __iter__(self) -> Iterator[Placed]:
        for batch in self._batches(message("Placing the rows")):
            rows, values, _ = self._prepare(self._encoding.apply(batch.table.frame))
            if len(rows):
                yield Placed(batch, rows, self._place(self._scale.transform(values)))

    def _batches(self, stage: Message) -> Iterator[Batch]:
        for batch in read_batches(self._recipe.reading):
            self._report(Progress(stage, round(1000 * batch.share), 1000))
            yield batch

    def _survey(self) -> Moments:
        """Chooses the columns and the rows as the whole file requires, and adds up their moments."""
        moments, total = None, 0
        for batch in self._batches(message("Adding up the batches")):
            if len(self.notes) < MOST_NOTES:
                self.notes += batch.table.notes
            if not batch.start:
                self._encoding: Encoding = self._choose_columns(batch)
                coverage = Coverage(self._encoding, batch.table, self._recipe.preparation)
            coverage.add(values := self._encoding.apply(batch.table.frame))
            if not batch.start:
                self._follow(coverage)
            moments, total = self._add(batch, values, moments), total + len(values)
        coverage.usable_encoding(self.notes)
        same_columns = np.array_equal(coverage.usable, self._usable)
        if not (same_columns and np.array_equal(coverage.constants, self._constants, equal_nan=True)):
            self._follow(coverage)
            moments = None
            for batch in self._batches(message("Adding up the batches")):
                moments = self._add(batch, self._encoding.apply(batch.table.frame), moments)
        if "missing" not in self._recipe.preparation:
            _refuse_heavy_losses(self._losses, self.label)
        complete = moments.count if moments else 0
        if moments is None or complete < FEWEST_ROWS:
            problem = message(
                "Only {left} of {all:,} rows are complete, and a projection needs at least 3.",
                left=complete,
                all=total,
            )
            raise InputError(problem)
        if complete < total:
            self.notes.append(
                message(
                    "Left out {count:,} of {all:,} rows with missing values.",
                    count=total - complete,
                    all=total,
                )
            )
        return moments

    def _follow(self, coverage: Coverage) -> None:
        self._usable: Mask = coverage.usable
        self._constants: Floats = coverage.constants
        self._features: list[str] = list(compress(self._encoding.features(), self._usable))
        self._losses: Losses = Losses(self._constants)

    def _add(self, batch: Batch, values: Floats, moments: Moments | None) -> Moments | None:
        rows, values, sorting = self._prepare(values)
        self._losses.add(*sorting, batch.table.frame[self.label] if self.label else None)
        if not len(rows):
            return moments
        return moments.merge(Moments.of(values)) if moments else Moments.of(values)

    def _choose_columns(self, first: Batch) -> Encoding:
        table = with_kind(replace(first.table, notes=()), self._recipe.reading.options.get("kind"))
        refuse_unsuited(self._recipe, table.kind)
        self.notes += table.notes
        self._options: Settings = preparation_of(self._recipe, table, {})
        _refuse_what_cannot_stream(options := self._options)
        roles = roles_of(table, options)
        if "label" not in options and "label" not in roles.values():
            # In a file sorted by group, the first batch may hold just one.
            texts = table.frame.select_dtypes("category")
            single = [name for name in texts if roles[name] == "annotation" and texts[name].nunique() == 1]
            roles.update(dict.fromkeys(single[:1], "label"))
        self.label = label_in(roles)
        encoding = encoding_of(table, features_in(roles))
        if encoding.categories:
            what = message("One-hot encoding of {names}", names=listing(encoding.categories))
            raise InputError(_cannot_stream(what), "include")
        check_enough(encoding.features(), table, roles)
        self.notes += role_notes(table, options, roles, encoding)
        return encoding

    def _prepare(self, values: Floats) -> tuple[Integers, Floats, tuple[Mask, Mask]]:
        """The complete rows, their values after the steps that need no other row, and how all were sorted."""
        options, values = self._recipe.preparation, values[:, as_selector(self._usable)]
        sorting = self._losses.sort(values)
        rows = np.flatnonzero(sorting[0])
        values = values[rows] if len(rows) < len(values) else values
        if not np.isnan(self._constants).all():
            values = np.where(np.isnan(values), self._constants, values)
        for step in steps_in(options) if len(rows) else ():
            if step not in (Fill, Scale):
                values = step(options, self._features).transform(values)
        return rows, values, sorting


def _refuse_heavy_losses(losses: Losses, label: str | None) -> None:
    """A table in memory would have its gaps filled, which needs all of its rows at once."""
    if losses.too_many and losses.complete < losses.rows:
        loss = message("Only {left:,} of {all:,} rows are complete.", left=losses.complete, all=losses.rows)
    elif groups := losses.groups_at_stake:
        loss = message(
            "Most rows are incomplete in these groups of “{label}”: {groups}.",
            label=label,
            groups=listing(groups),
        )
    else:
        return
    problem = message(
        "{loss} Gaps cannot be filled in a streamed file. Use --method pca, which fills them, "
        "or --missing drop to leave those rows out, or --exclude the columns with most gaps.",
        loss=loss,
    )
    raise InputError(problem, "missing")


def _refuse_what_cannot_stream(options: Settings) -> None:
    whole = [each.parameter for each in steps_in(options) if not each(options, ()).streams]
    for option in (OMIT, *whole):
        if value := options.get(option.name):
            what = message("{label} (--{name} {value})", label=option.label, name=option.name, value=value)
            raise InputError(_cannot_stream(what), option.name)


def _cannot_stream(what: Message) -> Message:
    return message(
        "{what} cannot be streamed. Leave it out, or use --method pca, which holds the table in memory.",
        what=what,
    )
