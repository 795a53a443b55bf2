"""Who gets in, and who sees whose files."""

import json
import re

import pytest

from support.serving import run_command, serving
from support.tab import TABLE, Tab, changes_after

CODE = "code=class-of-60"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "offered.csv").write_text(TABLE)
    with serving(home, "offered.csv", "--workers", 1) as process:
        process.home = home
        yield process


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    flags = ("--host", "0.0.0.0", "--storage", 1, "--keep-days", 3, "--workers", 1)
    with serving(tmp_path_factory.mktemp("home"), *flags) as process:
        process.code = re.search(r"code=\w+", process.greeting).group()
        yield process


def test_on_loopback_it_asks_for_nothing_but_other_sites_cannot_drive_it(alone):
    tab = Tab(alone.url)
    assert tab.arrival.status_code == 200 and "code" not in alone.greeting
    assert "default-src 'self'" in tab.arrival.headers["Content-Security-Policy"]
    assert "HttpOnly" in tab.arrival.headers["Set-Cookie"]
    for host, status in (("localhost:1", 200), ("other.example", 403), ("127.0.0.1.other.example", 403)):
        assert tab.get("", headers={"Host": host}).status_code == status
    for origin, status in ((alone.url, 200), ("http://127.0.0.1:1", 403), ("null", 403)):
        assert tab.menu(headers={"Origin": origin}).status_code == status
    assert tab.menu(ticket="first").status_code == 400
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert tab.get("api/export/coordinates.csv", headers=foreign).status_code == 403
    assert tab.get("", headers=foreign).status_code == 200


def test_static_files_are_compressed_and_kept(classroom):
    tab = Tab(classroom.url, classroom.code)
    scripts = re.findall(r'<script src="/?([^"]+)"', tab.arrival.text)
    for address in [each for each in scripts if "theme.js" not in each]:
        packed, plain = tab.get(address), tab.get(address, headers={"Accept-Encoding": "identity"})
        assert packed.headers["Content-Encoding"] == "gzip" and packed.content == plain.content
        assert "max-age=31536000" in packed.headers["Cache-Control"]
    assert any("plotly" in each for each in scripts)


def test_a_fault_is_owned_up_to_in_words(alone):
    reply = Tab(alone.url).call({"command": {"search": ""}})  # which names none
    assert reply.status_code == 500 and "fault of its own" in reply.json()["problem"]


def test_replies_are_compressed_only_for_other_machines(alone, classroom):
    tabs = Tab(alone.url), Tab(classroom.url, classroom.code)
    replies = [tab.call({"data-request": tab.request("view=data")}) for tab in tabs]
    assert [each.headers.get("Content-Encoding") for each in replies] == [None, "gzip"]
    assert all(each.json()["response"] for each in replies)


def test_without_the_code_nothing_is_served_but_healthz(classroom):
    assert classroom.code in classroom.stdout.readline()
    stranger, guesser, student = (Tab(classroom.url, each) for each in ("", "code=guessed", classroom.code))
    paths = ("", "_dash-layout", "assets/logo.svg", "api/thumbnail/iris", "api/export/script.py", "healthz/x")
    for tab in (stranger, guesser):
        assert {tab.get(path).status_code for path in paths} == {403}
        tab.callbacks = student.callbacks
        assert "access code" in tab.menu().json()["problem"]
        assert "access code" in tab.send("1," * 400_000)["problem"]
        assert tab.get("healthz").status_code == 200
    assert "not this server’s access code" in guesser.arrival.text
    assert {student.get(path).status_code for path in paths} == {200}
    assert classroom.code in student.menu().text


def test_a_shared_server_states_and_keeps_its_limits(classroom):
    student = Tab(classroom.url, classroom.code)
    assert "kept for 3 days" in student.show(f"dataset={student.open_file()}")[1]
    assert "deleted in 3 days" in student.menu().text
    assert "keeps up to 1 MB" in student.send("1," * 2**20)["problem"]


def test_an_upload_is_its_sender_s_alone_until_it_is_shared(alone):
    owner, other = Tab(alone.url), Tab(alone.url)
    upload = owner.open_file()
    link = f"dataset={upload}"

    def glimpses(tab):
        return [
            *(tab.show(f"{link}&view={view}")[1] for view in ("explore", "data", "grid", "compare")),
            tab.show(f"dataset=iris&annotations={upload}")[1],
            tab.get(f"api/export/coordinates.csv?{link}").text,
            tab.post("api/frames/0", link).text,
            *(tab.rows(grid, link).text for grid in ("cells", "columns")),
            tab.call({"panel-pointer": tab.request(link, panels=[{"link": link}], under=0, row=0)}).text,
            tab.command("select_focus", link)["problem"],
        ]

    assert all("not shared" in each and "Zinc" not in each and "mine" not in each for each in glimpses(other))
    assert other.get(f"api/thumbnail/{upload}").status_code == 404
    assert (
        "mine.csv"
        not in other.menu("share", link).text + other.menu("share", link, upload).text + other.show("")[1]
    )
    assert other.show(link)[0] == "error"

    owner.menu("share", link, upload)
    assert "Zinc" in other.show(link)[1] and "<circle" in other.get(f"api/thumbnail/{upload}").text
    assert other.get(f"api/export/coordinates.csv?{link}").text.count("\n") == 31
    assert [other.menu(deed, upload=upload).status_code for deed in ("delete", "unshare")] == [403, 403]
    owner.menu("unshare", upload=upload)
    assert other.show(link)[0] == "error" and owner.show(link)[0] == "ready"


def test_a_stored_list_is_as_private_as_its_upload(alone):
    owner, other = Tab(alone.url), Tab(alone.url)
    upload = owner.open_file()
    folder = alone.home / "lists" / upload
    folder.mkdir(parents=True)
    (folder / ("a" * 24)).write_text("Zinc")
    listed = f"exclude=@{upload.removeprefix('upload-')}-{'a' * 24}"
    status, page = other.show(f"dataset=iris&{listed}")
    assert status == "error" and "not shared" in page and "Zinc" not in page
    owner.menu("share", upload=upload)
    assert "2 features" in other.show(f"dataset={upload}&{listed}")[1]
    owner.menu("delete", upload=upload)
    assert "not on this server" in other.show(f"dataset=iris&{listed}")[1]
    owner.menu("erase", upload=upload)
    assert not folder.exists()


def test_two_who_send_the_same_file_own_one_each_and_everyone_sees_what_was_offered(alone):
    first, second = Tab(alone.url), Tab(alone.url)
    one, two = first.open_file(), second.open_file()
    assert first.show(f"dataset={two}")[0] == "error"
    assert changes_after(first.menu("delete", f"dataset={one}", upload=one)) == {"open": "offered.csv"}
    assert "not on this server" in first.show(f"dataset={one}")[1]
    assert second.show(f"dataset={two}&method=svd")[0] == "ready"
    assert all("Zinc" in tab.show("dataset=offered.csv")[1] for tab in (first, second))


def test_refused_files_stay_out_of_sight_and_do_not_pile_up(alone):
    tab = Tab(alone.url)
    refused = [tab.send("a,b\nx,y\nz,w\n", "words.csv")["id"] for _ in range(5)]
    assert tab.show(f"dataset={refused[-1]}", trial=True)[0] == "error"
    assert "words.csv" not in tab.show("")[1] + tab.menu().text
    assert sum((alone.home / "uploads" / each).exists() for each in refused) == 4


def test_behind_a_proxy_it_answers_to_its_public_address_and_prefix(tmp_path):
    public = "https://lab.example/tools/lens"
    with serving(tmp_path, "--public-url", public, "--code", "class-of-60", "--workers", 1) as server:
        assert f"{public}/?{CODE}" in server.stdout.readline()
        assert Tab(f"{server.url}/tools/lens").arrival.status_code == 403
        tab = Tab(f"{server.url}/tools/lens", CODE)
        addresses = re.findall(r'(?:src|href)="(/[^"]+)"', tab.arrival.text)
        assert addresses and all(each.startswith("/tools/lens/") for each in addresses)
        menu = json.dumps(tab.menu(headers={"Origin": "https://lab.example"}).json())
        assert menu.count(f'"{public}/?dataset=iris"') == 1
        assert tab.menu(headers={"Origin": "https://other.example"}).status_code == 403
        stripped = Tab(server.url)
        forwarded = stripped.get(f"?{CODE}", headers={"Host": "lab.example"})
        assert forwarded.status_code == 200 and "Secure" in forwarded.headers["Set-Cookie"]
        assert stripped.get(f"?{CODE}", headers={"Host": "other.example"}).status_code == 403


def test_the_code_can_be_turned_off(tmp_path):
    with serving(tmp_path, "--host", "0.0.0.0", "--no-code", "--workers", 1) as server:
        tab = Tab(server.url)
        assert tab.arrival.status_code == 200
        assert tab.get("", headers={"Host": "192.0.2.7:8050"}).status_code == 200
        assert tab.get("", headers={"Host": "other.example"}).status_code == 403


@pytest.mark.parametrize(
    "flags, words", [(("--code", "abc"), "at least 8"), (("--public-url", "lab.example"), "https://")]
)
def test_an_unsafe_or_mangled_flag_is_refused(flags, words, tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLENS_HOME", str(tmp_path))
    refusal = run_command("serve", "--port", 0, "--no-browser", *flags, timeout=60)
    assert refusal.returncode == 2 and words in refusal.stderr
