"""The counts of 10x Genomics: a matrix with its barcodes and features."""

import io
import tarfile
import zipfile
from typing import IO

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.settings import Settings
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.limits import check_size
from eigenlens.data.readers.array_files import matrix_market
from eigenlens.data.readers.compression import decompressed_within_limit
from eigenlens.data.readers.file_types import chosen_sheet, reporting_damage
from eigenlens.data.readers.sparse_matrices import shape_counts
from eigenlens.data.sources import parts_of_10x


def read_10x(file: IO[bytes], name: str, options: Settings) -> Shaped:
    """The three files in a zip or tar archive."""
    with reporting_damage(name, "10x"):
        if file.read(2) == b"PK":
            archive = zipfile.ZipFile(file)
            check_size(sum(part.file_size for part in archive.infolist()), name, unpacked=True)
            files = [io.BytesIO(archive.read(part)) for part in _required(archive.namelist(), name)]
        else:
            with tarfile.open(fileobj=decompressed_within_limit(file, name), mode="r:") as tar:
                members = {each.name: each for each in tar if each.isfile() and not each.issparse()}
                parts = (tar.extractfile(members[part]) for part in _required(list(members), name))
                files = [io.BytesIO(part.read()) for part in parts if part]
        barcodes, genes = (
            pd.read_csv(
                decompressed_within_limit(each, name), sep="\t", header=None, dtype="str", na_filter=False
            )
            for each in files[1:]
        )
        symbols = genes[min(1, genes.shape[1] - 1)].to_numpy()
        return shape_10x(
            matrix_market(files[0], name), barcodes[0].to_numpy(), symbols, genes.get(2), name, options
        )


def _required(names: list[str], name: str) -> list[str]:
    if not (parts := parts_of_10x(names)):
        problem = message("“{name}” is an archive. Unpack it, and open the table in it.", name=name)
        raise InputError(problem)
    return parts


def shape_10x(
    genes_by_cells: sparse.sparray,
    barcodes: NDArray[np.generic],
    genes: NDArray[np.generic],
    types: NDArray[np.generic] | None,
    name: str,
    options: Settings,
) -> Shaped:
    """Each type of feature, such as genes or antibodies, is a sheet."""
    if genes_by_cells.shape != (len(genes), len(barcodes)):
        problem = message(
            "The matrix of “{name}” is {rows:,} × {columns:,}, but there are {genes:,} features and "
            "{cells:,} barcodes. Take all three files from one folder.",
            name=name,
            rows=genes_by_cells.shape[0],
            columns=genes_by_cells.shape[1],
        )
        raise InputError(problem.given(genes=len(genes), cells=len(barcodes)))
    sheets = [] if types is None else pd.Series(types).value_counts().index.tolist()
    sheet = chosen_sheet(sheets, options, name) if sheets else None
    kept = np.asarray(types == sheet) if sheet else np.ones(len(genes), bool)
    values = genes_by_cells.T if kept.all() else sparse.csr_array(genes_by_cells.T)[:, kept]
    shaped = shape_counts(values, options, barcodes, genes[kept])
    return shaped.from_sheet(sheet, sheets, options) if sheet else shaped
