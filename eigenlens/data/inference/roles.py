"""Guessing which columns are features, and which one is the label."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from eigenlens.core.table import Floats, Role
from eigenlens.data.column_types import ColumnType
from eigenlens.data.inference.cell_types import DATE
from eigenlens.data.inference.names import words_of
from eigenlens.data.inference.totals import TOTAL
from eigenlens.data.limits import MOST_GROUPS, MOST_LEVELS
from eigenlens.data.readers.cells import are_whole, is_whole

FEATURES_COMPARED = 50
_MOST_NAMED_GROUPS = 1000
_ROWS_SAMPLED = 2000
_MANY_COLUMNS, _FEWEST_GENES = 20, 1000

_NUMBER = "( ?(no|nr|num|number|code|id|#))?"
_IDENTIFIER = re.compile(
    r"(.* )?(id|ids|uid|uuid|identifier|fips|zip|zipcode|zip code|postcode|postal code)|id .*|unnamed 0"
    rf"|(subject|patient|participant|respondent){_NUMBER}|.*(编号|序号|学号|工号|代码|编码|編號|序號)"
)
_COUNTER = re.compile(rf"#|index|idx|no|nr|key|code|number|(row|obs|case|sample|record|serial){_NUMBER}")
"""Names of identifiers, and also of measurements: NO is a gas. Their values must not repeat."""
_SYMBOL = re.compile(r"id(?P<number> \d+.*)|ids|idx|uid|zip|key|no|nr")
_LABEL = re.compile(
    r"(.* )?(label|class|target|group|cluster|category|species|diagnosis|outcome|variety|cultivar|digit"
    r"|klasse|gruppe|classe|groupe|clase|grupo)s?( (id|no|code|number|name))?"
    r"|.*(类别|分类|分组|组别|标签|品种|類別)"
)
_GROUPING = re.compile(
    r"(.* )?(type|sex|gender|batch|treatment|condition|status|site|region|cohort|rep|replicate|plate)"
    r"( (id|no|code))?|year|quarter|month|.*(类型|性别|批次|年份|季度|月份|地区|班级|重复)"
)
_ALSO_MEASURED = re.compile(r"(start|end) (date|time)|status|progress|finished|seed|总分|来源")
_PARADATA = re.compile(
    rf"{_ALSO_MEASURED.pattern}|duration in seconds|recorded date|response (id|type)|ip address|ipaddr"
    r"|location (latitude|longitude|accuracy)|distribution channel|user language|external (data )?reference"
    r"|recipient (first name|last name|email)|(respondent|collector) id|q recaptcha score"
    r"|.* (first click|last click|page submit|click count)"
    r"|last ?page|submitdate|startlanguage|interviewtime|completion time"
    r"|提交答卷时间|所用时间|来源详情|来自 ip"
)
_DATE_NAME = re.compile(
    r"(.* )?(date|datetime|timestamp|datum)|date .*|.*(日期|时间)"
    r"|day|when|dob|birthday|born|opened|closed|created|updated|hired|joined|.*ed (at|on)"
)
_TELLING = (_LABEL, _GROUPING, _IDENTIFIER, _COUNTER, _DATE_NAME, TOTAL)
_ANY_TELLING = re.compile("|".join(["fold", *(each.pattern for each in _TELLING)]))
_DIGITS = re.compile(r"\d+")


def is_identifier_name(name: str) -> bool:
    words = _normalised(name)
    return bool(_IDENTIFIER.fullmatch(words) or _COUNTER.fullmatch(words))


def is_label_name(name: str) -> bool:
    return bool(_LABEL.fullmatch(_normalised(name)))


def names_groups(column: pd.Series) -> bool:
    """These numbers are the codes of groups, by their name: batch 1, 2 and 3."""
    words = _normalised(str(column.name))
    named = bool(_LABEL.fullmatch(words) or _GROUPING.fullmatch(words))
    # Folds of a cross-validation are equally large, which a fold of skin or a fold change is not.
    if words == "fold":
        named = np.ptp(column.value_counts(dropna=False).to_numpy()) <= 1
    return bool(named) and _is_few_valued(column.to_numpy(), MOST_GROUPS)


def is_identifier(frame: pd.DataFrame, name: str) -> bool:
    """Of a column of numbers: by its name, or as the first column, counting the rows."""
    if is_identifier_name(name):
        return _names_or_dates(frame, name, _normalised(name))
    return name == frame.columns[0] and _counts_rows(_values(frame, name))


def _normalised(name: str) -> str:
    """As the patterns above spell it: “SampleID” gives “sample id”."""
    return " ".join(words_of(name))


def guess_roles(
    frame: pd.DataFrame,
    joined: Collection[str] = (),
    *,
    bare: bool = False,
    transposed: bool = False,
    types: Mapping[str, ColumnType] | None = None,
) -> dict[str, Role]:
    """`joined` columns are never features. In a `bare` array every other numeric column is one."""
    dtypes, types = dict(zip(frame.columns.tolist(), frame.dtypes, strict=True)), types or {}
    kinds, aside = {name: dtype.kind for name, dtype in dtypes.items()}, set(() if bare else _paradata(frame))
    aside |= {name for name, each in types.items() if each == "text"}
    own = [name for name in kinds if name not in aside and name not in joined]
    numeric = [name for name in own if kinds[name] == "f"]
    groupings, others = ([], []) if bare else _numeric_non_features(frame, own, numeric, transposed)
    left_out = {name for name in (*groupings, *others) if name not in types}
    features = [name for name in numeric if name not in left_out]
    groupings = [name for name in groupings if name in left_out]
    groupings += [name for name in joined if kinds.get(name) == "f" and _is_few_valued(_values(frame, name))]
    answers = [name for name in own if kinds[name] == "O" and dtypes[name].ordered]
    texts = [
        name for name, kind in kinds.items() if kind == "O" and name not in aside and name not in answers
    ]
    classes = [
        name for name in texts[:200] if is_label_name(name) and _is_grouping(frame[name], _MOST_NAMED_GROUPS)
    ]
    texts = [name for name in texts[:200] if _is_grouping(frame[name])]
    # One that the user made a category is meant for colour.
    label = _most_telling(
        frame, [name for name in texts if name in types] or texts or groupings or classes, features
    )
    features += answers
    roles: dict[str, Role] = dict.fromkeys(kinds, "annotation")
    roles.update(dict.fromkeys(features, "feature"))
    if label is not None:
        roles[label] = "label"
    return roles


def _paradata(frame: pd.DataFrame) -> list[str]:
    """What a survey platform records about each response. One such name alone may be a measurement."""
    found = [name for name in frame.columns[:500].tolist() if _PARADATA.fullmatch(_normalised(name))]
    return found if sum(not _ALSO_MEASURED.fullmatch(_normalised(name)) for name in found) >= 2 else []


def _values(frame: pd.DataFrame, name: str) -> Floats:
    return np.asarray(frame[name].to_numpy())


def _numeric_non_features(
    frame: pd.DataFrame, own: list[str], numeric: list[str], transposed: bool
) -> tuple[list[str], list[str]]:
    """The groupings, and the identifiers, dates and totals."""
    groupings, others = [], []
    for name in _telling(numeric):
        words = _normalised(name)
        if names_groups(frame[name]):
            groupings.append(name)
        elif _may_be_symbol(words, len(numeric), transposed) and not _counts_rows(_values(frame, name)):
            continue
        elif _names_or_dates(frame, name, words) or (
            TOTAL.fullmatch(words) and _adds_up(frame, numeric, name)
        ):
            others.append(name)
    named = {*groupings, *others}
    rest = [name for name in numeric if name not in named]
    # Place alone is weak evidence, and never costs a table one of its last two features.
    if len(rest) > 2 and rest[0] == own[0] and _counts_rows(_values(frame, rest[0])):
        others.append(rest.pop(0))
    inner = [name for name in own if name not in others]
    for name in dict.fromkeys((inner[0], inner[-1])) if len(rest) > 2 else ():
        if name in rest and _is_few_valued(_values(frame, name)):
            kin = _few_valued(frame, [other for other in (*groupings, *rest) if other != name])
            if next(kin, None) is None:
                groupings.append(name)
    return groupings, others


def _telling(names: list[str]) -> list[str]:
    """Those that may say what their column is. Names that differ only in their digits are asked once."""
    stems = [_DIGITS.sub("0", name) for name in names]
    telling = {stem for stem in set(stems) if _ANY_TELLING.fullmatch(_normalised(stem))}
    return [name for name, stem in zip(names, stems, strict=True) if stem in telling]


def _may_be_symbol(words: str, columns: int, transposed: bool) -> bool:
    """Among thousands of genes some are called ID1, IDS or zip, so there such a name alone says nothing."""
    if found := _SYMBOL.fullmatch(words):
        return transposed or columns >= (_MANY_COLUMNS if found["number"] else _FEWEST_GENES)
    return False


def _names_or_dates(frame: pd.DataFrame, name: str, words: str) -> bool:
    if _IDENTIFIER.fullmatch(words):
        return are_whole(_values(frame, name).clip(max=2**53))
    if _COUNTER.fullmatch(words):
        return are_whole(_values(frame, name)) and frame[name].is_unique
    # A spreadsheet's serial days, 20300131 and Unix time all lie above this, and few durations do.
    return bool(_DATE_NAME.fullmatch(words) and frame[name].min() > 10_000)


def _adds_up(frame: pd.DataFrame, numeric: list[str], name: str) -> bool:
    """The column is the sum or the mean of two or more of those next to it."""
    values, place = frame.iloc[:200][numeric].to_numpy(), numeric.index(name)
    own = values[:, [place]]
    for beside in (values[:, :place][:, ::-1], values[:, place + 1 :]):
        sums, counts = (np.nancumsum(each, axis=1)[:, 1:] for each in (beside, ~np.isnan(beside)))
        for summary in (sums, sums / counts.clip(min=1)):
            if (np.isclose(summary, own, rtol=0.003).mean(axis=0) >= 0.9).any():
                return True
    return False


def _counts_rows(values: Floats) -> bool:
    if not are_whole(values[:100]):
        return False
    steps = np.diff(known := values[~np.isnan(values)])
    rises = len(steps) >= 3 and np.mean(steps >= 1) >= 0.99 and np.median(steps) <= 2
    # One row in a hundred may be out of place, but a coordinate that starts again counts no rows.
    return bool(
        rises and are_whole(known) and (steps.min() >= 1 or len(pd.unique(known)) >= 0.99 * len(known))
    )


def _is_few_valued(values: Floats, most: int = MOST_LEVELS) -> bool:
    if not are_whole(values[:100]):
        return False
    distinct = pd.unique(values[~np.isnan(values)])
    return 2 <= len(distinct) <= min(most, len(values) / 2) and are_whole(distinct)


def _few_valued(frame: pd.DataFrame, names: list[str]) -> Iterator[str]:
    """The first rows rule out most columns at once, which keeps wide tables quick."""
    first = np.sort(frame.iloc[:200][names].to_numpy(), axis=0)
    few = (np.diff(first, axis=0) > 0).sum(axis=0) < min(MOST_LEVELS, len(frame) / 2)
    possible = few & is_whole(first).all(axis=0)
    return (
        names[place] for place in np.flatnonzero(possible) if _is_few_valued(_values(frame, names[place]))
    )


def _is_grouping(column: pd.Series, most: int = MOST_GROUPS) -> bool:
    names = column.cat.categories
    if not 2 <= len(names) <= most or DATE.fullmatch(names[0]):
        return False
    return bool(2 <= column.nunique() <= 0.75 * column.count() and column.count() >= len(column) / 5)


def _most_telling(frame: pd.DataFrame, groupings: list[str], features: list[str]) -> str | None:
    """One named like a label; else the one that explains most variance, with a head start for the last."""
    if len(groupings) <= 1:
        return next(iter(groupings), None)
    sample = frame.iloc[:: len(frame) // _ROWS_SAMPLED + 1]
    ranks = sample[features[:FEATURES_COMPARED]].rank(pct=True).fillna(0.5).to_numpy()
    centred = ranks - ranks.mean(axis=0)

    def merit(name: str) -> float:
        codes, groups = pd.factorize(sample[name], use_na_sentinel=False)
        sums = np.eye(len(groups))[codes].T @ centred
        between = (sums**2 / np.bincount(codes)[:, None]).sum() / max((centred**2).sum(), 1e-12)
        explained = between - (len(groups) - 1) / len(codes)
        # A survey's last question may explain nothing at all.
        head_start = np.clip(9 * explained, 0.02, 0.3) * (name == frame.columns[-1])
        return float(explained + 2 * is_label_name(name) + head_start)

    return max(groupings, key=merit)
