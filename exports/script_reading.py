"""The pandas lines that read a user's file as Eigenlens did.

Each step is carried out as it is written down, and the outcome is compared with Eigenlens's own table. So a
tidy file gets one line, an untidy one gets just the repairs that it needs, and a difference is never hidden.
"""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.core.messages import listing, text
from eigenlens.core.recipe import Source
from eigenlens.core.table import Table
from eigenlens.datasets.formats import open_source
from eigenlens.datasets.options import SEPARATORS
from eigenlens.exports.source_code import call, comment, spell

MOST_RENAMED = 8
_USUAL = (("sep", ","), ("decimal", "."), ("encoding", "utf-8"))
_AS_TYPED = {"dtype": "str", "keep_default_na": False, "na_values": [""]}
_UNTIDY = {**_AS_TYPED, "skipinitialspace": True, "on_bad_lines": "skip"}
_CARE: Sequence[Mapping[str, Any]] = ({}, _AS_TYPED, _UNTIDY, {**_UNTIDY, "comment": "#"})
"""Further options for the reader, tried from the plainest on."""
_ERRORS = (ValueError, LookupError, TypeError, AttributeError, OSError)


@dataclass
class Draft:
    """A frame, and the lines that make it under the name `variable`."""

    variable: str
    frame: Any = None
    lines: list[str] = field(default_factory=list)

    def do(self, method: str, *given: Any, why: str = "", **named: Any) -> None:
        self.frame = getattr(self.frame, method)(*given, **named)
        self.lines += [*comment(why), call(f"{self.variable} = {self.variable}.{method}", *given, **named)]


def read_as(source: Source, table: Table, needed: Sequence[str], variable: str = "table") -> Draft:
    """The frame has the rows of `table`, and at least its `needed` columns."""
    best, differing = None, list(needed)
    with warnings.catch_warnings(action="ignore"):
        for care in _CARE:
            draft = Draft(variable)
            with suppress(*_ERRORS):
                _open(draft, source, table, care)
                best = best or draft
                _repair(draft, table, needed)
                if not (wrong := _differing(draft.frame, table, needed)):
                    return draft
                if len(wrong) <= len(differing):
                    best, differing = draft, wrong
    best = best or draft
    best.lines += comment(
        text(
            "Beware: pandas reads these columns differently from Eigenlens, so the result will differ until "
            "they are mended here: {names}.",
            names=listing(differing),
        )
    )
    return best


def _open(draft: Draft, source: Source, table: Table, care: Mapping[str, Any]) -> None:
    used, start = table.reading, f"{draft.variable} = "
    if source.kind == "memory":
        draft.lines.append(f"{start}pd.DataFrame({'data' if draft.variable == 'table' else draft.variable})")
        draft.frame = pd.DataFrame(source.data)
        return _orient(draft, table, indexed=not used.get("row_names"))
    assert source.path is not None
    with open_source(source) as (file, kind):
        packed = file.read(2) == b"\x1f\x8b"
    if kind == "npy":
        draft.lines.append(f"{start}pd.DataFrame(np.load({spell(source.name)}))")
        draft.frame = pd.DataFrame(np.load(source.path))
        return _orient(draft, table, indexed=True)
    options: dict[str, Any] = {}
    if kind != "parquet":
        options = _text_options(table, packed) if kind == "text" else _sheet_options(table)
        options |= care if kind == "text" else {name: care[name] for name in _AS_TYPED if name in care}
    reader = {"text": "read_csv", "workbook": "read_excel", "parquet": "read_parquet"}[kind]
    draft.lines.append(call(f"{start}pd.{reader}", source.name, **options))
    with source.path.open("rb") as file:
        draft.frame = getattr(pd, reader)(file, **options)
    return _orient(draft, table, indexed=kind != "parquet" or not used.get("row_names"))


def _sheet_options(table: Table) -> dict[str, Any]:
    return {"sheet_name": table.reading["sheet"], "engine": "calamine", **_layout_options(table)}


def _text_options(table: Table, packed: bool) -> dict[str, Any]:
    used = table.reading
    options = {
        "sep": r"\s+" if used["separator"] == "space" else SEPARATORS[used["separator"]],
        "decimal": "," if used["decimal"] == "comma" else ".",
        "encoding": used["encoding"],
    }
    options = {name: value for name, value in options.items() if (name, value) not in _USUAL}
    if packed:
        options["compression"] = "gzip"
    if any("�" in str(note) for note in table.notes):
        options["encoding_errors"] = "replace"
    return options | _layout_options(table)


def _layout_options(table: Table) -> dict[str, Any]:
    used, options = table.reading, dict[str, Any]()
    if used["units"]:
        options["skiprows"] = [*range(used["skip"]), used["skip"] + 1]
    elif used["skip"]:
        options["skiprows"] = used["skip"]
    if not used["header"]:
        options["header"] = None
    if used["row_names"]:
        options["index_col"] = 0
    return options


def _orient(draft: Draft, table: Table, indexed: bool) -> None:
    """Leaves out what is no part of the table, and turns it if its features are in rows."""
    if table.reading.get("row_names") and indexed and draft.frame.index.isna().all():
        draft.do("set_index", draft.frame.dropna(axis="columns", how="all").columns[0])
    elif not indexed:
        draft.do("set_index", draft.frame.columns[0])
    unnamed = [name for name in draft.frame if not isinstance(name, str) or name.startswith("Unnamed: ")]
    spare = draft.frame.shape[1] > table.frame.shape[1] or table.reading["transpose"]
    if spare and (empty := [name for name in unnamed if draft.frame[name].isna().all()]):
        draft.do("drop", columns=empty)
    if table.reading["transpose"]:
        _drop_by_name(draft, "index", table.roles)
        _drop_by_name(draft, "columns", table.frame.index)
        _trim_rows(draft, len(table.roles))
        numbers = draft.frame.apply(lambda column: _as_digits(column).sum())
        # The columns with fewest numbers are the ones that Eigenlens took for text.
        texts = numbers.nsmallest(max(0, draft.frame.shape[1] - len(table.frame)), keep="last")
        if texts := [name for name, count in texts.items() if count <= numbers.max() / 2]:
            draft.do("drop", columns=texts, why=text("These columns hold text, not samples."))
        draft.do("transpose", why=text("The features are in the file’s rows."))
    _drop_by_name(draft, "index", table.frame.index)
    _trim_rows(draft, len(table.frame))


def _drop_by_name(draft: Draft, axis: str, wanted: Collection[Any]) -> None:
    """Where names tell the table from what stands among it, such as subtotals."""
    names = getattr(draft.frame, axis)
    if len(names) <= len(wanted) or names.dtype.kind != "O" or names.hasnans:
        return
    # As objects, since pandas looks up Arrow's strings one by one.
    others = ~names.astype("str").astype(object).isin(pd.Index(list(wanted)).astype("str").astype(object))
    if (~others).sum() == len(wanted):
        draft.do("drop", why=text("These are no part of the table."), **{axis: list(names[others].unique())})


def _as_digits(column: pd.Series) -> pd.Series:
    return column.notna() if column.dtype.kind in "fiu" else column.astype("str").str.match(r"\W*\d")


def _trim_rows(draft: Draft, count: int) -> None:
    if len(draft.frame) > count and draft.frame.isna().all(axis=1).any():
        draft.do("dropna", how="all")
    if len(draft.frame) > count:
        draft.do("head", count, why=text("Below these rows come totals or footnotes."))


def _repair(draft: Draft, table: Table, needed: Sequence[str]) -> None:
    theirs, ours = list(draft.frame.columns), list(table.roles)
    if len(theirs) == len(ours) - 1 and table.reading["transpose"]:
        # A header that repeats itself names the groups.
        draft.do("reset_index", names=ours[-1])
        draft.do("replace", {ours[-1]: r"\.\d+$"}, "", regex=True)
        theirs, ours = list(draft.frame.columns), [ours[-1], *ours[:-1]]
    renamed = {old: new for old, new in zip(theirs, ours, strict=True) if old != new}
    if len(renamed) > MOST_RENAMED or len(set(theirs)) < len(theirs) or any(map(pd.isna, renamed)):
        draft.do("set_axis", ours, axis="columns")
    elif renamed:
        draft.do("rename", columns=renamed)
    numeric = [name for name in needed if table.frame[name].dtype.kind == "f"]
    if np.isinf(draft.frame[numeric].select_dtypes("number").to_numpy(float)).any():
        draft.do("replace", [np.inf, -np.inf], np.nan)
    if worded := [name for name in numeric if draft.frame[name].dtype.kind not in "fiub"]:
        _to_numbers(draft, table, worded)
    for name in _differing(draft.frame, table, [name for name in needed if name not in numeric]):
        pairs = zip(draft.frame[name], table.frame[name].astype(object), strict=True)
        spellings = {old: new for old, new in pairs if isinstance(old, str) and old != new}
        if spellings:
            draft.do("replace", {name: spellings})


def _to_numbers(draft: Draft, table: Table, names: list[str]) -> None:
    """The fewest of the usual repairs after which the cells are the numbers that Eigenlens saw."""
    cells, wanted = draft.frame[names], table.frame[names].to_numpy()
    for repairs in _repairs(table):
        numbers = (cells.replace(repairs, regex=True) if repairs else cells).apply(
            pd.to_numeric, errors="coerce"
        )
        wrong = ~np.isclose(numbers.to_numpy(float), wanted, rtol=1e-12, atol=0, equal_nan=True)
        pairs = zip(cells.to_numpy(object)[wrong], wanted[wrong].tolist(), strict=True)
        odd = {cell: value for cell, value in pairs if isinstance(cell, str)}
        if len(odd) <= (MOST_RENAMED if repairs else 0):
            break
    variable, chain = draft.variable, ""
    odd = odd if len(odd) <= 100 else {}
    if odd:
        cells, chain = cells.astype(object).replace(odd), call(".astype(object).replace", odd)
    if repairs:
        cells, chain = cells.replace(repairs, regex=True), chain + call(".replace", repairs, regex=True)
    draft.frame[names] = cells.apply(pd.to_numeric, errors="coerce")
    others = list(draft.frame.columns.drop(names))
    chosen = call(f"worded = {variable}.columns.drop", others) if len(others) < len(names) else None
    draft.lines += [
        *comment(text("These columns hold numbers, though not every cell is written as a plain one.")),
        chosen or f"worded = {spell(names)}",
        f'{variable}[worded] = {variable}[worded]{chain}.apply(pd.to_numeric, errors="coerce")',
    ]


def _repairs(table: Table) -> Iterator[dict[str, str]]:
    yield {}
    signs = {r"^\s*\((.*)\)\s*$|^(.*)-\s*$": r"-\1\2", "[−–]": "-"}
    point = {r"[^-+.\deE]|(?<!\d)[eE]|[eE](?![-+]?\d)": ""}
    comma = {r"[^-+,\deE]|(?<!\d)[eE]|[eE](?![-+]?\d)": "", ",": "."}
    if table.reading.get("decimal") == "comma":
        yield {",": "."}
    yield from (point, comma, signs | point, signs | comma)


def _differing(frame: pd.DataFrame, table: Table, needed: Sequence[str]) -> list[str]:
    if len(frame) != len(table.frame):
        return list(needed)
    return [name for name in needed if not _agree(frame[name], table.frame[name])]


def _agree(theirs: pd.Series, ours: pd.Series) -> bool:
    if ours.dtype.kind == "f":
        return bool(np.allclose(theirs.to_numpy(float), ours, rtol=1e-12, atol=0, equal_nan=True))
    # Text only has to divide the rows into the same groups.
    return bool(np.array_equal(pd.factorize(theirs)[0], pd.factorize(ours)[0]))
