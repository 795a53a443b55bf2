"""T² against Q, with their limits."""

from dataclasses import replace

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display import Axes
from eigenlens.analysis.rows import outlier_summary, outliers
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.analysis.rows.outliers import T2, Check, Q
from eigenlens.core.messages import text
from eigenlens.figures.projection.marks import Cloud, Guide
from eigenlens.figures.projection.new_rows import hollow
from eigenlens.figures.projection.points import Picture, row_name

MOST_NAMED = 20


def limits_chart(analysis: Analysis, cloud: Cloud) -> Picture | None:
    """The same points, at their T² and Q. None while those are still to come."""
    if outliers.refusal(analysis) or not (fitted := outliers.fitted_check(analysis)):
        return None
    new, later = new_rows_of(analysis), outliers.new_check(analysis)
    level = outlier_summary.spelled_level(analysis)
    checks: dict[str, Check] = {text("{level} limit", level=level): fitted}
    checks |= {text("{level}, new rows", level=level): later} if later else {}
    reach = 1.06 * np.max(
        [np.maximum((each.t2.max(), each.q.max()), each.limits) for each in checks.values()], 0
    )
    guides = [
        Guide(name, check.limits, np.where(reach, reach, 1), dash)
        for (name, check), dash in zip(checks.items(), ("dash", "dot"), strict=False)
    ]
    named = [
        (row_name(analysis.table, int(cloud.rows[at])), np.array([fitted.t2[at], fitted.q[at]]))
        for at in fitted.flagged[:MOST_NAMED]
    ]
    extras = replace(cloud.extras, guides=guides)
    notes = [outlier_summary.verdict(analysis, fitted), outlier_summary.about_model(analysis, fitted)]
    if new and later:
        places = np.column_stack([later.t2, later.q])
        extras = replace(extras, hollow=hollow(analysis, cloud, new, places))
        named += [(new.name(at), places[at]) for at in later.flagged[:MOST_NAMED]]
        notes.insert(0, outlier_summary.new_verdict(later))
    chart = replace(
        cloud,
        axes=(fitted.t2, fitted.q),
        titles=(str(T2), str(Q)),
        edges=None,
        one_scale=False,
        is_map=False,
        extras=replace(extras, named=() if extras.names else named),
    )
    return Picture(chart, Axes({}, ("t2", "q"), can_be_3d=False), (*notes, *(new.notes if new else ())))
