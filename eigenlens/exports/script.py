"""A script that gives the exported coordinates.

Its pandas and scikit-learn lines are tried as they are written. Where they give another result, or the method
has none, the script calls Eigenlens instead.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import NamedClusters, clusters_of
from eigenlens.analysis.compute import compute
from eigenlens.analysis.display_options import BY_CLUSTERS
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import SOURCE_LANGUAGE, message, text
from eigenlens.core.rows import format_rows
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.data.preprocessing.chosen_roles import as_bands, runs_of
from eigenlens.exports.formats import Export
from eigenlens.exports.script_table import can_carry, carried, is_at_hand, original, plainly_read
from eigenlens.exports.source_code import WIDTH, call, comment, format

# Past these sizes, trying scikit-learn's exact solvers would hold up the download.
MOST_ROWS_PAIRED, MOST_PRODUCTS = 2000, 5e8
TOLERANCE = 1e-6
_CARRIED = message("The script holds the table’s values, so take care whom you send it to.")

Sections = list[list[str]]


def script_file(analysis: Analysis) -> Export:
    clusters, checking = clusters_of(analysis), list(_checking(analysis))
    plain = None if clusters or checking else _with_scikit_learn(analysis)
    sections, carries = plain or _with_eigenlens(analysis)
    if clusters:
        sections.append(_clustering(clusters))
    sections[-1].append("print(coordinates)")
    sections.append(checking)
    imports = {line for lines in sections for line in lines if line.startswith(("from ", "import "))}
    parts = [
        comment(text("{method}, as Eigenlens computed it.", method=analysis.method.title)),
        sorted(imports, key=lambda line: (line.startswith("from"), line)),
        *([line for line in lines if line not in imports] for lines in sections),
    ]
    code = "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"
    private = carries and analysis.recipe.reading.source.kind != "builtin"
    return Export(code.encode(), (_CARRIED,) if private else ())


def _checking(analysis: Analysis) -> Iterator[str]:
    """The lines that find the outliers, and that place the rows of a second file."""
    level, new = analysis.display.level, new_rows_of(analysis)
    if outliers.in_use(analysis):
        yield from (f"outliers = projection.outliers(level={level})", "print(outliers[outliers.outlier])")
    if new and analysis.new_rows and analysis.new_rows.kind != "memory":
        yield f"new_rows = {format(new.file)}"
        yield from ["new_coordinates = projection.transform(new_rows)"] * (new.coordinates is not None)
        yield from (f"new_outliers = projection.outliers(new_rows, level={level})", "print(new_outliers)")


def _with_scikit_learn(analysis: Analysis) -> tuple[Sections, bool] | None:
    """The script, and whether it carries the table; None unless it is seen to give the same result."""
    method, steps, label = analysis.method, analysis.result.steps, analysis.result.plan.label
    code = method.code and method.code(Settings(analysis.settings, components=analysis.components))
    if not code or analysis.table.sparse or steps.code() is None or not _is_quick_to_try(analysis):
        return None
    supervised = "label" in compile(code, method.name, "exec").co_names
    frame = analysis.table.frame[[*steps.columns, *([label] if supervised else [])]]
    read = plainly_read(analysis, frame)
    if not read and not can_carry(analysis.recipe.reading, frame):
        return None
    reading, table = read or (carried(frame), frame)
    names: dict[str, object] = {"features": list(steps.columns)}
    names |= {"categorical": list(steps.categories)} if steps.categories else {}
    names |= {"ordered": dict(steps.orders)} if steps.orders else {}
    names |= {"label_column": label} if supervised else {}
    preparing = [*_preparation(analysis), *["label = table[label_column]"] * supervised]
    fitting = [*comment(method.title), *filter(None, code.split("\n"))]
    fitting += _mirroring(analysis.coordinates)
    # Users' text is handed over as values: none of it is in the code that runs here.
    if not _gives(analysis, [*preparing, *fitting], {"table": table.copy(deep=False), **names}):
        return None
    naming = [
        f"names = {format(list(analysis.names('component')))}",
        "coordinates = pd.DataFrame(coordinates, index=rows, columns=names)",
    ]
    reading = ["import numpy as np", "import pandas as pd", *comment(text("Read the table.")), *reading]
    preparing = [*comment(text("Prepare it.")), *_assignments(names, table), *preparing]
    return [reading, preparing, fitting, naming], not read


def _with_eigenlens(analysis: Analysis) -> tuple[Sections, bool]:
    recipe, plan, columns = analysis.recipe, analysis.result.plan, analysis.result.steps.columns
    options = {"method": recipe.method, **recipe.preparation, **_parameters(analysis)}
    options |= {"seed": recipe.seed} if recipe.seed else {}
    # A sparse table is too large to go along.
    own = [] if analysis.table.sparse else [*columns, *([plan.label] if plan.label else [])]
    frame = analysis.table.frame[own]
    dropped = ["features", "exclude"]
    if plan.kind in SQUARE:
        frame, dropped = frame.iloc[plan.rows], [*dropped, "omit"]
    if carries := bool(own) and not is_at_hand(recipe.reading) and can_carry(recipe.reading, frame):
        reading, given = [*comment(text("Read the table.")), *carried(frame)], ["table"]
        # Every guess about the table is spelled out, so that none is made anew.
        options = {name: value for name, value in options.items() if name not in dropped}
        options |= {"include": columns, "label": plan.label or "", "scale": plan.settings["scale"]}
        options |= {"totals": False, "kind": plan.kind, "missing_codes": ()}
        types = {
            **dict.fromkeys(analysis.result.steps.categories, "category"),
            **analysis.result.steps.orders,
        }
        options |= {"types": types} if types else {}
    else:
        reading, given = original(recipe.reading)
        options |= recipe.reading.options
        options |= {
            name: as_bands(analysis.table, options[name])
            for name in ("features", "exclude")
            if name in options
        }
    why = text("pandas and scikit-learn cannot be relied on to give this result, so Eigenlens computes it.")
    fitting = [
        "import eigenlens",
        *comment(why),
        call("projection = eigenlens.project", given, options),
        "coordinates = projection.coordinates",
    ]
    if analysis.language != SOURCE_LANGUAGE or analysis.display.component_names:
        fitting.append(f"coordinates.columns = {format(list(analysis.names('component')))}")
    return [reading, fitting], carries


def _clustering(clusters: NamedClusters) -> list[str]:
    options = {name: value for name, value in vars(clusters.found.used).items() if value is not None}
    options["names"] = [clusters.names[code] for code in clusters.merged[:-1]]
    return [
        *comment(text("Find the clusters. Those with the same name are merged.")),
        call("clusters = projection.clusters", [], options),
        "print(clusters.value_counts())",
        f"markers = projection.markers({format(BY_CLUSTERS)})",
        'print(markers.groupby("group", observed=True).head(3))',
    ]


def _parameters(analysis: Analysis) -> Settings:
    """The recipe's own, with more components where the axes show some beyond them."""
    recipe, count = analysis.recipe, analysis.components
    if count == analysis.result.reduction.components:
        return recipe.parameters
    wider = replace(recipe, parameters=Settings(recipe.parameters, components=count))
    found = compute(wider, analysis.on_progress, analysis.tables).reduction.coordinates[:, :count]
    if not _agree(found, analysis.coordinates):
        problem = message(
            "A script cannot repeat these axes. Set the components to {count}, and export again.", count=count
        )
        raise InputError(problem)
    return wider.parameters


def _is_quick_to_try(analysis: Analysis) -> bool:
    """A method without loadings compares every pair of rows."""
    rows, features = len(analysis.result.plan.rows), len(analysis.result.plan.features)
    paired = analysis.result.reduction.loadings is None
    return rows * features * min(rows, features) <= MOST_PRODUCTS and not (paired and rows > MOST_ROWS_PAIRED)


def _gives(analysis: Analysis, lines: Sequence[str], variables: dict[str, Any]) -> bool:
    variables |= {"np": np, "pd": pd}
    try:
        with warnings.catch_warnings(action="ignore"):
            exec("\n".join(lines), variables)
    except (ValueError, TypeError, ArithmeticError, RuntimeError):
        return False
    return _agree(variables["coordinates"], analysis.coordinates)


def _agree(found: Floats, wanted: Floats) -> bool:
    return found.shape == wanted.shape and bool((abs(found - wanted) <= TOLERANCE * abs(wanted).max()).all())


def _mirroring(coordinates: Floats) -> list[str]:
    rows, axes = abs(coordinates).argmax(axis=0), np.arange(coordinates.shape[1])
    return [
        *comment(text("An axis has no sign of its own. Point each as Eigenlens did, by its farthest row.")),
        f"farthest = coordinates[{format(rows.tolist())}, range({len(axes)})]",
        f"coordinates *= np.sign(farthest * {format(np.where(coordinates[rows, axes] < 0, -1, 1).tolist())})",
    ]


def _assignments(names: Mapping[str, Any], table: pd.DataFrame) -> list[str]:
    formatted = {name: format(value) for name, value in names.items()}
    others, runs = list(table.columns.drop(names["features"])), runs_of(table.columns, names["features"])
    if len(formatted["features"]) > 3 * WIDTH and len(others) < len(names["features"]):
        formatted["features"] = f"table.columns.drop({format(others)})" if others else "table.columns"
    spans = [f"*table.loc[:, {format(run[0])}:{format(run[-1])}]" for run in runs]
    if len(formatted["features"]) > WIDTH > len(spanned := f"[{', '.join(spans)}]"):
        formatted["features"] = spanned
    return [f"{name} = {value}" for name, value in formatted.items()]


def _preparation(analysis: Analysis) -> Iterator[str]:
    plan, steps = analysis.result.plan, analysis.result.steps
    complete = analysis.table.frame[list(steps.columns)].notna().all(axis=1).to_numpy()
    filled = not complete[plan.rows].all()
    left_out = (
        np.setdiff1d(np.arange(len(complete)), plan.rows)
        if filled or plan.kind in SQUARE
        else analysis.omitted
    )
    if len(left_out):
        spans = [[int(end) for end in span.split("-")] for span in format_rows(left_out).split(",")]
        places = ", ".join(f"{span[0] - 1}:{span[-1]}" for span in spans)
        yield f"table = table.iloc[np.delete(np.arange(len(table)), np.r_[{places}])]"
    if len(plan.rows) < len(complete) - len(left_out):
        yield "table = table.dropna(subset=features)"
    yield from steps.code() or ()
    yield "X, rows = X.to_numpy(), table.index"
