import hashlib
import json
import shutil
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from eigenlens.core.errors import InputError
from eigenlens.server.uploads import quota, stored_lists
from eigenlens.server.uploads.quota import MEGABYTE, Quota
from eigenlens.server.uploads.store import DAY_SECONDS, SECONDS_TO_RESTORE, Uploads
from eigenlens.server.uploads.stored_lists import StoredLists

FIRST_FORMAT = """{"version": 1, "id": "upload-0123456789abcdef01234567", "name": "表.csv", "sha256": "ab",
"owner": "cd", "size": 4, "created": 1790000000.5, "expires": null, "shared": true, "use": "dataset",
"of_a_later_release": 1}"""


def send(uploads, size, owner="me"):
    with closing(uploads.receive("t.csv", size)) as arrival:
        for chunk in (b"x" * (size // 2), b"y" * (size - size // 2)):
            arrival.append(chunk)
        return uploads.add(arrival, owner)


def add(uploads, size=4, owner="me"):
    upload = send(uploads, size, owner)
    uploads.change(upload, use="dataset")
    return upload


def test_an_upload_in_the_first_format_still_opens(tmp_path):
    folder = tmp_path / "upload-0123456789abcdef01234567"
    folder.mkdir()
    (folder / "about.json").write_text(FIRST_FORMAT, encoding="utf-8")
    (folder / "data").write_text("a,b\n")
    uploads = Uploads(tmp_path, Quota(days=1))
    [upload] = uploads.stored()
    assert (upload.name, upload.owner, upload.shared) == ("表.csv", "cd", True)
    assert uploads.source(upload).path.read_text() == "a,b\n"


def test_an_upload_is_kept_as_sent_and_named_by_its_content(tmp_path):
    uploads = Uploads(tmp_path, Quota())
    source = uploads.source(add(uploads, 5))
    assert (source.path.read_bytes(), source.digest) == (b"xxyyy", hashlib.sha256(b"xxyyy").hexdigest())
    assert list(tmp_path.iterdir()) == [source.path.parent]


def test_a_full_disk_is_named_and_nothing_is_left_of_the_file(tmp_path, monkeypatch):
    uploads = Uploads(tmp_path, Quota())
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))
    with pytest.raises(InputError, match=r"disk has no room for “t\.csv”"):
        add(uploads)
    assert list(tmp_path.iterdir()) == []


def test_storage_is_bounded_for_each_visitor_and_for_all(tmp_path, monkeypatch):
    monkeypatch.setattr(quota, "FULL_QUOTAS", 2)
    monkeypatch.setattr(quota, "MOST_FILES", 2)
    uploads = Uploads(tmp_path, Quota(days=1, megabytes=1))
    with pytest.raises(InputError, match="is 2 MB, and this server keeps up to 1 MB"):
        add(uploads, MEGABYTE + 1)
    first = add(uploads, MEGABYTE)
    with pytest.raises(InputError, match="Delete some of yours"):
        add(uploads)
    add(uploads, MEGABYTE, "you")
    with pytest.raises(InputError, match="disk has no room"):
        add(uploads, owner="them")
    uploads.delete(first)
    add(uploads), add(uploads)
    with pytest.raises(InputError, match="up to 2 files"):
        add(uploads)


def test_only_a_shared_server_s_uploads_and_those_never_shown_expire(tmp_path, monkeypatch):
    alone, shared = Uploads(tmp_path, Quota()), Uploads(tmp_path, Quota(days=7, megabytes=1))
    kept, lent, refused = add(alone), add(shared), send(alone, 0)
    (tmp_path / "unfinished-crash").mkdir()
    now = time.time()
    for days, gone in ((0.9, []), (6.9, [refused]), (7.1, [lent, refused])):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY_SECONDS)
        assert {each.id for each in shared.overdue()} == {each.id for each in gone}
    assert shared.find(kept.id) and not shared.find(lent.id)
    assert not (tmp_path / "unfinished-crash").exists()


def test_a_deleted_file_comes_back_as_it_was_but_only_for_a_while(tmp_path, monkeypatch):
    uploads, elsewhere = Uploads(tmp_path, Quota()), Uploads(tmp_path, Quota())
    upload = uploads.find(add(uploads).id)
    uploads.delete(upload)
    elsewhere.change(upload, shared=True)
    assert not (uploads.find(upload.id) or elsewhere.find(upload.id) or elsewhere.stored())
    elsewhere.restore(*elsewhere.listed())
    assert elsewhere.stored() == [upload]
    assert "deleted" not in json.loads((tmp_path / upload.id / "about.json").read_text())

    uploads.delete(upload)
    assert uploads.overdue() == []
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + SECONDS_TO_RESTORE + 1)
    assert uploads.listed() == []
    uploads.erase(*uploads.overdue())
    assert list(tmp_path.iterdir()) == []


def test_bringing_a_file_back_needs_room_for_it(tmp_path):
    uploads = Uploads(tmp_path, Quota(days=1, megabytes=1))
    uploads.delete(add(uploads, MEGABYTE))
    add(uploads)
    with pytest.raises(InputError, match="no room"):
        uploads.restore(uploads.listed()[0])


def test_a_file_that_windows_holds_open_is_erased_by_the_next_sweep(tmp_path, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError

    uploads = Uploads(tmp_path, Quota())
    upload = add(uploads)
    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", refuse)
        uploads.erase(upload)
    assert uploads.listed() == []
    uploads.erase(*uploads.overdue())
    assert list(tmp_path.iterdir()) == []


def test_lists_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(stored_lists, "MOST_BYTES", 2 * stored_lists.SMALLEST_FILE_BYTES)
    monkeypatch.setattr(stored_lists, "LONGEST_BYTES", 300)
    lists = StoredLists(tmp_path, print)
    for letter in "abcd":
        assert lists.expand("omit", lists.shorten(letter * 300)) == letter * 300
    assert len(list(tmp_path.iterdir())) == 2
    with pytest.raises(InputError, match="too long"):
        lists.shorten("a" * 301)
