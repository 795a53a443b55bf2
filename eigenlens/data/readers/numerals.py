"""Numbers as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats
from eigenlens.data.options import DECIMAL_MARKS

Mask = NDArray[np.bool_]

_MISSING = (
    *("", "NA", "N/A", "n/a", "n.a.", "NaN", "nan", "<NA>", "NULL", "null", "None", "nil", r"\N", "missing"),
    *("?", ".", "..", "...", "…", "-", "--", "---", "–", "—", "/", "无", "缺失", "空"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)
"""These are gaps among numbers, in any letter case. Among text they are text."""

_CURRENCY_IN_LETTERS = r"(?:R|US|HK|NT|A|C)\$|(?:CHF|CNY|EUR|GBP|USD)[ \x{a0}]"
_SIGN = rf"(?:\p{{Sc}}|{_CURRENCY_IN_LETTERS}|元|%|‰)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
UNIT = re.compile(r"(?<=\d) ?((?![²³])(?:[^\W\d_]|[°℃])(?:[^\W\d_]|[°/.]){0,7})$")
"""What follows the number in “12 kg”."""
BELOW, LIMIT = r"^[<＜≤]", r"^[<>＜＞≤≥]=? ?"
"""What stands before a limit of detection. A value below one counts as half of it."""
_READS_BOTH_WAYS = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")


def matches(texts: pa.Array, pattern: str) -> Mask:
    # Arrow compiles the pattern at each call, which for a Unicode class takes a millisecond or two.
    return as_mask(pc.match_substring_regex(texts, pattern)) if len(texts) else np.zeros(0, bool)


def as_mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def means_missing(texts: pa.Array) -> Mask:
    return as_mask(pc.is_in(pc.ascii_lower(texts), pa.array([word.lower() for word in _MISSING], texts.type)))


def parse_numbers(texts: pa.Array, decimal: str) -> tuple[Floats, Mask]:
    """Each trimmed text's number or NaN, and whether it is a plain one that needs no interpreting."""
    mark = DECIMAL_MARKS[decimal]
    digits = rf"(?:\d+[{mark}]?\d*|[{mark}]\d+){_EXPONENT}"
    numbers = np.full(len(texts), np.nan)
    plain = matches(texts, rf"^[-+]?(?:{digits}|(?i:inf|infinity))$")
    numbers[plain] = _cast(texts.filter(plain), mark)
    others = np.flatnonzero(~plain)
    others = others[matches(texts.take(others), r"\p{Nd}|-")]
    if len(limits := others[matches(texts.take(others), LIMIT + rf"{digits}$")]):
        bounds = _cast(pc.replace_substring_regex(texts.take(limits), LIMIT, ""), mark)
        numbers[limits] = np.where(matches(texts.take(limits), BELOW), bounds / 2, bounds)
        others = np.setdiff1d(others, limits)
    # An accountant's zero is a dash beside the currency.
    numbers[others[matches(texts.take(others), r"^(?:\p{Sc}\pZ*-|-\pZ*\p{Sc})$")]] = 0
    # Superscripts and fractions (\p{No}) would turn into ordinary digits when normalised.
    numeral = rf"^\PL*(?:{_CURRENCY_IN_LETTERS})?[^\pL\p{{No}}]*\p{{Nd}}\P{{No}}*$"
    others = others[matches(texts.take(others), numeral)]
    if len(others):
        numbers[others] = _parse_formatted(texts.take(others), mark, digits)
    return numbers, plain


def _parse_formatted(texts: pa.Array, mark: str, digits: str) -> Floats:
    """Numbers with thousands separators, currency or percent signs, an accountant's minus or a footnote."""
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "[−–]", "-")
    texts = pc.replace_substring_regex(texts, r" ?(?:\*+|\[\w{1,3}\])$", "")
    gap = "[ '’.]" if mark == "," else "[ '’,]"
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{gap}\d{{3}})*|(?:{gap}\d\d)*){gap}\d{{3}}(?:[{mark}]\d*)?"
    amount = rf"(?:{_SIGN} *)?(?:{digits}|{grouped})(?: ?{_SIGN})?"
    valid = matches(texts, rf"^(?:(?:{_SIGN} *)?(?:[-+] ?)?{amount}|{amount}-|(?:{_SIGN} *)?\({amount}\))$")
    texts = texts.filter(valid)
    bare = pc.replace_substring_regex(texts, rf"^[^\d{mark}]+|\D+$|{gap}", "")
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = _cast(bare, mark) * np.where(matches(texts, r"^\D*[-(]|-$"), -1, 1)
    return numbers


def _cast(texts: pa.Array, mark: str) -> Floats:
    pointed = texts if mark == "." else pc.replace_substring(texts, mark, ".")
    return np.asarray(pointed.cast(pa.float64()))


def guess_decimal(cells: Iterable[str], likely: str) -> tuple[str, list[Message]]:
    """The mark under which more cells are numbers. `likely` settles cells such as 1,234, with a note."""
    marked = [cell.strip() for cell in cells if "," in cell or "." in cell]
    texts = pa.array(marked, pa.large_string())
    point, comma = (np.count_nonzero(~np.isnan(parse_numbers(texts, name)[0])) for name in DECIMAL_MARKS)
    if point != comma:
        return "point" if point > comma else "comma", []
    doubtful = {found[1]: cell for cell in marked if (found := _READS_BOTH_WAYS.fullmatch(cell))}
    decimal = likely if "," in doubtful else "point"
    cell = doubtful.get(",") or (doubtful.get(".") if likely == "comma" else None)
    if cell is None or not point:
        return decimal, []
    note = message(
        "“{cell}” can be read in two ways, and was read as {number:g}. "
        "If that is wrong, change the decimal mark.",
        cell=cell,
        number=float(parse_numbers(pa.array([cell]), decimal)[0][0]),
    )
    return decimal, [note]
