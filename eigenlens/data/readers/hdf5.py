"""HDF5 files: AnnData's h5ad, and those of 10x Genomics."""

import math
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
from eigenlens.data.readers.sparse_matrices import shape_counts
from eigenlens.data.readers.tenx import shape_10x
from eigenlens.data.sources import Matrix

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
            shaped = shape_10x(matrix, barcodes, store.array(f"{group}/gene_names"), None, name, options)
            return shaped.from_sheet(group, groups, options)
        genes, types = (store.array(f"matrix/features/{part}") for part in ("name", "feature_type"))
        return shape_10x(matrix, barcodes, genes, types, name, options)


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
