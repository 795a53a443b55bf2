"""Brings each catalogue in assets/locales up to date with the source: `uv run docs/catalogues.py`."""

import io
import re
from pathlib import Path

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_file

ROOT = Path(__file__).resolve().parent.parent
LOCALES = ROOT / "assets" / "locales"
FOLDERS = "core datasets reducers analysis jobs figures exports lessons layouts callbacks eigenlens"
KEYWORDS = {"message": None, "text": None, "plural": (1, 2)}
# Dates and line numbers would make a catalogue change when its words do not.
NEEDLESS_HEADERS = re.compile(r'^"(POT?-|Report-Msgid|Last-Translator|Language-Team|Generated-By).*\n', re.M)


def in_source() -> Catalog:
    found = Catalog()
    for folder in FOLDERS.split():
        for path in sorted((ROOT / folder).rglob("*.py"), key=Path.as_posix):
            for line, words, _, _ in extract_from_file("python", path, KEYWORDS):
                found.add(words, locations=[(path.relative_to(ROOT).as_posix(), line)])
    return found


def read(path: Path) -> Catalog:
    return pofile.read_po(io.BytesIO(path.read_bytes()), locale=path.stem)


def write(catalogue: Catalog, path: Path) -> None:
    catalogue.project, catalogue.version, catalogue.fuzzy = "Eigenlens", "", False
    catalogue.header_comment = "# See docs/translating.md."
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel takes a percentage for a printf format
    pofile.write_po(
        content := io.BytesIO(),
        catalogue,
        width=0,
        include_lineno=False,
        ignore_obsolete=True,
        include_previous=True,
    )
    path.write_bytes(NEEDLESS_HEADERS.sub("", content.getvalue().decode()).rstrip().encode() + b"\n")


if __name__ == "__main__":
    for path in sorted(LOCALES.glob("*.po")):
        catalogue = read(path)
        catalogue.update(in_source())
        write(catalogue, path)
        left = sum(
            entry.fuzzy or not all(entry.string if entry.pluralizable else [entry.string])
            for entry in catalogue
        )
        print(f"{path.name}: {len(catalogue)} messages, {left} to translate")
