"""Works out a lesson's step as the page would, and reads its figure back."""

import base64

import numpy as np

from eigenlens.core.settings import Settings
from eigenlens.datasets.sources import as_source
from eigenlens.jobs.recipes import build_recipe
from eigenlens.jobs.tables import Tables
from eigenlens.lessons.course import LESSONS, Attempt, exhibit

STEPS = [(name, number) for name, lesson in LESSONS.items() for number in range(1, len(lesson.steps) + 1)]
TABLES = Tables()


def step_of(lesson, number):
    return LESSONS[lesson].steps[number - 1]


def recipe_for(source):
    return None if source is None else build_recipe(as_source(source), {})


class Shown:
    """A step's measures by name, and the numbers behind its panels."""

    def __init__(self, lesson, number, table=None, **controls):
        recipe = recipe_for(step_of(lesson, number).dataset if table is None else table)
        attempt = Attempt(
            lesson, number, recipe, Settings({key: str(controls[key]) for key in controls}), "en"
        )
        self.exhibit = exhibit(attempt, lambda progress: None, TABLES)
        self.notes = " ".join(map(str, self.exhibit.notes))

    def __getitem__(self, name):
        return self.exhibit.measures[name].value

    def traces(self, panel):
        return self.exhibit.panels[panel - 1].traces

    def points(self, panel):
        """In the order of the table's rows."""
        trace = next(each for each in self.traces(panel) if "customdata" in each)
        return np.column_stack([unpacked(trace["x"]), unpacked(trace["y"])])[
            np.argsort(unpacked(trace["customdata"]))
        ]

    def cells(self, panel):
        return np.array(self.traces(panel)[0]["z"])

    def lines(self, panel):
        return np.array([unpacked(each["y"]) for each in self.traces(panel) if each.get("mode") == "lines"])


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"]).astype(float)


def claim(lesson, number, *phrases):
    """Fails if the step no longer says these things. Returns a way to show it with other controls."""
    step = step_of(lesson, number)
    right = [step.answers[step.right - 1]] if step.answers else []
    said = " ".join(map(str, (step.heading, step.text, step.seen, *right)))
    assert [phrase for phrase in phrases if phrase not in said] == []
    return lambda **controls: Shown(lesson, number, **controls)
