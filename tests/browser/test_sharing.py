"""The Share menu, joining a class, and what the page does when its tab or its server goes."""

import re
import time
from urllib.parse import urlsplit

import psutil
import segno

from support.chores import eventually
from support.serving import serving
from support.tab import TABLE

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
        student.page.evaluate("link => eigenlens.visit(link)", endless)
        student.page.wait_for_selector("html[data-player=live]")
        assert busy()
        student.page.goto("about:blank")
        eventually(lambda: not busy(), 8)
