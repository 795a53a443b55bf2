"""Stores what users keep, as the installed Eigenlens writes it: `uv run tests/released/freeze.py FOLDER`.

Run it once for each release that changes a stored format. The tables are generated, and are of the kinds
whose defaults are most likely to change.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

import eigenlens

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.serving import serving
from support.tab import Tab

ANALYSES = {
    "pca": ("plants", "pca", {"components": 3}),
    "pca-one-hot": ("plants", "pca", {"include": ["soil"], "scale": "robust", "omit": "2-4"}),
    "kpca": ("plants", "kpca", {"gamma": 0.2}),
    "ica": ("plants", "ica", {}),
    "lda": ("plants", "lda", {"label": "site"}),
    "umap": ("plants", "umap", {"neighbors": 8}),
    "gaps-dropped": ("group lacks a column", "pca", {}),
    "gaps-filled": ("many gaps", "pca", {}),
    "fa-codes": ("answers", "fa", {"components": 2, "rotation": "oblimin"}),
    "tsne-copies": ("yes or no", "tsne", {"perplexity": 5}),
    "spectral-copies": ("yes or no", "spectral", {}),
    "mds-distances": ("distances", "mds", {}),
    "pca-spectra": ("spectra", "pca", {}),
    "pca-counts": ("counts", "pca", {"transpose": True, "normalize": "cpm", "log": True, "top": 12}),
}


def generated_tables():
    random = np.random.default_rng(7)
    traits = random.normal(size=(48, 2))
    values = (traits @ random.normal(size=(2, 5)) + 0.5 * random.normal(size=(48, 5)) + 9).round(3)
    plants = pd.DataFrame(values, [f"p{i}" for i in range(48)], ["height", "width", "mass", "叶长", "pH"])
    plants = plants.assign(soil=["clay", "sand", "loam"] * 16, site=np.repeat(list("UVWXYZ"), 8))
    lacking = plants.assign(mass=plants.mass.mask(plants.site == "Z"), depth=[np.nan] + [2.5] * 47)
    items = (np.repeat(traits, 3, axis=1) + 0.7 * random.normal(size=(48, 6)) + 3).round().clip(1, 5)
    genes = ["A1BG", "ID1", "ID2", *(f"G{i}" for i in range(17))]
    bands = np.exp(-((np.linspace(-3, 3, 32) - [[-1], [1]]) ** 2))
    spectra = pd.DataFrame(
        traits[:16] @ bands + 0.02 * random.normal(size=(16, 32)), columns=range(900, 964, 2)
    )
    return {
        "plants": plants,
        "group lacks a column": lacking,
        "many gaps": plants.iloc[:, :5].mask(random.random((48, 5)) < 0.2),
        "answers": pd.DataFrame(np.where(random.random((48, 6)) < 0.04, 9, items)).add_prefix("q"),
        "yes or no": pd.DataFrame((items[:, 1:5] > 3) * 1).add_prefix("q"),
        "distances": pd.DataFrame(squareform(pdist(values[:12])), plants.index[:12], plants.index[:12]),
        "spectra": spectra.assign(octane=88 + traits[:16, 0]).round(4),
        "counts": pd.DataFrame(random.poisson(60, (20, 8)), genes).add_prefix("s"),
    }


def facts(projection):
    found = {
        "features": projection.features,
        "label": projection.label,
        "rows": list(map(str, projection.coordinates.index)),
        "coordinates": projection.coordinates.to_numpy().tolist(),
        "notes": projection.notes,
    }
    if projection.loadings is not None:
        found["loadings"] = projection.loadings.to_numpy().tolist()
    if projection.coordinates.columns[0] == "PC1":
        found["first_rows_rebuilt"] = projection.reconstruct(2).to_numpy()[:6].tolist()
    return found


def freeze(folder, scratch):
    tables, expected = generated_tables(), {}
    for name, (table, method, options) in ANALYSES.items():
        tables[table].to_csv(source := scratch / f"{table}.csv", index=tables[table].index.dtype != "int64")
        eigenlens.project(source, method, **options).save(folder / f"{name}.eigenlens")
        expected[name] = facts(eigenlens.load(folder / f"{name}.eigenlens"))

    content = ("Trial of 2026\n\n" + tables["plants"].to_csv(sep=";", decimal=",")).encode("gb18030")
    (source := scratch / "植物.csv").write_bytes(content)
    with serving(scratch) as server:
        tab = Tab(server.url)
        upload = tab.open_file(content, source.name)
    shutil.copytree(scratch / "uploads", folder / "uploads")
    cookies = tab.session.cookies.get_dict()
    expected["upload"] = facts(eigenlens.project(source)) | {"id": upload, "cookies": cookies}
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        freeze(Path(sys.argv[1]).resolve(), Path(scratch))
