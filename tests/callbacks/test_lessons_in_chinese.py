"""Every step of every lesson, as the server sends it to a Chinese page."""

import re

import pytest

from eigenlens.lessons.course import LESSONS
from support.tab import Tab
from support.wording import english_in

SHOWN = {"children", "title", "placeholder", "alt", "aria-label", "label", "text", "name", "ticktext"}
NOT_WORDS = {"id", "meta", "template", "style"}


def wordings(part, shown=False):
    if isinstance(part, str) and shown:
        yield re.sub(r"(?s)<math.*?</math>|<[^>]+>", " ", part)
    elif isinstance(part, list):
        for each in part:
            yield from wordings(each, shown)
    elif isinstance(part, dict) and part.get("type") != "Code":
        for key in part.keys() - NOT_WORDS:
            yield from wordings(part[key], key in SHOWN or key == "options")


@pytest.mark.parametrize("name", LESSONS)
def test_no_lesson_has_any_english(api_server, name):
    tab = Tab(api_server.url)
    for number, step in enumerate(LESSONS[name].steps, 1):
        link = f"view=learn&lesson={name}&step={number}" + ("&try.guess=1" if step.answers else "")
        reply = tab.settle(f"{link}&lang=zh")
        assert reply["status"] == "ready"
        assert english_in(wordings(reply["outputs"]), {"csv"}) == set(), number
    assert str(step.heading) in english_in(wordings(tab.settle(f"{link}&lang=en")["outputs"]))
