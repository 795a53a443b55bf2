"""The one way from a recipe to a result, for the page, Python and the command line alike."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

from eigenlens.analysis.cautions import cautions
from eigenlens.analysis.saved import saved_result, saved_settings
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS, SQUARE, Kind
from eigenlens.core.messages import listing, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Number
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.result import (
    Metric,
    OnProgress,
    Plan,
    Progress,
    Reduction,
    Result,
    Statistic,
    ignore_progress,
)
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.cache import TableCache
from eigenlens.data.readers.archive import is_saved
from eigenlens.reducers.methods import methods
from eigenlens.reducers.methods.via import measured
from eigenlens.reducers.numerics.metrics import OF_ABUNDANCES


def compute(
    recipe: Recipe, on_progress: OnProgress = ignore_progress, tables: TableCache | None = None
) -> Result:
    """`tables` saves reading and preparing again what earlier recipes did; it never changes the result."""
    tables = tables or TableCache()
    if is_saved(recipe.reading.source):
        problem, plan = build_problem(recipe, on_progress, tables)
        if saved := saved_result(recipe, problem, plan, partial(_refit, recipe)):
            return saved
    return compute_afresh(recipe, on_progress, tables)


def compute_afresh(recipe: Recipe, on_progress: OnProgress, tables: TableCache) -> Result:
    """Runs the method, even where a saved analysis holds this recipe's result."""
    problem, plan = build_problem(recipe, on_progress, tables)
    reduction = methods()[recipe.method].run(problem)
    table = tables.read(recipe.reading)
    if table.kind in SQUARE:
        reduction = replace(reduction, transform=None, reconstruct=None)
    notes = (*table.notes, *problem.data.notes, *reduction.notes)
    notes += tuple(cautions(recipe, table, problem.data, reduction))
    return Result(method=recipe.method, plan=plan, reduction=reduction, steps=problem.data.steps, notes=notes)


def compute_extras(recipe: Recipe, on_progress: OnProgress, tables: TableCache) -> Mapping[str, Statistic]:
    extras = methods()[recipe.method].extras
    return extras(build_problem(recipe, on_progress, tables)[0]) if extras else {}


def read_table(reading: Reading, on_progress: OnProgress, tables: TableCache) -> bool:
    """Reads a table into `tables`, from where the server picks it up."""
    on_progress(Progress(message("Reading the table")))
    tables.read(reading)
    return True


def build_problem(recipe: Recipe, on_progress: OnProgress, tables: TableCache) -> tuple[Problem, Plan]:
    """Read and prepare the data, then fill in the defaults and check the parameters against them."""
    method = methods()[recipe.method]
    on_progress(Progress(message("Reading the table")))
    table = tables.read(recipe.reading)
    on_progress(Progress(message("Preparing the data")))
    # A stored result keeps the defaults, and the limits, of the release that made it.
    saved = saved_settings(recipe, table) or {}
    refuse_unsuited(recipe, table.kind)
    preparation = preparation_of(recipe, table, saved)
    data = tables.prepare(recipe.reading, preparation)
    settings = method.filled_in({**saved, **recipe.parameters}, data)
    plan = Plan.of(data, preparation, settings, method.limits(data, settings))
    on_progress(Progress(message("Computing {method}", method=method.title), plan=plan))
    if not saved:
        check_limits(method, plan)
    return Problem(data, settings, recipe.seed, on_progress, frozenset(recipe.parameters)), plan


def measured_problem(recipe: Recipe, tables: TableCache) -> tuple[Problem, Metric]:
    """The data in which the method measures distances between rows, and its distance."""
    problem, plan = build_problem(recipe, ignore_progress, tables)
    return measured(problem), plan.metric


def preparation_of(recipe: Recipe, table: Table, saved: Mapping[str, object]) -> Settings:
    """The recipe's options, with the defaults that depend on its method."""
    coding_for = methods()[recipe.method].coding
    if coding := coding_for and coding_for({**recipe.preparation, **recipe.parameters}, table):
        return Settings({"scale": "none", **recipe.preparation}, coding=coding)
    amounts = recipe.parameters.get("metric") in OF_ABUNDANCES
    scale = "none" if amounts or table.kind in SQUARE else methods()[recipe.method].scale or table.scale
    steps = KINDS[table.kind].preparation
    # Distances between abundances are those of the counts themselves.
    usual = {name: saved[name] for name in steps if name in saved} if saved or amounts else dict(steps)
    if not saved and "top" in usual and len(table.numbers) <= steps["top"]:
        del usual["top"]
    return Settings({"scale": saved.get("scale") or scale, **usual, **recipe.preparation})


def refuse_unsuited(recipe: Recipe, kind: Kind) -> None:
    method = methods()[recipe.method]
    if reason := method.refusal(kind):
        suited = listing(each.title for each in methods().values() if not each.refusal(kind))
        raise InputError(message("{reason} Try {methods}.", reason=reason, methods=suited), "method")
    if kind == "distances" and "metric" in recipe.parameters:
        raise InputError(message("The table holds the distances, so there is none to choose."), "metric")
    if recipe.preparation.get("missing") == "pairwise" and not method.pairwise:
        problem = message("{method} needs whole rows. Fill the gaps from a model.", method=method.title)
        raise InputError(problem, "missing")


@lru_cache(maxsize=1)
def _refit(recipe: Recipe) -> Reduction:
    return compute_afresh(recipe, ignore_progress, TableCache()).reduction


def check_limits(method: Method, plan: Plan) -> None:
    for parameter in method.parameters:
        limit, value = plan.limits.get(parameter.name), plan.settings.get(parameter.name)
        if not isinstance(parameter, Number) or limit is None or value is None:
            continue
        size = {"rows": len(plan.rows), "features": len(plan.features)}
        if limit < parameter.minimum:
            problem = message(
                "{rows:,} rows × {features:,} features are too few for {method}. Try PCA.",
                method=method.title,
                **size,
            )
            raise InputError(problem)
        if value > limit:
            problem = message(
                "{label} {value} is too large: with {rows:,} rows × {features:,} features, "
                "{method} allows up to {limit}.",
                label=parameter.label,
                value=parameter.format(value),
                method=method.title,
                limit=parameter.format(limit),
                **size,
            )
            raise InputError(problem, parameter.name)
