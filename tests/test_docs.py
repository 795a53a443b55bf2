import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from eigenlens.reducers import methods

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_every_method_has_a_current_table_of_parameters():
    tables = runpy.run_path(str(ROOT / "docs" / "parameter_tables.py"))
    page = tables["PAGE"].read_text(encoding="utf-8")
    assert {found[1] for found in tables["TABLE"].findall(page)} == set(methods())
    assert tables["updated"](page) == page, "run docs/parameter_tables.py"


def test_the_example_method_is_one_file_that_works_in_python_and_on_the_command_line(tmp_path):

    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL
    )
    (tmp_path / "at_random.py").write_text(example, encoding="utf-8")
    trial = (
        f"from eigenlens import reducers; reducers.__path__.append({str(tmp_path)!r});"
        "from eigenlens.cli import main; main(['project', 'iris', '--method', 'random', '--components', '3'])"
    )
    lines = subprocess.check_output([sys.executable, "-c", trial], encoding="utf-8").splitlines()
    assert (lines[0], len(lines)) == ("row,species,Axis 1,Axis 2,Axis 3", 151)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
