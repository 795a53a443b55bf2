"""What was done, in words: the settings, the figures, and a paragraph for a paper's methods section."""

from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.summary import cluster_sentences
from eigenlens.analysis.groups import given_group_tables
from eigenlens.analysis.recipes import SEED
from eigenlens.analysis.rows import outlier_summary
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.analysis.supplementary import association_tables
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Listing, Message, listing, message, paragraph, plural, text
from eigenlens.core.notes import is_about
from eigenlens.core.parameters import Choice, Parameter, Switch
from eigenlens.core.result import Statistic
from eigenlens.data.options import PREPARATION, READING
from eigenlens.data.preprocessing.chosen_roles import band_of, runs_of
from eigenlens.figures.common import statistic_text
from eigenlens.reducers.numerics.metrics import METRICS


def title_of(analysis: Analysis) -> str:
    return text("{method} of {name}", method=analysis.method.title, name=analysis.recipe.reading.source.name)


def settings_of(analysis: Analysis) -> list[tuple[str, str]]:
    recipe, plan, method = analysis.recipe, analysis.result.plan, analysis.method
    size = text("{used:,} of {all:,}", used=len(plan.rows), all=len(analysis.table.frame))
    found = [(text("Data"), recipe.reading.source.name)]
    if recipe.reading.annotations:
        found.append((text("Annotations"), recipe.reading.annotations.name))
    if new := new_rows_of(analysis):
        found += [(text("New rows"), new.file)] if new.file else []
    found += _formatted(READING, dict(analysis.table.reading))
    found += [
        (text("Rows used"), size),
        (text("Features"), str(listing(dict.fromkeys(plan.columns), most=100))),
    ]
    chosen = {**recipe.preparation, **analysis.settings, "features": None}
    found += _formatted(PREPARATION, chosen)
    found.append((text("Method"), str(method.title)))
    found += _formatted((*method.parameters, SEED), chosen)
    if method.formula:
        found.append((text("Formula"), method.formula(analysis.settings)))
    return [*found, (text("Software"), f"Eigenlens {version('eigenlens')}")]


def _formatted(parameters: tuple[Parameter, ...], values: dict[str, object]) -> Iterator[tuple[str, str]]:
    for parameter in parameters:
        if (value := values.get(parameter.name)) in (None, ()):
            continue
        if value == parameter.default and parameter in (*READING, *PREPARATION):
            continue
        if isinstance(parameter, Choice):
            yield str(parameter.label), str(parameter.options.get(str(value), value))
        elif isinstance(parameter, Switch):
            yield str(parameter.label), text("yes") if value else text("no")
        else:
            yield str(parameter.label), parameter.format(value)


def single_figures(analysis: Analysis) -> dict[str, Statistic]:
    """The method's statistics that are one number each."""
    return {name: each for name, each in analysis.statistics.items() if not each.dimensions}


def spelled_figure(statistic: Statistic) -> str:
    return statistic_text(statistic, statistic.value)


def shown_names(analysis: Analysis) -> Listing:
    return listing(analysis.names("component")[list(analysis.shown)])


def all_notes(analysis: Analysis) -> list[Message]:
    new = new_rows_of(analysis)
    return [*analysis.result.notes, *(new.notes if new else ()), *analysis.quality.notes]


def methods_paragraph(analysis: Analysis, *, with_notes: bool = True) -> str:
    method, reduction = analysis.method, analysis.result.reduction
    if method.sentence:
        done = method.sentence(analysis.settings)
    else:
        done = message("The observations were projected by {method}.", method=method.title)
    sentences = list(_preparation(analysis))
    if any(is_about(note, "pairwise") for note in reduction.notes):
        sentences.append(
            message(
                "Correlations were of pairwise complete observations, and the imputed data gave the scores."
            )
        )
    sentences += [done, *_outcome(analysis), *_scores(analysis)]
    sentences += cluster_sentences(analysis)
    sentences += association_tables.methods_sentences(analysis)
    sentences += given_group_tables.methods_sentences(analysis)
    sentences += outlier_summary.methods_sentences(analysis)
    doubts = [note for note in reduction.notes if not is_about(note, "first reduction", "pairwise")]
    if doubts and with_notes:
        # What the method had to approximate or could not do belongs in a paper too.
        sentences.append(message("[To report or resolve: {notes}]", notes=paragraph(doubts)))
    sentences.append(message("The analysis was done in Eigenlens {version}.", version=version("eigenlens")))
    return paragraph(sentences)


def _preparation(analysis: Analysis) -> Iterator[Message]:
    plan, frame = analysis.result.plan, analysis.table.frame
    if plan.kind in SQUARE:
        of_distances = message("The data were the distances between {count:,} items.")
        of_correlations = message("The data were the correlations between {count:,} features.")
        yield (of_distances if plan.kind == "distances" else of_correlations).given(count=len(plan.rows))
        if count := len(frame) - len(plan.rows):
            yield message(
                "Of the matrix’s {all:,} rows, {count:,} had been set aside.", all=len(frame), count=count
            )
        return
    covered = message("The analysis covered {rows:,} observations of {features:,} features.")
    if analysis.categories and len(set(plan.columns)) < len(plan.features):
        covered = message(
            "The analysis covered {rows:,} observations of {columns:,} variables, "
            "with {count:,} categories in all.",
            columns=len(set(plan.columns)),
            count=int(np.isfinite(analysis.categories.value[:, 0]).sum()),
        )
    yield covered.given(rows=len(plan.rows), features=len(plan.features))
    if bands := _bands(analysis):
        yield message("The spectra were cropped to {bands}.", bands=listing(bands, most=20))
    if omitted := len(analysis.omitted):
        yield message(
            "Of the table’s {all:,} observations, {count:,} had been set aside.",
            all=len(frame),
            count=omitted,
        )
    if dropped := len(frame) - omitted - len(plan.rows):
        yield plural(
            "One further observation had been excluded for missing values.",
            "A further {count:,} observations had been excluded for missing values.",
            dropped,
        )
    yield from analysis.result.steps.sentences()


def _bands(analysis: Analysis) -> list[str]:
    """The stretches of the spectra that were used, unless that is all of them."""
    places, used = analysis.table.wavelengths, set(analysis.result.steps.columns)
    return [] if used >= places.keys() else [band_of(analysis.table, run) for run in runs_of(places, used)]


def _outcome(analysis: Analysis) -> Iterator[Message]:
    # A summary without a figure in it is advice on reading the picture.
    if analysis.result.reduction.axis_shares is not None:
        yield analysis.summary


def _scores(analysis: Analysis) -> Iterator[Message]:
    quality = analysis.quality
    yield message(
        "Judged on {neighbors} nearest neighbours ({metric} distance), the projection onto {names} had a "
        "trustworthiness of {trustworthiness:.3f} and a continuity of {continuity:.3f}.",
        neighbors=quality.neighbors,
        metric=METRICS[analysis.result.plan.metric],
        names=shown_names(analysis),
        **quality.scores,
    )
    yield from quality.notes
