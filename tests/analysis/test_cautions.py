"""Each warning is given where it should be, and its remedy silences it."""

from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.cli import main
from eigenlens.core.notes import warnings_in
from eigenlens.data.builtin import BUILTINS

RANDOM = np.random.default_rng(0)
PLAIN = pd.DataFrame(RANDOM.normal(size=(60, 4)), columns=list("abcd"))
GENES = pd.DataFrame(RANDOM.poisson(RANDOM.lognormal(3, 1.5, (600, 1)), (600, 6)), columns=list("uvwxyz"))
GENES = GENES.rename(index="gene{}".format)
DEPTHS = RANDOM.poisson(np.outer(np.linspace(20, 90, 40), RANDOM.lognormal(1, 1.5, 80)))
CELLS = np.random.default_rng(1).poisson(np.geomspace(0.01, 9, 1200) ** 2, (30, 1200))
BARCODES = ["".join(each) + "-1" for each in np.random.default_rng(3).choice(list("ACGT"), (30, 16))]
TURNED_COUNTS = {"transpose": True, "kind": "counts"}


def remedies(projection):
    return [dict(note.remedy.options) for note in warnings_in(projection._result.notes)]


@pytest.mark.parametrize(
    ("table", "options", "remedy"),
    [
        (GENES, {}, {"transpose": True}),
        (CELLS, {}, {"kind": "counts"}),
        (pd.DataFrame(CELLS.T).rename(index="g{}".format), {}, TURNED_COUNTS),
        (pd.DataFrame(CELLS.T[::9], columns=BARCODES).rename(index="g{}".format), {}, TURNED_COUNTS),
        (np.log1p(CELLS), {}, {"scale": "none"}),
        (
            pd.DataFrame(np.random.default_rng(2).normal(size=(26, 16)), list(ascii_lowercase)),
            {},
            {"kind": "vectors"},
        ),
        (DEPTHS, {}, {"normalize": "cpm", "log": True}),
        (PLAIN.assign(d=PLAIN.d * 500), {"scale": "none"}, {"scale": "standard"}),
        (pd.concat([PLAIN, PLAIN[:1] + 40], ignore_index=True), {"omit": "2"}, {"omit": "2,61"}),
        (
            PLAIN.assign(**{name: RANDOM.choice(["red", "blue"], 60) for name in "pqrstu"}),
            {"label": "u"},
            {"include": tuple("pqrst")},
        ),
    ],
)
def test_a_remedy_silences_its_warning(table, options, remedy):
    assert remedies(eigenlens.project(table, **options)) == [remedy]
    assert remedy not in remedies(eigenlens.project(table, **options | remedy))


@pytest.mark.parametrize("name", BUILTINS)
def test_ordinary_tables_get_none_and_bare_counts_get_one(name):
    expected = [{"log": True, "normalize": "cpm"}] if name == "counts" else []
    assert remedies(eigenlens.project(BUILTINS[name].load().frame)) == expected


def test_python_the_command_line_and_a_saved_analysis_name_the_option(tmp_path, capsys):
    GENES.to_csv(path := tmp_path / "genes.csv")
    assert "transpose=True" in eigenlens.project(path).notes[0]
    main(["project", str(path), "-o", str(tmp_path / "saved.eigenlens")])
    assert "--transpose" in capsys.readouterr().err.splitlines()[0]
    assert remedies(eigenlens.load(tmp_path / "saved.eigenlens")) == [{"transpose": True}]


def test_spectra_with_numbered_columns_or_a_column_of_wavelengths(tmp_path):
    places, random = np.linspace(0, 1, 120), np.random.default_rng(0)
    curves = pd.DataFrame(random.normal(size=(20, 2)) @ [np.sin(6 * places), np.cos(4 * places)])
    numbered = curves.add_prefix("wl").assign(sugar=random.normal(size=20))
    assert remedies(eigenlens.project(numbered)) == [{"kind": "spectra"}]
    spectra = eigenlens.project(numbered, kind="spectra")
    assert (len(spectra.features), spectra.label, remedies(spectra)) == (120, "sugar", [])
    in_rows = curves.T.add_prefix("s").set_axis(900 + 2.5 * np.arange(120)).rename_axis("Wavelength (nm)")
    in_rows.reset_index().to_csv(path := tmp_path / "rows.csv")
    assert remedies(eigenlens.project(path)) == [{"transpose": True}]
    assert eigenlens.project(path, transpose=True).kind == "spectra"
    in_two_units = pd.concat([pd.DataFrame([1e7 / in_rows.index], ["1/cm"], in_rows.index), in_rows.T])
    in_two_units.to_csv(path)
    assert list(eigenlens.project(path).coordinates.index) == list(in_rows.columns)


def test_a_gene_named_like_an_identifier_stays_a_feature():
    cells = pd.DataFrame(CELLS).rename(columns="g{}".format).rename(columns={"g1100": "IDS"})
    assert "IDS" in eigenlens.project(cells).features
