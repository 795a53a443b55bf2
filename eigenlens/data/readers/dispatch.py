"""Which reader a source goes to. Those of other programs' files are imported only when one is opened."""

from typing import IO

from eigenlens.core.errors import InputError
from eigenlens.core.extras import require_packages
from eigenlens.core.messages import message
from eigenlens.core.recipe import Source
from eigenlens.core.settings import Settings
from eigenlens.data.inference.join_keys import Keys
from eigenlens.data.inference.layout import Grid
from eigenlens.data.inference.shaping import GridShaper, Shaped
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.arrow_files import read_json_lines, read_parquet
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.delimited import open_delimited
from eigenlens.data.readers.file_types import Format, open_source
from eigenlens.data.readers.frames import shape_dataset, shape_frame
from eigenlens.data.readers.vectors import with_spelled_vectors
from eigenlens.data.readers.workbooks import open_workbook
from eigenlens.data.sources import stays_sparse


def read_source(
    source: Source, options: Settings, keys: Keys | None = None, taken: str | None = None
) -> Shaped:
    """Annotations are read with the table's row names as `keys`, and not from the sheet it has `taken`."""
    if stays_sparse(source.data):
        from eigenlens.data.readers.sparse_matrices import shape_sparse

        return shape_sparse(source.data, options)
    if source.kind == "memory":
        return shape_frame(source.data, options)
    if source.name.startswith(("~$", ".~lock.")):
        problem = message("“{name}” is the lock file of an open workbook. Open the workbook itself.")
        raise InputError(problem.given(name=source.name))
    with open_source(source) as (file, format):
        if format == "text":
            with open_delimited(file, source.name, options, limited=True, keys=keys) as grid:
                return _shape_grid(grid, options, keys)
        if format == "workbook":
            grid, sheet, sheets = open_workbook(file, source.name, options, keys, taken)
            return _shape_grid(grid, options, keys).from_sheet(sheet, sheets, options)
        return _read_typed(source, file, format, options)


def _shape_grid(grid: Grid, options: Settings, keys: Keys | None) -> Shaped:
    check_shape(grid.most_rows, grid.layout.width)
    cells = Cells.stacked(grid.blocks, grid.most_rows, grid.layout.width)
    return with_spelled_vectors(GridShaper(grid, options, keys).shape(cells), options)


def _read_typed(source: Source, file: IO[bytes], format: Format, options: Settings) -> Shaped:
    name = source.name
    match format:
        case "parquet":
            return shape_frame(read_parquet(file, name), options)
        case "jsonl":
            return shape_dataset(read_json_lines(file, name), options)
        case "npy" | "npz" | "mtx":
            from eigenlens.data.readers.array_files import read_mtx, read_npy, read_npz

            if format == "npy":
                return read_npy(source, options)
            return (read_npz if format == "npz" else read_mtx)(file, name, options)
        case "10x":
            from eigenlens.data.readers.tenx import read_10x

            return read_10x(file, name, options)
        case "hdf5":
            require_packages("h5py")
            from eigenlens.data.readers.hdf5 import read_hdf5

            return read_hdf5(file, name, options)
        case "r":
            require_packages("rdata")
            from eigenlens.data.readers.r_files import read_r

            return read_r(file, name, options)
        case "sav" | "dta" | "sas7bdat" | "xport":
            require_packages("pyreadstat")
            from eigenlens.data.readers.statistics_files import read_statistics

            return read_statistics(file, name, format, options)
    problem = message(
        "“{name}” is a Python pickle, which could run code and is never loaded. Save it as Parquet."
    )
    raise InputError(problem.given(name=name))
