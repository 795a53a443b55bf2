"""Files that hold a bare matrix: NumPy's and Matrix Market."""

from __future__ import annotations

import math
import zipfile
from typing import IO

import numpy as np
import pandas as pd
from scipy import sparse

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Source
from eigenlens.core.settings import Settings
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.limits import check_size
from eigenlens.data.readers.compression import decompressed_within_limit
from eigenlens.data.readers.file_types import chosen_sheet, reporting_damage
from eigenlens.data.readers.frames import shape_frame, shape_matrix
from eigenlens.data.readers.sparse_matrices import shape_counts, shape_sparse
from eigenlens.data.sources import Matrix, as_matrix


def read_npy(source: Source, options: Settings) -> Shaped:
    assert source.path is not None
    try:
        mapped = np.load(source.path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        problem = message(
            "“{name}” is damaged or holds Python objects, which are never loaded. Save an array of numbers.",
            name=source.name,
        )
        raise InputError(problem) from error
    check_size(8 * math.prod(mapped.shape), source.name, unpacked=True)
    return shape_frame(as_matrix(np.array(mapped)), options)


def read_npz(file: IO[bytes], name: str, options: Settings) -> Shaped:
    """One of its matrices. Lists describe its rows, or name its columns, if they are as long."""
    with reporting_damage(name, ".npz"), zipfile.ZipFile(file) as archive:
        heads = {part.removesuffix(".npy"): _head(archive, part) for part in archive.namelist()}
        sizes = (max(8, dtype.itemsize) * math.prod(shape) for shape, dtype in heads.values())
        check_size(sum(sizes), name, unpacked=True)
        file.seek(0)
        if {"format", "shape", "data"} <= heads.keys():
            return shape_sparse(sparse.load_npz(file), options)
        shapes = {key: shape for key, (shape, dtype) in heads.items() if not dtype.hasobject}
        matrices = [key for key, shape in shapes.items() if len(shape) == 2 and heads[key][1].kind in "fiub"]
        sheets = sorted(matrices, key=lambda key: -math.prod(shapes[key]))
        sheet, arrays = chosen_sheet(sheets, options, name), np.load(file, allow_pickle=False)
        rows, columns = shapes[sheet]
        about = pd.DataFrame({key: arrays[key] for key, shape in shapes.items() if shape == (rows,)})
        words = (
            arrays[key]
            for key in shapes
            if shapes[key] == (columns,) != (rows,) and heads[key][1].kind in "SU"
        )
        matrix = pd.DataFrame(
            arrays[sheet], columns=next((each.astype(str) for each in words), None), copy=False
        )
    shaped = shape_matrix(matrix, about, options).from_sheet(sheet, sheets, options)
    if pickled := [key for key in heads if key not in shapes]:
        note = message("Left out arrays of Python objects, which are never loaded: {names}.")
        shaped.notes.append(note.given(names=listing(pickled)))
    return shaped


def _head(archive: zipfile.ZipFile, part: str) -> tuple[tuple[int, ...], np.dtype[np.generic]]:
    with archive.open(part) as file:
        is_first = np.lib.format.read_magic(file) == (1, 0)
        shape, _, dtype = (
            np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
        )(file)
    return shape, dtype


def read_mtx(file: IO[bytes], name: str, options: Settings) -> Shaped:
    return shape_counts(matrix_market(file, name), options)


def matrix_market(file: IO[bytes], name: str) -> sparse.sparray | Matrix:
    from scipy.io import mmread

    with reporting_damage(name, "Matrix Market"):
        stream = decompressed_within_limit(file, name)
        # The reader allocates what the header claims.
        rows, columns, *entries = map(
            int, next(line for line in stream if line.strip(b" \r\n")[:1] not in b"%").split()
        )
        check_size(8 * (entries[0] if entries else rows * columns), name, unpacked=True)
        stream.seek(0)
        return mmread(_Unseekable(stream), spmatrix=False)


class _Unseekable:
    """SciPy's reader seeks in its stream when it is collected, and aborts if that has been closed by then."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.read = stream.read
