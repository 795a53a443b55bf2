"""A first reduction: a method of neighbours may start from another method's leading coordinates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenlens.core.coded import Coding
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared, Table
from eigenlens.data.preprocessing.coded_columns import lacks_numbers
from eigenlens.reducers.methods import ca, famd, mca, pca

USUAL_COMPONENTS = 50
FIRST = {each.METHOD.name: each.METHOD for each in (pca, mca, famd, ca)}


def _most(data: Prepared, settings: Settings) -> int:
    count = next(each for each in FIRST[settings["via"]].parameters if each.name == "components")
    assert isinstance(count, Number) and count.limit
    return int(count.limit(data, settings))


VIA = Choice(
    name="via",
    label=message("Reduce first"),
    help=message("MCA and FAMD bring in categories."),
    default="auto",
    options={
        "auto": message("Only if needed"),
        **{name: method.title for name, method in FIRST.items()},
    },
    folded=True,
)
VIA_COMPONENTS = Number(
    name="via_components",
    label=message("Components to reduce to"),
    help=message("Fewer leave out more noise, and more detail."),
    default=lambda data, settings: min(USUAL_COMPONENTS, _most(data, settings)),
    when={"via": tuple(FIRST)},
    minimum=1,
    integer=True,
    limit=_most,
    slider=(2, 100),
    grid=(2, 5, 10),
    folded=True,
)


def with_via(method: Method) -> Method:
    """The same method, with the parameters `via` and `via_components`."""
    code, sentence = method.code, method.sentence
    return replace(
        method,
        parameters=(*method.parameters, VIA, VIA_COMPONENTS),
        run=partial(_run, method.run),
        place=method.place and partial(_place, method.place),
        code=code and (lambda settings: None if _first(settings) else code(settings)),
        sentence=sentence and (lambda settings: _sentence(sentence(settings), settings)),
        coding=_coding,
    )


def _coding(options: Mapping[str, object], table: Table) -> Coding | None:
    """A survey with no numbers to speak of has nothing to start from but its MCA."""
    if VIA.name not in options:
        return "mca" if lacks_numbers(table, options) else None
    coding = FIRST[str(options[VIA.name])].coding
    return coding(options, table) if coding else None


def _first(settings: Mapping[str, object]) -> Method | None:
    return FIRST.get(str(settings.get(VIA.name))) or FIRST.get(str(settings.get("coding")))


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
    if not (first := _first({**problem.data.settings, **problem.settings})):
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
    return replace(reduction, notes=(note, *reduction.notes), transform=place)


def _place(
    place: Callable[[Problem, Floats, Floats], Floats], problem: Problem, coordinates: Floats, rows: Floats
) -> Floats:
    if not (first := _first({**problem.data.settings, **problem.settings})):
        return place(problem, coordinates, rows)
    found, reduced = _reduced(problem, first)
    assert found.transform
    return place(reduced, coordinates, found.transform(rows)[:, : found.components])


def _reduced(problem: Problem, first: Method) -> tuple[Reduction, Problem]:
    """The first method's result, and the same problem on its coordinates."""
    _check(problem, first)
    asked = Settings(problem.settings, via=first.name)
    count = asked.get(VIA_COMPONENTS.name) or VIA_COMPONENTS.default_for(problem.data, asked)
    key = (VIA.name, first.name, count)
    if key not in problem.shared:
        settings = first.filled_in({"components": count}, problem.data)
        found = first.run(replace(problem, settings=settings, given=frozenset()))
        problem.shared[key] = found, _coordinates_as_data(problem.data, first, found), {}
    found, data, shared = problem.shared[key]
    return found, replace(problem, data=data, shared=shared)


def _coordinates_as_data(data: Prepared, first: Method, found: Reduction) -> Prepared:
    names = tuple(first.axis_names(found.components))
    values = np.ascontiguousarray(found.coordinates[:, : found.components])
    return Prepared(values=values, rows=data.rows, features=names, steps=data.steps)


def _check(problem: Problem, first: Method) -> None:
    """Scores and neighbours are of the whole table, so the distance must mean the same there."""
    if reason := first.refusal(problem.data.kind):
        raise InputError(reason, VIA.name)
    if problem.settings["metric"] not in (("euclidean",) if first.coding else ("euclidean", "cosine")):
        refusal = message(
            "That distance has no meaning after {method}. Choose Euclidean.", method=first.title
        )
        raise InputError(refusal, "metric")
