"""The scores of Explore's picture. They follow it, and never hold it up."""

from collections.abc import Sequence

from eigenlens.analysis.scoring import as_shown, compute_quality
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext, Scene
from eigenlens.core.messages import message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.figures.shepard import shepard
from eigenlens.layouts.explore import scores
from eigenlens.layouts.explore.scores import SHEPARD

ERROR_EXPLAINED = message(
    "A point’s error is 0 when it keeps its nearest neighbours, and about 0.5 when it lies as if at random."
)


def show_quality(
    context: RequestContext,
    scene: Scene,
    recipe: Recipe,
    result: Result | None,
    components: Sequence[int] = (),
) -> None:
    """`components` are the indices of those on the axes. Without a result, the section stands empty."""
    state = context.state
    with_shepard = SHEPARD.parse(state.values.get(SHEPARD.name, False))
    job = context.later(Task(compute_quality, as_shown(recipe, result, components))) if result else None
    found = (job.error.message if job.error else job.result) if job else None
    names = state.method.axis_names(max(components, default=0) + 1)
    scene.panes["quality"] = scores.scores(state, [names[at] for at in components], found, with_shepard)
    scene.panes["shepard-about"] = SHEPARD.help if with_shepard else None
    scene.figures["shepard"] = shepard(job.result.shepard) if with_shepard and job and job.result else None
