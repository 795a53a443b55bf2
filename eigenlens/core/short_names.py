"""Long column names without the wording that they share, such as the stem of a grid of questions."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import east_asian_width

LONG_NAME, SHARED_PHRASE = 28, 20
"""In letters."""
FEWEST_SHARING, MOST_NAMES, MOST_CHARACTERS = 3, 2000, 500
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|.", re.DOTALL)
_END_OF_STEM = re.compile(r"[:：?？;；|—。]\s*|[.–-]\s+|(?=[\[(（【])")

Span = tuple[int, int]


def letters_in(words: str) -> int:
    """How wide they are, in letters. A Chinese character takes two."""
    return len(words) if words.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in words)


def is_long(name: str) -> bool:
    return letters_in(name[: LONG_NAME + 1]) > LONG_NAME


@lru_cache(maxsize=4)
def short_names(names: tuple[str, ...]) -> dict[str, str]:
    """Of those long `names` that can still be told apart, with “…” for each stretch that is left out."""
    if len(names) > MOST_NAMES:
        return {}
    phrases = {name: list(_phrases(name[:MOST_CHARACTERS])) for name in names}
    sharing = Counter(each for name in names for each in {name[start:end] for start, end in phrases[name]})
    short = {
        name: _without(name, [span for span in spans if sharing[name[slice(*span)]] >= FEWEST_SHARING])
        for name, spans in phrases.items()
    }
    alike = Counter(short.values())
    return {name: each for name, each in short.items() if alike[each] == 1 and re.search(r"\w", each)}


def _phrases(name: str) -> Iterator[Span]:
    """From each word on, and up to each, the fewest whole words that make a phrase."""
    words = [(each.start(), each.end(), letters_in(each[0])) for each in _WORD.finditer(name)]
    first = letters = 0
    for _, end, width in words:
        letters += width
        while letters >= SHARED_PHRASE:
            yield words[first][0], end
            if letters - words[first][2] < SHARED_PHRASE:
                break
            letters -= words[first][2]
            first += 1


def _without(name: str, shared: list[Span]) -> str:
    stretches: list[Span] = []
    for start, end in shared:
        joins = stretches and start <= stretches[-1][1]
        stretches.append((stretches.pop()[0] if joins else start, end))
    kept, place = [], 0
    for start, end in stretches:
        kept.append(name[place:start])
        # Items may begin alike, so what little follows the stem's last mark stays.
        marks = [each.end() for each in _END_OF_STEM.finditer(name, start + 1, end)]
        is_stem = marks and end < len(name) and letters_in(name[marks[-1] : end]) < SHARED_PHRASE
        place = marks[-1] if is_stem else end
    return "…".join(each.strip() for each in (*kept, name[place:]))
