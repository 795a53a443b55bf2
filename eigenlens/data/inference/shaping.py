"""From a grid of cells to a typed frame: its row names and its orientation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import Kind
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import SparseColumns
from eigenlens.data.inference.cell_types import DATE, CellType, Typer, guess_types
from eigenlens.data.inference.headers import heads_row_names
from eigenlens.data.inference.join_keys import Keys
from eigenlens.data.inference.layout import Grid
from eigenlens.data.inference.names import tidy_name, types_given, unique_names
from eigenlens.data.inference.roles import is_identifier_name
from eigenlens.data.inference.text_columns import tidy_texts
from eigenlens.data.inference.totals import Totals
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.cells import TEXT, Cells, are_whole
from eigenlens.data.readers.numerals import as_mask, parse_numbers

NO_ROWS = message("The table has a header but no rows of data.")
_ROWS_INSPECTED = 20_000
_NAMES_FEATURES = re.compile(
    r"(gene|entrez|entrez.?gene|probe|feature|otu|symbol)s?([ _.]?(id|name|symbol))?|wave.?(length|number)\D*"
    r"|m/?z|基因|波长",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"#|no\.?|nr\.?|rank|序[号號]|排名|名次", re.IGNORECASE)
_LONGEST_NAME = 24
_CHROMOSOME = {"chr", "chrom", "chromosome"}


Labels = Mapping[str, Mapping[float, str]]
"""What a statistics program calls the values of its columns."""


@dataclass(frozen=True)
class Shaped:
    frame: pd.DataFrame
    named_rows: bool
    used: dict[str, object]
    notes: list[Message]
    sheets: tuple[str, ...] = ()
    bare: bool = False
    """It is a matrix, so nothing is guessed: every number outside the annotations is a feature."""
    annotations: Sequence[str] = ()
    """Columns that describe the rows, and are never guessed to be features."""
    kind: Kind = "measurements"
    labels: Labels = field(default_factory=dict)
    embeddings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sparse: SparseColumns | None = None

    def from_sheet(self, sheet: str, sheets: Sequence[str], options: Settings) -> "Shaped":
        """As one of several tables in its file."""
        note = message("Read the sheet “{sheet}”, one of {sheets}.", sheet=sheet, sheets=listing(sheets))
        notes = [note] * (len(sheets) > 1 and "sheet" not in options) + self.notes
        return replace(self, used={"sheet": sheet, **self.used}, notes=notes, sheets=tuple(sheets))

    def beside(self, about: pd.DataFrame) -> "Shaped":
        """With typed annotations, whose rows are in the table's order."""
        own = [*(self.sparse.names.tolist() if self.sparse else ()), *self.frame.columns]
        names, renamed = unique_names([*own, *about.columns])
        added = names[len(own) :]
        parts = self.frame.reset_index(drop=True), about.reset_index(drop=True).set_axis(added, axis=1)
        frame = pd.concat(parts, axis=1).set_axis(self.frame.index)
        return replace(self, frame=frame, annotations=[*self.annotations, *added], notes=self.notes + renamed)


class GridShaper:
    """Is given a grid's rows in order, all at once or in batches. It guesses from the first that it sees."""

    def __init__(self, grid: Grid, options: Settings, keys: Keys | None = None) -> None:
        self._layout, self._header, self._decimal = grid.layout, grid.layout.header, grid.decimal
        self._options, self._totals, self._start = options, Totals(options.get("totals"), keys), 0

    def shape(self, cells: Cells, is_last: bool = True) -> Shaped:
        layout = self._layout
        notes, layout.notes[:] = layout.notes.copy(), []
        shaped = self._shape(cells, is_last, notes)
        return replace(shaped, used=layout.used | shaped.used)

    def _shape(self, cells: Cells, is_last: bool, notes: list[Message]) -> Shaped:
        cells = self._totals.trim(self._without_headers(cells, notes), is_last, notes)
        if not self._start:
            if not len(cells):
                raise InputError(NO_ROWS)
            self._guess_columns(cells)
        column, body = self._naming, cells[:, self._body]
        if self._options.get("transpose"):
            return self._transposed(body, cells.column_text(column).fill_null("").to_pylist(), notes)
        if not self._start:
            names, renamed = unique_names(self._names)
            notes += renamed
            place = int(self._in_use[:column].sum())
            self._index_name = names.pop(place) if self._named else None
            self._index_name = self._index_name if self._names[place] else None
            self._typer = Typer(body, names, self._decimal, self._options, notes)
        numbered = pd.RangeIndex(self._start, self._start + len(cells))
        index = _index(cells, column).rename(self._index_name) if self._named else numbered
        self._start += len(cells)
        frame = self._typer.frame(body, index, self._named, notes)
        return Shaped(frame, self._named, {"row_names": self._named, "totals": self._totals.found}, notes)

    def _without_headers(self, cells: Cells, notes: list[Message]) -> Cells:
        """Files that were joined end to end repeat their header."""
        names = [(column, name) for column, name in enumerate((self._header or [])[:4]) if name]
        numbers = parse_numbers(pa.array([name for _, name in names], TEXT), self._decimal)[0]
        repeats = np.full(len(cells), np.isnan(numbers).any())
        for (column, name), number in zip(names, numbers, strict=True):
            if repeats.any():
                formatted = as_mask(pc.equal(cells.texts, name))[np.abs(cells.codes[:, column])]
                repeats &= formatted | (cells.numbers[:, column] == number)
        if count := int(repeats.sum()):
            note = plural(
                "Left out {count:,} repeat of the header.", "Left out {count:,} repeats of the header.", count
            )
            notes.append(note)
        return cells[~repeats]

    def _guess_columns(self, cells: Cells) -> None:
        """Leaves out those that have neither a name nor a value, and asks if the first names the rows."""
        names = np.array(self._header or [""] * cells.width, object)
        self._in_use = names != ""
        if not self._in_use.all():
            self._in_use |= cells.filled().any(axis=0)
        first, transposed = int(self._in_use.argmax()), bool(self._options.get("transpose"))
        head = cells[:_ROWS_INSPECTED, first : first + 2]
        name, second = (names[first], "".join(names[first + 1 : first + 2])) if self._header else (None, "")
        guess = _names_rows(head[:, :1], name, self._decimal)
        if transposed:
            worded = head.word_counts[0] > head.number_counts[0]
            guess = guess or worded or name == "" or _names_features(head[:, :1], name or "")
            # pandas writes its row numbers before the column that names the features.
            numbered = name == "" and second and (np.diff(head.numbers[:, 0]) == 1).all()
            if numbered and _names_features(head[:, 1:], second):
                self._in_use[first], first = False, first + 1
        elif self._follows_serial(head, name) or (not guess and self._second_names_rows(head, second)):
            first, guess = first + 1, True
        # A column that the user gives a type is a column.
        typed = not transposed and (tidy_name(names[first]) or f"V{first + 1}") in types_given(self._options)
        self._named: bool = self._options.get("row_names", bool(guess)) and not typed
        self._names, self._naming, self._body = names[self._in_use].tolist(), first, self._in_use.copy()
        self._body[first] = not self._named

    def _follows_serial(self, head: Cells, first: str | None) -> bool:
        """A list that numbers its lines 1, 2, 3 goes on to name them."""
        if (
            not _SERIAL.fullmatch(first or "")
            or head.width < 2
            or not (np.diff(head.numbers[:, 0]) >= 0).all()
        ):
            return False
        short = (pc.mean(pc.utf8_length(head.column_text(1))).as_py() or 0) <= _LONGEST_NAME
        return short and _names_rows(head[:, 1:], None, self._decimal)

    def _second_names_rows(self, head: Cells, name: str) -> bool:
        """It is called like an identifier, and the first repeats itself, as a date or a group does."""
        if not heads_row_names(name):
            return False
        counted = len(head.column_text(0).unique()) == len(head) and are_whole(head.numbers[:, 0])
        return not counted and _names_rows(head[:, 1:], name, self._decimal)

    def _transposed(self, cells: Cells, first_column: list[str], notes: list[Message]) -> Shaped:
        named, names = self._named, self._names
        samples = pd.Index(map(tidy_name, names[named:]), dtype="str") if self._header else None
        features = first_column if named else [""] * len(cells)
        turned = transpose(cells, features, samples, self._options, self._decimal)
        frame, named_rows = turned.frame, turned.named_rows
        if named_rows and frame.index.nunique() <= len(frame) / 2:
            # A header that repeats itself names groups, not samples.
            label = unique_names([*frame.columns, names[0] if named and names[0] else "group"])[0][-1]
            frame = frame.assign(**{label: pd.Categorical(frame.index)}).reset_index(drop=True)
            named_rows = False
        used = {"row_names": named, "totals": self._totals.found or turned.used["totals"]}
        return Shaped(frame, named_rows, used, notes + turned.notes)


def transpose(
    cells: Cells,
    features: Sequence[object],
    samples: pd.Index | None,
    options: Settings,
    decimal: str,
) -> Shaped:
    """`features` names the rows of `cells`, and `samples` its columns."""
    check_shape(cells.width, len(cells))
    notes, counts = [], cells.number_counts
    index = pd.RangeIndex(cells.width) if samples is None else samples
    kept = (cells.word_counts <= counts) | (counts > counts.max(initial=0) / 2) | (not counts.any())
    titles = [str(name).lower() for name in index]
    # Counts of reads come with each gene's position and length.
    about = {"description", *({*_CHROMOSOME, "start", "end", "length"} if _CHROMOSOME & {*titles} else ())}
    kept &= np.array([title not in about and not _NAMES_FEATURES.fullmatch(title) for title in titles], bool)
    if not kept.all():
        note = plural(
            "Left out {count:,} column that describes the features, and is not a sample: {names}.",
            "Left out {count:,} columns that describe the features, and are not samples: {names}.",
            int((~kept).sum()),
            names=listing((f"V{place + 1}" for place in index[~kept]) if samples is None else samples[~kept]),
        )
        notes.append(note)
    turned, named = cells[:, kept].transposed(), samples is not None
    index = index[kept] if named else pd.RangeIndex(len(turned))
    totals = Totals(False if options.get("totals") is False else None)
    end = len(turned) - totals.count(turned, True, notes, index if named else None)
    turned = turned[:end]
    names, renamed = unique_names(features)
    notes += renamed
    frame = Typer(turned, names, decimal, options, notes).frame(turned, index[:end], named, notes)
    return Shaped(frame, named, {"totals": totals.found}, notes)


def _names_rows(column: Cells, name: str | None, decimal: str) -> bool:
    texts = column.column_text(0)
    distinct = pc.count_distinct(texts).as_py()
    if column.word_counts[0] > column.number_counts[0]:
        is_text = guess_types(column, decimal).get(0) == CellType("text")
        return is_text and distinct >= 0.9 * len(column) and not DATE.fullmatch(texts.drop_null()[0].as_py())
    if name is None or texts.null_count or not are_whole(column.numbers.clip(max=2**53)):
        return False
    return not name or (distinct == len(column) and is_identifier_name(name))


def _names_features(column: Cells, name: str) -> bool:
    """By its own name, as the numbers of genes do, or by being evenly spaced, as wavelengths are."""
    if _NAMES_FEATURES.fullmatch(name):
        return True
    steps = np.diff(column.numbers[np.isfinite(column.numbers)])
    return len(steps) > 4 and bool(steps[0]) and np.allclose(steps, steps[0], rtol=0.1, atol=0)


def _index(cells: Cells, column: int) -> pd.Index:
    numbers = cells.numbers[:, column]
    if not cells.codes[:, column].any() and are_whole(numbers) and not np.isnan(numbers).any():
        return pd.Index(numbers.astype(np.int64))
    return pd.Index(tidy_texts(cells.column_text(column).fill_null("")), dtype="str")
