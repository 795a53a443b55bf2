"""A first reduction: a method may start from another method's leading coordinates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenlens.core.coded import Coding
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.notes import noted
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import Reduction, metric_of
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared, SparsePrepared, Table
from eigenlens.data.preprocessing.coded_columns import lacks_numbers
from eigenlens.reducers.methods import ca, famd, mca, pca
from eigenlens.reducers.methods.principal import USUAL_COMPONENTS

FIRST = {each.METHOD.name: each.METHOD for each in (pca, mca, famd, ca)}


AFTER_PCA = ("euclidean", "cosine")
"""The distances that mean much the same among the components as in the table."""


def _most(data: Prepared, settings: Settings) -> int:
    first = _first_for(data, settings) or pca.METHOD
    count = next(each for each in first.parameters if each.name == "components")
    assert isinstance(count, Number) and count.limit
    return int(count.limit(data, settings))


def usual_count(data: Prepared, settings: Settings) -> int | None:
    """None where there is nothing to reduce."""
    if _first_for(data, settings) or _has_components(data, settings):
        return min(USUAL_COMPONENTS, _most(data, settings))
    return None


def _has_components(data: Prepared, settings: Settings) -> bool:
    """Among thousands of counts a distance is mostly noise, and among sparse features it is slow to find."""
    suited = data.kind == "counts" or isinstance(data, SparsePrepared)
    return (
        suited
        and len(data.features) > USUAL_COMPONENTS
        and "coding" not in data.settings
        and metric_of(settings) in AFTER_PCA
        and settings.get("via") != "none"
    )


VIA = Choice(
    name="via",
    label=message("Reduce first"),
    help=message("PCA leaves out noise, and is usual for counts. MCA and FAMD bring in categories."),
    default="auto",
    options={
        "auto": message("Only if needed"),
        "none": message("No"),
        **{name: method.title for name, method in FIRST.items()},
    },
    folded=True,
)
VIA_PCA = replace(
    VIA,
    help=message("PCA leaves out noise, and is usual for counts."),
    options={name: VIA.options[name] for name in ("auto", "none", pca.METHOD.name)},
)
VIA_COMPONENTS = Number(
    name="via_components",
    label=message("Components to reduce to"),
    help=message("Fewer leave out more noise, and more detail."),
    default=usual_count,
    when={"via": ("auto", *FIRST)},
    minimum=1,
    integer=True,
    limit=_most,
    slider=(2, 100),
    grid=(2, 5, 10),
    folded=True,
)


def with_via(method: Method) -> Method:
    """The same method, with the parameters `via` and `via_components` where it has not placed them."""
    code, sentence, pca_only = method.code, method.sentence, VIA_PCA in method.parameters
    placed = pca_only or VIA in method.parameters
    return replace(
        method,
        parameters=(*method.parameters, *[VIA, VIA_COMPONENTS] * (not placed)),
        run=partial(_run, method.run),
        place=method.place and partial(_place, method.place),
        code=code and (lambda settings: None if _first(settings) else code(settings)),
        sentence=sentence and (lambda settings: _sentence(sentence(settings), settings)),
        coding=None if pca_only else _coding,
    )


def _coding(options: Mapping[str, object], table: Table) -> Coding | None:
    """A survey with no numbers to speak of has nothing to start from but its MCA."""
    if VIA.name not in options:
        return "mca" if lacks_numbers(table, options) else None
    first = FIRST.get(str(options[VIA.name]))
    return first.coding(options, table) if first and first.coding else None


def _first(settings: Mapping[str, object]) -> Method | None:
    named = FIRST.get(str(settings.get(VIA.name))) or FIRST.get(str(settings.get("coding")))
    return named or (pca.METHOD if settings.get(VIA_COMPONENTS.name) else None)


def _first_for(data: Prepared, settings: Settings) -> Method | None:
    return _first({**data.settings, **settings})


def measured(problem: Problem) -> Problem:
    """The problem in whose values distances are measured, whatever its method.

    For counts and large sparse tables those are the first principal components. Otherwise it is the same.
    """
    return _reduced(problem, pca.METHOD)[1] if _has_components(problem.data, problem.settings) else problem


def as_reduced(data: Prepared, settings: Settings) -> Prepared:
    """What the method will be given, for a default that depends on it."""
    if not (first := _first_for(data, settings)):
        return data
    return _reduced(Problem(data, settings), first)[1].data


def _sentence(said: Message, settings: Settings) -> Message:
    if not (first := _first(settings)):
        return said
    return message(
        "The data were first reduced by {method}, to at most {count} components. {said}",
        method=first.title,
        count=settings.get(VIA_COMPONENTS.name, USUAL_COMPONENTS),
        said=said,
    )


@dataclass(frozen=True, eq=False)
class _Chain:
    first: Callable[[Floats], Floats]
    count: int
    then: Callable[[Floats], Floats]

    def __call__(self, rows: Floats) -> Floats:
        return self.then(self.first(rows)[:, : self.count])


def _run(run: Callable[[Problem], Reduction], problem: Problem) -> Reduction:
    if not (first := _first_for(problem.data, problem.settings)):
        return run(problem)
    found, reduced = _reduced(problem, first)
    reduction = run(reduced)
    note = message(
        "The table was first reduced by {method}. {summary}", method=first.title, summary=found.summary
    )
    place = (
        found.transform
        and reduction.transform
        and _Chain(found.transform, found.components, reduction.transform)
    )
    loadings = reduction.loadings
    if loadings is not None and found.loadings is not None:
        loadings = found.loadings[:, : found.components] @ loadings
    notes = (noted(note, "first reduction"), *reduction.notes)
    return replace(reduction, loadings=loadings, notes=notes, transform=place, reconstruct=None)


def _place(
    place: Callable[[Problem, Floats, Floats], Floats], problem: Problem, coordinates: Floats, rows: Floats
) -> Floats:
    if not (first := _first_for(problem.data, problem.settings)):
        return place(problem, coordinates, rows)
    found, reduced = _reduced(problem, first)
    assert found.transform
    return place(reduced, coordinates, found.transform(rows)[:, : found.components])


def _reduced(problem: Problem, first: Method) -> tuple[Reduction, Problem]:
    """The first method's result, and the same problem on its coordinates."""
    _check(problem, first)
    asked = Settings(problem.settings, via=first.name)
    most = _most(problem.data, asked)
    count = min(asked.get(VIA_COMPONENTS.name) or USUAL_COMPONENTS, most)

    def reduce() -> tuple[Reduction, Prepared]:
        data, settings = problem.data, first.filled_in({"components": count}, problem.data)
        found = first.run(replace(problem, settings=settings, given=frozenset()))
        names = tuple(first.axis_names(found.components))
        values = np.ascontiguousarray(found.coordinates[:, : found.components])
        label = {name: getattr(data, name) for name in ("label", "groups", "group_names", "label_values")}
        return found, Prepared(values=values, rows=data.rows, features=names, steps=data.steps, **label)

    found, data = problem.data.once((VIA.name, first.name, count), reduce)
    return found, replace(problem, data=data)


def _check(problem: Problem, first: Method) -> None:
    """Scores and neighbours may be of the whole table, so the distance must mean the same there."""
    if reason := first.refusal(problem.data.kind):
        raise InputError(reason, VIA.name)
    if metric_of(problem.settings) not in (("euclidean",) if first.coding else AFTER_PCA):
        refusal = message(
            "That distance has no meaning after {method}. Choose Euclidean.", method=first.title
        )
        raise InputError(refusal, "metric")
