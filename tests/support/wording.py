"""Finds the English that is left on a Chinese page or in a Chinese file."""

import re

from eigenlens.analysis.recipes import build_recipe
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source

NAMES = """Eigenlens English Excel Python Parquet Flickr danielbuechele scikit learn Shift Big Windows Mac
    Isomap Sigmoid Promax Oblimin Bartlett Kaiser Pearson Spearman Shepard Wilks Cohen Tucker Lewis Kruskal
    Heywood McDonald Benz cri Pag psych JavaScript stress exp tanh log cosh min eigenlens Enter Word"""
EVERY_WORDING = """() => [...document.querySelectorAll("body *")]
    .filter(each => !each.closest("script, style, noscript, code, math, .ag-paging-panel.ag-hidden"))
    .flatMap(each => [
        ...[...each.childNodes].filter(node => node.nodeType === Node.TEXT_NODE).map(node => node.data),
        ...["title", "placeholder", "alt", "aria-label", "aria-description", "aria-valuetext"].map(
            name => each.getAttribute(name) ?? ""),
    ])"""


def words(wording):
    """Acronyms and the letters of formulas are no words."""
    return set(re.findall(r"[A-Za-z][a-z]{2,}|\b(?:of|to|by|in|is|or|[Nn]o|Up)\b", wording))


def words_of_builtins():
    """The names of their columns and groups are data, which links and scripts refer to."""
    frames = [TableCache().read(build_recipe(as_source(name), {}).reading).frame for name in BUILTINS]
    names = [(*frame.columns, *frame.select_dtypes("category").stack().unique()) for frame in frames]
    return words(" ".join(str(name) for each in names for name in each))


def stumps(wording, names):
    """What is left of these names on either side of an ellipsis."""
    starts, ends = (words(" ".join(re.findall(side, wording))) for side in (r"[A-Za-z]+…", r"…[A-Za-z]+"))
    return {each for each in starts if any(name.startswith(each) for name in names)} | {
        each for each in ends if any(name.endswith(each) for name in names)
    }


def english_in(wordings, allowed=frozenset()):
    return {each for each in set(wordings) if words(each) - words(NAMES) - allowed - stumps(each, allowed)}
