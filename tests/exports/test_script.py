import ast
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import procrustes
from sklearn.manifold import trustworthiness

import eigenlens
from eigenlens.exports import script as scripts
from eigenlens.exports.source_code import comment, spell
from eigenlens.reducers import methods

RANDOM = np.random.default_rng(1)
NUMBERS = (RANDOM.gamma(2, size=(30, 4)) @ RANDOM.uniform(1, 900, (4, 4))).round(2)
TIDY = pd.DataFrame(NUMBERS, [f"s{row}" for row in range(30)], list("abcd")).assign(kind=list("xyz") * 10)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(projection, **variables):
    code = projection.script()
    assert "import eigenlens" not in code and "Beware" not in code
    exec(code, variables)
    return variables["coordinates"].to_numpy()


def assert_repeats(projection, tolerance=1e-7, **variables):
    found, wanted = run(projection, **variables), projection.coordinates.to_numpy()
    mirrored = found * np.sign((found * wanted).sum(axis=0))
    np.testing.assert_allclose(mirrored, wanted, atol=tolerance * np.abs(wanted).max())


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
    p = eigenlens.project(tmp_path / "my data.csv", "lda")
    assert '"my data.csv"' in p.script() and str(tmp_path) not in p.script()
    assert_repeats(p)


def test_the_script_leaves_out_the_positions_of_genes_as_eigenlens_did():
    counts = pd.DataFrame(RANDOM.poisson(50, (40, 6)), [f"g{row}" for row in range(40)], list("uvwxyz"))
    places = pd.DataFrame(
        {"Chr": "chr1", "Start": range(40), "End": range(900, 940), "Length": 900}, counts.index
    )
    pd.concat([places, counts], axis=1).to_csv("counts.tsv", sep="\t", index_label="Geneid")
    p = eigenlens.project("counts.tsv", transpose=True)
    assert list(p.coordinates.index) == list("uvwxyz")
    assert_repeats(p)


def test_a_tidy_file_is_read_in_one_line():
    TIDY.to_csv("t.csv")
    code = eigenlens.project("t.csv", exclude=["d"]).script()
    assert '# Read the table.\ntable = pd.read_csv("t.csv", index_col=0)\n\n' in code
    assert '#   coordinates = eigenlens.project("t.csv", method="pca", exclude=["d"]).coordinates\n' in code


def test_a_difference_that_it_cannot_mend_is_said(tmp_path):
    wide = str.maketrans("0123456789", "０１２３４５６７８９")
    many = pd.DataFrame(RANDOM.uniform(size=(150, 3)).round(5), columns=list("abc"))
    many.assign(b=[str(value).translate(wide) for value in many["b"]]).to_csv("t.csv", index=False)
    assert "Beware: pandas reads these columns differently" in (code := eigenlens.project("t.csv").script())
    assert "mended here: b." in code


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


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")  # calamine's, about a call inside pandas
@pytest.mark.parametrize("kind", ["xlsx", "parquet", "npy", "frame", "array", "eigenlens"])
@pytest.mark.parametrize("transpose", [False, True])
def test_every_kind_of_source(kind, transpose):
    numbers, source = TIDY.drop(columns="kind"), f"t.{kind}"
    if kind == "xlsx":
        numbers.to_excel(source, sheet_name="数据", startrow=2, startcol=1)
    elif kind == "parquet":
        numbers.to_parquet(source)
    elif kind == "npy":
        np.save(source, NUMBERS)
    elif kind == "eigenlens":
        eigenlens.project(numbers).save(source)
    else:
        source = numbers if kind == "frame" else NUMBERS
    assert_repeats(eigenlens.project(source, transpose=transpose))


def test_a_large_frame_is_asked_for_and_not_written_out(monkeypatch):
    monkeypatch.setattr(scripts, "MOST_CELLS_WRITTEN_OUT", 10)
    assert_repeats(eigenlens.project(TIDY, "lda"), data=TIDY)


@pytest.mark.parametrize("key_first", [True, False])
def test_genes_in_rows_with_annotations(key_first):
    TIDY.drop(columns="kind").T.assign(description=["p", "q", "r", "s"]).to_csv("genes.tsv", sep="\t")
    about = pd.DataFrame({"sample": TIDY.index, "kind": TIDY["kind"], "a": range(30)})[::-1][1:]
    about[["sample", "kind", "a"] if key_first else ["kind", "sample", "a"]].to_csv("about.csv", index=False)
    options = {"transpose": True, "annotations": "about.csv", "label": "kind"}
    assert_repeats(eigenlens.project("genes.tsv", "lda", include=["a (2)"], **options))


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
    assert_repeats(eigenlens.project("wine", method, **options), 1e-4)


@pytest.mark.parametrize(
    "source, method, options",
    [
        ("signals", "ica", {"components": 3}),
        ("questionnaire", "fa", {"components": 3}),
        ("wine", "mds", {}),
        ("wine", "mds", {"variant": "nonmetric"}),
    ],
)
def test_methods_that_it_repeats_up_to_a_turn(source, method, options):
    p = eigenlens.project(source, method, **options)
    assert procrustes(run(p), p.coordinates)[2] < 0.01


def test_tsne_keeps_the_neighbours_and_says_that_it_differs():
    p = eigenlens.project(NUMBERS, "tsne", scale="none", iterations=100)
    assert trustworthiness(NUMBERS, run(p)) > 0.9
    assert "the coordinates will not" in p.script()


@pytest.mark.parametrize("method", methods().values(), ids=list(methods()))
def test_every_method_has_code_and_a_sentence(method):
    from eigenlens.core.result import ignore_progress
    from eigenlens.datasets.sources import as_source
    from eigenlens.jobs.compute import pose
    from eigenlens.jobs.recipes import build_recipe
    from eigenlens.jobs.tables import Tables

    plan = pose(build_recipe(as_source("wine"), {"method": method.name}), ignore_progress, Tables())[1]
    used = {**plan.settings, "seed": 0, "label": "cultivar", "stress": 0.1}
    assigned = [node.id for node in ast.walk(ast.parse(method.code(used))) if isinstance(node, ast.Name)]
    assert {"X", "coordinates"} <= set(assigned)
    assert str(method.sentence(used)).endswith(".")


def test_users_text_stays_text(awkward, tmp_path):
    frame = awkward.rename(columns={"身高": '"); raise SystemExit #', "类别": "''' + 1/0 + '''"})
    frame.to_csv(name := "x'); raise SystemExit #.csv")
    assert_repeats(eigenlens.project(name, "lda", label="''' + 1/0 + '''", include=["remark"]))


@settings(max_examples=100, derandomize=True)
@given(st.text())
def test_any_text_is_spelled_as_itself(words):
    assert ast.literal_eval(spell([words] * 9)) == [words] * 9
    assert ast.parse("\n".join(comment(words))).body == []
