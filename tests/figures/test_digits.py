"""A statistic is printed with the digits that a paper would give it."""

import pytest

from eigenlens.core.messages import message
from eigenlens.core.result import Statistic
from eigenlens.figures.common import statistic_text


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (0.01191, "0.012"),
        (0.9, "0.900"),
        (-513.04, "-513.0"),
        (185, "185"),
        (18146.1, "18,146"),
        (3.21e-7, "3.2e-07"),
    ],
)
def test_digits_follow_the_size(value, printed):
    assert statistic_text(Statistic(message("RMSEA"), value), value) == printed
