"""The scores of Explore's picture. They follow it, and never hold it up."""

from collections.abc import Sequence

from eigenlens.callbacks.context import Update
from eigenlens.core.messages import message
from eigenlens.figures.shepard import shepard
from eigenlens.layouts.explore import scores
from eigenlens.layouts.explore.scores import SHEPARD
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import UrlState

ERROR_EXPLAINED = message(
    "A point’s error is 0 when it keeps its nearest neighbours, and about 0.5 when it lies as if at random."
)


def show_quality(state: UrlState, update: Update, job: Job | None, components: Sequence[int] = ()) -> None:
    """`components` are the indices of those on the axes. Without a job, the section stands empty."""
    with_shepard = SHEPARD.parse(state.values.get(SHEPARD.name, False))
    found = (job.error.message if job.error else job.result) if job else None
    names = state.method.axis_names(max(components, default=0) + 1)
    update.panes["quality"] = scores.scores(state, [names[at] for at in components], found, with_shepard)
    update.panes["shepard-about"] = str(SHEPARD.help) if with_shepard else None
    update.figures["shepard"] = shepard(job.result.shepard) if with_shepard and job and job.result else None
