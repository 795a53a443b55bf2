"""The order of worded answers, in English and Chinese."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from unicodedata import normalize

MOST_ANSWERS = 14

Ranks = dict[str, float]
"""Each answer's place on its scale. One that is no answer has none."""

_NO_ANSWER = re.compile(
    r"(i )?(do ?n[o'’]?t|do not) know.*|dk|not sure|unsure|can[’']?t (say|choose)"
    r"|no (answer|opinion|response)"
    r"|not (applicable|answered|asked|stated)|inapplicable|does not apply|n/?a|null|nan|missing|refus(ed|al)"
    r"|(i )?(prefer|rather) not to .+|skipped|[-.?]"
    r"|\(?(不知道|不清楚|不适用|不適用|拒绝回答|拒答|未回答|缺失|跳过|空)\)?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"[(（]?(?P<number>[-+]?\d\d?)(?:[-–—=.:)）(（、．：\s]*(?P<words>[^\W\d_].*)|[)）])?"
    r"|(?P<before>[^\W\d_]\D*?) ?[(（](?P<last>\d\d?)[)）]"
)

_GOOD = (
    "(agree|satisfied|likely|important|true|accurate|useful|helpful|comfortable|confident|interested|concerned"
    "|familiar|happy|effective|good|easy|high|positive|support|approve|like me|favou?r(abl[ey])?|better"
    "|同意|[满滿]意|符合|重要|[赞贊][同成]|[认認]同|[愿願]意|喜[欢歡]|了解|可能|好|高)"
)
_BAD = f"((dis|un|in|not |不){_GOOD}|bad|poor|difficult|low|negative|oppose|false|worse|差|低|反[对對])"
_DEGREES = (
    "somewhat|slightly|mildly|a little|a bit|tend to|partly|partially|有[点點些]|稍微|略",
    "moderately|mostly|quite|fairly|rather|比?[较較]|基本",
    "",
    "很",
    "strong(ly)?|highly|very|(very )?much|非常|十分|特[别別]",
    "completely|totally|extremely|entirely|definitely|absolutely|very strongly|完全|[极極]其?",
)
_MIDDLE = (
    "neutral|neither( .+)?|undecided|uncertain|fair|average|ok|okay|medium|moderate|(about )?the same"
    "|一般|中[立等]?|普通|不[确確一]定|说不清|[无無]所[谓謂]|既不.+也不.+"
)
_BIPOLAR = (
    f"not at all {_GOOD}|not {_GOOD} at all|terrible|一点[也都]不{_GOOD}",
    *(f"({degree}) ?{_BAD}|{_BAD} ({degree})" for degree in reversed(_DEGREES)),
    f"(not (very|so|too) |不太|不大){_GOOD}",
    _MIDDLE,
    *(f"({degree}) ?{_GOOD}|{_GOOD} ({degree})" for degree in _DEGREES),
    "excellent",
)
_FREQUENCY = (
    *(
        "never|none of the time|not at all|[从從]来?[不没]有?|没有|完全没有",
        "almost never|hardly ever|very rarely|几乎不",
    ),
    *("rarely|seldom|a little of the time|很少", "occasionally|once in a while|several days|偶[尔爾]|有几天"),
    *(
        "sometimes|some (of the )?[a-z]+|有[时時]候?",
        "about half the time|一般",
        "fairly often|more than half the days",
    ),
    *("often|frequently|[经經]常|常常", "very often|very frequently|usually|most (of the )?[a-z]+"),
    *("almost always|nearly every day|几乎每天", "always|all (of )?(the )?[a-z]+|[总總]是|[每天]天"),
)
_AMOUNT = (
    *(
        "not at all|none( at all)?|[无無]|没有",
        "very little|very slightly.*|很轻",
        "a little( bit)?|slightly|mild|[轻輕]度",
    ),
    *("somewhat|some", "moderate(ly)?|a moderate amount|中[度等]", "quite a (bit|lot)|偏重"),
    *(
        "a lot|very|much|severe|重度|[严嚴]重",
        "very much|a great deal|very severe",
        "extreme(ly)?|completely",
    ),
)
_TIMES = {
    "once": 1,
    "twice": 2,
    "three": 3,
    "four": 4,
    "a couple of": 2,
    "a few": 3,
    "several": 3.5,
    "many": 5,
}
_DAYS = {"da": 1, "week": 7, "month": 30, "year": 365}
_RATE = re.compile(
    r"(?=.*(once|twice|times|every|per |(\d|days) a |ly$))"  # “Less than a week” is a length of time.
    rf"(about |(?P<less>less than |almost |nearly )|(?P<more>more than ))?(?P<times>{'|'.join(_TIMES)}|\d+)?"
    rf"( ?(-|–|to|or) ?\w+)?( times| days)? ?(a |per |every ?)?(?P<period>{'|'.join(_DAYS)})(y|i?ly)?"
)
_LETTER = re.compile(r"^\(?[a-n][.)、:] ?")
_SECOND_WORDING = re.compile(r"( or | ?[/;(])\D*$")


def ranks_of(answers: Iterable[str]) -> Ranks | None:
    """By their leading numbers, as in “4 - Agree”, or else by their wording. None if they have no order."""
    given = list({folded(answer): answer for answer in answers if not is_no_answer(answer)}.values())
    if not 2 <= len(given) <= MOST_ANSWERS:
        return None
    found = {answer: _NUMBERED.fullmatch(answer) for answer in given}
    numbers: Ranks = {answer: int(each["number"] or each["last"]) for answer, each in found.items() if each}
    words = [answer for answer in given if answer not in numbers]
    ranks = numbers if not words else _between_words(numbers, words) if numbers else _by_wording(words)
    return ranks if ranks and len(set(ranks.values())) == len(ranks) else None


def folded(answer: str) -> str:
    """Without what differs when people type the same answer."""
    return " ".join(normalize("NFKC", answer).casefold().split()).rstrip(".。")


def are_numbered(answers: Iterable[str]) -> bool:
    return any(map(_NUMBERED.fullmatch, answers))


def is_no_answer(answer: str) -> bool:
    numbered = _NUMBERED.fullmatch(answer)
    return bool(_NO_ANSWER.fullmatch(numbered["words"] or numbered["before"] or "" if numbered else answer))


def _by_wording(answers: list[str]) -> Ranks | None:
    for scale in (_BIPOLAR, _FREQUENCY, _AMOUNT):
        ranks = {answer: _rank(answer, scale) for answer in answers}
        if min(ranks.values()) >= 0:
            return ranks
    rates = {answer: _times_a_day(answer) for answer in answers}
    return rates if min(rates.values()) >= 0 else None


def _times_a_day(answer: str) -> float:
    """Of “Never”, “2-3 times a week” or “Daily”; less than 0 of anything else."""
    if not (found := _RATE.fullmatch(_LETTER.sub("", folded(answer)))):
        return 0 if _rank(answer, _FREQUENCY) == 0 else -1
    times = _TIMES.get(found["times"]) or float(found["times"] or 1)
    return (times + (bool(found["more"]) - bool(found["less"])) / 2) / _DAYS[found["period"]]


def _rank(answer: str, scale: tuple[str, ...]) -> float:
    """“B. Never or hardly ever” ranks as “Never” does."""
    found = _compiled(scale).fullmatch(_SECOND_WORDING.sub("", _LETTER.sub("", folded(answer))))
    return int(str(found.lastgroup)[1:]) if found else -1


@cache
def _compiled(scale: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<r{rank}>{pattern})" for rank, pattern in enumerate(scale)))


def _between_words(numbers: Mapping[str, float], words: list[str]) -> Ranks | None:
    """Such as “Never”, 2, 3, 4, “Always”."""
    low, high = min(numbers.values()), max(numbers.values())
    for scale in (_BIPOLAR, _FREQUENCY, _AMOUNT):
        sides = {word: 2 * _rank(word, scale) - len(scale) + 1 for word in words}
        if low > 0 and min(sides.values()) > -len(scale):
            ends = {word: math.copysign(math.inf, side) for word, side in sides.items()}
            middle = {word: (low + high) / 2 for word in words if re.fullmatch(_MIDDLE, word.casefold())}
            return {**numbers, **ends, **middle}
    return None
