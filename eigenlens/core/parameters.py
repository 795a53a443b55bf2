"""A parameter is declared once. Controls, checks, links, flags and grid axes all derive from it."""

from __future__ import annotations

import csv
import io
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, SupportsFloat

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared


@dataclass(frozen=True, kw_only=True)
class Parameter(ABC):
    name: str
    label: Message
    help: Message
    default: Any = None
    """A value; a function of the prepared data and the settings declared before it; or None for a guess."""
    when: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    """It applies only while each of these earlier parameters has one of these values."""
    folded: bool = False
    """It seldom needs changing, so the page shows it only when asked, or once it is changed."""

    @abstractmethod
    def parse(self, value: object) -> Any:
        """The checked value of a Python argument, or of the text of a link or a flag."""

    def format(self, value: object) -> str:
        """The text that `parse` turns back into this value."""
        return str(value)

    def described(self, value: object) -> Message:
        """A value in words that make sense without its control."""
        return message("{label}: {value}", label=self.label, value=self.format(value))

    def applies(self, settings: Mapping[str, object]) -> bool:
        return all(settings.get(name) in values for name, values in self.when.items())

    def does_not_apply(self) -> InputError:
        needs = (f"{name} = {' / '.join(map(str, values))}" for name, values in self.when.items())
        problem = message("{label} applies only with {needs}.", label=self.label, needs=listing(needs))
        return InputError(problem, self.name)

    def default_for(self, data: Prepared, settings: Settings) -> object:
        return self.default(data, settings) if callable(self.default) else self.default

    def _refuse(self, value: object, expected: Message) -> InputError:
        problem = message(
            "{label} must be {expected}, not “{value}”.",
            label=self.label,
            expected=expected,
            value=str(value)[:40],
        )
        return InputError(problem, self.name)


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    minimum: float
    maximum: float = math.inf
    above_minimum: bool = False
    """The minimum itself is not allowed."""
    integer: bool = False
    or_share: bool = False
    """An integer parameter that also takes a share between 0 and 1."""
    limit: Callable[[Prepared, Settings], float] | None = None
    """The largest value that these data allow."""
    slider: tuple[float, float]
    """The useful stretch of the range; typed values may go past it."""
    log: bool = False
    odd: bool = False
    """The slider stops only at odd numbers."""
    grid: tuple[float, ...] = ()
    """The values that the Grid view starts with."""

    def parse(self, value: object) -> float:
        try:
            number = (
                float(value)
                if isinstance(value, str | SupportsFloat) and not isinstance(value, bool)
                else math.nan
            )
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if self.or_share and 0 < number < 1:
            return number
        too_low = number <= self.minimum if self.above_minimum else number < self.minimum
        if not math.isfinite(number) or too_low or number > self.maximum or (self.integer and number % 1):
            raise self._refuse(value, self.allowed())
        return int(number) if self.integer else number

    def format(self, value: object) -> str:
        return f"{value:.12g}"

    def allowed(self) -> Message:
        kind = message("a whole number") if self.integer else message("a number")
        bounds = {"kind": kind, "low": self.format(self.minimum), "high": self.format(self.maximum)}
        if math.isinf(self.maximum) and self.above_minimum:
            span = message("{kind} above {low}", **bounds)
        elif math.isinf(self.maximum):
            span = message("{kind} of {low} or more", **bounds)
        elif self.above_minimum:
            span = message("{kind} above {low} and up to {high}", **bounds)
        else:
            span = message("{kind} from {low} to {high}", **bounds)
        return message("{span}, or a share between 0 and 1", span=span) if self.or_share else span


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    options: Mapping[str, Message]

    def parse(self, value: object) -> str:
        for option in self.options:
            if option.casefold() == str(value).casefold():
                return option
        raise self._refuse(value, message("one of {names}", names=listing(self.options, most=20)))

    def described(self, value: object) -> Message:
        return self.options[str(value)]


@dataclass(frozen=True, kw_only=True)
class Switch(Parameter):
    default: bool | None = False

    def parse(self, value: object) -> bool:
        word = str(value).casefold()
        if word not in ("true", "1", "yes", "false", "0", "no"):
            raise self._refuse(value, message("true or false"))
        return word in ("true", "1", "yes")

    def format(self, value: object) -> str:
        return "true" if value else "false"

    def described(self, value: object) -> Message:
        return self.label


@dataclass(frozen=True, kw_only=True)
class Name(Parameter):
    """The name of something in the user's file, such as a column or a sheet; checked on reading."""

    def parse(self, value: object) -> str:
        return str(value)


@dataclass(frozen=True, kw_only=True)
class Names(Parameter):
    """Column names. As text they are one line of CSV, so a name with a comma is quoted."""

    def parse(self, value: object) -> tuple[str, ...]:
        if isinstance(value, str):
            rows = csv.reader(io.StringIO(value, newline=""), skipinitialspace=True)
            value = [name for row in rows for name in row]
        if not isinstance(value, Iterable):
            raise self._refuse(value, message("a list of column names"))
        return tuple(dict.fromkeys(map(str, value)))

    def format(self, value: object) -> str:
        line = io.StringIO()
        csv.writer(line).writerow(self.parse(value))
        return line.getvalue().removesuffix("\r\n")
