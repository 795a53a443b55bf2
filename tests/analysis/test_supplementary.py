"""Supplementary columns, PERMANOVA and disagreeing labels."""

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.analysis.groups.disagreements import disagreements
from eigenlens.analysis.groups.permanova import MOST_ROWS_PAIRED, permanova
from eigenlens.core.result import ignore_progress
from support.r_meadows import QUESTIONS, SPECIES, from_r, meadows

BESIDE = ["moisture", "soil"]
BRAY_CURTIS = {"method": "mds", "variant": "classical", "metric": "braycurtis"}


def of_meadows(features=SPECIES, **options):
    return eigenlens.project(meadows()[[*features, *BESIDE]], features=features, label="soil", **options)


def blobs(sizes, seed=0):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(codes), 6)) + 12 * np.eye(6)[codes], codes


def listed(values, codes):
    return sorted(disagreements(values, "euclidean", np.array(codes), ignore_progress, {}).rows.tolist())


@pytest.mark.parametrize("method", ["pca", "ca", "mca", "mds"])
def test_they_lie_where_factominer_and_envfit_put_them(method):
    options = BRAY_CURTIS if method == "mds" else {"method": method}
    p, wanted = of_meadows(QUESTIONS if method == "mca" else SPECIES, **options), from_r()[method]
    units = p.coordinates.iloc[0].to_numpy() / wanted["first"]  # signs, and FactoMineR's n for n − 1
    found = p.supplementary()
    assert list(found.index) == ["moisture", "soil = clay", "soil = peat", "soil = sand"]
    np.testing.assert_allclose(found / np.array([np.sign(units), *[units] * 3]), wanted["places"], atol=1e-6)
    if method == "mds":
        np.testing.assert_allclose(p.statistics["weighted_averages"] / units, wanted["species"], atol=1e-6)
    else:
        np.testing.assert_allclose(p.associations().loc[BESIDE], wanted["shares"], atol=1e-6)


def test_only_columns_that_describe_rows_are_supplementary():
    values, batch = blobs([20, 20, 20])
    values[:, 3:] /= 10
    frame = pd.DataFrame(values).add_prefix("gene_")
    beside = pd.DataFrame(
        {
            "sample_id": np.arange(60) * 7.0,
            "barcode": [f"x{at}" for at in range(60)],
            "remark": ["none"] * 40 + [f"said thing {at}" for at in range(20)],
            "lab": "here",
            "batch": batch + 1,
            "run": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(60), "D"),
            "weight": np.where(np.arange(60) % 5, values[:, 0], np.nan),
        }
    )
    p = eigenlens.project(frame.join(beside), features=frame.columns, scale="none", label="")
    found = p.associations()
    assert list(found.index) == ["batch", "run", "weight"]
    assert found.loc["batch"].min() > 0.95  # which its codes, taken as numbers, cannot reach on both axes
    np.testing.assert_allclose(found.loc["weight"], p.coordinates.corrwith(beside.weight) ** 2)


def test_a_warped_picture_gets_no_arrows_and_no_centre_among_other_rows():
    values, kind = blobs([25, 25])
    frame = pd.DataFrame(values).add_prefix("gene_")
    frame = frame.assign(kind=np.array(["a", "b"])[kind], side=["l", "r"] * 25, dose=values[:, 0])
    p = eigenlens.project(frame, "tsne", exclude=["dose"], scale="none", perplexity=10)
    assert list(p.supplementary().index) == ["kind = a", "kind = b"]
    assert not any(each.axref for each in p.figure(supplementary=True).layout.annotations)


def test_the_figure_draws_the_columns_that_are_named():
    def words(**display):
        return {each.text for each in of_meadows().figure(**display).layout.annotations} - {""}

    assert words() == words(supplementary=False) == set()
    assert words(supplementary=["moisture"]) == {"moisture"}
    assert words(supplementary=True, color="") == {"moisture", "soil = clay", "soil = peat", "soil = sand"}
    with pytest.raises(eigenlens.InputError, match="Did you mean “soil”"):
        words(supplementary="soyl")


@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "braycurtis", "jaccard", "cosine", "correlation"]
)
def test_permanova_equals_adonis2(metric):
    found = of_meadows(**BRAY_CURTIS | {"metric": metric}, scale="none").permanova("soil")
    r2, f, p_value = from_r()["permanova"][metric]
    assert (found["r2"], found["f"]) == pytest.approx((r2, f))
    assert found["p_value"] == pytest.approx(p_value, abs=3 * np.sqrt(p_value / 999))


def test_few_rows_are_tried_in_every_order_and_gaps_are_left_out():
    soil = meadows().soil.where(np.isin(np.arange(24), [0, 1, 2, 5, 6, 7]))
    assert list(of_meadows(scale="none").permanova(soil).values()) == pytest.approx(
        from_r()["permanova"]["few"]
    )


def test_a_wide_table_and_its_rotation_into_few_columns_agree():
    values, codes = np.random.default_rng(0).normal(size=(30, 80)), np.arange(30) % 8
    narrow = values @ np.linalg.svd(values, full_matrices=False)[2].T
    wide, turned = (
        permanova(each, "euclidean", codes, 3, ignore_progress) for each in (values + 1e6, narrow)
    )
    assert (wide.f, wide.p_value) == pytest.approx((turned.f, turned.p_value))


def test_only_pairs_have_a_limit():
    values, codes = blobs([MOST_ROWS_PAIRED, 900])
    assert permanova(values, "euclidean", codes, 0, ignore_progress).p_value == 0.001
    with pytest.raises(eigenlens.InputError, match="up to 5,000 rows"):
        permanova(values, "cosine", codes, 0, ignore_progress)


def test_groups_found_in_the_data_get_no_p_value():
    p = of_meadows()
    for by in (p.clusters("kmeans", count=3).rename("kind"), meadows().soil.rename("leiden_0.5")):
        assert np.isnan(p.permanova(by)["p_value"]) and p.permanova(by)["r2"] > 0
    with pytest.raises(eigenlens.InputError, match="no groups"):
        p.permanova(np.arange(24) % 14 + 0.5)
    assert np.isnan(of_meadows(QUESTIONS, method="mca").permanova("mown")["p_value"])


@pytest.mark.parametrize("sizes", [(3, 3), (4, 4, 4), (40, 3), (30, 2, 1, 30)])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_swap_is_found_and_a_tiny_class_is_not_blamed(sizes, copies):
    values, codes = blobs(sizes)
    values, swapped = np.tile(values, (copies, 1)), np.tile(codes, copies)
    assert listed(values, swapped) == []
    swapped[[0, -1]] = swapped[[-1, 0]]
    assert listed(values, swapped) == [0, len(values) - 1]


def test_the_odd_one_among_copies_is_listed_wherever_it_stands():
    values, codes = np.repeat(np.eye(2), 30, axis=0), np.repeat([0, 1], 30)
    for odd in (0, 29, 30):
        assert listed(values, np.where(np.arange(60) == odd, 1 - codes, codes)) == [odd]


@pytest.mark.parametrize("sizes", [(100, 100), (190, 10), (40,) * 5])
def test_a_label_unrelated_to_the_neighbours_lists_nothing(sizes):
    values, codes = blobs(sizes)
    assert listed(values, np.random.default_rng(1).permutation(codes)) == []


def test_python_names_the_rows_and_passes_over_gaps():
    values, codes = blobs([12, 12])
    tissue = np.array(["liver", "lung"], object)[codes]
    tissue[[1, 2, 3]], tissue[20] = None, "liver"
    frame = (
        pd.DataFrame(values, [f"mouse {at}" for at in range(24)]).add_prefix("gene_").assign(tissue=tissue)
    )
    found = eigenlens.project(frame, scale="none").disagreements()
    assert found.to_dict("index") == {"mouse 20": {"label": "liver", "neighbors_label": "lung", "share": 1}}


@pytest.mark.parametrize(("sizes", "chance"), [((4, 4), 34 / 70), ((8, 8), None)])
def test_a_swap_among_a_handful_comes_with_its_chance(sizes, chance):
    """Of the 70 ways to label 4 + 4 rows, 2 fit and 32 have one swap."""
    values, codes = blobs(sizes)
    codes[[0, -1]] = codes[[-1, 0]]
    found = disagreements(values, "euclidean", codes, ignore_progress, {})
    told = [dict(note.arguments)["chance"] for note in found.notes]
    assert len(found.rows) == 2 and told == ([pytest.approx(chance, abs=0.03)] if chance else [])


def test_bands_cropped_from_spectra_do_not_bury_the_reference_value():
    curves = np.random.default_rng(0).normal(size=(12, 40)).cumsum(axis=1)
    frame = pd.DataFrame(curves, columns=[f"{900 + 2 * at} nm" for at in range(40)]).assign(fat=curves[:, 9])
    cropped = eigenlens.project(frame, features=["880-939"], exclude=["905-910"])
    assert list(cropped.features) == [*frame.columns[:3], *frame.columns[6:20]]
    assert "cropped to 900–904, 912–938." in cropped.methods_paragraph()
    assert "cropped" not in eigenlens.project(frame).methods_paragraph()
    assert list(cropped.associations().index) == ["fat"]
