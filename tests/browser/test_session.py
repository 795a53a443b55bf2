"""The link as the page's state, bad input, cancelling, themes, the keyboard and phones."""

import time

import psutil
import pytest

from eigenlens.reducers.methods import methods
from support.tab import TABLE, Tab

ENDLESS = "dataset=digits&method=tsne&iterations=10000&perplexity=400&dims=3"


def checked(visitor, name):
    return visitor.page.get_by_role("radio", name=name, exact=True).is_checked()


def test_reload_back_and_a_pasted_link_give_the_same_view(newcomer):
    visitor = newcomer()
    visitor.open()
    first = visitor.points()
    visitor.choose("Wine")
    visitor.choose("Kernel PCA")
    visitor.type("Gamma", 0.2)
    chosen = visitor.points()
    assert visitor.link == {"dataset": "wine", "method": "kpca", "gamma": "0.2"}

    visitor.page.reload()
    assert visitor.settle() == "ready" and (visitor.points() == chosen).all()
    assert checked(visitor, "Kernel PCA")
    visitor.page.evaluate("history.go(-3)")
    visitor.page.get_by_role("radio", name="Iris", checked=True).wait_for()
    assert visitor.settle() == "ready" and (visitor.points() == first).all()
    assert checked(visitor, "PCA")


def test_only_panes_that_differ_or_were_touched_are_sent_again(visitor):
    def sent(deed):
        with visitor.page.expect_response(
            lambda reply: "explore-drawn" in (reply.request.post_data or "") and reply.status == 200
        ) as caught:
            deed()
        visitor.rest()
        return caught.value.json()["response"].keys()

    visitor.open()
    visitor.rest()
    panes = sent(lambda: visitor.follow("color="))
    assert "legend" in panes and not {"scree", "parameters"} & panes
    # The link ends as it began, so only the touch says that the box no longer shows the default.
    visitor.page.get_by_role("textbox", name="Components", exact=True).fill("")
    assert "parameters" in sent(lambda: visitor.page.keyboard.press("Enter"))


def test_the_status_is_running_from_the_very_click(visitor):
    visitor.open()
    status = visitor.page.evaluate(
        "document.querySelector('[value=ica]').click(), document.getElementById('status').dataset.status"
    )
    assert status == "running"
    assert visitor.settle() == "ready"


@pytest.mark.parametrize(
    "link, words",
    [
        ("method=tsne&perplexity=900", ["Perplexity", "149"]),
        ("method=kpca&gamma=abc", ["Gamma", "abc"]),
        ("method=pcaa", ["pcaa", "tsne"]),
        ("perplexity=5", ["PCA", "perplexity"]),
        ("method=tsne&perplexty=5", ["perplexty", "perplexity"]),
        ("dataset=/etc/hostname", ["no dataset"]),
        ("dataset=upload-" + "0" * 24, ["not on this server"]),
        ("color=<b>x</b>", ["<b>x</b>", "species"]),
        ("x=9", ["x axis", "9"]),
        ("view=gird", ["gird"]),
        ("exclude=@" + "0" * 24, ["list"]),
    ],
)
def test_a_mangled_link_is_explained_and_the_picture_stays(visitor, link, words):
    visitor.open()
    assert visitor.open(link) == "error"
    assert all(word in visitor.text("#status") for word in words)
    assert len(visitor.points()) == 150
    visitor.page.locator("#status .pill").click()
    assert visitor.settle() == "ready"


def test_what_a_mail_program_adds_to_a_link_is_harmless(visitor):
    assert visitor.open("utm_source=mail") == "ready"
    assert "utm_source" in visitor.text("#report")


def test_an_upload_is_drawn_and_a_wrong_file_changes_nothing(visitor, tmp_path):
    (tmp_path / "good.csv").write_text(
        "name,a,b,c\n" + "".join(f"n{i},{i % 7}.5,{i * i},{i % 3}.1\n" for i in range(30))
    )
    (tmp_path / "bad.csv").write_text("a,b\nx,y\nz,w\n")
    visitor.open()
    assert visitor.upload(tmp_path / "good.csv") == "ready"
    link = visitor.link
    assert len(visitor.points()) == 30 and checked(visitor, "good.csv")
    assert visitor.upload(tmp_path / "bad.csv") == "error"
    assert visitor.link == link and len(visitor.points()) == 30
    assert visitor.choose("ICA") == "ready"
    visitor.upload((tmp_path / "good.csv").rename(tmp_path / "second.csv"))
    assert checked(visitor, "second.csv") and not checked(visitor, "good.csv")
    tiles = visitor.page.locator(".gallery label").all_inner_texts()
    assert tiles[-6:] == ["good.csv", "second.csv", "Iris", "Digits", "Swiss roll", "Wine"]


def test_a_newer_choice_cancels_the_older_job_which_is_never_drawn(visitor, server):
    def busy_seconds():
        workers = psutil.Process(server.pid).children(recursive=True)
        return sum(each.cpu_times().user for each in workers)

    visitor.open("dataset=digits")
    pca = visitor.points()
    visitor.page.evaluate("link => eigenlens.url.open(link)", f"?{ENDLESS}")
    visitor.page.wait_for_selector("html[data-player=live]")
    assert visitor.open("dataset=digits") == "ready"
    for _ in range(20):
        before = busy_seconds()
        time.sleep(0.5)
        if busy_seconds() - before < 0.05:
            break
    else:
        pytest.fail("the workers are still busy")
    assert (visitor.points() == pca).all()


def test_a_run_is_watched_live_and_can_be_paused(visitor):
    visitor.open("dataset=digits")
    visitor.page.evaluate("eigenlens.url.open('?dataset=digits&method=tsne&iterations=10000&perplexity=100')")
    visitor.page.wait_for_function("/^Step/.test(document.querySelector('#player .step').textContent)")
    early = visitor.points()
    visitor.page.get_by_role("button", name="Play or pause the run").click()
    visitor.page.wait_for_selector("html[data-player=paused]")
    assert visitor.settle() == "ready"
    assert "KL" in visitor.text("#scree-head")
    assert visitor.text("#player .step").startswith("Step")
    visitor.page.get_by_role("slider", name="Step of the run").press("End")
    visitor.page.get_by_text("Final picture").wait_for()
    assert abs(visitor.points() - early).max() > 0.01  # on a busy machine the first frame is a late one


def test_a_finished_run_can_be_scrubbed_and_replayed(visitor):
    visitor.open("method=tsne")
    final = visitor.points()
    visitor.page.get_by_role("slider", name="Step of the run").press("Home")
    visitor.page.wait_for_function("/^Step/.test(document.querySelector('#player .step').textContent)")
    assert visitor.points().std() < final.std() / 3
    visitor.page.get_by_role("button", name="Play or pause the run").click()
    visitor.page.get_by_text("Final picture").wait_for()
    assert (visitor.points() == final).all()


def test_the_theme_follows_the_system_then_the_choice(newcomer):
    visitor = newcomer(color_scheme="dark")
    visitor.open()
    dark = visitor.plot("graph.layout.font.color")
    assert visitor.page.get_attribute("html", "data-theme") == "dark"
    visitor.press("Switch between light and dark")
    assert visitor.plot("graph.layout.font.color") != dark
    visitor.page.reload()
    assert visitor.page.get_attribute("html", "data-theme") == "light"


def test_the_keyboard_walks_the_methods_without_losing_its_place(visitor):
    visitor.open()
    visitor.page.get_by_role("radio", name="PCA", exact=True).focus()
    for expected in ("kpca", "ica"):
        visitor.page.keyboard.press("ArrowRight")
        assert visitor.settle() == "ready" and visitor.link["method"] == expected
    for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
        visitor.page.keyboard.press(key)
    assert visitor.settle() == "ready" and checked(visitor, "LDA")
    assert visitor.page.evaluate("document.activeElement.matches('.more-methods:not([open]) > summary')")


def test_settings_and_help_show_when_asked_for_and_a_changed_setting_always(newcomer):
    visitor = newcomer()

    def boxes():
        return visitor.page.locator("#parameters .name:visible").all_inner_texts()

    visitor.open("method=kpca")
    assert boxes() == ["Kernel", "Gamma"] and not visitor.page.locator("#parameters .help:visible").count()
    visitor.press("More settings")
    visitor.press("Explain the settings")
    assert len(boxes()) == visitor.page.locator("#parameters .help:visible").count() == 6
    visitor.type("Components", 3)
    visitor.press("More settings")
    assert boxes() == ["Kernel", "Gamma", "Components"]
    assert visitor.open("method=kpca&alpha=-1") == "error" and "Ridge alpha" in boxes()


def test_a_click_on_its_name_ticks_a_box(visitor):
    visitor.open("method=pca")
    name = visitor.page.locator("#parameters .name", has_text="Whiten").bounding_box()
    visitor.page.mouse.click(name["x"] + 10, name["y"] + name["height"] / 2)
    assert visitor.settle() == "ready" and visitor.link["whiten"] == "true"


def test_a_method_chosen_while_a_file_reopens_is_kept(newcomer, tmp_path):
    visitor = newcomer()
    visitor.open()
    (path := tmp_path / "mine.csv").write_text(TABLE)
    visitor.upload(path)
    mine = visitor.link["dataset"]
    visitor.choose("Wine")
    visitor.page.evaluate(
        """async (mine) => {
          document.querySelector(`[value=${mine}]`).click();
          while (!eigenlens.url.search.includes("open=")) await new Promise((go) => setTimeout(go));
          eigenlens.url.change({ method: "ica" });
        }""",
        mine,
    )
    assert visitor.settle() == "ready" and visitor.link == {"dataset": mine, "method": "ica"}


def test_on_a_phone_the_panes_stack_with_the_plot_first(newcomer):
    visitor = newcomer(viewport={"width": 390, "height": 780}, is_mobile=True, has_touch=True)
    for link in ("", "view=grid&preset=kpca-poly", ""):
        assert visitor.open(link) == "ready"
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 390
    plot, controls = (visitor.page.locator(each).bounding_box() for each in ("#projection", ".sidebar"))
    assert plot["width"] >= 380 and plot["y"] + plot["height"] <= min(780, controls["y"])


@pytest.mark.parametrize("method", methods())
def test_views_that_do_not_run_the_links_method_still_open(server, method):
    tab = Tab(server.url)
    for view in ("view=data", "view=learn&lesson=pca-steps"):
        assert tab.show(f"{view}&method={method}")[0] == "ready"


def test_a_typed_value_is_kept_by_a_link_and_dropped_by_back(visitor):
    visitor.open("view=compare&compare.edit=b")
    box = visitor.page.get_by_role("textbox", name="Perplexity", exact=True)
    box.fill("7")
    visitor.page.get_by_role("link", name="Add a panel").click()
    visitor.page.wait_for_url("**c.method**")
    assert visitor.settle() == "ready" and visitor.link["b.perplexity"] == "7"

    visitor.open("method=tsne")
    visitor.select("Colour", "petal width (cm)")
    box.fill("12")
    visitor.page.go_back()
    assert visitor.settle() == "ready" and box.input_value() == "30"
    box.blur()
    assert visitor.settle() == "ready" and visitor.link == {"method": "tsne"}


def test_what_gives_way_is_said_until_the_next_choice(visitor):
    visitor.open("dataset=swiss_roll&dims=3")
    assert visitor.choose("Factor analysis") == "ready"
    assert visitor.link == {"dataset": "swiss_roll", "method": "fa"} and "Factors 3" in visitor.text(
        "#notice"
    )
    visitor.page.go_back()
    assert visitor.settle() == "ready" and visitor.link == {"dataset": "swiss_roll", "dims": "3"}
    assert visitor.text("#notice") == ""


def test_a_drag_draws_on_its_way_and_writes_the_history_once(visitor):
    """Safari throws after 100 writes in ten seconds."""
    visitor.open("method=kpca")
    page, first = visitor.page, visitor.points()
    page.evaluate(
        """() => { window.writes = 0; for (const name of ["pushState", "replaceState"])
           history[name] = (...all) => (writes += 1, History.prototype[name].apply(history, all)); }"""
    )
    thumb = page.get_by_role("slider", name="Gamma slider").bounding_box()
    left, top = thumb["x"] + 7, thumb["y"] + 7
    page.mouse.move(left, top)
    page.mouse.down()
    page.mouse.move(left + 30, top, steps=15)
    typed = page.get_by_role("textbox", name="Gamma", exact=True).input_value()
    page.get_by_text(f"−{typed}‖").wait_for()
    assert page.evaluate("writes") == 0 and abs(visitor.points() - first).max() > 0.05
    page.mouse.up()
    assert visitor.settle() == "ready" and visitor.link == {"method": "kpca", "gamma": typed}
    assert page.evaluate("writes") == 1
