import itertools

import numpy as np
import pandas as pd
import pytest

from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.data.loading import load_table
from eigenlens.data.readers import delimited
from eigenlens.data.sources import as_source


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a new file without a suffix, as an upload is stored."""
    numbers = itertools.count()

    def save(content):
        path = tmp_path / str(next(numbers))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """The table of a file's content, a DataFrame or an array."""

    def source(given):
        return as_source(save(given) if isinstance(given, str | bytes) else given)

    def read(given, annotations=None, **options):
        joined = None if annotations is None else source(annotations)
        return load_table(Reading(source(given), Settings(options), joined))

    return read


@pytest.fixture
def plants():
    values = np.random.default_rng(3).normal([8, 40, 700], [2, 7, 150], (12, 3)).round(2)
    frame = pd.DataFrame(values, [f"p{number}" for number in range(12)], ["height", "leaves", "mass"])
    return frame.assign(soil=["clay", "loam", "sand"] * 4)


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a few hundred rows take the route of a large file."""
    monkeypatch.setattr(delimited, "HEAD_CHARACTERS", 600)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 600)
