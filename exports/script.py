"""A stand-alone script that repeats an analysis with pandas and scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eigenlens.core.messages import text
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.rows import spell_rows
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.datasets.saved import TABLE, is_saved, stores_index
from eigenlens.datasets.steps import FittedSteps
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.exports.script_reading import read_as
from eigenlens.exports.source_code import WIDTH, call, comment, spell

MOST_CELLS_WRITTEN_OUT = 100_000
_SCALED = {
    "standard": ["X = (X - X.mean()) / X.std().replace(0, 1)  # n − 1, as in R; StandardScaler divides by n"],
    "minmax": ["from sklearn.preprocessing import minmax_scale", "X[:] = minmax_scale(X)"],
    "robust": ["from sklearn.preprocessing import robust_scale", "X[:] = robust_scale(X)"],
}
_SIZES = {"cpm": "X.sum(axis=1) / 1e6", "unit": "np.sqrt((X**2).sum(axis=1))"}
_FROM_SCIKIT_LEARN = ("iris", "digits", "wine")


def script_file(analysis: Analysis) -> Export:
    return Export(script(analysis).encode())


def script(analysis: Analysis) -> str:
    steps, method, label = analysis.result.steps, analysis.method, analysis.result.plan.label
    assert isinstance(steps, FittedSteps)
    needed = [*steps.encoding.columns, *([label] if label else [])]
    code = method.code(analysis.settings) if method.code else _no_equal()
    sections = [
        [*comment(text("Read the table.")), *_reading(analysis, needed)],
        [*comment(text("Prepare it.")), *_preparation(analysis, steps)],
        [*comment(method.title), *filter(None, code.split("\n"))],
        [
            f"names = {spell(list(analysis.names('component')))}",
            "coordinates = pd.DataFrame(coordinates, index=rows, columns=names)",
            "print(coordinates)",
        ],
    ]
    imports = {line for lines in sections for line in lines if line.startswith(("from ", "import "))}
    imports |= {"import numpy as np", "import pandas as pd"}
    head = [
        *comment(
            text("{method}, as Eigenlens computed it. An axis may come out mirrored.", method=method.title)
        ),
        *comment(text("In Eigenlens itself it is one line:")),
        f"#   {_one_line(analysis)}",
    ]
    parts = [head, sorted(imports, key=lambda line: (line.startswith("from"), line))]
    parts += [[line for line in lines if line not in imports] for lines in sections]
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _no_equal() -> str:
    return f"raise NotImplementedError({spell(text('scikit-learn has no equal of this method.'))})"


def _one_line(analysis: Analysis) -> str:
    recipe = analysis.recipe
    options = {"method": recipe.method, **recipe.reading.options, **recipe.preparation, **recipe.parameters}
    options |= {"seed": recipe.seed} if recipe.seed else {}
    parts = [_argument(recipe.reading.source, "data")]
    parts += [
        f"annotations={_argument(each, 'annotations')}" for each in [recipe.reading.annotations] if each
    ]
    parts += [f"{name}={spell(value)}" for name, value in options.items()]
    line = ", ".join(parts).replace("[\n    ", "[").replace(",\n]", "]").replace("\n   ", "")
    return f"coordinates = eigenlens.project({line}).coordinates"


def _argument(source: Source, variable: str) -> str:
    return variable if source.kind == "memory" else spell(source.name)


def _reading(analysis: Analysis, needed: Sequence[str]) -> list[str]:
    reading, table = analysis.recipe.reading, analysis.table
    source, as_it_is = reading.source, not reading.options and not reading.annotations
    if as_it_is and source.kind == "builtin" and source.name in _FROM_SCIKIT_LEARN:
        label = next(name for name, role in table.roles.items() if role == "label")
        return [
            f"from sklearn.datasets import load_{source.name}",
            f'table = load_{source.name}(as_frame=True).frame.rename(columns={{"target": {spell(label)}}})',
        ]
    if as_it_is and is_saved(source):
        opened = f"zipfile.ZipFile({spell(source.name)}).open({spell(TABLE)})"
        names = ["table = table.set_index(table.columns[-1])"] * stores_index(table)
        return ["import zipfile", f"table = pd.read_parquet({opened})", *names]
    in_memory = any(each.kind == "memory" for each in reading.sources)
    small = len(table.frame) * len(needed) <= MOST_CELLS_WRITTEN_OUT
    if source.kind == "builtin" or is_saved(source) or (in_memory and small):
        return _written_out(table, needed)
    main = analysis.tables.read(replace(reading, annotations=None))
    joined = [name for name in needed if name not in main.roles]
    lines = comment(text("First set `data` to your table, and `annotations` if you gave any.")) * in_memory
    if not joined or not reading.annotations:
        return lines + read_as(source, main, needed).lines
    draft = read_as(source, main, [name for name in needed if name in main.roles])
    return lines + draft.lines + _joining(analysis, reading.annotations, main, joined)


def _written_out(table: Table, needed: Sequence[str]) -> list[str]:
    """A table that has no file travels in the script, on one line."""
    cells = table.frame[list(needed)].to_csv(lineterminator="\n")
    return [
        "import io",
        f"cells = {cells!r}",
        'table = pd.read_csv(io.StringIO(cells), index_col=0, keep_default_na=False, na_values=[""])',
    ]


def _joining(analysis: Analysis, source: Source, main: Table, joined: list[str]) -> list[str]:
    extra = analysis.tables.read(
        Reading(source, Settings(totals=False) if source.kind == "file" else Settings())
    )
    added = list(analysis.table.roles)[len(main.roles) :]
    columns = list(extra.roles)
    # The annotations lack only the column by which they were joined, and a repeated name is numbered.
    key = next(
        (old for old, new in zip(columns, [*added, ""], strict=False) if not new.startswith(old)), None
    )
    own_names = dict(zip(added, (name for name in columns if name != key), strict=True))
    second = read_as(source, extra, [own_names[name] for name in joined], "annotations")
    if second.frame is not None and key is not None:
        second.do("set_index", key)
    by = next((name for name in (extra.frame.index.name, *columns[:1]) if name in main.roles), None)
    names = "table.index" if main.named_rows else f"table[{spell(by)}]"
    return [
        *second.lines,
        "annotations.index = annotations.index.astype(str).str.strip()",
        "annotations = annotations[~annotations.index.duplicated()]",
        f"annotations = annotations.reindex({names}.astype(str).str.strip())",
        *(f"table[{spell(name)}] = annotations[{spell(own_names[name])}].array" for name in joined),
    ]


def _preparation(analysis: Analysis, steps: FittedSteps) -> Iterator[str]:
    plan, encoding, frame = analysis.result.plan, steps.encoding, analysis.table.frame
    used = set(encoding.columns)
    others = [name for name in frame.columns if name not in used]
    if len(spell(encoding.columns)) > 3 * WIDTH and len(others) < len(used):
        yield (
            call("features = table.columns.drop", others, errors="ignore")
            if others
            else "features = table.columns"
        )
    else:
        yield f"features = {spell(encoding.columns)}"
    if len(omitted := analysis.omitted):
        spans = [[int(end) for end in span.split("-")] for span in spell_rows(omitted).split(",")]
        places = ", ".join(f"{span[0] - 1}:{span[-1]}" for span in spans)
        yield f"table = table.iloc[np.delete(np.arange(len(table)), np.r_[{places}])]"
    if len(plan.rows) < len(frame) - len(omitted):
        how = "" if steps.medians is None else ', how="all"'
        yield f"table = table.dropna(subset=features{how})"
    yield "X = table[features]" + ("" if encoding.categories else ".astype(float)")
    if encoding.categories:
        yield f"for name in {spell(list(encoding.categories))}:"
        yield "    ones = pd.get_dummies(X[name], prefix=name, dtype=float)"
        yield "    ones.loc[X[name].isna().to_numpy()] = np.nan"
        yield "    X = pd.concat([X.drop(columns=name), ones], axis=1)"
        yield "X = X.astype(float)"
    if steps.medians is not None:
        yield "X = X.fillna(X.median())"
    if steps.normalize != "none":
        yield f"X = X.div(({_SIZES[steps.normalize]}).replace(0, 1), axis=0)"
    if steps.log:
        yield "X = np.log1p(X)"
    if steps.kept is not None:
        yield f"X = X[X.var().nlargest({len(steps.kept)}).index]"
    yield from _SCALED.get(plan.settings["scale"], [])
    yield "X, rows = X.to_numpy(), table.index"
    if plan.label:
        yield f"label = table[{spell(plan.label)}]"
