"""From what a user names as their data to a `Source`. Importing this costs little."""

import hashlib
import math
import os
import pickle
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias, TypeGuard
from weakref import WeakValueDictionary

import numpy as np
import xxhash
from numpy.typing import NDArray

from eigenlens.core import sparse
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Source
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.limits import check_size, check_sparse

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import sparray

_PART_OF_10X = re.compile(r"(.*?)(?:(matrix)\.mtx|(barcodes)\.tsv|(?:features|genes)\.tsv)(?:\.gz)?")
Matrix: TypeAlias = "pd.DataFrame | NDArray[np.generic]"
_snapshots = WeakValueDictionary[str, Matrix]()
"""By digest, so that all the projections of one table share one."""


def as_source(given: object) -> Source:
    """`given` is a built-in's name, a path (also of a 10x folder), a DataFrame or a matrix."""
    if isinstance(given, Source):
        return given
    if isinstance(given, str) and given in BUILTINS:
        return Source("builtin", given)
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        return _bundled(files, path.name) if (files := _10x_at(path)) else file_source(path)
    return _memory_source(given)


def parts_of_10x(names: Iterable[str]) -> list[str]:
    """Among these paths the matrix, barcodes and features of one 10x run; or nothing."""
    runs: dict[str, dict[str, str]] = {}
    for name in sorted(names):
        if (found := _PART_OF_10X.fullmatch(name)) and not name.startswith("__MACOSX"):
            runs.setdefault(found[1], {})[found[2] or found[3] or "features"] = name
    whole = [run for run in runs.values() if len(run) == 3]
    return [whole[0][part] for part in ("matrix", "barcodes", "features")] if len(whole) == 1 else []


def bundle(files: Mapping[str, Path], target: Path) -> None:
    """Several files as one zip archive, which is stored, hashed and sent as any file is."""
    check_size(sum(path.stat().st_size for path in files.values()), next(iter(files)))
    with zipfile.ZipFile(target, "w") as archive:
        for name, path in sorted(files.items()):
            # Without a date, the same files give the same archive.
            with (
                open_file(path, name) as file,
                archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as part,
            ):
                shutil.copyfileobj(file, part)


def _10x_at(path: Path) -> dict[str, Path]:
    """The three files, given their folder or their matrix."""
    found = _PART_OF_10X.fullmatch(path.name)
    try:
        folder, prefix = (path.parent, found[1]) if found and path.is_file() and found[2] else (path, "")
        names = [each.name for each in folder.iterdir() if each.name.startswith(prefix) and each.is_file()]
    except (OSError, ValueError):
        return {}
    return {name: folder / name for name in parts_of_10x(names)}


def _bundled(files: Mapping[str, Path], name: str) -> Source:
    with tempfile.TemporaryDirectory(dir=_bundles().name) as scratch:
        bundle(files, path := Path(scratch, "bundle"))
        source = file_source(path, name)
        return replace(source, path=path.replace(Path(_bundles().name, source.digest)))


@cache
def _bundles() -> "tempfile.TemporaryDirectory[str]":
    """It is removed when Python ends."""
    return tempfile.TemporaryDirectory(prefix="eigenlens-")


def file_source(path: Path, name: str | None = None) -> Source:
    """`name` is the file's name as its user knows it, where the path does not end in that."""
    source = unhashed_source(path, name)
    check_size(path.stat().st_size, source.name)
    with open_file(path, source.name) as file:
        digest = hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[call-overload]
    return Source("file", source.name, digest, source.path)


def unhashed_source(path: Path, name: str | None = None) -> Source:
    """A file of any size, for streaming. It has no digest, so it must never be a cache's key."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        problem = message(
            "There is no file “{name}”. Give the path of a table, or one of {builtins}.",
            name=name or str(path)[:300],
            builtins=listing(BUILTINS, most=20),
        )
        raise InputError(problem)
    return Source("file", name or path.name, path=path.resolve())


def open_file(path: Path, name: str) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        problem = message(
            "“{name}” cannot be opened. Check that it is still there, and that no other program locks it."
        )
        raise InputError(problem.given(name=name)) from error


def as_matrix(given: object) -> Matrix:
    """A DataFrame or a 2-D array, from anything that amounts to one."""
    import pandas as pd

    if isinstance(given, pd.DataFrame):
        return given
    if hasattr(given, "to_pandas"):
        return as_matrix(given.to_pandas())
    if hasattr(given, "toarray"):
        given = _dense(given)
    try:
        if isinstance(given, np.ma.MaskedArray):
            given = np.ma.filled(given.astype(float), np.nan)
        array = np.asarray(given)
        records = array.ndim == 1 and (array.dtype.names or (len(array) and isinstance(array[0], Mapping)))
        if records or isinstance(given, Mapping):
            return pd.DataFrame(given)
    except ValueError as error:
        raise InputError(message("The rows or columns of the table differ in length.")) from error
    if array.ndim > 2:
        problem = message(
            "This array has {count} dimensions, with the shape {shape}, and a table has 2. "
            "Flatten each observation into one row, as reshape(len(array), -1) does."
        )
        raise InputError(problem.given(count=array.ndim, shape=str(array.shape)))
    if array.ndim != 2:
        problem = message(
            "A table needs rows and columns, but this {kind} has the shape {shape}. "
            "Give a path, a DataFrame or a 2-D array with a row for each observation.",
            kind=type(given).__name__,
            shape=str(array.shape),
        )
        raise InputError(problem)
    return array


def stays_sparse(given: Any) -> TypeGuard["sparray"]:
    """It is one of SciPy's matrices, and too large to be simply made dense."""
    is_matrix = hasattr(given, "tocsr") and given.ndim == 2 and given.dtype.kind != "c"
    return is_matrix and math.prod(map(int, given.shape)) > sparse.DENSE_CELLS


def _dense(matrix: "sparray") -> Matrix:
    sparse.require_room(matrix.shape[0], math.prod(matrix.shape[1:]), message("This"))
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # A false index would be written to.
    dense = matrix.astype(np.promote_types(matrix.dtype, float)).toarray()
    dense.flags.writeable = False  # Nobody else has it, so it needs no snapshot.
    return dense


def _snapshot(data: "Matrix | sparray") -> Matrix:
    """What the caller's later edits cannot reach. pandas copies a frame only once it is edited."""
    if stays_sparse(data):
        check_sparse(max(data.shape), 1, data.nnz)
        (copy := data.tocsr(copy=True)).sum_duplicates()
        return copy
    if not isinstance(data, np.ndarray):
        return data.copy(deep=False)
    owner: object = data
    while isinstance(owner, np.ndarray):
        if owner.flags.writeable:
            return data.copy("K")
        owner = owner.base
    return data


def _memory_source(given: object) -> Source:
    data, digest = given if stays_sparse(given) else as_matrix(given), xxhash.xxh3_128()
    if isinstance(data, np.ndarray) and not (data.flags.c_contiguous or data.flags.f_contiguous):
        data = np.ascontiguousarray(data)
    try:
        # Arrays leave the pickle as views of their memory, so nothing is copied.
        digest.update(pickle.dumps(data, 5, buffer_callback=lambda part: digest.update(part.raw())))
    except (pickle.PicklingError, TypeError, AttributeError):
        digest.update(os.urandom(16))
    # A frame or a read-only array may yet be changed through memory that it borrows. An equal copy
    # has a key of its own, so that it never meets those changes.
    key = f"{digest.hexdigest()}-{id(data):x}"
    if (snapshot := _snapshots.get(key)) is None:
        snapshot = _snapshots[key] = _snapshot(data)
    return Source("memory", "table", key, data=snapshot)
