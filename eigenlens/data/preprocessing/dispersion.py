"""Which counts vary most for their mean (Satija and others, 2015), as Seurat and scanpy rank them."""

import numpy as np

from eigenlens.core.table import Floats

BINS = 20


def dispersion_scores(mean: Floats, variance: Floats) -> Floats:
    """Each feature's log(variance / mean), standardised among those of a like mean. A constant has −∞."""
    import pandas as pd

    varies = (variance > 0) & (mean > 0)
    dispersions = pd.Series(np.log(np.where(varies, variance, np.nan) / np.where(varies, mean, 1)))
    alike = dispersions.groupby(pd.cut(np.log1p(mean), BINS, labels=False))
    scores = (dispersions - alike.transform("mean")) / alike.transform("std")
    # A feature that is alone in its bin counts as fairly variable, and one among its equals as typical.
    scores = scores.fillna((alike.transform("count") == 1).astype(float))
    return np.where(varies, scores, -np.inf)
