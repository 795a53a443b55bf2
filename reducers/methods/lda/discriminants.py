"""From a labelled table to discriminants, with a check that their separation is real."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.method import SPARE_COMPONENTS, Problem
from eigenlens.core.result import Progress, Reduction, Spectrum, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared, SparsePrepared
from eigenlens.reducers.estimators.lda.model import Discriminants, Spread, discriminants, spread_of
from eigenlens.reducers.estimators.lda.validation import fold_count, in_folds, leave_one_out
from eigenlens.reducers.methods.components import available_components
from eigenlens.reducers.methods.lda.groups import Groups, groups_of
from eigenlens.reducers.methods.via import usual_count
from eigenlens.reducers.numerics.axes import check_squares
from eigenlens.reducers.numerics.linear import LinearMap

OVERSTATED = 0.15
ROWS_PER_COMPONENT = 3


@dataclass(frozen=True)
class Accuracy:
    seen: float
    unseen: float
    chance: float
    how: Message


def most_components(data: Prepared, settings: Settings) -> int:
    features = int(settings.get("via_components") or len(data.features))
    try:
        return min(groups_of(data).count - 1, features)
    except InputError:
        return features  # `run` says what is wrong with the label, once the page has its plan


def default_reduction(data: Prepared, settings: Settings) -> int | None:
    """With nearly as many components as rows LDA fits noise, and shrinking the whole table does better."""
    usual = usual_count(data, settings)
    labelled = len(data.rows) if data.groups is None else int((data.groups >= 0).sum())
    if usual is None or usual <= (most := max(2, labelled // ROWS_PER_COMPONENT)):
        return usual
    return most if settings.get("via") == "pca" or isinstance(data, SparsePrepared) else None


def default_shrinkage(data: Prepared) -> float:
    """None, as in R, unless there are more features than the rows can determine."""
    try:
        groups = groups_of(data)
    except InputError:
        return 0.0
    if len(data.features) <= len(groups.rows) - groups.count:
        return 0.0
    spread = spread_of(groups.of(data.values), groups.codes)
    return spread.fitting_shrinkage() if spread.varying > spread.freedom else 0.0


def run(problem: Problem) -> Reduction:
    groups = groups_of(problem.data)
    spread = spread_of(groups.of(problem.data.values), groups.codes)
    check_squares(spread.squares)
    problem.report(Progress(message("Finding the axes")))
    model, shrinkage, notes = _fit(problem, spread)
    if not len(model.eigenvalues):
        refusal = message(
            "LDA finds no direction in which the groups of “{label}” differ. Choose another label, "
            "or raise the shrinkage.",
            label=problem.data.label,
        )
        raise InputError(refusal, "label")
    kept, shortage = available_components(problem, len(model.eigenvalues))
    scores, shown = model.place(problem.data.values), slice(max(kept, SPARE_COMPONENTS))
    place = LinearMap(model.place.mean, model.place.weights[:, shown])
    accuracy = _accuracy(problem, groups, spread, model, shrinkage, scores)
    shares = model.eigenvalues / model.eigenvalues.sum()
    return Reduction(
        coordinates=np.ascontiguousarray(scores[:, shown]),
        kept=kept,
        summary=message(
            "In cross-validation, LDA puts {accuracy:.1%} of the rows in the right group; "
            "always guessing the largest group would get {chance:.1%}.",
            accuracy=accuracy.unseen,
            chance=accuracy.chance,
        ),
        axis_shares=shares[shown],
        spectrum=Spectrum(
            title=message("Eigenvalue"),
            values=model.eigenvalues,
            shares=shares,
            shares_title=message("Cumulative separation"),
        ),
        loadings=place.weights,
        statistics={**_accuracy_statistics(accuracy), **_model_statistics(spread, model, shrinkage, shown)},
        notes=(*groups.notes, *notes, *shortage, *_doubts(accuracy, len(groups.rows))),
        transform=place,
    )


def _fit(problem: Problem, spread: Spread) -> tuple[Discriminants, float, list[Message]]:
    shrinkage, chosen = problem.settings["shrinkage"], "shrinkage" in problem.given
    model, notes = discriminants(spread, shrinkage), []
    if model.ignores_separation and not chosen:
        shrinkage = spread.fitting_shrinkage()
        model = discriminants(spread, shrinkage)
    if shrinkage and not chosen:
        notes.append(
            message(
                "Some features, or combinations of them, do not vary within the groups, as happens with "
                "more features than rows. A shrinkage of {shrinkage:g} was applied to steady the axes.",
                shrinkage=shrinkage,
            )
        )
    elif model.ignores_separation:
        notes.append(
            message(
                "Without shrinkage, LDA ignores the directions that do not vary within the groups, though "
                "the groups differ along them. Try a shrinkage of {shrinkage:g}.",
                shrinkage=spread.fitting_shrinkage(),
            )
        )
    elif not shrinkage and model.sphering.shape[1] < spread.varying:
        notes.append(
            message(
                "Some features follow exactly from others. They share their loadings, "
                "and the picture is unchanged."
            )
        )
    return model, shrinkage, notes


def _accuracy(
    problem: Problem, groups: Groups, spread: Spread, model: Discriminants, shrinkage: float, scores: Floats
) -> Accuracy:
    if not shrinkage and model.sphering.shape[1] < spread.freedom - 1:
        guesses = leave_one_out(spread, model, groups.codes, problem.report)
        how = message("Each row is classified by a model fitted without it, on all the discriminants.")
    else:
        values = groups.of(problem.data.values)
        guesses = in_folds(values, groups.codes, shrinkage, problem.seed, problem.report)
        how = message(
            "Each of {folds} folds is classified by a model fitted without it, on all the discriminants.",
            folds=fold_count(values),
        )
    seen = model.classify(groups.of(scores)) == groups.codes
    chance = spread.sizes.max() / len(guesses)
    return Accuracy(float(seen.mean()), float((guesses == groups.codes).mean()), float(chance), how)


def _doubts(accuracy: Accuracy, rows: int) -> Iterator[Message]:
    # Folds share their training rows, so luck reaches further than two binomial deviations.
    luck = 2.5 * np.sqrt(accuracy.chance * (1 - accuracy.chance) / rows)
    if accuracy.unseen <= accuracy.chance + luck and accuracy.unseen < 1:
        yield message(
            "The separation does not hold up: a cross-validated accuracy of {accuracy:.0%} is not clearly "
            "above the chance level of {chance:.0%}. Any gap between the groups here may be noise.",
            accuracy=accuracy.unseen,
            chance=accuracy.chance,
        )
    elif accuracy.seen - accuracy.unseen > OVERSTATED:
        yield message(
            "The picture overstates the separation: {seen:.0%} of these rows fall in the right group, "
            "but only {accuracy:.0%} do in cross-validation.",
            seen=accuracy.seen,
            accuracy=accuracy.unseen,
        )


def _accuracy_statistics(accuracy: Accuracy) -> dict[str, Statistic]:
    return {
        "cv_accuracy": Statistic(
            message("Cross-validated accuracy"), accuracy.unseen, accuracy.how, share=True
        ),
        "chance_accuracy": Statistic(
            message("Chance level"),
            accuracy.chance,
            message("The accuracy of always guessing the largest group."),
            share=True,
        ),
        "training_accuracy": Statistic(
            message("Training accuracy"),
            accuracy.seen,
            message("On the rows that the axes were fitted to, which flatters them."),
            share=True,
        ),
    }


def _model_statistics(
    spread: Spread, model: Discriminants, shrinkage: float, shown: slice
) -> dict[str, Statistic]:
    eigenvalues = model.eigenvalues[shown]
    if shrinkage:
        used = message("How far the correlations within groups were pulled towards zero.")
        return {"shrinkage": Statistic(message("Shrinkage"), shrinkage, used)}
    return {
        "wilks_lambda": Statistic(
            message("Wilks’ lambda"),
            float((1 / (1 + model.eigenvalues)).prod()),
            message("From 0, for groups wholly apart, to 1, for groups with the same mean."),
        ),
        "canonical_correlations": Statistic(
            message("Canonical correlation"),
            np.sqrt(eigenvalues / (1 + eigenvalues)),
            message("How closely each axis follows the groups, from 0 to 1."),
            ("component",),
        ),
        "singular_values": Statistic(
            message("Singular value"),
            np.sqrt(eigenvalues * spread.freedom / (len(spread.sizes) - 1)),
            message("The deviation between groups over that within them, on each axis."),
            ("component",),
        ),
    }
