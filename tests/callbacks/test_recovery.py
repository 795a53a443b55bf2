"""A change of one control never ends in a refusal, and a refusal offers to reset only what is at fault."""

import json
import re
from urllib.parse import parse_qsl

import pytest

from support.tab import Tab


@pytest.fixture
def tab(api_server):
    return Tab(api_server.url)


def changed(tab, before, after, typed=()):
    """The final reply, and the link that the page is left at."""
    cause, notes = {"previous": f"?{before}", "typed": list(typed)}, []
    tab.ticket += 1
    while (reply := tab.ask(after, **cause)).get("link") is not None or reply["status"] == "running":
        after, notes = reply.get("link", after).removeprefix("?"), notes + reply["notes"]
    return reply | {"notes": " ".join(notes)}, dict(parse_qsl(after, keep_blank_values=True))


def way_out(reply):
    """The changes of the refusal's button."""
    return json.loads(reply["message"][1]["props"]["id"]["button"])


@pytest.mark.parametrize(
    "before, change, gone, words",
    [
        ("dataset=swiss_roll&dims=3", {"method": "fa"}, "dims", "Factors 3 is too large"),
        ("dataset=wine&method=ica&dims=3&x=3", {"dims": "2"}, "x", "x axis"),
        ("dataset=digits&components=10", {"dataset": "iris"}, "components", "up to 4"),
        ("dataset=wine&method=lda", {"dataset": "lesson:svd:1"}, "method", "label"),
        (
            "view=compare&b.method=pca&b.components=9&a.method=ica&a.components=9&dataset=wine",
            {"dataset": "iris"},
            "a.components",
            "9",
        ),
        ("view=grid&method=kpca&vary1=gamma", {"kernel": "linear"}, "vary1", "cannot be varied"),
    ],
)
def test_a_value_that_another_control_made_impossible_gives_way(tab, before, change, gone, words):
    after = dict(parse_qsl(before)) | change
    reply, link = changed(tab, before, "&".join(map("=".join, after.items())))
    assert reply["status"] == "ready" and words in reply["notes"]
    assert link == {key: value for key, value in after.items() if key != gone}


def test_a_choice_that_cannot_work_is_taken_back(tab):
    reply, link = changed(tab, "label=&method=ica", "label=&method=lda")
    assert (reply["status"], link["method"]) == ("ready", "ica") and "label" in reply["notes"]


def test_a_typed_value_is_refused_with_its_range_and_stays(tab):
    reply, link = changed(tab, "dataset=iris", "dataset=iris&components=9", typed=["components"])
    assert (reply["status"], link["components"]) == ("error", "9") and "up to 4" in str(reply["message"])


def test_the_work_on_a_table_never_gives_way(tab):
    reply, link = changed(tab, "omit=1-148&view=data", "omit=1-148")
    assert (reply["status"], link["omit"], way_out(reply)) == ("error", "1-148", {"omit": None})


@pytest.mark.parametrize(
    "link, key",
    [
        ("components=99999999999999999999", "components"),
        ("method=tsne&iterations=1e300", "iterations"),
        ("dataset=swiss_roll&method=fa&dims=3", "dims"),
        ("view=grid&method=kpca&vary1=gamma&values1=1,x", "values1"),
        ("view=grid&method=tsne&vary1=perplexity&values1=900,1000", "values1"),
        ("view=grid&method=kpca&vary1=gamma&values1=" + ",".join(map(str, range(1, 30))), "values1"),
    ],
)
def test_a_refusal_resets_only_what_is_at_fault(tab, link, key):
    reply = tab.settle(link)
    assert (reply["status"], way_out(reply)) == ("error", {key: None})


@pytest.mark.parametrize(
    "link, count",
    [
        ("method=kpca&vary1=gamma&values1=1,1.0,2", 2),
        ("method=kpca&vary1=kernel&values1=linear,rbf&vary2=gamma&values2=1,2", 3),
        ("preset=kpca-rbf&kernel=linear", 5),
    ],
)
def test_no_two_panels_of_a_grid_are_alike(tab, link, count):
    cards = tab.settle(f"view=grid&{link}")["outputs"]["grid-panels"]["children"]["props"]["children"]
    titles = {re.search(r'"title": "([^"]+)"', json.dumps(card))[1] for card in cards}
    assert len(cards) == len(titles) == count


def test_an_edited_grid_outlasts_opening_one_of_its_panels(tab):
    reply = tab.settle("view=grid&method=kpca&vary1=gamma&values1=0.3,7")
    href = reply["outputs"]["grid-panels"]["children"]["props"]["children"][1]["props"]["href"]
    assert dict(parse_qsl(href[1:])) == {"method": "kpca", "gamma": "7", "vary1": "gamma", "values1": "0.3,7"}


def test_a_panel_keeps_the_method_whose_parameter_was_set(tab):
    controls = json.dumps(tab.settle("view=compare&compare.edit=b")["outputs"]["parameters"])
    also = json.loads(json.loads(re.search(r'"key": "b.perplexity", "also": ("(?:\\.|[^"])*")', controls)[1]))
    assert also["b.method"] == "tsne"
