"""The files of SPSS, Stata and SAS."""

from dataclasses import replace
from typing import IO

import pyreadstat

from eigenlens.core.settings import Settings
from eigenlens.data import limits
from eigenlens.data.inference.names import tidy_name
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.readers.file_types import Format, reporting_damage
from eigenlens.data.readers.frames import shape_dataset

_PROGRAMS = {"sav": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


def read_statistics(file: IO[bytes], name: str, format: Format, options: Settings) -> Shaped:
    """The values that the file declares missing are gaps."""
    read = getattr(pyreadstat, f"read_{format}")
    used = {"encoding": options["encoding"]} if "encoding" in options else {}
    with_ranges = {"user_missing": True} if format == "sav" else {}
    with reporting_damage(name, _PROGRAMS[format]):
        _, about = read(file, metadataonly=True, **used, **with_ranges)
        row_bytes = sum(max(8, width) for width in about.variable_storage_width.values()) or 8
        limits.check_shape(about.number_rows or 0, about.number_columns)
        limits.check_size(row_bytes * (about.number_rows or 0), name, unpacked=True)
        file.seek(0)
        # Some files do not say how many rows they have.
        most = 0 if about.number_rows else limits.MOST_BYTES // row_bytes + 1
        frame = read(file, dates_as_pandas_datetime=True, row_limit=most, **used)[0]
        limits.check_size(row_bytes * len(frame), name, unpacked=True)
    labels = {}
    for column, names in about.variable_value_labels.items():
        if frame[column].dtype.kind == "O" and all(isinstance(code, str) for code in names):
            frame[column] = frame[column].replace(names)
            continue
        declared = about.missing_ranges.get(column, ())
        labels[tidy_name(column)] = {
            float(code): tidy_name(label)
            for code, label in names.items()
            if not isinstance(code, str)
            and label.strip()
            and not any(each["lo"] <= code <= each["hi"] for each in declared)
        }
    shaped = shape_dataset(frame, options)
    return replace(shaped, used=shaped.used | used, labels={} if options.get("transpose") else labels)
