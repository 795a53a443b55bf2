"""How a script comes by its table: a call of pandas that is seen to give it, or the values themselves."""

import warnings
import zipfile

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.core.messages import text
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.options import SEPARATORS
from eigenlens.data.readers.archive import TABLE, is_saved, stores_index
from eigenlens.data.readers.file_types import open_source
from eigenlens.exports.source_code import call, comment, format

MOST_CELLS_CARRIED = 100_000
_FROM_SCIKIT_LEARN = ("iris", "digits", "wine")
_USUAL = {"sep": ",", "decimal": ".", "encoding": "utf-8", "skiprows": 0, "header": 0}

Read = tuple[list[str], pd.DataFrame]
"""Lines that set `table`, and what they set it to."""


def can_carry(reading: Reading, frame: pd.DataFrame) -> bool:
    """A pasted table is nowhere else, so it goes along whatever its size."""
    return frame.size <= MOST_CELLS_CARRIED or any(map(_is_pasted, reading.sources))


def is_at_hand(reading: Reading) -> bool:
    """A script can name all that the table came from."""
    return not any(each.kind == "memory" or _is_pasted(each) for each in reading.sources)


def _is_pasted(source: Source) -> bool:
    """A lesson makes its own table, which is nowhere else either."""
    return source.pasted or isinstance(source.data, Table)


def original(reading: Reading) -> tuple[list[str], list[str]]:
    """What its user must do first, and the arguments that give `eigenlens.project` the sources."""
    given = [_named(reading.source, "data")]
    given += [f"annotations={_named(reading.annotations, 'annotations')}"] if reading.annotations else []
    return [] if is_at_hand(reading) else _asking(), given


def _named(source: Source, variable: str) -> str:
    return variable if source.kind == "memory" else format(source.name)


def _asking() -> list[str]:
    return comment(text("First set `data` to your table, and `annotations` if you gave any."))


def carried(frame: pd.DataFrame) -> list[str]:
    """Every digit, in the same order in memory: both decide the rounding, which some methods magnify."""
    numbers = frame.select_dtypes("float")
    values = numbers.to_numpy(float)
    rows = ", ".join(f"[{', '.join(map(format, row))}]" for row in values.tolist())
    lines = [
        "import numpy as np",
        "import pandas as pd",
        f'numbers = np.array([{rows}], order="{"C" if values.flags.c_contiguous else "F"}")',
        f"table = pd.DataFrame(numbers, columns={_literal(numbers.columns)}, copy=False)",
    ]
    for name in frame.columns.drop(numbers.columns):
        groups = frame[name].astype("category")
        listed = f"pd.Categorical.from_codes({_literal(groups.cat.codes)}, {_literal(groups.cat.categories)})"
        listed += ".as_ordered()" * bool(groups.cat.ordered)
        lines.append(f"table.insert({frame.columns.get_loc(name)}, {format(name)}, {listed})")
    counted = frame.index.equals(pd.RangeIndex(len(frame)))
    return lines if counted else [*lines, f"table.index = {_literal(frame.index)}"]


def _literal(values: pd.Series | pd.Index) -> str:
    cells = (each if isinstance(each, int | float) else str(each) for each in values.tolist())
    return f"[{', '.join(map(format, cells))}]"


def plainly_read(analysis: Analysis, wanted: pd.DataFrame) -> Read | None:
    """None unless pandas finds the rows and columns of `wanted`, with the same values."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if not (read := _read(analysis, wanted)):
                return None
            lines, frame = read
            if analysis.table.reading.get("transpose"):
                lines.append('table = table.select_dtypes("number").T')
                frame = frame.select_dtypes("number").T
            if frame.columns.dtype.kind == "i" and frame.shape[1] == analysis.table.frame.shape[1]:
                frame.columns = analysis.table.frame.columns
                lines.append(f"table.columns = {format(list(frame.columns))}")
            return (lines, frame) if _is_same(frame[wanted.columns], wanted) else None
    except (ValueError, LookupError, TypeError):
        return None


def _read(analysis: Analysis, wanted: pd.DataFrame) -> Read | None:
    reading = analysis.recipe.reading
    source = reading.source
    if source.kind == "builtin" and source.name in _FROM_SCIKIT_LEARN:
        from sklearn import datasets

        loader, label = f"load_{source.name}", analysis.table.frame.columns[-1]
        line = f'table = {loader}(as_frame=True).frame.rename(columns={{"target": {format(label)}}})'
        frame = getattr(datasets, loader)(as_frame=True).frame.rename(columns={"target": label})
        return [f"from sklearn.datasets import {loader}", line], frame
    if source.kind == "memory" and not can_carry(reading, wanted):
        return [*_asking(), "table = pd.DataFrame(data)"], pd.DataFrame(source.data, copy=False)
    if source.path is None or _is_pasted(source):
        return None
    if is_saved(source):
        lines = [
            "import zipfile",
            f"table = pd.read_parquet(zipfile.ZipFile({format(source.name)}).open({format(TABLE)}))",
        ]
        with zipfile.ZipFile(source.path) as archive, archive.open(TABLE) as part:
            frame = pd.read_parquet(part)
        if stores_index(analysis.table):
            return [*lines, "table = table.set_index(table.columns[-1])"], frame.set_index(frame.columns[-1])
        return lines, frame
    with open_source(source) as (_, kind):
        if kind == "npy":
            return [f"table = pd.DataFrame(np.load({format(source.name)}))"], pd.DataFrame(
                np.load(source.path)
            )
        if kind == "parquet":
            return [f"table = pd.read_parquet({format(source.name)})"], pd.read_parquet(source.path)
        if kind != "text":
            return None
    options = _text_options(analysis.table.reading)
    # An upload is stored under another name than the one from which pandas would guess its compression.
    compression = "gzip" if source.name.lower().endswith(".gz") else None
    line = call("table = pd.read_csv", [format(source.name)], options)
    return [line], pd.read_csv(source.path, compression=compression, **options)


def _text_options(used: Settings) -> dict[str, object]:
    options = {
        "sep": r"\s+" if used["separator"] == "space" else SEPARATORS[used["separator"]],
        "decimal": "," if used["decimal"] == "comma" else ".",
        "encoding": used["encoding"],
        "skiprows": used["skip"],
        "header": 0 if used["header"] else None,
    }
    options = {name: value for name, value in options.items() if value != _USUAL[name]}
    return options | ({"index_col": 0} if used["row_names"] else {})


def _is_same(theirs: pd.DataFrame, ours: pd.DataFrame) -> bool:
    if theirs.shape != ours.shape or list(map(str, theirs.index)) != list(map(str, ours.index)):
        return False
    numeric = np.array([kind.kind == "f" for kind in ours.dtypes])
    numbers = (frame.loc[:, numeric].to_numpy(float) for frame in (theirs, ours))
    # Text only has to divide the rows into the same groups.
    return np.allclose(next(numbers), next(numbers), rtol=1e-12, atol=0, equal_nan=True) and all(
        np.array_equal(pd.factorize(theirs[name])[0], pd.factorize(ours[name])[0])
        for name in ours.columns[~numeric]
    )
