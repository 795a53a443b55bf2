"""Which words and short phrases each text holds.

Chinese and Japanese have no spaces. There a term is a run of characters that recurs, and that is not merely
a piece of a longer one, so no dictionary is needed.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

LONGEST_TEXT = 2000
"""Characters. The rest of a text is not read."""
MOST_WORDS, MOST_CHARACTERS = 2, 16
PIECE = 0.8
"""A run is a piece of a longer one that accounts for this share of its uses."""
ALONE = 0.05
"""One character is a word if in this share of its uses it stands between marks or function words."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# They tell nothing, and end a phrase. The usual lists are too long: they hold “top”, “up”, “not” and “bill”.
_FUNCTION_WORDS = """a about am an and any are as at be been but by can could did do does for from had has
have he her his how i i'd i'll i'm i've if in into is it it's its me my of on or our she should so some that
the their them there these they this those to us was we were what what's when where which who why will with
would you your all also don't get isn't just much please than then
的 了 吗 呢 吧 啊 我 你 您 他 她 它 们 这 那 是 很 和 也 都 就 给 把 の を は が"""
# These are cut out whole, since their characters are also parts of words that tell something.
_FUNCTION_RUNS = """
没有 什么 怎么 可以 比较 非常 一个 一下 一些 一点 一样 有点 有些 还是 还有 就是 但是 可是 只是 不是
不过 而且 因为 所以 如果 虽然 然后 或者 以及 已经 自己 觉得 感觉 知道 时候 应该 可能 其他 其实 真的
现在 这个 那个 这样 那样 这么 那么 这里 那里 这些 那些 这种 沒有 什麼 怎麼 比較 一個 還是 因為 已經
覺得 這個 我們 です ます"""


def terms_in(texts: pd.Series) -> tuple[csr_array, list[str]]:
    """Texts × terms, with 1 where the text holds the term; and the terms that are used more than once."""
    tokens = _tokens(pa.array(texts.astype("str").fillna("").tolist(), pa.large_string()))
    encoded = tokens.flatten().dictionary_encode()
    ids, vocabulary = encoded.indices.to_numpy().astype(np.int64), encoded.dictionary
    text_of, words = pc.list_parent_indices(tokens).to_numpy(), np.array(vocabulary.to_pylist(), object)
    unspaced, lettered = (
        pc.match_substring_regex(vocabulary, pattern).to_numpy(zero_copy_only=False)
        for pattern in (f"^[{_UNSPACED}]", r"\pL.|.\pL")
    )
    telling = ((unspaced | lettered) & ~pd.Index(words).isin(_FUNCTION_WORDS.split()))[ids]
    unspaced = unspaced[ids]
    # Whether a token and the next may stand in one term.
    joins = np.r_[telling[1:] & (np.diff(text_of) == 0) & (unspaced[1:] == unspaced[:-1]), False]
    starts = np.flatnonzero(telling)
    runs, terms, holders, held = pd.factorize(ids[starts])[0], list[str](), [], []
    for length in range(1, MOST_CHARACTERS + 1):
        uses = np.bincount(runs)
        starts, runs = starts[uses[runs] > 1], runs[uses[runs] > 1]
        grows = joins[starts + length - 1] & (unspaced[starts] | (length < MOST_WORDS))
        grows &= length < MOST_CHARACTERS
        longer = pd.factorize(runs[grows] * len(words) + ids[starts[grows] + length])[0]
        # A longer run starts with the run at its own place, and ends with that at the next.
        longest, run_at = np.zeros(len(uses) + 1), np.full(len(ids) + 1, -1)
        run_at[starts] = runs
        for shift in (0, 1):
            np.maximum.at(longest, run_at[starts[grows] + shift], np.bincount(longer)[longer])
        whole = ~unspaced[starts] | (longest[runs] < PIECE * uses[runs])
        if length == 1:
            alone = np.bincount(runs, ~joins[starts] & ~(joins & telling)[starts - 1], len(uses))
            whole &= ~unspaced[starts] | (alone[runs] >= ALONE * uses[runs])
        _, firsts, places = np.unique(runs[whole], return_index=True, return_inverse=True)
        holders.append(text_of[starts[whole]])
        held.append(places + len(terms))
        firsts = starts[whole][firsts]
        spelled = zip(words[ids[firsts[:, None] + np.arange(length)]].tolist(), unspaced[firsts], strict=True)
        terms += [("" if close else " ").join(parts) for parts, close in spelled]
        starts, runs = starts[grows], longer
        if not len(starts):
            break
    cells = np.concatenate(holders), np.concatenate(held)
    return csr_array((np.ones(len(cells[0])), cells), (len(texts), len(terms))).sign(), terms


def _tokens(texts: pa.Array) -> pa.Array:
    """Words, marks of punctuation, and the single characters of scripts without spaces."""
    plain = pc.utf8_lower(pc.utf8_normalize(pc.utf8_slice_codeunits(texts, 0, LONGEST_TEXT), "NFKC"))
    plain = pc.replace_substring_regex(pc.replace_substring(plain, "’", "'"), r"\B'|'\B|\b-\b", " ")
    plain = pc.replace_substring_regex(plain, "|".join(_FUNCTION_RUNS.split()), ",")
    return pc.utf8_split_whitespace(
        pc.replace_substring_regex(plain, rf"[{_UNSPACED}]|[^\pL\pM\pN\s']", r" \0 ")
    )
