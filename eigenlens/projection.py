"""A result as Python is given it: labelled tables, and the questions that can be asked of it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import IN_NO_CLUSTER, clusters_of, with_names
from eigenlens.analysis.clusters.options import CLUSTERING
from eigenlens.analysis.clusters.summary import cluster_notes, cluster_table
from eigenlens.analysis.display_options import REBUILD
from eigenlens.analysis.follow_ups import rebuild_counts
from eigenlens.analysis.groups import given_groups
from eigenlens.analysis.groups.marker_tables import python_table
from eigenlens.analysis.rows.new_rows import placing, require_features
from eigenlens.analysis.rows.outlier_summary import about_model
from eigenlens.analysis.rows.outliers import check_values, contributions
from eigenlens.analysis.supplementary import associations
from eigenlens.core.errors import InputError
from eigenlens.core.files import destination
from eigenlens.core.messages import Message, message, paragraph
from eigenlens.core.notes import said
from eigenlens.core.result import ignore_progress
from eigenlens.core.table import Floats
from eigenlens.data.new_rows import read_new_rows
from eigenlens.data.sources import as_source
from eigenlens.exports.formats import Image, format_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Projection:
    """A result, as labelled tables. Each attribute is the caller's own copy."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._result, self._reduction = analysis, analysis.result, analysis.result.reduction
        self._method = analysis.method
        # Taken now, while the source is as it was.
        self._table, self._problem = analysis.table, analysis.problem
        self._saved_clustering = analysis.display.clustering
        self._later_notes: dict[Message, None] = {}

    def __repr__(self) -> str:
        size = f"{len(self._result.plan.rows):,} rows × {len(self.features):,} features"
        return f"<{self._method.title} of {size}: {self._reduction.summary}>"

    @cached_property
    def coordinates(self) -> pd.DataFrame:
        """A row for each observation used and a column for each component."""
        return self._analysis.labelled(self._reduction.coordinates, ("row", "component"))

    @property
    def kind(self) -> str:
        return self._result.plan.kind

    @property
    def method(self) -> str:
        return self._result.method

    @property
    def features(self) -> list[str]:
        return list(self._result.plan.features)

    @property
    def label(self) -> str | None:
        return self._result.plan.label

    @property
    def spectrum(self) -> Floats | None:
        """The scree chart's values, reaching past the components."""
        spectrum = self._reduction.spectrum
        return spectrum.values.copy() if spectrum else None

    @property
    def variance_ratio(self) -> Floats | None:
        """The spectrum as shares of the total, where that has a meaning."""
        spectrum = self._reduction.spectrum
        return spectrum.shares.copy() if spectrum and spectrum.shares is not None else None

    @cached_property
    def loadings(self) -> pd.DataFrame | None:
        loadings = self._reduction.loadings
        return None if loadings is None else self._analysis.labelled(loadings, ("feature", "component"))

    @cached_property
    def categories(self) -> pd.DataFrame | None:
        """Of MCA, CA and FAMD: each category's principal coordinates."""
        found = self._analysis.categories
        return None if found is None else self._analysis.labelled(found.value, found.dimensions).dropna()

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """The method's own figures. The costly ones are computed on this first look."""
        found = self._analysis.statistics
        return {name: self._analysis.labelled(each.value, each.dimensions) for name, each in found.items()}

    @property
    def notes(self) -> list[str]:
        """Sentences on everything dropped, filled, guessed or approximated. Warnings come first."""
        return said((*self._result.notes, *self._later_notes, *cluster_notes(self._analysis)))

    @property
    def groups(self) -> dict[str, pd.Index]:
        """The rows of each group that was named on the page, if this is a saved analysis."""
        return {name: self._table.frame.index[rows] for name, rows in self._analysis.groups.items()}

    def clusters(
        self,
        algorithm: str | None = None,
        count: int | None = None,
        resolution: float | None = None,
        *,
        smallest: int | None = None,
        names: Iterable[str | None] | Mapping[int, str] | None = None,
    ) -> pd.Series:
        """The name of each row's cluster, found in the data: by "leiden", "kmeans", "ward" or "hdbscan".

        What is left out is picked to suit the table, or is the saved analysis's. `resolution` is Leiden's,
        and `smallest` is HDBSCAN's least size. `names` go in order or by number; two of one name are merged.
        From now on they are the column "@clusters" of figures and files, and `notes` says how they hold.
        """
        asked: tuple[object, ...] = (algorithm, count, resolution, smallest)
        if self._saved_clustering and all(each is None for each in asked):
            asked = astuple(self._saved_clustering)
        options = {each.name: value for each, value in zip(CLUSTERING, asked, strict=True)}
        analysis = self._analysis.as_seen(options | {"clusters": "auto" if asked[0] is None else asked[0]})
        analysis = analysis if names is None else with_names(analysis, names)
        clusters = clusters_of(analysis)
        assert clusters
        found = pd.Series(clusters.values, analysis.names("row"), name="cluster")
        if found.hasnans:
            found = found.cat.add_categories(rest := str(IN_NO_CLUSTER)).fillna(rest)
        # Only the Series itself can tell `permanova` where it came from, once its user has renamed it.
        self._analysis, found.attrs["derived"] = analysis, True
        return found

    def cluster_quality(self) -> pd.DataFrame:
        """Of the clusters last found, or else the usual ones: `rows`, `silhouette` and `stability`."""
        if not self._analysis.display.clustering:
            self.clusters()
        clusters = clusters_of(self._analysis)
        assert clusters
        table = cluster_table(self._analysis, clusters)
        return table.set_axis(["rows", "silhouette", "stability"], axis=1).rename_axis("cluster")

    def reconstruct(self, k: int) -> pd.DataFrame:
        """The table rebuilt from `k` components, in its original units."""
        if self._reduction.reconstruct is None:
            raise InputError(
                message("{method} cannot rebuild the table. Try PCA.", method=self._method.title)
            )
        count = replace(REBUILD, label=message("k"), maximum=rebuild_counts(self._analysis)[1]).parse(k)
        rebuilt = self._reduction.reconstruct(self._problem.data.values, int(count))
        return self._analysis.labelled(self._result.steps.undo(rebuilt), ("row", "feature"))

    def transform(self, rows: object) -> pd.DataFrame:
        """New rows, prepared as the table was and placed in the same projection. They may be in a file."""
        place, (values, index) = placing(self._analysis), self._prepared([] if rows is None else rows)
        assert values is not None
        placed = place(values)[:, : self._reduction.components]
        return pd.DataFrame(placed, index=index, columns=self._analysis.names("component"))

    def outliers(self, rows: object = None, level: float = 0.99) -> pd.DataFrame:
        """Each row's `t2` and `q`, and whether it is an `outlier`: of the fitted rows, or of new `rows`.

        A share `level` of ordinary rows lie within each limit. `attrs` holds `t2_limit` and `q_limit`.
        """
        analysis, (values, index) = self._analysis.as_seen({"level": level}), self._prepared(rows)
        check = check_values(analysis, values)
        self._later_notes[about_model(analysis, check)] = None
        found = pd.DataFrame({"t2": check.t2, "q": check.q, "outlier": check.outlier}, index)
        found.attrs = {"t2_limit": check.limits.t2, "q_limit": check.limits.q}
        return found

    def contributions(self, rows: object = None, statistic: str = "q") -> pd.DataFrame:
        """Rows × features, with signs. Along a row their squares add up to its "q", or to its "t2"."""
        values, index = self._prepared(rows)
        return pd.DataFrame(contributions(self._analysis, values, statistic), index, self.features)

    def _prepared(self, rows: object) -> tuple[Floats | None, pd.Index | None]:
        """New rows as the method takes them, and their names. None stands for the fitted rows."""
        if rows is None:
            return None, self._analysis.names("row")
        require_features(self._analysis)
        if isinstance(rows, str | os.PathLike):
            new = read_new_rows(as_source(rows), self._analysis.recipe.reading, self._table)
            self._later_notes |= dict.fromkeys(new.said)
            rows = new.frame
        return self._result.steps.apply(rows), rows.index if isinstance(rows, pd.DataFrame) else None

    def markers(self, by: object = None) -> pd.DataFrame:
        """What marks each `group`: a row for each `feature`, category and telling word, the strongest first.

        `by` is a column, or each row's group, as from `clusters`; left out, the label. `effect` is Cohen's d
        against the rest. `inside` and `rest` are the two means, or for a category or a word the two shares.
        """
        return python_table(self._analysis, by)

    def associations(self) -> pd.DataFrame:
        """The columns that are no features × the components: r² for a number, and η² for a category."""
        return associations.associations(self._analysis)

    def supplementary(self) -> pd.DataFrame:
        """Where those columns are drawn: the tip of each number's arrow, and the centre of each category."""
        return associations.places(self._analysis)

    def permanova(self, by: object = None) -> dict[str, float]:
        """`r2`, `f` and `p_value` of vegan's adonis2, by the method's distance. `by` is as for `markers`.

        The p-value is NaN for clusters and named groups, which were found in these same data.
        """
        grouping = given_groups.given_grouping(self._analysis, by)
        derived = isinstance(by, pd.Series) and bool(by.attrs.get("derived"))
        found = self._analysis.worked_out(given_groups.permanova_task(self._analysis, grouping, derived))
        self._later_notes |= dict.fromkeys(given_groups.permanova_caveats(self._analysis, found))
        return {"r2": found.r2, "f": found.f, "p_value": found.p_value}

    def disagreements(self, by: object = None) -> pd.DataFrame:
        """The rows whose `label` is not their neighbours', with the `neighbors_label` and its `share`."""
        grouping = given_groups.given_grouping(self._analysis, by)
        found = self._analysis.worked_out(given_groups.disagreements_task(self._analysis, grouping))
        self._later_notes |= dict.fromkeys(given_groups.disagreements_caveats(found, grouping))
        own, likelier = grouping.values[grouping.codes[found.rows]], grouping.values[found.likelier]
        columns = {"label": own, "neighbors_label": likelier, "share": found.shares}
        return pd.DataFrame(columns, self._analysis.names("row")[found.rows])

    def quality(self) -> dict[str, float]:
        """`neighbors_kept`, `trustworthiness`, `continuity` and `distance_correlation`, each 1 at best.

        Those of a large table are estimated from some of its rows, which `notes` then says.
        """
        quality = self._analysis.quality
        self._later_notes |= dict.fromkeys(quality.notes)
        return dict(quality.scores)

    def check_structure(self) -> Structure:
        """Is the picture's structure real? Runs the same recipe on shuffled copies of the table."""
        from eigenlens.analysis.scores.reruns import check_structure

        analysis = self._analysis
        verdict = check_structure(analysis.recipe, self._result, ignore_progress, analysis.tables)
        said = message("{label}: {value}", label=verdict.headline, value=paragraph(verdict.sentences))
        return Structure(verdict.found, str(said))

    def script(self) -> str:
        """Code that leaves this result in `coordinates`: scikit-learn's, where that gives the same."""
        from eigenlens.exports.script import script_file

        return script_file(self._analysis).content.decode()

    def methods_paragraph(self) -> str:
        """What was done, in words for a paper."""
        from eigenlens.exports.description import methods_paragraph

        return methods_paragraph(self._analysis)

    def figure(self, name: str = "projection", **display: object) -> Figure:
        """A Plotly figure: "projection", "scree", "cumulative", "outliers" or Ward's "dendrogram".

        Spectra also have "spectra", "loadings" and "contributions".

        `display` takes the page's choices, such as `color="island"`, `x=2, y=3`, `dims=3` or `ellipses=True`.
        """
        from eigenlens.exports.plotly_figure import offline_figure

        seen = self._analysis.as_seen(display, drawn=name == "projection")
        return offline_figure(seen, name)

    def save(
        self,
        path: str | os.PathLike[str],
        figure: str = "projection",
        *,
        width: int | None = None,
        height: int | None = None,
        **display: object,
    ) -> None:
        """Writes the format that the name ends in, such as .csv, .xlsx, .docx, .svg, .py or .eigenlens.

        The other arguments choose an image's figure, its size in pixels and its look, as for `figure`.
        Every format holds the axes that `x`, `y`, `z` and `dims` name.
        """
        name, sources = os.fspath(path), self._analysis.recipe.reading.sources
        with destination(name, [str(each.path) for each in sources if each.path]) as unfinished:
            form = format_of(name)
            written = form.write(
                self._analysis.as_seen(display, drawn=form.draws), Image(figure, width, height)
            )
            unfinished.write_bytes(written.content)
        self._later_notes |= dict.fromkeys(written.caption)
        for note in written.notes:
            warnings.warn(str(note), stacklevel=2)

    def _repr_mimebundle_(self, **wishes: object) -> dict[str, object]:
        from eigenlens.exports.plotly_figure import for_notebook

        return for_notebook(self._analysis.as_seen({}, drawn=True))


class Structure(NamedTuple):
    found: bool
    explanation: str
