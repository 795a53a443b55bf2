"""Any text, as LaTeX that pdflatex compiles with no package loaded."""

import re
import unicodedata
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

LONGEST_TEXT = 1000
"""TeX cannot measure a line of some thousand letters."""
PLACEHOLDERS = (
    "% Without this, pdflatex stops at a letter for which the document has no font.",
    r"\expandafter\def\csname UTFviii@undefined@err\endcsname#1{?}\def\TextSymbolUnavailable#1{?}",
)
_OWN = {
    "|": r"\textbar{}",
    "−": "$-$",
    # At the start of a row, these two would be taken for options of the line break before it.
    "[": "{[}",
    "*": "{*}",
}
# pylatexenc's commands for other letters need packages. Those letters stay as they are, for a document
# that has the fonts.
_BUILT_IN = re.compile(
    "[ -~¡-ňŊ-žΆΈ-ΊΌΎΏΑ-ΡΣ-ώϑϕϖϱϵ‐‒-—‖‘-‚“-„†-•…‰′-‴‹›⁄⁰ⁱ⁴-₎ₐ-ₓₕ-ₜ₩₫€℃℉ℏℓ№™←-↙↦⇌⇐-⇕"
    "∀∂∃∆-∉∏∑∓∗-√∝∞∠∣∥∧-∫∼≃≅≈≠≡≤≥≪≫⊂⊃⊆⊇⊕⊗⊥⋅△▽○⟨⟩]"
)
_ONLY_IN_T1 = "«»ÐÞðþĄąĐđĘęĮįŊŋŲų‚„‹›"


def escaped(words: object) -> str:
    plain = unicodedata.normalize("NFC", " ".join(str(words).split()))
    if len(plain) > LONGEST_TEXT:
        plain = plain[:LONGEST_TEXT] + "…"
    return "".join(_letter(each) for each in plain if each.isprintable())


@cache
def _letter(letter: str) -> str:
    if letter in _OWN or not _BUILT_IN.match(letter):
        return _OWN.get(letter, letter)
    command: str = unicode_to_latex(letter, unknown_char_warning=False)
    return rf"{{\fontencoding{{T1}}\selectfont{command}}}" if letter in _ONLY_IN_T1 else command
