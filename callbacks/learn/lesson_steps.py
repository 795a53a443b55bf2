"""The Learn view: finds the step that the link names, has it worked out, and frames it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from dash import html

from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import Command, RequestContext, Update
from eigenlens.callbacks.http import language_of
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, text
from eigenlens.core.parameters import Choice, Switch
from eigenlens.core.recipe import Recipe
from eigenlens.core.settings import Settings
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.options import PREPARATION, READING
from eigenlens.figures.sheet import HIDDEN, Panel, magnified, sheet
from eigenlens.layouts import explore, learn
from eigenlens.layouts.components.controls import Children, Node
from eigenlens.layouts.learn import lesson_controls
from eigenlens.layouts.learn.lesson_controls import TRY, Turn
from eigenlens.lessons.course import LESSONS, Attempt, exhibit, outline
from eigenlens.lessons.lesson import Exhibit, Lesson, Step, slider
from eigenlens.lessons.made_up import made_up_name
from eigenlens.server.url_state import LANGUAGE, OPEN, Changes

LESSON = Choice(
    name="lesson",
    label=message("Lesson"),
    help=message("The lesson to show."),
    options={name: lesson.title for name, lesson in LESSONS.items()},
)
PRESENT = Switch(
    name="learn.present", label=message("Present"), help=message("Large type, and nothing else.")
)
ASIDE = "learn.aside"
"""Names the link's dataset while the lessons use their own. Any other dataset then takes over at once."""
GUESS = f"{TRY}.guess"
PRESENTER_SCALE, COVER_SCALE = 1.45, 0.55


@dataclass(frozen=True)
class Place:
    """A step, as one user comes to it."""

    context: RequestContext
    lesson: Lesson
    number: int

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def on_chosen_table(self) -> bool:
        state = self.context.state
        return self.step.any_table and state.dataset not in ("", state.link.get(ASIDE))

    @property
    def table_keys(self) -> dict[str, str]:
        """The part of a link that says which table the step uses, and how it is read and prepared."""
        if not self.on_chosen_table:
            return {"dataset": self.step.dataset} if self.step.dataset else {}
        keys = {"dataset", "annotations", *(each.name for each in (*READING, *PREPARATION))}
        return {key: value for key, value in self.context.state.link.items() if key in keys}

    @property
    def recipe(self) -> Recipe | None:
        if self.on_chosen_table:
            keys = self.table_keys
            return self.context.recipe(
                {key: value for key, value in self.context.state.options.items() if key in keys}
            )
        return self.step.recipe

    def attempt(self, controls: Mapping[str, str]) -> Attempt:
        own = {name: value for name, value in controls.items() if name in _named_controls(self.step)}
        language = language_of(self.context.state.href())
        return Attempt(self.lesson.name, self.number, self.recipe, Settings(own), language)

    def task(self, controls: Mapping[str, str]) -> Task[Exhibit]:
        return Task(exhibit, self.attempt(controls))

    def shared_with(self, other: "Place") -> set[str]:
        """The controls that keep their values from one step to the other."""
        mine, theirs = (_named_controls(place.step) for place in (self, other))
        return {name for name in mine if mine[name] is theirs.get(name)}

    def carried_to(self, other: "Place") -> dict[str, str]:
        shared = self.shared_with(other)
        return {name: value for name, value in self.context.state.scoped(TRY).items() if name in shared}

    def turn_to(self, other: "Place") -> Turn | str:
        """Another lesson shares no control, so a plain link leads there."""
        if other.lesson is not self.lesson:
            return _href(self.context, lesson=other.lesson.name, step=str(other.number))
        dropped = {*_named_controls(self.step), *self.context.state.scoped(TRY)} - self.shared_with(other)
        return Turn("step", str(other.number), [f"{TRY}.{name}" for name in sorted(dropped)])

    def moved(self, by: int) -> "Place | None":
        """Past either end of the lesson lies its neighbour."""
        places = [(each, number) for each in LESSONS.values() for number in range(1, len(each.steps) + 1)]
        at = places.index((self.lesson, self.number)) + by
        return Place(self.context, *places[at]) if 0 <= at < len(places) else None


def show_learn(context: RequestContext, update: Update) -> None:
    state = context.state
    update.attributes |= {"learn": "index", "present": "false"}
    if not state.values.get(LESSON.name):
        _show_index(context, update)
        return
    place = _place(context)
    presenting = PRESENT.parse(state.link.get(PRESENT.name, False))
    update.attributes |= {"learn": "step", "present": PRESENT.format(presenting)}
    try:
        _show_step(place, update, presenting)
    except InputError:
        update.figures |= {"lesson": None, "lesson-space": None}
        update.panes |= {"lesson-cards": None, "lesson-report": None, "lesson-space-head": None}
        raise


def shows_table(context: RequestContext) -> bool:
    """Whether the page shows the link's own table. In Learn, only some steps do."""
    if context.state.view != "learn":
        return True
    with suppress(InputError):
        return bool(context.state.values.get(LESSON.name)) and _place(context).on_chosen_table
    return False


def leave_lesson(context: RequestContext, _: object) -> Changes:
    """Opens the step's state in another view."""
    place = _place(context)
    attempt = place.attempt(context.state.scoped(TRY))
    shown = context.workspace.result(Task(exhibit, attempt))
    keys = {"dataset": made_up_name(attempt)} if shown.table else place.table_keys
    gone = dict.fromkeys(context.state.link.keys() - {LANGUAGE.name})
    return gone | keys | {key: str(value) for key, value in shown.link.items()}


COMMANDS: dict[str, Command] = {leave_lesson.__name__: leave_lesson}


def _place(context: RequestContext) -> Place:
    values = context.state.values
    lesson = LESSONS[LESSON.parse(values.get(LESSON.name))]
    numbers = slider("step", message("Step"), range(1, len(lesson.steps) + 1), 1)
    return Place(context, lesson, int(numbers.parse(values.get("step") or 1)))


def _show_index(context: RequestContext, update: Update) -> None:
    # Someone who comes from Explore starts on the lessons' data, and keeps their table for later.
    aside = {ASIDE: context.state.link.get("dataset"), PRESENT.name: None}
    entries = [(lesson, _href(context, lesson=name, step=None, **aside)) for name, lesson in LESSONS.items()]
    update.panes |= {
        "lesson-words": learn.welcome(),
        "lesson-cards": learn.index(entries),
        "lesson-space-head": None,
    }
    plain = replace(context, state=replace(context.state, values=context.state.values | {"dataset": ""}))
    jobs = context.run(
        *(Place(plain, each, each.cover[0]).task(each.cover_controls) for each in LESSONS.values())
    )
    covers = [_cover(lesson, job.result) for job, lesson in zip(jobs, LESSONS.values(), strict=True)]
    update.figures |= {"lesson-space": None, "lesson": magnified(sheet(covers), COVER_SCALE)}
    update.status = "ready" if all(job.finished for job in jobs) else "running"
    update.message = text("Ready") if update.status == "ready" else text("Drawing the covers…")


def _cover(lesson: Lesson, shown: Exhibit | None) -> Panel:
    if shown is None:
        return Panel("")
    panel = shown.panels[lesson.cover[1] - 1]
    return replace(panel, x=HIDDEN, y={**HIDDEN, "autorange": panel.y.get("autorange", True)})


def _show_step(place: Place, update: Update, presenting: bool) -> None:
    context, step = place.context, place.step
    given = context.state.scoped(TRY)
    update.panes["lesson-bar"] = _bar(place, None, presenting)
    guess = _guess(step, given.pop("guess", None))
    veiled = bool(step.answers) and guess is None
    answers = [context.state.href(**{GUESS: str(number)}) for number in range(1, len(step.answers) + 1)]
    own_data = place.table_keys in ({}, {"dataset": step.dataset})
    update.panes["lesson-words"] = learn.words(step, own_data, guess, answers)
    update.panes["lesson-turn"] = _turns(place, veiled)
    update.panes["lesson-controls"] = None

    recipe = place.recipe
    job, *outlined = context.run(place.task(given), *([Task(outline, recipe)] if recipe else []))
    known = outlined[0].result if outlined else None
    update.plan = known.plan if known else None
    if not veiled:
        update.panes["lesson-controls"] = lesson_controls.controls(step.parameters(known), step.cells, given)
    if job.error:
        raise _blamed(job.error, place)
    if not all(each.finished for each in (job, *outlined)):
        update.message = explore.working(job.progress)
        return

    _show_exhibit(update, job.result, veiled, PRESENTER_SCALE if presenting else 1)
    update.panes["lesson-bar"] = _bar(place, job.result, presenting)
    update.status, update.message = "ready", text("Ready")
    # The student's own table may be large, so work on it waits until it is asked for.
    if (following := place.moved(1)) and not following.on_chosen_table:
        context.later(following.task(place.carried_to(following)))


def _show_exhibit(update: Update, shown: Exhibit, veiled: bool, scale: float) -> None:
    panels = [Panel(each.title, secret=True) if veiled and each.secret else each for each in shown.panels]
    update.figures["lesson-space"] = shown.space and magnified(shown.space, scale)
    update.figures["lesson"] = magnified(sheet(panels), scale)
    update.panes["lesson-cards"] = learn.cards(panels, shown.areas, veiled)
    space_head = learn.head(text("The rows in 3D"), text("Drag to turn"))
    update.panes["lesson-space-head"] = space_head if shown.space else None
    update.panes["lesson-report"] = learn.report(shown, veiled)


def _guess(step: Step, formatted: str | None) -> int | None:
    if formatted is None or not step.answers:
        return None
    return int(slider(GUESS, message("Your prediction"), range(len(step.answers) + 1), 0).parse(formatted))


def _blamed(error: InputError, place: Place) -> InputError:
    """Names the key of the link whose removal leads back to a picture."""
    key = f"{TRY}.{error.setting}"
    return InputError(
        error.message, key if key in place.context.state.link or not place.on_chosen_table else "dataset"
    )


def _bar(place: Place, shown: Exhibit | None, presenting: bool) -> list[Node]:
    context, lesson = place.context, place.lesson
    steps = [place.turn_to(replace(place, number=number)) for number in range(1, len(lesson.steps) + 1)]
    trail = lesson_controls.trail(lesson, place.number, _href(context, lesson=None, step=None), steps)
    tools = [
        _data_menu(place) if place.step.any_table else None,
        lesson_controls.way_out(str(shown.link.get("view", "explore"))) if shown else None,
        lesson_controls.presenter_switch(presenting),
    ]
    return [trail, html.Div(tools, className="tools")]


def _data_menu(place: Place) -> Node:
    context, own = place.context, str(place.step.dataset)
    current, tiles = context.state.link.get("dataset"), context.workspace.tiles(context.dataset)
    choices: list[tuple[Message | str, str]] = [
        (text("{name} (this lesson’s)", name=BUILTINS[own].title), _href(context, **{ASIDE: current}))
    ]
    for name in sorted(tiles.keys() - {own}, key=lambda name: (name in BUILTINS, list(tiles).index(name))):
        rerun = _href(context, **{OPEN: None if name == current else name, ASIDE: None})
        choices.append((tiles[name].title, rerun))
    shown = tiles.get(context.dataset if place.on_chosen_table else own)
    return lesson_controls.data_menu(shown.title if shown else "?", choices)


def _turns(place: Place, veiled: bool) -> Children:
    before, after = place.moved(-1), place.moved(1)
    forward: Turn | str
    if veiled:
        label, forward = text("Reveal"), Turn(GUESS, "0")
    elif after is None:
        label = text("All lessons")
        forward = _href(place.context, lesson=None, step=None, **{PRESENT.name: None})
    else:
        label, forward = text("Next") if after.number > 1 else text("Next lesson"), place.turn_to(after)
    count = text("{number} of {total}", number=place.number, total=len(place.lesson.steps))
    return lesson_controls.turns(place.turn_to(before) if before else None, forward, label, count)


def _href(context: RequestContext, **changes: str | None) -> str:
    """A link with every control back at its start, but for those in `changes`."""
    return context.state.href(**{f"{TRY}.{name}": None for name in context.state.scoped(TRY)} | changes)


def _named_controls(step: Step) -> dict[str, object]:
    return {each.name: each for each in chain(step.controls, *step.cells)}
