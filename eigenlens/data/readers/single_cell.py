"""AnnData's h5ad files, and those of 10x Genomics: HDF5, or a matrix with its barcodes and features."""

import io
import math
import tarfile
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.settings import Settings
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.limits import check_shape, check_size
from eigenlens.data.readers.file_types import chosen_sheet, reporting_damage
from eigenlens.data.readers.matrices import matrix_market
from eigenlens.data.readers.packed import unpacked_within_limit
from eigenlens.data.readers.sparse_matrices import shape_counts
from eigenlens.data.sources import Matrix, parts_of_10x

MOST_STORED_AXES = 3


def read_hdf5(file: IO[bytes], name: str, options: Settings) -> Shaped:
    with reporting_damage(name, "HDF5 (h5ad, 10x)"), h5py.File(file) as root:
        root.visititems_links(lambda path, link: _require_own(root, path, link))
        store = _Store(root, name)
        if "obs" in root:
            return _anndata(store, options)
        groups = [key for key in root if f"{key}/barcodes" in root]
        if not groups:
            problem = message(
                "“{name}” is an HDF5 file, but not AnnData’s or 10x’s. Save the table as Parquet."
            )
            raise InputError(problem.given(name=name))
        group = groups[0] if "matrix" in groups else chosen_sheet(groups, options, name)
        parts = tuple(store.array(f"{group}/{part}") for part in ("data", "indices", "indptr"))
        matrix = sparse.csc_array(parts, tuple(store.array(f"{group}/shape")))
        matrix.check_format()  # A false index would be written to.
        barcodes = store.array(f"{group}/barcodes")
        if group != "matrix":
            shaped = _cells(matrix, barcodes, store.array(f"{group}/gene_names"), None, name, options)
            return shaped.from_sheet(group, groups, options)
        genes, types = (store.array(f"matrix/features/{part}") for part in ("name", "feature_type"))
        return _cells(matrix, barcodes, genes, types, name, options)


def read_10x(file: IO[bytes], name: str, options: Settings) -> Shaped:
    """The three files in a zip or tar archive."""
    with reporting_damage(name, "10x"):
        if file.read(2) == b"PK":
            archive = zipfile.ZipFile(file)
            check_size(sum(part.file_size for part in archive.infolist()), name, unpacked=True)
            files = [io.BytesIO(archive.read(part)) for part in _required(archive.namelist(), name)]
        else:
            with tarfile.open(fileobj=unpacked_within_limit(file, name), mode="r:") as tar:
                members = {each.name: each for each in tar if each.isfile() and not each.issparse()}
                parts = (tar.extractfile(members[part]) for part in _required(list(members), name))
                files = [io.BytesIO(part.read()) for part in parts if part]
        barcodes, genes = (
            pd.read_csv(
                unpacked_within_limit(each, name), sep="\t", header=None, dtype="str", na_filter=False
            )
            for each in files[1:]
        )
        symbols = genes[min(1, genes.shape[1] - 1)].to_numpy()
        return _cells(
            matrix_market(files[0], name), barcodes[0].to_numpy(), symbols, genes.get(2), name, options
        )


def _required(names: list[str], name: str) -> list[str]:
    if not (parts := parts_of_10x(names)):
        problem = message("“{name}” is an archive. Unpack it, and open the table in it.", name=name)
        raise InputError(problem)
    return parts


def _cells(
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


def _require_own(root: h5py.File, path: str, link: object) -> None:
    """HDF5 can point into other files, which an upload must never reach."""
    if isinstance(link, h5py.SoftLink):
        return
    if not isinstance(link, h5py.HardLink):
        raise ValueError(path)
    if isinstance(item := root[path], h5py.Dataset) and (item.external or item.is_virtual):
        raise ValueError(path)


class _Store:
    """Reads the elements that AnnData's specification describes, and those of its releases before 0.8."""

    def __init__(self, root: h5py.File, name: str) -> None:
        self.root, self.name, self._bytes = root, name, 0

    def array(self, path: str) -> NDArray[Any]:
        stored = self.root[path]
        self._bytes += stored.nbytes
        check_size(self._bytes, self.name, unpacked=True)
        return np.asarray(
            stored.asstr(errors="replace")[()] if h5py.check_string_dtype(stored.dtype) else stored[()]
        )

    def matrix(self, path: str) -> "sparse.sparray | Matrix":
        stored = self.root[path]
        if isinstance(stored, h5py.Dataset):
            check_shape(*stored.shape)
            check_size(8 * math.prod(stored.shape), self.name, unpacked=True)
            return self.array(path)
        format = str(stored.attrs.get("encoding-type", stored.attrs.get("h5sparse_format")))
        parts = tuple(self.array(f"{path}/{part}") for part in ("data", "indices", "indptr"))
        shape = tuple(stored.attrs.get("shape", stored.attrs.get("h5sparse_shape")))
        return (sparse.csc_array if "csc" in format else sparse.csr_array)(parts, shape)

    def frame(self, path: str) -> pd.DataFrame:
        stored = self.root[path]
        if isinstance(stored, h5py.Dataset):
            records = self.array(path)
            index, *names = records.dtype.names or ()
            columns = {
                name: self._of_records(records[name], f"uns/{name}_categories") for name in (index, *names)
            }
        else:
            index, names = stored.attrs["_index"], list(stored.attrs["column-order"])
            columns = {
                name: self._column(f"{path}/{name}", f"{path}/__categories/{name}")
                for name in (index, *names)
            }
        frame = pd.DataFrame({name: columns[name] for name in names if name != index})
        return frame.reindex(range(len(columns[index]))).set_axis(pd.Index(columns[index], dtype="str"))

    def embeddings(self) -> Mapping[str, NDArray[np.generic]]:
        stored = self.root.get("obsm", {})
        if isinstance(stored, h5py.Dataset):
            records = self.array("obsm")
            found = {key: records[key] for key in records.dtype.names or ()}
        else:
            found = {
                key: self.array(f"obsm/{key}") for key in stored if isinstance(stored[key], h5py.Dataset)
            }
        return {
            key.removeprefix("X_"): each[:, :MOST_STORED_AXES]
            for key, each in found.items()
            if each.ndim == 2 and each.shape[1] > 1 and each.dtype.kind in "fiu"
        }

    def _column(self, path: str, categories: str) -> pd.api.extensions.ExtensionArray:
        stored = self.root[path]
        if isinstance(stored, h5py.Dataset):
            return self._of_records(self.array(path), categories)
        if "codes" in stored:
            return pd.Categorical.from_codes(
                self.array(f"{path}/codes"), self._column(f"{path}/categories", "")
            )
        return pd.Series(self.array(f"{path}/values")).mask(self.array(f"{path}/mask")).array

    def _of_records(self, values: NDArray[np.generic], categories: str) -> pd.api.extensions.ExtensionArray:
        if categories and values.dtype.kind == "i" and categories in self.root:
            return pd.Categorical.from_codes(values, np.atleast_1d(self.array(categories)))
        column = pd.Series(values)
        return (
            column.str.decode("utf-8", "replace") if len(values) and isinstance(values[0], bytes) else column
        ).array


def _anndata(store: _Store, options: Settings) -> Shaped:
    root = store.root
    paths = {"X": ("X", "var"), "raw": ("raw/X", "raw/var") if "raw" in root else ("raw.X", "raw.var")}
    paths |= {layer: (f"layers/{layer}", "var") for layer in root.get("layers", ()) if layer not in paths}
    sheets = [
        sheet
        for sheet, (values, _) in paths.items()
        if values in root and getattr(root[values], "ndim", 2) == 2
    ]
    sheet = chosen_sheet(sheets, options, store.name)
    about, (values, features) = store.frame("obs"), paths[sheet]
    matrix, cells, genes = store.matrix(values), about.index, store.frame(features).index
    stored, first = store.embeddings(), about.shape[1]
    axes = [
        pd.DataFrame(each).rename(columns=lambda at, key=key: f"{key} {at + 1}")
        for key, each in stored.items()
    ]
    about = pd.concat([about.reset_index(drop=True), *axes], axis=1)
    shaped = shape_counts(matrix, options, cells, genes, about).from_sheet(sheet, sheets, options)
    names = iter(shaped.annotations[first:])
    embeddings = {
        key: tuple(next(names) for _ in each.T) for key, each in stored.items() if shaped.annotations
    }
    return replace(shaped, embeddings=embeddings)
