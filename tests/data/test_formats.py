"""Other programs' files. Each is written here as its program lays it out."""

import bz2
import gzip
import io
import pickle
import shutil
import subprocess
import sys
import tarfile

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from scipy import sparse
from scipy.io import mmwrite

import eigenlens
from eigenlens.data import limits

COUNTS = np.random.default_rng(0).poisson(1.0, (20, 6))
CELLS, GENES = [f"AAAC-{at}" for at in range(20)], ["CD3E", "MS4A1", "ID1", "LYZ", "GNLY", "NKG7"]
AGREEMENT = {1: "Überhaupt nicht", 2: "Kaum", 3: "Teils", 4: "Ziemlich", 5: "Völlig"}


def written(write, *arguments, **options):
    write(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def for_r(plants):
    return plants.astype({"soil": "category"}).set_axis(plants.index.astype(object))


def assert_counts(table):
    assert list(table.frame.index) == CELLS
    assert [name for name, role in table.roles.items() if role == "feature"] == GENES
    np.testing.assert_array_equal(table.cells(GENES), COUNTS)
    assert table.kind == "counts"


@pytest.fixture(params=[False, True], ids=["small", "large"])
def large(request, monkeypatch):
    if request.param:
        monkeypatch.setattr("eigenlens.core.sparse.DENSE_CELLS", 0)
    return request.param


def put_sparse(group, matrix):
    for part in ("data", "indices", "indptr"):
        group[part] = getattr(matrix, part)


def h5ad(file, layout="csr", change=lambda root: None):
    with h5py.File(file, "w") as root:
        if layout == "dense":
            root["X"] = COUNTS.astype(np.float32)
        else:
            put_sparse(root.create_group("X"), getattr(sparse, f"{layout}_array")(COUNTS))
            root["X"].attrs.update({"encoding-type": f"{layout}_matrix", "shape": COUNTS.shape})
        root["obs/_index"], root["var/_index"], root["layers/logged"] = CELLS, GENES, np.log1p(COUNTS)
        root["obs/type/codes"], root["obs/type/categories"] = [0, 1, 1, -1] * 5, ["T", "B"]
        root["obs/depth"], root["obsm/X_umap"] = COUNTS.sum(axis=1) + 0.5, np.arange(40.0).reshape(20, 2) ** 2
        root["obs"].attrs.update({"_index": "_index", "column-order": ["type", "depth"]})
        root["var"].attrs.update({"_index": "_index", "column-order": []})
        change(root)


def files_of_10x():
    return {
        "matrix.mtx.gz": gzip.compress(written(mmwrite, sparse.coo_array(COUNTS.T))),
        "barcodes.tsv.gz": gzip.compress("\n".join(CELLS).encode()),
        "features.tsv": "".join(
            f"ENSG{at}\t{gene}\tGene Expression\n" for at, gene in enumerate(GENES)
        ).encode(),
    }


@pytest.mark.parametrize("layout", ["dense", "csr", "csc"])
def test_h5ad(layout, read, save, large):
    table = read(content := written(h5ad, layout))
    assert_counts(table)
    assert bool(table.sparse) == (large and layout != "dense")
    assert read(content, sheet="logged").kind == "measurements"
    assert (table.roles["type"], table.roles["depth"]) == ("label", "annotation")
    assert table.frame["type"].tolist()[:4] == ["T", "B", "B", np.nan]
    assert table.embeddings == {"umap": ("umap 1", "umap 2")}
    assert "umap 1" not in " ".join(eigenlens.project(save(content)).notes)
    np.testing.assert_array_equal(read(content, sheet="logged").frame[GENES], np.log1p(COUNTS))


def test_a_stored_embedding_is_drawn_as_it_is(save, tmp_path):
    path, stored = save(written(h5ad)), np.arange(40.0).reshape(20, 2) ** 2
    projection = eigenlens.project(path, "stored", omit="2")
    np.testing.assert_array_equal(projection.coordinates, np.delete(stored, 1, axis=0))
    projection.save(tmp_path / "a.eigenlens")
    assert eigenlens.load(tmp_path / "a.eigenlens").coordinates.equals(projection.coordinates)
    for source, options in {path: {"embedding": "tsne"}, "iris": {}}.items():
        with pytest.raises(eigenlens.InputError, match="no stored embedding"):
            eigenlens.project(source, "stored", **options)


def test_an_hdf5_file_reaches_no_other_file(read, tmp_path):
    h5ad(other := tmp_path / "other.h5ad", "dense")
    (raw := tmp_path / "raw").write_bytes(COUNTS.tobytes())

    def linked(root):
        root["layers/more"] = h5py.ExternalLink(str(other), "X")

    def stored_outside(root):
        root.create_dataset("layers/more", COUNTS.shape, COUNTS.dtype, external=str(raw))

    for change in (linked, stored_outside):
        with pytest.raises(eigenlens.InputError, match="HDF5"):
            read(written(h5ad, change=change), sheet="more")


def test_10x_as_a_folder_an_archive_or_hdf5(read, tmp_path, large):
    (folder := tmp_path / "run").mkdir()
    for name, content in files_of_10x().items():
        (folder / name).write_bytes(content)
    with tarfile.open(tmp_path / "run.tar.gz", "w:gz") as tar:
        tar.add(folder, "run")
    with h5py.File(tmp_path / "run.h5", "w") as root:
        put_sparse(group := root.create_group("matrix"), sparse.csc_array(np.vstack([COUNTS.T, np.ones(20)])))
        group["shape"], group["barcodes"], group["features/name"] = (7, 20), CELLS, [*GENES, "CD4"]
        group["features/feature_type"] = ["Gene Expression"] * 6 + ["Antibody Capture"]
    for path in (folder, folder / "matrix.mtx.gz", tmp_path / "run.tar.gz", tmp_path / "run.h5"):
        assert_counts(table := read(path))
        assert bool(table.sparse) == large
    assert list(read(tmp_path / "run.h5", sheet="Antibody Capture").roles) == ["CD4"]
    (folder / "features.tsv").write_text("ENSG0\tCD3E\n")
    with pytest.raises(eigenlens.InputError, match="6 × 20, but there are 1 features"):
        read(folder)


def test_matrices(read):
    for content in (written(sparse.save_npz, sparse.csr_array(COUNTS)), written(mmwrite, COUNTS)):
        np.testing.assert_array_equal(read(content).frame, COUNTS)
    table = read(written(np.savez, y=["a", "b"] * 10, X=COUNTS, names=GENES, odd=np.array([{}] * 20)))
    np.testing.assert_array_equal(table.frame[GENES], COUNTS)
    assert table.roles["y"] == "label" and "never loaded: odd" in str(table.notes[-1])


@pytest.mark.parametrize("format", ["sav", "dta"])
def test_labels_and_missing_codes(format, read, tmp_path):
    items = pd.DataFrame(
        np.random.default_rng(0).integers(1, 6, (60, 3)), columns=["a", "b", "c"], dtype=float
    )
    frame = items.assign(sex=[1.0, 2.0] * 30, mood=items.a, age=np.r_[98, np.arange(59.0) * 37 % 50 + 20])
    labels = {**dict.fromkeys("abc", AGREEMENT), "sex": {1: "m", 2: "f"}, "mood": {1: "bad", 5: "good"}}
    labels["age"] = {98: "Refused"}
    declared = {"missing_ranges": {"b": [7]}} if format == "sav" else {}
    frame.loc[3, "b"] = 7 if declared else np.nan
    getattr(pyreadstat, f"write_{format}")(frame, tmp_path / "file", variable_value_labels=labels, **declared)
    table = read(tmp_path / "file")
    assert table.frame["a"].cat.categories.tolist() == list(AGREEMENT.values())
    np.testing.assert_array_equal(table.frame["b"].cat.codes + 1, items.b.mask(items.index == 3, 0))
    np.testing.assert_array_equal(table.frame["age"], frame.age.mask(frame.age == 98))
    assert table.roles == dict.fromkeys(frame, "feature") | {"sex": "label"}
    np.testing.assert_array_equal(read(tmp_path / "file", types=(("sex", "number"),)).frame["sex"], frame.sex)


def test_sas_and_r(read, plants, tmp_path):
    pyreadstat.write_xport(plants.reset_index(names="plant"), tmp_path / "xpt")
    rdata.write_rds(tmp_path / "rds", plants := for_r(plants), compression="xz")
    rdata.write_rda(tmp_path / "rda", {"few": plants.head(4), "seed": 1, "all": plants})
    for name in ("xpt", "rds", "rda"):
        table = read(tmp_path / name)
        assert (list(table.frame.index), table.roles["soil"]) == (list(plants.index), "label")
        np.testing.assert_allclose(table.frame.iloc[:, :3], plants.iloc[:, :3])
    assert table.sheets == ("all", "few")


@pytest.mark.integration
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_what_r_itself_saves(read, tmp_path):
    script = """
    frame <- data.frame(day = as.Date("2030-01-31") + 0:2, n = c(1L, NA, 3L), f = factor(c("b", NA, "a")))
    frame$m <- I(matrix(1:6 / 2, 3)); fit <- lm(mpg ~ wt, mtcars); square <- function(x) x^2
    cities <- eurodist; states <- state.x77; gappy <- matrix(c(NA, 1:11 / 2), 4)
    save(frame, fit, square, cities, states, gappy, file = "all")
    saveRDS(list(1:2e9), "long")
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    frame = read(tmp_path / "all", sheet="frame").frame
    assert (
        frame.iloc[2].tolist() == [pd.Timestamp(2030, 2, 2), 3, "a", 1.5, 3]
        and frame.iloc[1].isna().sum() == 2
    )
    with np.errstate(invalid="raise"):
        assert np.isnan(read(tmp_path / "all", sheet="gappy").frame.to_numpy().sum())
    cities = read(tmp_path / "all", sheet="cities")
    assert (cities.kind, cities.frame.loc["Athens", "Rome"]) == ("distances", 817)
    assert read(tmp_path / "all", sheet="states").frame.loc["Alaska", "Income"] == 6315
    with pytest.raises(eigenlens.InputError, match="unpacks to"):
        read(tmp_path / "long")


def test_vectors_in_a_column(read):
    vectors = np.random.default_rng(0).normal(size=(12, 5)).round(4)
    frame = pd.DataFrame({"topic": ["a", "b"] * 6, "length": np.arange(12) * 1.5, "v": vectors.tolist()})
    lines = frame.to_json(orient="records", lines=True)
    for given in (frame, frame.to_parquet(), lines, bz2.compress(lines.encode()), frame.to_csv(index=False)):
        table = read(given)
        np.testing.assert_allclose(table.frame.iloc[:, :5], vectors)
        assert (table.kind, table.roles["topic"], table.roles["length"]) == ("vectors", "label", "annotation")
    assert read(frame, types=(("v", "text"),)).kind == "measurements"


def test_metadata_joins_by_position(read):
    array, groups = written(np.save, COUNTS), ["x", "y"] * 10
    table = read(
        array, annotations=pd.DataFrame({"cell": CELLS, "group": groups}).to_csv(sep="\t", index=False)
    )
    assert (list(table.frame.index), list(table.frame["group"])) == (CELLS, groups)
    assert list(read(array, annotations="\n".join(groups)).frame.iloc[:, -1]) == groups
    sentences = [f"Well, {'very ' * at}good: " + "no, " * (at % 3) for at in range(20)]
    assert list(read(array, annotations="\n".join(sentences)).frame.index) == list(map(str.strip, sentences))
    named = pd.DataFrame(COUNTS, CELLS)
    assert list(read(named, annotations=pd.DataFrame({"group": groups})).frame["group"]) == groups
    with pytest.raises(eigenlens.InputError, match="20 rows cannot be paired in order with those 18"):
        read(array, annotations=pd.DataFrame({"group": groups[2:]}))
    with pytest.raises(eigenlens.InputError, match="No row"):
        read(named, annotations=pd.DataFrame({"cell": [f"other {each}" for each in CELLS], "group": groups}))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["身長", "体重", "テストの点数"]),
        ("cp949", ["신장", "체중", "가슴둘레"]),
        ("cp1251", ["Рост", "Масса тела", "Возраст"]),
        ("cp932", ["年齢", "x", "y"]),
        ("cp949", ["나이", "x", "y"]),
        ("cp1252", ["Größe", "Länge", "Höhe"]),
        ("cp1252", ["Août", "durée", "Région"]),
        ("cp1252", ["año", "país", "área"]),
        ("gb18030", ["身高", "体重", "胸围"]),
    ],
)
def test_scripts(encoding, names, read, plants):
    frame = pd.concat([plants.iloc[:, :3]] * 5).set_axis(names, axis=1)
    assert list(read(frame.to_csv(index=False).encode(encoding)).frame) == names


def samples(folder, plants):
    pyreadstat.write_sav(plants, folder / "sav")
    pyreadstat.write_dta(plants, folder / "dta")
    rdata.write_rds(folder / "rds", for_r(plants))
    return {
        "SPSS": (folder / "sav").read_bytes(),
        "Stata": (folder / "dta").read_bytes(),
        "R": (folder / "rds").read_bytes(),
        "HDF5": written(h5ad),
        ".npz": written(np.savez_compressed, COUNTS),
        "Matrix Market": written(mmwrite, sparse.coo_array(COUNTS)),
        "JSON Lines": gzip.compress(plants.to_json(orient="records", lines=True).encode()),
    }


def test_damage_and_size_are_named_in_every_format(read, plants, tmp_path, monkeypatch):
    for format, content in samples(tmp_path, plants).items():
        with pytest.raises(eigenlens.InputError, match=f"The {format}.* is damaged"):
            read(content[: len(content) * 4 // 5])
        with monkeypatch.context() as patch, pytest.raises(eigenlens.InputError, match="unpacks to"):
            patch.setattr("eigenlens.data.sources.check_size", lambda *_: None)
            patch.setattr(limits, "MOST_BYTES", 300)
            read(content)


def test_what_is_no_table_is_named(read, tmp_path):
    (lock := tmp_path / "~$book.xlsx").write_bytes(b"\x05Maria" + b" " * 159)
    prose = (
        "It was late, and nobody had come.\nWe waited by the gate until the rain stopped.\nThen we left.\n"
        * 3
    )
    huge = b"%%MatrixMarket matrix coordinate real general\n90000000 90000 1\n1 1 1\n"
    causes = {pickle.dumps(COUNTS): "pickle", lock: "lock file", prose: "prose", huge: "sparse matrix"}
    for given, cause in (causes | {written(np.save, np.ones((4, 3, 2))): "3 dimensions"}).items():
        with pytest.raises(eigenlens.InputError, match=cause):
            read(given)


@pytest.mark.parametrize("separator", ["\t", ",", " "])
@pytest.mark.parametrize("count", ["", "40\n"])
def test_a_ragged_triangle(separator, count, read, small_blocks):
    points = np.random.default_rng(0).normal(size=40)
    distances = np.abs(points[:, None] - points).round(3) + 1 - np.eye(40)
    lines = (separator.join([f"s{at}", *map(str, row[: at + 1])]) for at, row in enumerate(distances))
    table = read(count + "\n".join(lines) + "\n\n")
    assert (table.kind, table.frame.index[0]) == ("distances", "s0")
    np.testing.assert_allclose(table.frame, distances)


@pytest.mark.parametrize(
    ("package", "start"), [("h5py", b"\x89HDF\r\n"), ("pyreadstat", b"$FL2"), ("rdata", b"RDX3\n")]
)
def test_a_format_without_its_package_says_what_to_install(package, start, read, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(eigenlens.InputError, match=rf"eigenlens\[formats\].*pip install {package}$"):
        read(start)


def test_other_programs_libraries_wait_for_their_files():
    check = "import sys, eigenlens.data.loading; assert not {'h5py', 'rdata', 'pyreadstat'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)
