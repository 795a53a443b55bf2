"""What a step works with: its table, the student's settings, and the product's own methods."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from cachetools import LRUCache
from numpy.typing import ArrayLike

from eigenlens.analysis.compute import build_problem, compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Problem
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import OnProgress, Progress, Reduction, Result, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared, Table
from eigenlens.data.cache import TableCache
from eigenlens.data.options import PREPARATION, SCALE
from eigenlens.figures.colours import Colouring, colour_by
from eigenlens.figures.common import Trace
from eigenlens.figures.sheet import Panel
from eigenlens.figures.sketches import Names, PanelOptions, Words, dots, plane
from eigenlens.lessons.lesson import Outline
from eigenlens.reducers.methods import methods

FEATURES = next(each for each in PREPARATION if each.name == "features")
MOST_DOTS = 2000
MOST_LISTED = 13
"""The features that a figure can name."""
MOST_OFFERED = 100
"""The features in a menu, or along a matrix that names only some."""
NUMBERS_KEPT = 20_000_000


@dataclass(frozen=True, eq=False)
class Run:
    result: Result
    frames: Mapping[int, Floats]
    """The coordinates on the way, by step."""

    @property
    def size(self) -> int:
        return int(self.result.reduction.coordinates.size * (1 + len(self.frames)) + NUMBERS_KEPT / 200)


# Most moves of a control show another side of the same run.
_runs: LRUCache[Recipe, Run] = LRUCache(NUMBERS_KEPT, lambda run: run.size)


@dataclass(eq=False)
class Lab:
    settings: Settings
    report: OnProgress
    tables: TableCache
    recipe: Recipe | None = None
    """The reading and the preparation of the step's table."""
    outline: Outline | None = None
    notes: list[Message] = field(default_factory=list)
    legend: Colouring | None = None

    def __getitem__(self, control: str) -> Any:
        return self.settings[control]

    @property
    def table(self) -> Table:
        assert self.recipe
        return self.tables.read(self.recipe.reading)

    def load(self, dataset: str, **options: object) -> None:
        """For a step whose controls decide its table."""
        self.recipe = build_recipe(Source("builtin", dataset), options)

    def run(self, method: str, **options: object) -> Run:
        recipe, frames = self._recipe(method, options), {}

        def record(progress: Progress) -> None:
            if progress.frame is not None:
                frames[progress.done] = progress.frame
            self.report(replace(progress, frame=None, value=None, plan=None))

        run = _runs.get(recipe) or Run(compute(recipe, record, self.tables), frames)
        if run.size <= NUMBERS_KEPT:
            _runs[recipe] = run
        self.notes += run.result.notes
        if SCALE.name not in options:
            self._note_scaling(run.result.plan.settings)
        return run

    def project(self, method: str, **options: object) -> Reduction:
        return self.run(method, **options).result.reduction

    def data(self, **preparation: object) -> Prepared:
        data = build_problem(self._recipe("pca", preparation), ignore_progress, self.tables)[0].data
        self.notes += data.notes
        return data

    def place(self, control: str) -> int:
        """That of the feature which a control has chosen, among all features."""
        assert self.outline
        offered, everything = self.outline.features, self.outline.plan.features
        if len(offered) == MOST_OFFERED < len(everything):
            self.notes.append(
                message("The menus offer the {count} features that vary most.", count=MOST_OFFERED)
            )
        return everything.index(offered[int(self[control]) - 1])

    def names(self, places: Iterable[int]) -> list[str]:
        """Of these features, as the table has them."""
        assert self.outline
        return [self.outline.plan.features[at] for at in places]

    def titles(self, places: Iterable[int]) -> list[str]:
        return list(map(self.table.title, self.names(places)))

    @property
    def pair_places(self) -> list[int]:
        return [self.place("x"), self.place("y")]

    def pair(self, **preparation: object) -> tuple[Floats, list[str]]:
        """The values and the titles of the features that the controls `x` and `y` have chosen."""
        data = self.data(**preparation)
        self._note_scaling(data.settings)
        return data.values[:, self.pair_places], self.titles(self.pair_places)

    def raw_link(self, pair: Iterable[int]) -> dict[str, str]:
        """The link that plots two features as they are."""
        across, up = self.names(pair)
        return {"show": "raw", "dims": "2", "x": across, "y": up}

    def only_pair(self) -> dict[str, str]:
        """The part of a link that keeps just those features, where they are two of the table's columns."""
        columns = [name for name in dict.fromkeys(self.names(self.pair_places)) if name in self.table.roles]
        return {FEATURES.name: FEATURES.format(columns)} if len(columns) == 2 else {}

    def listed(self, values: Floats, chosen: Sequence[int] = (), most: int = MOST_LISTED) -> list[int]:
        """The places of the features that there is room for: the `chosen`, and those of the largest values.

        `values` has a row for each feature. Its columns take turns, so that each shows its own largest.
        """
        ranked = np.argsort(-np.abs(values), axis=0, kind="stable")[:most].ravel().tolist()
        if len(values) > most:
            self.notes.append(
                message(
                    "Of the {total:,} features, the figure has room only for those with the largest values. "
                    "Its numbers come from all.",
                    total=len(values),
                )
            )
        return sorted(list(dict.fromkeys([*chosen, *ranked]))[:most])

    def some(self, most: int) -> Integers:
        """The rows that there is room to draw."""
        count = len(self.data().rows)
        if count <= most:
            return np.arange(count)
        self.notes.append(
            message(
                "The figure draws {most:,} random rows. Its numbers come from all {count:,}.",
                most=most,
                count=count,
            )
        )
        return np.sort(np.random.default_rng(0).choice(count, most, replace=False))

    @cached_property
    def drawn(self) -> Integers:
        return self.some(MOST_DOTS)

    @cached_property
    def colouring(self) -> Colouring:
        data = self.data()
        self.legend = colour_by(self.table, data.label, data.rows[self.drawn])
        return self.legend

    def dots(self, points: Floats, size: float | None = None) -> Trace:
        """A point for each row, in the colour of its label. A single column is drawn along a line."""
        shown = points[self.drawn, :2]
        return dots(np.pad(shown, ((0, 0), (0, 2 - shown.shape[1]))), self.colouring, size)

    def picture(
        self,
        title: Words,
        points: Floats,
        size: float | None = None,
        names: Names = (),
        **options: Unpack[PanelOptions],
    ) -> Panel:
        return plane(title, [self.dots(points, size)], names, **options)

    def _note_scaling(self, settings: Settings) -> None:
        if settings[SCALE.name] != "none":
            self.notes.append(
                message("Scaling of the features: {scale}.", scale=SCALE.options[settings[SCALE.name]])
            )

    def _recipe(self, method: str, options: Mapping[str, object]) -> Recipe:
        assert self.recipe
        own = build_recipe(self.recipe.reading.source, {"method": method, **options})
        preparation = Settings({**self.recipe.preparation, **own.preparation})
        return replace(own, reading=self.recipe.reading, preparation=preparation)


def reduce(values: Floats, method: str, groups: Integers | None = None, **given: object) -> Reduction:
    """Runs a method on a matrix just as it is, with nothing guessed, dropped or scaled."""
    from eigenlens.data.preprocessing.pipeline import unprepared

    data = replace(unprepared(np.asarray(values, float)), settings=Settings(scale="none"))
    if groups is not None:
        data = replace(
            data, label="group", groups=groups, group_names=tuple(map(str, range(groups.max() + 1)))
        )
    chosen = methods()[method]
    settings = chosen.filled_in(given, data)
    return chosen.run(Problem(data, settings, given=frozenset(given)))


def loadings(reduction: Reduction) -> Floats:
    assert reduction.loadings is not None
    return reduction.loadings


def spectrum(reduction: Reduction) -> Floats:
    assert reduction.spectrum
    return reduction.spectrum.values


def shares(reduction: Reduction) -> Floats:
    assert reduction.spectrum and reduction.spectrum.shares is not None
    return reduction.spectrum.shares


def direction(degrees: ArrayLike) -> Floats:
    """A unit vector, or a column for each of several angles."""
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def bearing(vector: Floats) -> float:
    """The angle of an axis, from 0° to 180°."""
    return float(np.degrees(np.arctan2(vector[1], vector[0])) % 180)


def between(first: Floats, second: Floats) -> float:
    """The angle between two axes, from 0° to 90°."""
    return 90 - abs(90 - abs(bearing(first) - bearing(second)))


def correlation(pair: Floats) -> float:
    return float(np.asarray(np.corrcoef(pair.T))[0, 1])


def reach_of(points: Floats) -> float:
    return float(np.linalg.norm(points, axis=1).max())
