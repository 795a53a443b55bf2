"""Each kind of table, from its file or frame to its coordinates, beside the usual libraries."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import prince
import pyreadstat
from harness import Row, timed
from linear import mixed_signals
from manifold import agreement
from scipy.signal import savgol_filter
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.manifold import ClassicalMDS
from sklearn.preprocessing import scale
from surveys import answers

import eigenlens


def beside(work: str, table: object, peer: str, theirs: Callable[[], object], **options: object) -> Row:
    seconds, found = timed(lambda: eigenlens.project(table, cache=False, **options))
    peers, expected = timed(theirs, repeats=1)
    return Row(work, seconds, peer, peers, quality=agreement(found, np.asarray(expected), "the peer’s"))


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)

    curves = mixed_signals(5000, 1000).cumsum(axis=1)

    def of_spectra() -> np.ndarray:
        return PCA(2).fit_transform(savgol_filter(scale(curves, axis=1), 11, 2, 1))

    spectra = pd.DataFrame(curves, columns=[f"{900 + 2 * at} nm" for at in range(1000)])
    steps = {"snv": True, "derivative": "first", "window": 11}
    yield beside(
        "Spectra, SNV and a derivative, 5,000 × 1,000", spectra, "SciPy and scikit-learn", of_spectra, **steps
    )

    species = random.poisson(np.exp(mixed_signals(2000, 100) / 6))
    scaling = ClassicalMDS(2, metric="precomputed")
    distances = squareform(pdist(species, "braycurtis"))
    yield beside(
        "Distances, 2,000 × 2,000", distances, "scikit-learn", lambda: scaling.fit_transform(distances)
    )
    yield beside(
        "Bray–Curtis and classical MDS, 2,000 × 100",
        species,
        "SciPy and scikit-learn",
        lambda: scaling.fit_transform(squareform(pdist(species, "braycurtis"))),
        method="mds",
        variant="classical",
        metric="braycurtis",
    )

    counts = pd.DataFrame(random.poisson(np.exp(mixed_signals(20_000, 200) / 6)))
    yield beside(
        "CA, 20,000 × 200",
        counts,
        "prince",
        lambda: prince.CA().fit(counts).row_coordinates(counts),
        method="ca",
    )

    codes = answers(50_000, 20, 5)
    mixed = pd.DataFrame(codes[:, :10] + random.normal(size=(50_000, 10))).add_prefix("measure ")
    mixed[[f"question {at}" for at in range(10)]] = np.array(["oak", "elm", "ash", "fir", "yew"])[
        codes[:, 10:]
    ]
    mixed["measure 0"] += 2 * codes[:, 5]
    famd = prince.FAMD(n_iter=20, random_state=0)
    yield beside(
        "FAMD, 50,000 × 20",
        mixed,
        "prince",
        lambda: famd.fit(mixed).row_coordinates(mixed),
        method="famd",
        label="",
    )

    whole = mixed_signals(5000, 30)
    gappy = np.where(random.random(whole.shape) < 0.15, np.nan, whole)
    imputer = IterativeImputer(random_state=0, tol=0.01)
    yield beside(
        "Filling 15% of 5,000 × 30",
        gappy,
        "scikit-learn",
        lambda: PCA(2).fit_transform(scale(imputer.fit_transform(gappy))),
    )

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.sav")
        pyreadstat.write_sav(pd.DataFrame(mixed_signals(50_000, 40)).add_prefix("x"), path)
        yield beside(
            "SPSS file, 50,000 × 40",
            path,
            "pyreadstat and scikit-learn",
            lambda: PCA(2).fit_transform(scale(pyreadstat.read_sav(path)[0])),
        )
