"""The tables that steps make up. A link names one by its step and controls, so nothing is ever stored."""

import hashlib
from collections.abc import Callable

from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import current_language, message, text
from eigenlens.core.recipe import Source
from eigenlens.core.settings import Settings
from eigenlens.lessons.course import LESSONS, Attempt, exhibit
from eigenlens.lessons.lesson import Exhibit

PREFIX = "lesson:"
UNKNOWN = message("No lesson makes this link’s table. Open it from its step again, or pick a dataset.")


def made_up_name(attempt: Attempt) -> str:
    """Such as lesson:svd:1:x11=-20."""
    controls = "".join(f":{name}={value}" for name, value in attempt.controls.items())
    return f"{PREFIX}{attempt.lesson}:{attempt.number}{controls}"


def is_made_up(name: str) -> bool:
    return name.startswith(PREFIX)


def made_up_source(name: str, work_out: Callable[[Task[Exhibit]], Exhibit]) -> Source:
    try:
        _, lesson, number, *pairs = name.split(":")
        step = dict(enumerate(LESSONS[lesson].steps, 1))[int(number)]
        controls = Settings(dict(pair.split("=") for pair in pairs))
    except (KeyError, ValueError) as error:
        raise InputError(UNKNOWN, "dataset") from error
    attempt = Attempt(lesson, int(number), step.recipe, controls, current_language())
    try:
        table = work_out(Task(exhibit, attempt)).table
    except InputError as error:
        raise InputError(error.message, "dataset") from error
    if table is None:
        raise InputError(UNKNOWN, "dataset")
    return Source("memory", text("Lesson table"), hashlib.sha256(name.encode()).hexdigest(), data=table)
