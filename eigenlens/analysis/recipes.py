"""From the flat names and values of a call, a command line or a link to a checked recipe."""

import difflib
from collections.abc import Iterable, Mapping
from functools import cache

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS
from eigenlens.core.messages import listing, message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.core.recipe import Reading, Recipe, Source
from eigenlens.data.cache import TableCache
from eigenlens.data.options import ANNOTATIONS_READING, ANNOTATIONS_SHEET, PREPARATION, READING, parse_options
from eigenlens.reducers.methods import methods

METHOD = Choice(
    name="method",
    label=message("Method"),
    help=message("How to project the table. Left out, the one that suits its kind."),
    default="pca",
    options={name: method.title for name, method in methods().items()},
)
SEED = Number(
    name="seed",
    label=message("Seed"),
    help=message("The same seed gives the same picture."),
    default=0,
    minimum=0,
    maximum=2**32 - 1,
    integer=True,
    slider=(0, 20),
    grid=(0, 1, 2, 3),
    folded=True,
)
GENERAL: tuple[Parameter, ...] = (METHOD, SEED, *READING, *PREPARATION)


@cache
def method_parameter_names() -> frozenset[str]:
    return frozenset(parameter.name for method in methods().values() for parameter in method.parameters)


def build_recipe(source: Source, options: Mapping[str, object], annotations: Source | None = None) -> Recipe:
    """An option that is None is left to its default."""
    given = {name: value for name, value in options.items() if value is not None}
    method = methods()[METHOD.parse(given.get("method", METHOD.default))]
    _refuse_unknown(given, method)
    applying = applicable(method, given)
    for parameter in method.parameters:
        if parameter.name in given and parameter not in applying:
            raise parameter.does_not_apply()
    return Recipe(
        reading=build_reading(source, given, annotations),
        preparation=parse_options(PREPARATION, given),
        method=method.name,
        parameters=parse_options(applying, given),
        seed=int(SEED.parse(given.get("seed", SEED.default))),
    )


def recipe_for(
    source: Source, options: Mapping[str, object], annotations: Source | None, tables: TableCache
) -> Recipe:
    """As `build_recipe`, but where no method is named the table is read, and its kind names one."""
    given = {name: value for name, value in options.items() if value is not None}
    if METHOD.name not in given:
        table = tables.read(build_reading(source, given, annotations))
        chosen = parse_options(PREPARATION, given).get("features")
        # Numbers that are picked out of a survey are measurements.
        measured = table.kind == "categories" and chosen and set(chosen) <= set(table.numbers)
        given = {**KINDS["measurements" if measured else table.kind].start, **given}
    return build_recipe(source, given, annotations)


def build_reading(
    source: Source, options: Mapping[str, object], annotations: Source | None = None
) -> Reading:
    """A sheet of annotations is in the table's own workbook, unless they have a file of their own."""
    given = parse_options(READING, options)
    annotations = annotations or (source if ANNOTATIONS_SHEET.name in given else None)
    for option in () if annotations else ANNOTATIONS_READING.values():
        if option.name in given:
            problem = message("“{label}” is set, but there are no annotations to read.", label=option.label)
            raise InputError(problem, option.name)
    return Reading(source, given, annotations)


def applicable(method: Method, given: Mapping[str, object]) -> list[Parameter]:
    """The method's parameters that apply under these choices."""
    deciding = {name for parameter in method.parameters for name in parameter.when}
    chosen = {
        parameter.name: parameter.parse(given.get(parameter.name, parameter.default))
        for parameter in method.parameters
        if parameter.name in deciding
    }
    return [parameter for parameter in method.parameters if parameter.applies(chosen)]


def _refuse_unknown(given: Iterable[str], method: Method) -> None:
    own = [parameter.name for parameter in method.parameters]
    known = [*own, *(parameter.name for parameter in GENERAL)]
    for name in given:
        if name in known:
            continue
        if name not in method_parameter_names() and (close := difflib.get_close_matches(name, known, 1)):
            problem = message(
                "There is no option “{name}”. Did you mean “{close}”?", name=name, close=close[0]
            )
        else:
            problem = message(
                "{method} has no parameter “{name}”. It takes {names}.",
                method=method.title,
                name=name,
                names=listing(own),
            )
        raise InputError(problem)
