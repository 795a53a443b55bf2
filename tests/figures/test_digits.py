"""Figures are printed with the digits that a paper would give them, and are of what is in sight."""

import pytest

import eigenlens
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


def test_the_summary_counts_the_axes_in_sight(tmp_path):
    (fresh := eigenlens.project("iris")).save(tmp_path / "a.eigenlens")
    for flat in (fresh._analysis, eigenlens.load(tmp_path / "a.eigenlens")._analysis):
        assert str(flat.summary) == "The first 2 components keep 97.8% of the variance."
        assert str(flat.as_seen({"dims": 3}).summary) == "The first 3 components keep 99.5% of the variance."
