"""The factors that the user has turned round."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from eigenlens.core.messages import Message, listing, message
from eigenlens.core.parameters import Parameter


@dataclass(frozen=True, kw_only=True)
class FactorNumbers(Parameter):
    def parse(self, value: object) -> tuple[int, ...]:
        listed = (
            value if isinstance(value, Iterable) and not isinstance(value, str) else str(value).split(",")
        )
        parts = list(filter(None, (str(each).strip() for each in listed)))
        if not all(re.fullmatch("[1-9][0-9]{0,5}", each) for each in parts):
            raise self._refuse(value, message("factor numbers from 1, such as 1,3"))
        return tuple(sorted(set(map(int, parts))))

    def format(self, value: object) -> str:
        return ",".join(map(str, self.parse(value)))


FLIP = FactorNumbers(
    name="flip",
    label=message("Flipped factors"),
    help=message("Their loadings and scores change sign. Numbers such as 1,3."),
    default=(),
)


def flip_notes(flipped: Iterable[int], count: int) -> list[Message]:
    absent = [number for number in flipped if number > count]
    return [message("There is no factor {numbers} to flip.", numbers=listing(absent))] if absent else []
