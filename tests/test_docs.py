"""Every page's Python, commands and links run as they stand, and give the figures that are quoted."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

import pytest

import eigenlens
from eigenlens.cli import main
from eigenlens.lessons.course import LESSONS
from eigenlens.lessons.lesson import Lesson, Step
from eigenlens.reducers.methods import methods
from support.chores import eventually
from support.lessons import Shown
from support.r_meadows import SPECIES, meadows
from support.serving import serving
from support.studies import gene_counts, questionnaire
from support.tab import Tab

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
WORDS = {name: page.read_text("utf-8") for name, page in PAGES.items()}
EXAMPLES = dict(section.split("\n", 1) for section in WORDS["examples.md"].split("\n## ")[1:])
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"/\?(\w+=[^\s`)]+)")
QUOTED = re.compile("“(.*?)”")
FIGURE = re.compile(r"\d+(?:\.\d+)?%?")


def blocks(words, *languages):
    """The code in these languages, in its order, as pairs of the language and the code."""
    found = BLOCK.findall(words)
    return [(language, textwrap.dedent(code)) for language, code in found if language in languages]


def commands(shell):
    """The arguments of each call of `eigenlens`, with or without `uv run`."""
    lines = re.findall(
        r"^(?:\w+=\S+ )*(?:uv run (?:--\S+ )*)?eigenlens\b(.*)", shell.replace("\\\n", ""), re.M
    )
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The files that the examples name. An example with a new name needs a line here."""
    folder, (counts, samples) = tmp_path_factory.mktemp("files"), gene_counts(600)
    counts.to_csv(folder / "counts.tsv.gz", sep="\t")
    samples.to_excel(folder / "samples.xlsx")
    questionnaire(100).to_excel(folder / "成绩.xlsx", index=False)
    meadows()[SPECIES].to_csv(folder / "sites.csv")
    meadows()[["moisture", "soil"]].to_csv(folder / "environment.csv")
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != "examples.md" and blocks(WORDS[page], "python", "sh")]
)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    monkeypatch.setattr(
        "eigenlens.server.serve.serve", lambda **options: None
    )  # its flags only have to parse
    variables = {"eigenlens": eigenlens}
    for language, code in blocks(WORDS[page], "python", "sh"):
        if language == "python":
            exec(code, variables)
        else:
            for words in commands(code):
                assert main(words) == 0, words
    if steps := tuple(each for each in variables.values() if isinstance(each, Step)):
        monkeypatch.setitem(LESSONS, "new", Lesson(name="new", title="", blurb="", steps=steps, cover=(1, 1)))
        assert Shown("new", 1).points(1).size


@pytest.mark.parametrize("title", EXAMPLES)
def test_a_worked_example_prints_the_figures_of_its_answer(title, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (_, code), (_, printed) = blocks(EXAMPLES[title], "python", "text")
    exec(code, {"eigenlens": eigenlens})
    assert capsys.readouterr().out == printed
    answer = EXAMPLES[title].rpartition("```")[2]
    assert set(FIGURE.findall(answer)) <= set(FIGURE.findall(printed))


def test_the_flags_of_commands_within_sentences_exist(capsys):
    for command in ("project", "compare", "serve"):
        with suppress(SystemExit):
            main([command, "--help"])
    flags = re.compile(r"--[\w-]+").findall
    named = flags(" ".join(re.findall(r"`eigenlens [^`]*`", " ".join(WORDS.values()))))
    assert named and set(named) <= set(flags(capsys.readouterr().out))


def test_the_example_links_open_and_say_what_is_quoted(tmp_path):
    quotes = {LINK.search(words)[1]: QUOTED.findall(words) for words in EXAMPLES.values()}
    assert all(quotes.values())
    with serving(tmp_path, "--workers", 1) as server:
        tab = Tab(server.url)
        for link in LINK.findall(" ".join(WORDS.values())):
            status, shown = tab.show(link)
            assert status == "ready" and "Ignored in the link" not in shown, link
            if link in quotes:
                # The findings follow the picture.
                eventually(lambda link=link: not tab.ask(link, drawn=True)["again"])
                _, shown = tab.show(link)
                assert [quote for quote in quotes[link] if quote not in shown] == []


def test_the_example_method_is_one_file_that_the_command_line_finds(tmp_path):
    (_, example), *_ = blocks(WORDS["extending.md"], "python")
    (tmp_path / "at_random.py").write_text(example, encoding="utf-8")
    trial = (
        f"from eigenlens.reducers import methods; methods.__path__.append({str(tmp_path)!r});"
        "from eigenlens.cli import main; main(['project', 'iris', '--method', 'random', '--components', '3'])"
    )
    lines = subprocess.check_output([sys.executable, "-c", trial], encoding="utf-8").splitlines()
    assert (lines[0], len(lines)) == ("row,species,Axis 1,Axis 2,Axis 3", 151)


def test_every_method_has_a_current_table_of_parameters():
    tables = runpy.run_path(str(ROOT / "docs" / "parameter_tables.py"))
    page = WORDS["methods.md"]
    assert {found[1] for found in tables["TABLE"].findall(page)} == set(methods())
    assert tables["updated"](page) == page, "run docs/parameter_tables.py"


@pytest.mark.parametrize("page", PAGES)
def test_links_between_pages_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", WORDS[page]):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", WORDS[target.name].lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], file
