import numpy as np
import pandas as pd
import pytest

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "{=A1}", "<r>x</r>", 'say "hi", twice', "两行\n文字"]


@pytest.fixture
def awkward():
    """A table whose every text is hard on some format."""
    random = np.random.default_rng(0)
    features = ["身高", "=B2", "</script><b>x", 'a "b"\\']
    frame = pd.DataFrame(random.normal(size=(24, 4)) @ random.normal(size=(4, 4)), columns=features)
    frame["类别"] = ["甲", "=HYPERLINK(1)", "<img src=x>"] * 8
    frame["remark"] = FORMULAS * 3
    return frame.set_axis(pd.Index([f"{'=' * (row == 0)}样本{row}" for row in range(24)], name="name"))
