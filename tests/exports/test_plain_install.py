"""Without the extra `formats`, every file but Word and PDF is written, and those say what to install."""

import subprocess
import sys

import pytest

import eigenlens
from eigenlens import cli


@pytest.mark.parametrize(
    ("name", "absent", "packages"),
    [
        ("a.docx", ["matplotlib", "docx"], "matplotlib python-docx"),
        ("a.docx", ["docx"], "python-docx"),
        ("a.pdf", ["matplotlib", "docx"], "matplotlib"),
    ],
)
def test_word_and_pdf_name_all_that_is_missing(name, absent, packages, tmp_path, monkeypatch):
    for module in absent:
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(eigenlens.InputError, match=rf"eigenlens\[formats\].*pip install {packages}$"):
        eigenlens.project("iris").save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_command_says_so_before_it_reads_the_table(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert cli.main(["project", str(tmp_path / "absent.csv"), "--output", str(tmp_path / "a.pdf")])
    assert "pip install matplotlib" in capsys.readouterr().err


def test_the_other_files_need_no_extra(tmp_path):
    names = {f"a.{ending}" for ending in ("csv", "parquet", "xlsx", "tex", "html", "py", "eigenlens")}
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['matplotlib', 'docx', 'lxml', 'h5py', 'kaleido']));"
        "import eigenlens; iris = eigenlens.project('iris');"
        f"[iris.save(name) for name in {names}]"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert {each.name for each in tmp_path.iterdir()} == names
