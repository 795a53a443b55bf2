"""R's .rds and .RData files. They are parsed as data, and nothing in them is run."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rdata import conversion, parser
from scipy import sparse
from scipy.spatial.distance import squareform

from eigenlens.core.settings import Settings
from eigenlens.data.inference.names import tidy_name
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.limits import check_shape, check_size
from eigenlens.data.readers.compression import decompressed_within_limit
from eigenlens.data.readers.file_types import chosen_sheet, reporting_damage
from eigenlens.data.readers.frames import shape_dataset, shape_matrix
from eigenlens.data.sources import as_matrix

Attributes = Mapping[str, Any]
Vector = NDArray[np.generic]
Expand = Callable[[parser.RObject], tuple[parser.RObjectInfo, object]]


@dataclass(frozen=True)
class _Dataset:
    frame: pd.DataFrame
    labels: dict[str, dict[float, str]] = field(default_factory=dict)
    is_matrix: bool = False


@dataclass(frozen=True)
class _Labelled:
    """A column that haven brought from SPSS or Stata."""

    values: pd.Series
    labels: dict[float, str]


def read_r(file: IO[bytes], name: str, options: Settings) -> Shaped:
    """The largest of its data frames and matrices, which may stand in a list."""
    with reporting_damage(name, "R"), warnings.catch_warnings(action="ignore"):
        content = decompressed_within_limit(file, name).read()
        parsed = parser.parse_data(content, altrep_constructor_dict=_bounded_sequences(name))
        found = dict(_tables(_objects(parsed, is_workspace=content.startswith(b"RD"))))
    sheets = sorted(found, key=lambda key: -found[key].frame.size)
    table = found[sheet := chosen_sheet(sheets, options, name)]
    # R's NA is a signalling NaN, of which NumPy warns in every sum.
    frame = table.frame.mask(table.frame.isna().to_numpy())
    shaped = (
        shape_matrix(frame, pd.DataFrame(), options) if table.is_matrix else shape_dataset(frame, options)
    )
    if not options.get("transpose"):
        shaped = replace(shaped, labels={**shaped.labels, **table.labels})
    return shaped.from_sheet(sheet, sheets, options) if sheet else shaped


def _bounded_sequences(name: str) -> Mapping[bytes, Expand]:
    """R stores 1:n in a few bytes, whatever n is."""
    total = 0

    def bounded(key: bytes) -> Expand:
        def expand(state: parser.RObject) -> tuple[parser.RObjectInfo, object]:
            nonlocal total
            check_size(total := total + 8 * int(state.value[0]), name, unpacked=True)
            return parser.DEFAULT_ALTREP_MAP[key](state)

        return expand

    return {
        **parser.DEFAULT_ALTREP_MAP,
        **{key: bounded(key) for key in (b"compact_intseq", b"compact_realseq")},
    }


def _objects(parsed: parser.RData, is_workspace: bool) -> Iterator[tuple[str, object]]:
    converter = conversion.SimpleConverter(_CLASSES, default_encoding=parsed.extra.encoding or "utf-8")
    if not is_workspace:
        yield "", converter.convert(parsed.object)
    link = parsed.object
    while is_workspace and link.tag is not None:
        # A workspace also holds models and functions, which need not be understood.
        with suppress(NotImplementedError, AssertionError, TypeError, LookupError, RecursionError):
            yield str(converter.convert(link.tag)), converter.convert(link.value[0])
        link = link.value[1]


def _tables(objects: Iterator[tuple[str, object]]) -> Iterator[tuple[str, _Dataset]]:
    for name, value in objects:
        parts = (
            {f"{name}${key}".lstrip("$"): each for key, each in value.items()}
            if type(value) is dict
            else {name: value}
        )
        for key, part in parts.items():
            if isinstance(part, _Dataset):
                yield key, part
            elif getattr(part, "ndim", 0) == 2:
                yield key, _Dataset(_matrix(part), is_matrix=True)


def _matrix(array: object) -> pd.DataFrame:
    """rdata gives one with names as xarray's."""
    if hasattr(array, "to_pandas"):
        return array.to_pandas().rename_axis(index=None, columns=None)
    return pd.DataFrame(array)


def _data_frame(columns: Mapping[str, Any], attributes: Attributes) -> _Dataset:
    parts, labels = [], {}
    for name, values in columns.items():
        if isinstance(values, _Labelled):
            values, labels[tidy_name(name)] = values.values, values.labels
        if isinstance(values, _Dataset) or getattr(values, "ndim", 1) == 2:
            part = values.frame if isinstance(values, _Dataset) else _matrix(values)
            part = part.rename(
                columns=lambda at, name=name: f"{name} {at + 1}" if isinstance(at, int) else at
            )
        else:
            part = pd.Series(values.values if hasattr(values, "coords") else values, name=str(name))
        parts.append(part.reset_index(drop=True))
    frame, rows = pd.concat(parts, axis=1) if parts else pd.DataFrame(), attributes["row.names"]
    named = rows.dtype.kind in "UO" and rows.tolist() != list(map(str, range(1, len(frame) + 1)))
    return _Dataset(frame.set_axis(pd.Index(rows, dtype="str")) if named else frame, labels)


def _factor(codes: Vector, attributes: Attributes) -> pd.Categorical:
    merged, levels = pd.factorize(pd.Series(attributes["levels"]))
    places = pd.Series(getattr(codes, "values", codes)).fillna(0).to_numpy(int).clip(min=0)
    return pd.Categorical.from_codes(np.append(-1, merged)[places], levels, "ordered" in attributes["class"])


def _labelled(values: Vector, attributes: Attributes) -> _Labelled | Vector:
    if values.dtype.kind not in "fi" or not hasattr(labels := attributes.get("labels", ()), "to_series"):
        return values
    column, missing = pd.Series(values, dtype=float), attributes.get("na_values", ())
    names = {
        float(code): str(label) for label, code in labels.to_series().dropna().items() if code not in missing
    }
    return _Labelled(
        column.mask(column.isin(missing) | column.between(*attributes.get("na_range", (1, 0)))), names
    )


def _dist(values: Vector, attributes: Attributes) -> pd.DataFrame:
    check_shape(*[math.isqrt(2 * len(values)) + 1] * 2)
    square = squareform(np.asarray(values, float), checks=False)
    names = pd.Index(attributes.get("Labels", range(1, len(square) + 1))).astype("str")
    return pd.DataFrame(square, names, names)


def _sparse(matrix: SimpleNamespace, attributes: Attributes) -> pd.DataFrame:
    values = as_matrix(sparse.csc_array((matrix.x, matrix.i, matrix.p), tuple(matrix.Dim)))
    names = matrix.Dimnames
    return pd.DataFrame(values, *(names.values() if isinstance(names, Mapping) else names), copy=False)


def _times(unit: str) -> Callable[[Vector, Attributes], pd.Series]:
    return lambda values, _: pd.to_datetime(pd.Series(values, dtype=float), unit=unit, errors="coerce")


_CLASSES: Mapping[str | bytes, Any] = {
    "data.frame": _data_frame,
    "factor": _factor,
    "haven_labelled": _labelled,
    "dist": _dist,
    "dgCMatrix": _sparse,
    "Date": _times("D"),
    "POSIXct": _times("s"),
}
