"""The formats, by the ending of a file's name. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message

if TYPE_CHECKING:
    from eigenlens.exports.analysis import Analysis, Export


@dataclass(frozen=True)
class Format:
    writer: str
    """A module of this folder and its function, from an analysis to an export."""
    media_type: str
    draws: bool = False
    """It needs the analysis's picture."""

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    def write(self, analysis: Analysis) -> Export:
        write: Callable[[Analysis], Export] = resolve_name(f"eigenlens.exports.{self.writer}")
        return write(analysis)


FORMATS: Mapping[str, Format] = {
    ".csv": Format("coordinates:coordinates_csv", "text/csv"),
    ".parquet": Format("coordinates:coordinates_parquet", "application/vnd.apache.parquet"),
    ".xlsx": Format("workbook:workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ".tex": Format("latex:loadings_latex", "text/x-tex"),
    ".png": Format("pictures:png", "image/png", draws=True),
    ".svg": Format("pictures:svg", "image/svg+xml", draws=True),
    ".html": Format("report:report", "text/html", draws=True),
    ".py": Format("script:script_file", "text/x-python"),
    ".eigenlens": Format("analysis:saved_analysis", "application/octet-stream"),
}
SELECTION = Format("coordinates:selection_csv", "text/csv")


def format_of(name: str) -> Format:
    """A name with no ending, as a pipe has, or with that of a plain text file, gets CSV."""
    suffix = PurePath(name).suffix.lower()
    if suffix in ("", ".txt"):
        return FORMATS[".csv"]
    if suffix not in FORMATS:
        problem = message(
            "Eigenlens cannot write “{ending}” files. End the name in one of {endings}.",
            ending=suffix,
            endings=listing(FORMATS, most=len(FORMATS)),
        )
        raise InputError(problem)
    return FORMATS[suffix]
