"""What is said of the outliers: their causes, the verdict, the sentences for a paper, and their table."""

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.analysis.rows.outliers import Check, fitted_check, in_use, new_check
from eigenlens.core.messages import Message, message, plural, text
from eigenlens.data.inference.prose import prose_columns, texts_in

OWN_MODEL = ("pca", "ipca", "ica", "mca", "famd")
"""Their components span the same space as those of a PCA of their prepared data."""


def causes(analysis: Analysis, check: Check, at: int) -> list[tuple[str, float]]:
    """The features that put a row where it is, each with its signed share. A spectrum has only its peak."""
    features, table = analysis.result.plan.features, analysis.table
    pairs = zip(check.features[at].tolist(), check.shares[at].tolist(), strict=True)
    found = [(table.title(features[feature]), share) for feature, share in pairs if share]
    return [
        each for each in found[: 1 if table.kind == "spectra" else None] if abs(each[1] / found[0][1]) > 0.2
    ]


def spelled_causes(analysis: Analysis, check: Check, at: int, *, short: bool = False) -> str:
    return ", ".join(
        f"{analysis.table.short_title(name) if short else name} {'↑' if share > 0 else '↓'}"
        for name, share in causes(analysis, check, at)
    )


def spelled_level(analysis: Analysis) -> str:
    return f"{100 * analysis.display.level:g}%"


def verdict(analysis: Analysis, check: Check) -> Message:
    count, level = len(check.q), analysis.display.level
    said = plural(
        "{count:,} of {all:,} rows is past a limit. Chance alone would put about {expected} there.",
        "{count:,} of {all:,} rows are past a limit. Chance alone would put about {expected} there.",
        len(check.flagged),
    )
    expected = count * (1 - level ** (1 + bool(check.limits.q)))
    if not len(check.flagged):
        return message("No row is past a limit.")
    return said.given(all=count, expected=f"{expected:,.0f}" if expected >= 1 else f"{expected:.1g}")


def new_verdict(check: Check) -> Message:
    by_t2, by_q = (check.ratios > 1).sum(axis=1).tolist()
    if not len(check.flagged):
        return plural(
            "The new row is within the limits.", "All {count:,} new rows are within the limits.", len(check.q)
        )
    return plural(
        "{count:,} of {all:,} new rows is past a limit: {q:,} by Q, {t2:,} by T².",
        "{count:,} of {all:,} new rows are past a limit: {q:,} by Q, {t2:,} by T².",
        len(check.flagged),
    ).given(all=len(check.q), q=by_q, t2=by_t2)


def about_model(analysis: Analysis, check: Check) -> Message:
    """Whose T² and Q these are."""
    plan, count = analysis.result.plan, check.components
    if plan.kind == "distances":
        model = message("a classical scaling of the distances")
    elif analysis.method.name in OWN_MODEL and plan.settings.get("missing") != "pairwise":
        model = message("this {method}", method=analysis.method.title)
    elif coding := {"mca": "MCA", "famd": "FAMD"}.get(plan.preparation.get("coding", "")):
        model = message("an {method} of the same data", method=coding)
    else:
        model = message("a PCA of the same prepared data")
    said = plural(
        "T² and Q are of {model}, with {count} component.",
        "T² and Q are of {model}, with {count} components.",
        count,
        model=model,
    )
    return said if check.limits.q else message("{said} That leaves no residual, so Q is 0.", said=said)


def methods_sentences(analysis: Analysis) -> list[Message]:
    if not in_use(analysis) or not (fitted := fitted_check(analysis)):
        return []
    screened = message(
        "Observations were screened by Hotelling’s T² and the squared residual Q, against {level} limits of "
        "{t2:.3g} and {q:.3g}."
    )
    said = [
        screened.given(level=spelled_level(analysis), **fitted.limits._asdict()),
        about_model(analysis, fitted),
    ]
    said.append(verdict(analysis, fitted))
    if new := new_check(analysis):
        placed = message(
            "Further observations, which took no part in the fit, were held to limits of {t2:.3g} "
            "(from the F distribution) and {q:.3g} (by cross-validation)."
        )
        said += [placed.given(**new.limits._asdict()), new_verdict(new)]
    return said


def outlier_table(analysis: Analysis, *, brief: bool = False) -> NotedFrame:
    """Every row, the furthest first. It is empty while the page still waits for them.

    A `brief` one is for a paper: only the rows past a limit, and not the limits themselves.
    """
    rows, table, new = analysis.result.plan.rows, analysis.table, new_rows_of(analysis)
    names, prose = table.row_labels(rows), prose_columns(table)[:1]
    sets = [(fitted_check(analysis), names, [text("fitted")] * len(rows), table.frame[prose].iloc[rows])]
    sets += [(new_check(analysis), new.frame.index, new.sets, new.frame)] if new else []
    # The dimensions of an embedding tell a reader nothing, and its text does.
    with_causes = not (brief and prose and table.kind == "vectors")
    frames, ratios = [], []
    for check, index, kinds, cells in sets:
        if check:
            past = check.outlier.tolist()
            ratios.append(check.ratios.max(axis=0))
            because = [spelled_causes(analysis, check, at) if each else "" for at, each in enumerate(past)]
            columns = [
                (text("Set"), kinds, new),
                (text("× limit"), ratios[-1], True),
                ("T²", check.t2, True),
                ("Q", check.q, True),
                (text("Outlier"), np.where(past, text("yes"), text("no")), not brief),
                (text("Text"), prose and texts_in(table, cells), prose),
                (text("Because of"), because, with_causes),
                (text("T² limit"), check.limits.t2, not brief),
                (text("Q limit"), check.limits.q, not brief),
            ]
            frames.append(pd.DataFrame({title: values for title, values, shown in columns if shown}, index))
    if not frames:
        return NotedFrame()
    ratio = np.concatenate(ratios)
    listed = np.argsort(-ratio, kind="stable")[: (ratio > 1).sum() if brief else None]
    whole = pd.concat(frames).iloc[listed].rename_axis(names.name or text("Row"))
    return NotedFrame(whole, prose=text("Text") if prose else None)
