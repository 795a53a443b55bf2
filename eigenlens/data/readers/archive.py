"""A saved analysis's archive and its table, written and read. eigenlens/analysis/saved.py adds the results.

docs/exporting.md describes the format, which every later release must open.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS, Kind
from eigenlens.core.messages import Message, message
from eigenlens.core.recipe import Source
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Role, SparseColumns, Table
from eigenlens.data.inference.names import unique_names
from eigenlens.data.limits import check_size
from eigenlens.data.options import KIND, PREPARATION, SCALE, parse_options
from eigenlens.data.preprocessing.coded_columns import CODING
from eigenlens.data.preprocessing.saved_choices import Choices, SavedTable, first_encoding
from eigenlens.data.sources import open_file

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SUFFIX = ".eigenlens"
FORMAT, VERSION = "eigenlens-analysis", 2
"""Only sparse tables and counts need version 2. The others are still written as version 1."""
SPARSE_PARTS = ("sparse/data.npy", "sparse/indices.npy", "sparse/indptr.npy")
CONTENTS, TABLE, COLUMNS = "analysis.json", "table.parquet", "table.json"
MOST_JSON_BYTES = 100 * 2**20
_FIRST_NAME_IN_A_ZIP = 30
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError),
)


def is_saved(source: Source) -> bool:
    """By its name, or by its first part, since mail programs make people rename it."""
    if source.path is None:
        return False
    if source.name.lower().endswith(SUFFIX):
        return True
    with open_file(source.path, source.name) as file:
        start = file.read(_FIRST_NAME_IN_A_ZIP + len(CONTENTS))
    return start.startswith(b"PK\x03\x04") and start.endswith(CONTENTS.encode())


def write_archive(
    name: str, contents: Mapping[str, object], table: Table, arrays: Mapping[str, bytes]
) -> bytes:
    """`name` is that of the table's source. A file too large to be opened again is refused."""
    check_size(8 * table.size, name + SUFFIX, unpacked=True)
    needed = VERSION if table.sparse or table.kind == "counts" else 1
    heading = {"format": FORMAT, "version": needed, "written_by": version("eigenlens"), "source": name}
    # The contents come first, which is how the file is recognised under another name.
    parts = {CONTENTS: _json({**heading, **contents}), **_table_parts(table), **arrays}
    check_size(sum(map(len, parts.values())), name + SUFFIX, unpacked=True)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, content in parts.items():
            # Parquet compresses itself, three times as fast.
            archive.writestr(part, content, zipfile.ZIP_STORED if part == TABLE else None)
    return file.getvalue()


@contextmanager
def open_saved(source: Source) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The archive and its contents. Whatever then fails to fit the format is reported as damage."""
    assert source.path is not None
    try:
        with open_file(source.path, source.name) as file, zipfile.ZipFile(file) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), source.name, unpacked=True)
            contents = _read_json(archive, CONTENTS)
            require(contents["format"] == FORMAT and contents["version"] >= 1)
            if contents["version"] > VERSION:
                problem = message(
                    "“{name}” was saved by a newer Eigenlens. Update Eigenlens to open it.", name=source.name
                )
                raise InputError(problem)
            yield archive, contents
    except InputError:
        raise
    except _DAMAGE as error:
        problem = message(
            "“{name}” is damaged, or is not a saved analysis. Copy it again, or save it again.",
            name=source.name,
        )
        raise InputError(problem) from error


def require(holds: object) -> None:
    if not holds:
        raise ValueError("The parts of the saved analysis do not fit together")


def read_part(archive: zipfile.ZipFile, name: str) -> io.BytesIO:
    part = archive.getinfo(name)
    require(part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with archive.open(part) as file:
        # Asking for the stated size unpacks no more than that, whatever the part really holds.
        return io.BytesIO(file.read(part.file_size))


def read_array(archive: zipfile.ZipFile, name: str, kinds: str) -> NDArray[Any]:
    array: NDArray[Any] = np.load(read_part(archive, name), allow_pickle=False)
    require(array.dtype.kind in kinds)
    return array


def as_said(words: str) -> Message:
    """Sentences are stored as text, so that a file outlives the templates that made them."""
    require(isinstance(words, str))
    return Message("{words}", (("words", words),))


def stores_index(table: Table) -> bool:
    """It is then the last column of the stored table."""
    import pandas as pd

    counted = table.frame.index.equals(pd.RangeIndex(len(table.frame)))
    return table.named_rows or not counted or bool(table.sparse)


def _table_parts(table: Table) -> dict[str, bytes]:
    import pandas as pd

    frame, index = table.frame, table.frame.index
    about = {
        "index": None,
        "index_name": None if index.name is None else str(index.name),
        "named_rows": table.named_rows,
        "roles": dict(table.roles),
        "categories": {
            name: list(kind.categories) for name, kind in frame.dtypes.items() if kind == "category"
        },
        "ordered": [name for name, kind in frame.dtypes.items() if kind == "category" and kind.ordered],
        "texts": sorted(table.texts),
        "missing_codes": dict(table.missing_codes),
        "embeddings": dict(table.embeddings),
        "kind": table.kind,
        "wavelengths": dict(table.wavelengths),
        "scale": table.scale,
        "image_shape": table.image_shape,
        "sequence": table.sequence,
        "notes": list(map(str, table.notes)),
    }
    if table.sparse:
        about["sparse"] = table.sparse.names.tolist()
    if stores_index(table):
        about["index"] = unique_names([*frame.columns, "row name"])[0][-1]
        storable = index.dtype.kind in "iufM" or index.dtype == "str"
        names = pd.Series(index if storable else list(map(str, index)), name=about["index"])
        frame = pd.concat([frame.reset_index(drop=True), names], axis=1)
    return {
        COLUMNS: _json(about),
        TABLE: frame.to_parquet(index=False, compression="zstd", use_dictionary=False),
        **(_sparse_parts(table.sparse.matrix.stored) if table.sparse else {}),
    }


def _sparse_parts(matrix: "csr_array") -> dict[str, bytes]:
    """Whole numbers go in the smallest type that holds them, which leaves less to compress."""
    parts = {}
    for name, values in zip(SPARSE_PARTS, (matrix.data, matrix.indices, matrix.indptr), strict=True):
        if values.min(initial=0) >= 0 and (largest := values.max(initial=0)) < 2**32:
            small = values.astype(np.min_scalar_type(int(largest)))
            values = small if np.array_equal(small, values) else values
        parts[name] = array_part(values)
    return parts


def array_part(values: NDArray[np.generic]) -> bytes:
    np.save(file := io.BytesIO(), values, allow_pickle=False)
    return file.getvalue()


def _saved_sparse(archive: zipfile.ZipFile, names: list[str], rows: int) -> SparseColumns:
    import pandas as pd
    from scipy.sparse import csr_array

    parts = [read_array(archive, *each) for each in zip(SPARSE_PARTS, ("fiub", "iu", "iu"), strict=True)]
    stored = csr_array(tuple(parts), shape=(rows, len(names)))
    stored.check_format()
    require(stored.has_canonical_format and np.isfinite(stored.data).all())
    return SparseColumns(SparseMatrix(stored), pd.Index(names, dtype="str"))


def saved_table(source: Source) -> Table | None:
    """The table as it was read when the analysis was saved; None for any other source."""
    if not is_saved(source):
        return None
    import pandas as pd

    from eigenlens.data.readers.arrow_files import read_parquet

    with open_saved(source) as (archive, contents):
        about, frame = _read_json(archive, COLUMNS), read_parquet(read_part(archive, TABLE), source.name)
        if about["index"] is not None:
            frame = frame.set_index(about["index"]).rename_axis(about["index_name"])
        held = about.get("sparse", [])
        roles = {name: about["roles"][name] for name in (*held, *frame.columns)}
        require(len(roles) == len(held) + frame.shape[1])
        for name, categories in about["categories"].items():
            frame[name] = pd.Categorical(
                frame[name], pd.Index(categories, dtype="str"), name in about.get("ordered", ())
            )
        require(set(roles.values()) <= set(get_args(Role)) and about["scale"] in SCALE.options)
        require(all(kind.kind == "M" or kind in ("category", np.float64) for kind in set(frame.dtypes)))
        image_shape = None
        if about["image_shape"]:
            height, width = map(int, about["image_shape"])
            image_shape = height, width
        table = SavedTable(
            frame=frame,
            sparse=_saved_sparse(archive, held, len(frame)) if held else None,
            named_rows=bool(about["named_rows"]),
            roles=roles,
            notes=tuple(map(as_said, about["notes"])),
            kind=cast(Kind, KIND.parse(about.get("kind", "measurements"))),
            wavelengths={name: float(each) for name, each in about.get("wavelengths", {}).items()},
            texts=frozenset(about.get("texts", ())),
            missing_codes={
                name: tuple(map(float, each)) for name, each in about.get("missing_codes", {}).items()
            },
            embeddings={name: tuple(each) for name, each in about.get("embeddings", {}).items()},
            scale=about["scale"],
            image_shape=image_shape,
            sequence=bool(about["sequence"]),
        )
        axes = {name for each in table.embeddings.values() for name in each}
        require(axes <= {*table.numbers} - {*held})
        choices = []
        for stored in contents["results"]:
            # An option that this release lacks spoils only its own panel.
            with suppress(InputError):
                choices.append(_choices(archive, stored, table))
        return replace(table, choices=tuple(choices))


def _choices(archive: zipfile.ZipFile, stored: Mapping[str, Any], table: Table) -> Choices:
    from eigenlens.data.preprocessing.encoding import Encoding

    used = {
        each.name: each.parse(stored["settings"][each.name])
        for each in (*PREPARATION, CODING)
        if each.name in stored["settings"]
    }
    by_kind = () if CODING.name in used else KINDS[table.kind].preparation
    implied = {name: used[name] for name in used.keys() & {SCALE.name, CODING.name, *by_kind}}
    asked = Settings({**implied, **parse_options(PREPARATION, stored["recipe"])})
    encoded = stored.get("encoding") or first_encoding(table, asked)
    columns, features = tuple(encoded["columns"]), tuple(map(str, stored["features"]))
    categories = {name: tuple(each) for name, each in encoded["categories"].items()}
    rows = read_array(archive, stored["rows"], "i")
    require(rows[0] >= 0 and rows[-1] < len(table.frame) and (np.diff(rows) > 0).all())
    require(
        table.roles.keys() >= {*columns, stored["label"]} - {None} and used.keys() >= {"missing", "scale"}
    )
    require(set(features) <= set(Encoding(columns, categories).features()))
    of_others = {*map(str, table.notes), *stored["method_notes"]}
    of_others |= {each["words"] for each in stored.get("warnings", ())}
    return Choices(
        recipe=stored["recipe"],
        settings=stored["settings"] | used,
        asked=asked,
        columns=columns,
        categories=categories,
        rows=rows,
        features=features,
        label=stored["label"],
        notes=tuple(as_said(note) for note in stored["notes"] if note not in of_others),
    )


def _json(contents: Mapping[str, object]) -> bytes:
    return json.dumps(contents, ensure_ascii=False, indent=1, default=np.generic.item).encode()


def _read_json(archive: zipfile.ZipFile, name: str) -> Any:
    require(archive.getinfo(name).file_size <= MOST_JSON_BYTES)
    return json.load(read_part(archive, name))
