import pytest


def thorough_except(cases, *usual):
    """The usual run takes only some of a long test's cases, to stay under ten minutes."""
    assert set(usual) <= set(cases)
    return [each if each in usual else pytest.param(each, marks=pytest.mark.thorough) for each in cases]
