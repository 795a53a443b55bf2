import gzip

import numpy as np
import pandas as pd
import pytest

from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.data import limits
from eigenlens.data.readers import batches
from eigenlens.data.readers.batches import read_batches
from eigenlens.data.sources import unhashed_source

SAVED = {
    "text": lambda frame: "A title\n" + frame.to_csv(sep=";", decimal=",") + "Source: us\n",
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode()),
    "parquet": lambda frame: frame.to_parquet(row_group_size=300),
}


@pytest.mark.parametrize("way", SAVED)
def test_batches_add_up_to_the_whole_table(way, read, save, small_blocks, monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(5, 1, (1500, 3)).round(3), columns=list("abc"))
    frame.loc[1200, "b"] = np.nan
    frame.loc[1500] = frame.sum()
    frame["kind"] = ["x", "y"] * 700 + ["7"] * 100 + [None]
    content = SAVED[way](frame)
    whole = read(content)
    monkeypatch.setattr(batches, "PARQUET_BATCH_CELLS", 1000)
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)

    parts = list(read_batches(Reading(unhashed_source(save(content)))))
    joined = pd.concat(part.table.frame.astype({"kind": "str"}) for part in parts)
    assert len(parts) > 3 and len(joined) == 1500
    pd.testing.assert_frame_equal(joined, whole.frame.astype({"kind": "str"}))
    assert all(part.table.roles == whole.roles for part in parts)
    assert {note for part in parts for note in part.table.notes} == set(whole.notes)
    shares = [part.share for part in parts]
    assert shares == sorted(shares) and shares[-1] == 1


def test_what_cannot_stream_is_refused_by_name(save, plants):
    with pytest.raises(InputError, match="features in rows"):
        next(read_batches(Reading(unhashed_source(save(plants.to_csv())), Settings(transpose=True))))
    with pytest.raises(InputError, match="Only CSV and Parquet"):
        next(read_batches(Reading(unhashed_source(save(b"PK\x03\x04")))))


def test_a_late_code_and_worded_answers_are_streamed_as_they_are_read(read, save, small_blocks):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["Never", "Sometimes", "Always"], (600, 3)), columns=["a", "b", "c"])
    frame["level"] = np.where(np.arange(600) == 500, -9999, random.normal(5, 1, 600).round(2))
    path = save(frame.to_csv(index=False))
    streamed = pd.concat(batch.table.frame for batch in read_batches(Reading(unhashed_source(path))))
    pd.testing.assert_frame_equal(streamed, read(path).frame)
    assert streamed["level"].isna().sum() == 1 and streamed["a"].cat.ordered
