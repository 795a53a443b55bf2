import ast
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenlens
from eigenlens.core.messages import use_language
from eigenlens.exports import script as scripts
from eigenlens.exports import script_table
from eigenlens.exports.source_code import comment, format
from eigenlens.reducers.methods import methods
from support.scripts import NUMBERS, TIDY, assert_every_source_repeats, assert_repeats, pasted, source_of

RANDOM = np.random.default_rng(2)
RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_cells(spelling):
    return TIDY.assign(a=TIDY["a"].map(spelling))


def with_strays(*cells):
    return TIDY.assign(b=[*cells, *TIDY["b"][len(cells) :]])


FILES = {
    "semicolons and decimal commas": TIDY.to_csv(sep=";", decimal=",").encode(),
    "decimal commas and a gap": TIDY.assign(a=["?", *TIDY["a"][1:]])
    .to_csv(sep=";")
    .replace(".", ",")
    .encode(),
    "no header": TIDY.to_csv(header=False, index=False).encode(),
    "spaces, as R writes": TIDY.to_csv(sep=" ", index_label=False).encode(),
    "GBK": TIDY.rename(columns={"a": "身高", "b": "体重（千克）", "kind": "类别"}).to_csv().encode("gbk"),
    "UTF-16": TIDY.to_csv(sep="\t").encode("utf-16"),
    "gzip": gzip.compress(TIDY.to_csv().encode()),
    "title and totals": f"Survey of 2024\n\n{TIDY.to_csv()}Total,1,2,3,4,\nSource: own work\n".encode(),
    "a total on top and a subtotal": TIDY.to_csv()
    .replace("\ns0,", "\nTotal,1,2,3,4,\ns0,")
    .replace("\ns9,", "\nSubtotal,1,2,3,4,\ns9,")
    .encode(),
    "units": TIDY.to_csv().replace("kind\n", "kind\n,kg,cm,s,m,\n").encode(),
    "empty rows and columns": TIDY.to_csv().replace("\n", ",\n").replace("s9,", ",,,,,,\ns9,").encode(),
    "repeated and spaced names": TIDY.set_axis(["a", "a", " c  d ", "", "kind"], axis=1).to_csv().encode(),
    "spaces after commas": TIDY.to_csv().replace(",", ", ").encode(),
    "money": with_cells("${:,.2f}".format).to_csv().encode(),
    "an accountant’s minus": with_cells(lambda v: f"({v:,.2f})" if v > 3000 else f"{v:,.2f}")
    .to_csv()
    .encode(),
    "percentages": with_cells("{}%".format).to_csv().encode(),
    "typed units": with_cells("{} kg".format).to_csv().encode(),
    "stray words": with_strays("<0.5", "n.d.", "").to_csv().encode(),
    "infinity": with_strays(np.inf).to_csv().encode(),
    "a group called NA": TIDY.replace("x", "NA").to_csv().encode(),
    "a line too long": TIDY.to_csv().replace("\ns9,", "\nbad,1,2,3,4,x,5,6\ns9,").encode(),
    "a comment among the rows": TIDY.to_csv(index=False).replace("z\n", "z\n# next\n", 1).encode(),
}


@pytest.mark.parametrize("oddity", FILES)
def test_the_script_reads_an_untidy_file_as_eigenlens_did(oddity, tmp_path):
    (tmp_path / "my data.csv").write_bytes(FILES[oddity])
    assert str(tmp_path) not in assert_repeats(eigenlens.project(tmp_path / "my data.csv", "lda"))


@pytest.mark.parametrize("oddity", FILES)
def test_a_pasted_table_travels_in_the_script(oddity):
    p = eigenlens.project(pasted(FILES[oddity]), "lda", shrinkage=0.2)
    with pytest.warns(UserWarning, match="holds the table’s values"):
        p.save("a.py")
    assert_repeats(p, "eigenlens")


def test_the_script_leaves_out_the_positions_of_genes_as_eigenlens_did():
    counts = pd.DataFrame(RANDOM.poisson(50, (40, 6)), [f"g{row}" for row in range(40)], list("uvwxyz"))
    places = pd.DataFrame(
        {"Chr": "chr1", "Start": range(40), "End": range(900, 940), "Length": 900}, counts.index
    )
    pd.concat([places, counts], axis=1).to_csv("counts.tsv", sep="\t", index_label="Geneid")
    p = eigenlens.project("counts.tsv", transpose=True)
    assert list(p.coordinates.index) == list("uvwxyz")
    assert_repeats(p)


@pytest.mark.parametrize("oddity", ["semicolons and decimal commas", "no header", "GBK", "UTF-16", "gzip"])
def test_a_tidy_file_is_read_and_not_carried(oddity):
    Path(name := "t.csv.gz" if oddity == "gzip" else "t.csv").write_bytes(FILES[oddity])
    code = assert_repeats(eigenlens.project(name, "lda"))
    assert f'table = pd.read_csv("{name}"' in code and str(NUMBERS[0, 0]) not in code


def test_a_file_that_pandas_misreads_is_carried_or_left_to_eigenlens(monkeypatch):
    Path("t.csv").write_bytes(FILES["money"])
    assert "read_csv" not in assert_repeats(eigenlens.project("t.csv"))
    monkeypatch.setattr(script_table, "MOST_CELLS_CARRIED", 10)
    assert '"t.csv"' in assert_repeats(eigenlens.project("t.csv"), "eigenlens")


@pytest.mark.parametrize(
    "options",
    [
        {"scale": "none", "components": 0.99},
        {"scale": "minmax", "omit": "2,5-9"},
        {"scale": "robust", "missing": "median", "whiten": True},
        {"normalize": "cpm", "log": True, "top": 3},
        {"normalize": "unit", "features": ["a", "c", "d"]},
        {"include": ["kind"], "label": "", "components": 3},
        {"include": ["kind"], "label": "", "missing": "median"},
    ],
)
def test_the_script_prepares_as_eigenlens_did(options):
    gappy = TIDY.assign(flat=1.0)
    gappy.loc["s3", "a"] = gappy.loc["s20", "kind"] = np.nan
    gappy.to_csv("t.csv")
    assert_repeats(eigenlens.project("t.csv", **options))
    assert_repeats(
        eigenlens.project(gappy, "mds", **options | {"components": 2, "whiten": None}), "eigenlens"
    )


OF_EIGENLENS = {
    "ica": {},
    "fa": {"components": 1},
    "tsne": {"iterations": 100},
    "umap": {"iterations": 50},
    "mds": {"iterations": 20},
}


@pytest.mark.parametrize("method", [name for name, each in methods().items() if not each.suits])
def test_every_method_on_every_kind_of_source(method):
    by = "eigenlens" if method == "mds" else "estimator" if method in OF_EIGENLENS else "sklearn"
    assert_every_source_repeats(method, by, **OF_EIGENLENS.get(method, {}))


@pytest.mark.parametrize("kind", ["csv", "parquet", "npy", "eigenlens"])
def test_a_file_is_read_by_its_name(kind):
    p = eigenlens.project(**source_of(kind))
    assert f'"t.{kind}"' in assert_repeats(p)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "npy", "eigenlens", "DataFrame", "array"])
def test_features_in_rows(kind):
    assert_repeats(eigenlens.project(source_of(kind)["source"], transpose=True))


@pytest.mark.parametrize(("by", "crop"), [("sklearn", '"1200":"1398"'), ("eigenlens", '"1100–1198"')])
def test_cropped_spectra_are_spelled_by_their_ends(by, crop, monkeypatch):
    monkeypatch.setattr(scripts, "MOST_PRODUCTS", 1e9 * (by == "sklearn"))
    curves = np.random.default_rng(0).normal(size=(12, 300)).cumsum(axis=1).cumsum(axis=1)
    (frame := pd.DataFrame(curves, columns=list(map(str, range(900, 1500, 2))))).to_csv("s.csv", index=False)
    p = eigenlens.project("s.csv", kind="spectra", exclude=[*frame.columns[100:150], *frame.columns[250:]])
    code = assert_repeats(p, by)
    assert crop in code and "1150" not in code and "1300" not in code


def test_a_table_of_categories_alone_is_carried():
    frame = pd.DataFrame(RANDOM.choice(["007", "NA", "b"], (40, 3)), columns=list("abc")).astype("category")
    assert_repeats(eigenlens.project(frame, "mds", include=list("abc"), label=""), "eigenlens")


@pytest.mark.parametrize("method, by", [("lda", "sklearn"), ("mds", "eigenlens")])
def test_a_large_frame_is_asked_for_and_not_written_out(method, by, monkeypatch):
    monkeypatch.setattr(script_table, "MOST_CELLS_CARRIED", 10)
    assert str(NUMBERS[0, 0]) not in assert_repeats(eigenlens.project(TIDY, method), by, data=TIDY)


@pytest.mark.parametrize("key_first", [True, False])
def test_genes_in_rows_with_annotations(key_first):
    TIDY.drop(columns="kind").T.assign(description=["p", "q", "r", "s"]).to_csv("genes.tsv", sep="\t")
    about = pd.DataFrame({"sample": TIDY.index, "kind": TIDY["kind"], "a": range(30)})[::-1][1:]
    about[["sample", "kind", "a"] if key_first else ["kind", "sample", "a"]].to_csv("about.csv", index=False)
    options = {"transpose": True, "annotations": "about.csv", "label": "kind"}
    assert_repeats(eigenlens.project("genes.tsv", "lda", include=["a (2)"], **options))


@pytest.mark.parametrize("method, by", [("lda", "sklearn"), ("mds", "eigenlens")])
def test_a_sample_sheet_on_the_second_tab(method, by):
    with pd.ExcelWriter("book.xlsx") as book:
        TIDY.drop(columns="kind").to_excel(book, sheet_name="values")
        TIDY[["kind"]][::-1].to_excel(book, sheet_name="samples")
    assert_repeats(eigenlens.project("book.xlsx", method, annotations_sheet="samples", label="kind"), by)


def test_a_gap_in_a_constant_column_and_one_in_another():
    gappy = TIDY.assign(flat=1.0)
    gappy.loc["s3", "flat"] = gappy.loc["s7", "a"] = np.nan
    p = eigenlens.project(gappy)
    assert len(p.coordinates) == 29
    assert_repeats(p)


def test_a_header_that_names_groups():
    TIDY.set_index("kind").T.to_csv("t.csv")
    assert_repeats(eigenlens.project("t.csv", "lda", transpose=True))


@pytest.mark.parametrize(
    "method, options",
    [
        ("ipca", {"batch_size": 7}),
        ("svd", {}),
        ("lda", {}),
        ("lda", {"label": "proline"}),
        ("kpca", {}),
        ("kpca", {"kernel": "sigmoid"}),
        ("kpca", {"kernel": "cosine"}),
        ("spectral", {}),
        ("spectral", {"graph": "mutual", "weights": "heat", "neighbors": 60}),
        ("isomap", {"metric": "manhattan"}),
        ("lle", {}),
        ("mds", {"variant": "classical"}),
    ],
)
def test_methods_that_scikit_learn_repeats(method, options):
    assert_repeats(eigenlens.project("wine", method, **options))


@pytest.mark.parametrize(
    "source, method, options",
    [
        ("questionnaire", "fa", {"components": 3, "rotation": "oblimin"}),
        ("signals", "ica", {"components": 3, "seed": 4}),
        ("wine", "umap", {"metric": "cosine", "min_dist": 0.3, "seed": 4}),
    ],
)
def test_methods_that_our_estimators_give(source, method, options):
    assert_repeats(eigenlens.project(source, method, **options), "estimator")


@pytest.mark.parametrize(
    "source, method, options",
    [
        ("wine", "mds", {"variant": "nonmetric", "iterations": 20}),
        ("wine", "lda", {"shrinkage": 0.3}),
        ("iris", "isomap", {}),  # its graph falls into pieces
    ],
)
def test_methods_that_it_does_not(source, method, options):
    assert "sklearn" not in assert_repeats(eigenlens.project(source, method, **options), "eigenlens")


@pytest.mark.parametrize("method", ["spectral", "isomap", "lle", "tsne"])
def test_copies_and_ties(method):
    answers = np.random.default_rng(0).integers(2, size=(120, 5))
    assert_repeats(eigenlens.project(answers, method), "eigenlens")


def test_axes_of_equal_variance_are_not_turned():
    design = np.array(np.meshgrid(*[[-1, 0, 1]] * 3)).reshape(3, -1).T @ np.linalg.qr(NUMBERS[:3, :3])[0]
    assert_repeats(eigenlens.project(design, scale="none"), by=None)


def test_a_table_too_large_to_try_is_left_to_eigenlens(monkeypatch):
    monkeypatch.setattr(scripts, "MOST_ROWS_PAIRED", 100)
    assert_repeats(eigenlens.project("wine", "kpca"), "eigenlens")
    assert_repeats(eigenlens.project("wine", "pca"))


@pytest.mark.parametrize("source, method, by", [("wine", "pca", "sklearn"), ("iris", "isomap", "eigenlens")])
def test_the_script_has_the_axes_in_sight(source, method, by):
    assert_repeats(eigenlens.project(source, method, omit="3-9"), by, display={"x": 3, "y": 4})
    assert pd.read_csv("exported.csv").columns[-1].endswith("4")


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.eigenlens")), ids=lambda path: path.stem)
def test_a_saved_analysis_gives_its_stored_coordinates(path):
    Path(path.stem).write_bytes(path.read_bytes())  # it is known without its ending too
    assert_repeats(eigenlens.load(path.stem), by=None)


def test_a_script_in_chinese_has_the_names_of_the_other_files():
    p = eigenlens.project("wine", "fa")
    with use_language("zh"):
        assert "因子 2" in assert_repeats(p, by=None)


def test_users_text_stays_text(awkward, tmp_path):
    frame = awkward.rename(columns={"身高": '"); raise SystemExit #', "类别": "''' + 1/0 + '''"})
    frame.to_csv(name := "x'); raise SystemExit #.csv")
    assert_repeats(eigenlens.project(name, "lda", label="''' + 1/0 + '''", include=["remark"]))


@settings(max_examples=100, derandomize=True)
@given(st.text())
def test_any_text_is_spelled_as_itself(words):
    assert ast.literal_eval(format([words] * 9)) == [words] * 9
    assert ast.parse("\n".join(comment(words))).body == []
