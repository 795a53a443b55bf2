"""What a frame's values stand for: codes, labels, ordered answers, and the types that a user gives."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.notes import Remedy, warning
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.data.inference.conversion import are_booleans, as_type, in_order
from eigenlens.data.inference.missing_codes import Codes, find_codes
from eigenlens.data.inference.names import holds_row_names, no_such_column, types_given
from eigenlens.data.inference.roles import is_identifier_name
from eigenlens.data.inference.scales import shared_scales
from eigenlens.data.inference.shaping import Labels
from eigenlens.data.inference.text_columns import is_sorted
from eigenlens.data.inference.wordings import (
    MOST_ANSWERS,
    Ranks,
    are_numbered,
    folded,
    is_no_answer,
    ranks_of,
)
from eigenlens.data.readers.cells import TEXT
from eigenlens.data.readers.numerals import means_missing

Columns = dict[str, pd.Categorical | Floats]


class Recoder:
    """Is given a table's rows in order, all at once or in batches. It guesses types from the first."""

    def __init__(self, options: Settings, *, guess: bool) -> None:
        self.types = types_given(options)
        self.codes: dict[str, tuple[float, ...]] = {}
        self.ignored: list[str] = []
        self._options, self._guess, self._started = options, guess, False
        self._plan, self._orders = dict(self.types), dict[str, tuple[str, ...]]()

    def recode(self, frame: pd.DataFrame, labels: Labels, notes: list[Message]) -> pd.DataFrame:
        is_first, self._started, self._labels = not self._started, True, labels
        if is_first:
            self._check_names(frame)
        frame = self.without_ignored(frame)
        self._find_codes(frame, notes)
        frame = self._without_codes(frame, notes)
        frame = _with(frame, self._labelled(frame))
        if is_first and self._guess:
            self._guess_types(frame, notes)
        changed: Columns = {name: in_order(frame[name].array, each) for name, each in self._orders.items()}
        changed |= {name: as_type(frame[name], each) for name, each in self._plan.items() if each != "ignore"}
        notes += self._losses(frame, changed)
        return _with(frame, changed)

    def without_ignored(self, frame: pd.DataFrame) -> pd.DataFrame:
        ignored = [name for name, each in self.types.items() if each == "ignore" and name in frame]
        self.ignored += [name for name in ignored if name not in self.ignored]
        return frame.drop(columns=ignored) if ignored else frame

    def _check_names(self, frame: pd.DataFrame) -> None:
        for name in self.types:
            if name == frame.index.name and name not in frame:
                raise holds_row_names(name, "types")
            if name not in frame and name not in self.ignored:
                raise no_such_column(name, frame.columns, "types")

    def _find_codes(self, frame: pd.DataFrame, notes: list[Message]) -> None:
        given = self._options.get("missing_codes")
        if given == () or (given is None and not self._guess):
            return
        numbers = frame.select_dtypes("float")

        def named(codes: Codes) -> dict[str, tuple[float, ...]]:
            found = {numbers.columns[place]: each for place, each in sorted(codes.items())}
            return {name: each for name, each in found.items() if not is_identifier_name(name)}

        if given:
            self.codes = named(dict.fromkeys(range(numbers.shape[1]), given))
            return
        found = find_codes(numbers.to_numpy())
        # A code may first appear in a late batch.
        for name, codes in named(found.certain).items():
            self.codes[name] = tuple(sorted({*self.codes.get(name, ()), *codes}))
        for name in filter(numbers.__contains__, self._labels):
            labels = self._labels[name]
            # A value that the file has named means what the name says.
            guessed = [code for code in self.codes.pop(name, ()) if code not in labels]
            named_all = numbers[name].dropna().isin(labels).all()
            if codes := (
                *guessed,
                *(code for code in labels if not named_all and is_no_answer(labels[code])),
            ):
                self.codes[name] = codes
        if doubtful := named(found.doubtful):
            note = message(
                "These look like codes for missing values, but count as numbers: {cells}.",
                cells=listing(f"{name} = {each[0]:g}" for name, each in doubtful.items()),
            )
            every = tuple(
                sorted({code for each in (*doubtful.values(), *self.codes.values()) for code in each})
            )
            notes.append(
                warning(note, Remedy(message("Count them as missing"), Settings(missing_codes=every)))
            )

    def _without_codes(self, frame: pd.DataFrame, notes: list[Message]) -> pd.DataFrame:
        changed, count, seen = Columns(), 0, set[float]()
        for name, codes in self.codes.items():
            if (coded := np.isin(values := frame[name].to_numpy(), codes)).any():
                changed[name], count = np.where(coded, np.nan, values), count + int(coded.sum())
                seen.update(pd.unique(values[coded]))
        if changed:
            note = plural(
                "{count:,} cell holds a code for no answer ({codes}) and counts as missing, in {names}.",
                "{count:,} cells hold a code for no answer ({codes}) and count as missing, in {names}.",
                count,
            )
            notes.append(
                note.given(codes=listing(f"{code:g}" for code in sorted(seen)), names=listing(changed))
            )
        return _with(frame, changed)

    def _labelled(self, frame: pd.DataFrame) -> Columns:
        """A column with a value that has no label, as when only the ends have one, stays numeric."""
        changed = Columns()
        for name, labels in self._labels.items():
            if name not in frame or frame[name].dtype.kind != "f" or self.types.get(name) == "number":
                continue
            places, values = pd.factorize(frame[name], sort=True)
            if len(values) and (name in self.types or all(value in labels for value in values)):
                codes, names = pd.factorize(pd.Index([labels.get(each) or f"{each:.15g}" for each in values]))
                changed[name] = pd.Categorical.from_codes(np.append(codes, -1)[places], names)
        return changed

    def _guess_types(self, frame: pd.DataFrame, notes: list[Message]) -> None:
        dtypes = dict(zip(frame.columns.tolist(), frame.dtypes, strict=True))
        few = {
            name: dtype.categories.tolist()
            for name, dtype in dtypes.items()
            if dtype.kind == "O" and name not in self.types and 0 < len(dtype.categories) <= 2 * MOST_ANSWERS
        }
        # True and False name two groups, unless they are all there is to project.
        if few and sum(dtype.kind == "f" for dtype in dtypes.values()) < 2:
            booleans = [name for name, each in few.items() if are_booleans(each)]
            self._plan |= dict.fromkeys(booleans, "number")
        ranks = {name: found for name, each in few.items() if (found := self._ranks(name, each))}
        numbered = {name: each for name, each in ranks.items() if name in self._labels or are_numbered(each)}
        worded = {name: each for name, each in ranks.items() if name not in numbered}
        scales = shared_scales(numbered, numbered=True) | shared_scales(worded, numbered=False)
        known = list(dict.fromkeys(scales.values()))
        for name in (name for name in few if name not in scales and name not in self._labels):
            # A few stray words do not cost a column its scale.
            counts = frame[name].value_counts().rename(folded) if known else {}
            for answers in (each for each in known if _are_mostly(counts, each)):
                scales.setdefault(name, answers)
        self._plan |= scales
        # The categories of a DataFrame or an R factor are in the order that their author chose.
        lone = [
            name for name in ranks if name not in scales and name not in self._labels and is_sorted(few[name])
        ]
        self._orders = {name: tuple(sorted(ranks[name], key=ranks[name].__getitem__)) for name in lone}
        for answers in known:
            names = listing((name for name in few if scales.get(name) == answers), most=4)
            note = message("Scored these answers 1, 2, … in {names}: {answers}.")
            notes.append(note.given(names=names, answers=" < ".join(answers)))

    def _ranks(self, name: str, answers: list[str]) -> Ranks | None:
        if name not in self._labels:
            return ranks_of(answers)
        ranks: Ranks = {label: code for code, label in self._labels[name].items() if not is_no_answer(label)}
        return ranks if 2 <= len(ranks) <= MOST_ANSWERS else None

    def _losses(self, frame: pd.DataFrame, changed: Columns) -> list[Message]:
        lost = {name: frame[name][pd.isna(values)].dropna().astype("str") for name, values in changed.items()}
        lost = {
            name: each[~means_missing(pa.array(each.tolist(), TEXT))]
            for name, each in lost.items()
            if len(each)
        }
        if not (names := [name for name, each in lost.items() if len(each)]):
            return []
        words = pd.concat(lost.values())
        note = plural(
            "{count:,} cell of {names} is not on its scale and counts as missing: {words}.",
            "{count:,} cells of {names} are not on their scale and count as missing, such as {words}.",
            len(words),
        )
        return [
            note.given(names=listing(names), words=listing(f"“{each[:40]}”" for each in words.unique()[:3]))
        ]


def _are_mostly(counts: pd.Series, answers: tuple[str, ...]) -> bool:
    on_scale = counts[counts.index.isin(map(folded, answers))]
    return bool(len(on_scale) > 1 and on_scale.sum() >= 0.9 * counts.sum())


def _with(frame: pd.DataFrame, changed: Columns) -> pd.DataFrame:
    """All at once, since setting columns one by one splits a wide frame into as many blocks."""
    if not changed:
        return frame
    kept = frame.drop(columns=list(changed)).reset_index(drop=True)
    return pd.concat([kept, pd.DataFrame(changed)], axis=1)[frame.columns].set_axis(frame.index)
