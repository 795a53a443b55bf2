"""The Share menu, joining a class, and what the page does when its tab or its server goes."""

import re
import time
from urllib.parse import urlsplit

import psutil
import pytest
import segno
from playwright.sync_api import expect

from support.chores import eventually
from support.serving import serving
from support.tab import TABLE
from support.visitor import Visitor

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def press(visitor, name):
    visitor.page.get_by_role("button", name=name, exact=True).click()


def open_menu(visitor):
    visitor.page.locator(".share > summary").click()


def test_a_file_is_private_until_share_is_pressed_and_gone_once_deleted(newcomer, visitor, tmp_path):
    (tmp_path / "<b>ores.csv").write_text(TABLE)
    owner = newcomer(**CLIPBOARD)
    owner.open()
    assert owner.upload(tmp_path / "<b>ores.csv") == "ready"
    link = urlsplit(owner.page.url).query
    open_menu(owner)
    assert visitor.open(link) == "error" and "not shared" in visitor.text("#status")

    press(owner, "Share “<b>ores.csv”")
    owner.page.get_by_text("Link copied.").wait_for()
    assert owner.page.evaluate("navigator.clipboard.readText()") == owner.page.url
    assert visitor.open(link) == "ready" and (visitor.points() == owner.points()).all()

    press(owner, "Delete <b>ores.csv")
    owner.page.get_by_role("radio", name="Iris", checked=True).wait_for()
    assert owner.settle() == "ready" and "ores.csv" not in owner.text(".sidebar")
    assert visitor.open(link) == "error" and "not on this server" in visitor.text("#status")


@pytest.fixture(scope="module")
def _owner(browser, server):
    owner = Visitor(browser, server.url, **CLIPBOARD)
    yield owner
    owner.page.context.close()


@pytest.fixture
def owner(_owner):
    _owner.open()
    yield _owner
    _owner.page.unroute_all()
    _owner.page.keyboard.press("Escape")
    assert _owner.faults == []


def upload(visitor, file):
    file.write_text(TABLE)
    assert visitor.upload(file) == "ready"
    return urlsplit(visitor.page.url).query


def button(visitor, name):
    return visitor.page.get_by_role("button", name=name, exact=True)


def test_two_taps_on_delete_take_one_file_which_can_be_brought_back(owner, tmp_path):
    upload(owner, tmp_path / "older.csv")
    link = upload(owner, tmp_path / "the newer of two files with long names.csv")
    name = "the newer of two files with long names.csv"
    open_menu(owner)
    older, box = (button(owner, f"Delete {each}").bounding_box() for each in ("older.csv", name))
    finger = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    owner.page.mouse.click(*finger)
    button(owner, "Copy link").wait_for()
    owner.page.mouse.click(*finger)
    assert button(owner, "Delete older.csv").bounding_box() == older

    press(owner, f"Bring back {name}")
    press(owner, name)
    assert owner.settle() == "ready"
    assert urlsplit(owner.page.url).query == link
    expect(button(owner, "Delete older.csv")).to_be_visible()


def test_share_offers_nothing_stale_on_a_slow_network(owner, tmp_path):
    open_menu(owner)
    button(owner, "Copy link").wait_for()
    open_menu(owner)
    upload(owner, tmp_path / "slow.csv")
    held = []
    owner.page.route("**/*", lambda route: held.append(route))
    with owner.page.expect_request("**/*"):
        open_menu(owner)
    assert button(owner, "Copy link").count() == 0


@pytest.mark.parametrize("deed, done", [("Share “{}”", "Copy link"), ("Delete {}", "Bring back {}")])
def test_a_deed_on_a_cut_network_says_that_it_failed(owner, tmp_path, deed, done):
    name = f"{deed.split()[0]}.csv"
    upload(owner, tmp_path / name)
    open_menu(owner)
    button(owner, deed.format(name)).wait_for()
    owner.rest()
    owner.page.route("**/*", lambda route: route.abort())
    press(owner, deed.format(name))
    failure = owner.page.get_by_role("alert").get_by_text("may not have been done")
    expect(failure).to_be_visible()
    expect(owner.page.get_by_text("keeps trying")).to_have_count(0)
    owner.page.unroute_all()
    press(owner, deed.format(name))
    button(owner, done.format(name)).wait_for()
    expect(failure).to_have_count(0)


def test_a_table_reopens_from_its_tile_and_back_leaves_it_again(newcomer, tmp_path):
    owner = newcomer()
    owner.open()
    upload(owner, tmp_path / "left.csv")
    owner.choose("SVD")
    owner.open(f"{urlsplit(owner.page.url).query}&exclude=Lead&group.Odd=1,3")
    left, points = owner.link, owner.points()
    owner.choose("Wine")
    owner.choose("PCA")
    assert owner.link == {"dataset": "wine", "method": "pca"}
    assert owner.choose("left.csv") == "ready"
    assert owner.link == left and (owner.points() == points).all()
    owner.page.go_back()
    owner.page.get_by_role("radio", name="Wine", checked=True).wait_for()


def test_the_security_policy_breaks_no_view(visitor):
    visitor.open()
    visitor.page.evaluate(
        "window.blocked = [], addEventListener('securitypolicyviolation', e => blocked.push(e.blockedURI))"
    )
    for link in ("view=data", "dims=3", "view=grid", "view=compare", "view=learn", "dataset=digits"):
        assert visitor.open(link) == "ready"
    visitor.page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: '1'}))"
    )
    visitor.page.wait_for_function("() => blocked.length")
    assert visitor.page.evaluate("blocked") == ["inline"]


@pytest.mark.thorough
def test_a_student_joins_under_a_prefix_and_the_page_outlives_a_restart(newcomer, tmp_path):
    flags = ("--public-url", "http://lab.example/lens", "--workers", 1)
    with serving(tmp_path, *flags) as server:
        code = re.search(r"code=(\w+)", server.greeting)[1]
        student = newcomer(f"{server.url}/lens")
        student.page.goto(f"{student.url}?dataset=wine")
        student.page.get_by_label("Access code").fill(code.upper())
        press(student, "Join")
        assert student.settle() == "ready" and student.link == {"dataset": "wine"}
        open_menu(student)
        press(student, "Show large")
        poster = student.page.get_by_role("dialog").get_by_role("img")
        expected = segno.make_qr(f"http://lab.example/lens/?code={code}", error="m")
        assert poster.get_attribute("src") == expected.svg_data_uri(border=3, light="white", omitsize=True)
        assert poster.bounding_box()["height"] > 600
        student.page.keyboard.press("Escape")

    assert student.choose("SVD") == "error" and "does not answer" in student.text("#status")
    with serving(tmp_path, *flags, port=urlsplit(server.url).port) as server:
        student.page.wait_for_selector("#status[data-status=ready]", state="attached")
        assert len(student.points()) == 178 and student.link["method"] == "svd"

        def busy():
            workers = psutil.Process(server.pid).children(recursive=True)
            before = sum(each.cpu_times().user for each in workers)
            time.sleep(0.5)
            return sum(each.cpu_times().user for each in workers) - before > 0.02

        endless = "?dataset=digits&method=tsne&iterations=10000&perplexity=400&dims=3"
        student.page.evaluate("link => eigenlens.url.open(link)", endless)
        student.page.wait_for_selector("html[data-player=live]")
        assert busy()
        student.page.goto("about:blank")
        eventually(lambda: not busy(), 8)
