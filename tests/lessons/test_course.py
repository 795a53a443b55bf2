"""Every step, at the ends of its controls, on awkward tables, and through its link."""

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.core.errors import InputError
from eigenlens.core.parameters import Number
from eigenlens.data.builtin import BUILTINS
from eigenlens.lessons.course import LESSONS, exhibit, outline
from eigenlens.lessons.made_up import made_up_source
from support.lessons import STEPS, TABLES, Shown, recipe_for, step_of

RANDOM = np.random.default_rng(0)


def table(rows, columns, **more):
    values = RANDOM.normal(size=(rows, 2)) @ RANDOM.normal(size=(2, columns)) + RANDOM.normal(
        size=(rows, columns)
    )
    return pd.DataFrame(values, columns=[f"<b>m{at}</b>" for at in range(columns)]).assign(**more)


AWKWARD = {
    "tiny": table(4, 2),
    "wide": table(12, 300, kind=list("abc") * 4),
    "messy": table(60, 4, flat=1.0, huge=RANDOM.normal(size=60) * 1e9, kind=["a", "b", None] * 20).mask(
        RANDOM.uniform(size=(60, 7)) < 0.02
    ),
}


def ends(lesson, number, source):
    recipe = recipe_for(source)
    known = recipe and outline(recipe, lambda progress: None, TABLES)
    controls = step_of(lesson, number).parameters(known)
    choices = {each.name: each.grid if isinstance(each, Number) else list(each.options) for each in controls}
    return [{name: values[end] for name, values in choices.items()} for end in (0, -1)]


def test_each_lesson_ends_with_its_one_question():
    for lesson in LESSONS.values():
        *steps, question = lesson.steps
        assert not any(step.answers for step in steps)
        assert 1 <= question.right <= len(question.answers) and question.seen and not question.any_table


@pytest.mark.parametrize(("lesson", "number"), STEPS)
def test_the_controls_change_the_figure(lesson, number):
    step = step_of(lesson, number)
    low, high = ends(lesson, number, step.dataset) if step.controls else ({}, {step.cells[0][0].name: 9})
    first, last = (Shown(lesson, number, **controls).exhibit for controls in (low, high))
    assert [panel.traces for panel in first.panels] != [panel.traces for panel in last.panels]
    assert all(np.isfinite(each.value) for shown in (first, last) for each in shown.measures.values())
    assert any(panel.secret for panel in first.panels) == bool(step.answers)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize(("lesson", "number"), [each for each in STEPS if step_of(*each).any_table])
def test_a_step_reruns_on_any_table_or_says_why_not(lesson, number, name):
    for controls in ends(lesson, number, AWKWARD[name]):
        try:
            shown = Shown(lesson, number, AWKWARD[name], **controls).exhibit
        except InputError:
            assert name == "tiny"
        else:
            assert all(np.isfinite(each.value) for each in shown.measures.values())
            assert "<b>" not in repr([(panel.traces, panel.x, panel.y) for panel in shown.panels])


def test_a_table_along_one_line_is_refused():
    with pytest.raises(InputError, match="only one direction"):
        Shown("pca-steps", 8, np.outer(RANDOM.normal(size=30), [1, 2, -3]))


def test_a_matrix_of_zeros_is_refused():
    with pytest.raises(InputError, match="Every cell is 0"):
        Shown("svd", 1, **{cell.name: 0 for row in step_of("svd", 1).cells for cell in row})


@pytest.mark.parametrize(
    "name", ["lesson:", "lesson:svd:0", "lesson:svd:1:x11", "lesson:svd:1:x11=1e9", "lesson:svd:4"]
)
def test_a_mangled_name_of_a_made_up_table_is_refused(name):
    with pytest.raises(InputError) as refusal:
        made_up_source(name, lambda task: exhibit(task.argument, lambda progress: None, TABLES))
    assert refusal.value.setting == "dataset"


def test_a_long_table_is_drawn_in_part_and_measured_in_full():
    long = table(5000, 3)
    shown = Shown("pca-steps", 1, long)
    assert len(shown.points(1)) == 2000 and "2,000 random rows" in shown.notes
    assert shown["correlation"] == pytest.approx(long.corr().iloc[0, 2])


@pytest.mark.parametrize(
    ("lesson", "number", "panel"),
    [("kernels", 2, 2), ("lda", 4, 2), ("eigenmaps", 5, 2), ("reading-tsne", 6, 2), ("pca-vs-tsne", 4, 4)],
)
def test_the_link_gives_the_same_picture(lesson, number, panel):
    shown = Shown(lesson, number)
    options, made_up = dict(shown.exhibit.link), shown.exhibit.table
    source = options.pop("dataset", step_of(lesson, number).dataset) or made_up.frame
    options |= {"scale": made_up.scale} if made_up else {}
    assert eigenlens.project(source, **options).coordinates.to_numpy() == pytest.approx(
        shown.points(panel), abs=1e-3
    )


@pytest.mark.parametrize("name", [name for name, builtin in BUILTINS.items() if builtin.options])
def test_a_toy_dataset_takes_size_and_noise(name):
    quiet, loud = (eigenlens.project(name, size=101, noise=noise) for noise in (0.01, 3))
    assert len(quiet.coordinates) == 101
    assert loud.spectrum.mean() - quiet.spectrum.mean() > 6


def test_size_applies_only_to_toy_datasets():
    with pytest.raises(InputError, match="“Size” does not apply to “iris”"):
        eigenlens.project("iris", size=100)
