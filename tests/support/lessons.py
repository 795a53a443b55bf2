"""Works out a lesson's step as the page would, and reads its figure back."""

import base64
import itertools

import numpy as np

from eigenlens.analysis.recipes import build_recipe
from eigenlens.core.parameters import Number
from eigenlens.core.settings import Settings
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source
from eigenlens.lessons.course import LESSONS, Attempt, exhibit, outline

STEPS = [(name, number) for name, lesson in LESSONS.items() for number in range(1, len(lesson.steps) + 1)]
TABLES = TableCache()


def step_of(lesson, number):
    return LESSONS[lesson].steps[number - 1]


def recipe_for(source):
    return None if source is None else build_recipe(as_source(source), {})


def settings_of(lesson, number, table=None, most=5):
    """The defaults, every control at its first stop, at its last, then others spread over their ranges."""
    step = step_of(lesson, number)
    recipe = recipe_for(step.dataset if table is None else table)
    controls = step.parameters(recipe and outline(recipe, lambda progress: None, TABLES))
    stops = [each.grid if isinstance(each, Number) else list(each.options) for each in controls]
    every = list(itertools.product(*stops))
    spread = np.random.default_rng(0).permutation(len(every))[:most]
    chosen = dict.fromkeys(
        [tuple(each.default for each in controls), *(every[at] for at in (0, -1, *spread))]
    )
    return [{each.name: value for each, value in zip(controls, values, strict=True)} for values in chosen][
        :most
    ]


def over_range(lesson, number, *phrases, most=5):
    """Like `claim`, for what is said of all settings. Returns the step as each of several shows it."""
    show = claim(lesson, number, *phrases)
    return [show(**each) for each in settings_of(lesson, number, most=most)]


class Shown:
    """A step's measures by name, and the numbers behind its panels."""

    def __init__(self, lesson, number, table=None, **controls):
        recipe = recipe_for(step_of(lesson, number).dataset if table is None else table)
        attempt = Attempt(
            lesson, number, recipe, Settings({key: str(controls[key]) for key in controls}), "en"
        )
        self.controls = controls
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

    def holds_all(self, panel):
        """No point falls outside the axes."""
        axes = self.exhibit.panels[panel - 1].x, self.exhibit.panels[panel - 1].y
        low, high = np.transpose([each.get("range", (-np.inf, np.inf)) for each in axes])
        return ((low <= self.points(panel)) & (self.points(panel) <= high)).all()

    def box(self, panel):
        """The column and the row of the marked cell."""
        return [round(unpacked(self.traces(panel)[-1][axis])[:4].mean()) for axis in "xy"]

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
    return lambda table=None, **controls: Shown(lesson, number, table, **controls)
