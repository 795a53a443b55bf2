"""Brings each catalogue in assets/locales up to date with the source: `uv run docs/catalogues.py`."""

import ast
import io
import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message, pofile

ROOT = Path(__file__).resolve().parent.parent
LOCALES = ROOT / "assets" / "locales"
FOLDERS = "eigenlens reducers layouts callbacks"
TEMPLATES_TAKEN = {"message": 1, "text": 1, "plural": 2}
# Dates and line numbers would make a catalogue change when its words do not.
NEEDLESS_HEADERS = re.compile(r'^"(POT?-|Report-Msgid|Last-Translator|Language-Team|Generated-By).*\n', re.M)


def templates_in(path: Path) -> Iterator[str | tuple[str, ...]]:
    """Babel's own extractor overlooks some nested calls, so Python's parser finds them."""
    calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
        if count := TEMPLATES_TAKEN.get(getattr(call.func, "id", "")):
            if not all(isinstance(each, ast.Constant) for each in call.args[:count]):
                raise ValueError(f"{path}:{call.lineno}: a template must be a literal")
            words = tuple(map(ast.literal_eval, call.args[:count]))
            yield words if count > 1 else words[0]


def in_source() -> Catalog:
    found = Catalog()
    for folder in FOLDERS.split():
        for path in sorted((ROOT / folder).rglob("*.py"), key=Path.as_posix):
            for words in templates_in(path):
                found.add(words, locations=[(path.relative_to(ROOT).as_posix(), 1)])
    return found


def unfinished(catalogue: Catalog) -> list[Message]:
    return [
        entry
        for entry in catalogue
        if entry.id and (entry.fuzzy or not all(entry.string if entry.pluralizable else [entry.string]))
    ]


def read(path: Path) -> Catalog:
    return pofile.read_po(io.BytesIO(path.read_bytes()), locale=path.stem)


def write(catalogue: Catalog, path: Path) -> None:
    catalogue.project, catalogue.version, catalogue.fuzzy = "Eigenlens", "", False
    catalogue.header_comment = "# See docs/translating.md."
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel takes a percentage for a printf format
    content = io.BytesIO()
    pofile.write_po(content, catalogue, width=0, include_lineno=False, ignore_obsolete=True)
    path.write_bytes(NEEDLESS_HEADERS.sub("", content.getvalue().decode()).rstrip().encode() + b"\n")


if __name__ == "__main__":
    for path in sorted(LOCALES.glob("*.po")):
        catalogue = read(path)
        catalogue.update(in_source())
        write(catalogue, path)
        print(f"{path.name}: {len(catalogue)} messages, {len(unfinished(catalogue))} to translate")
