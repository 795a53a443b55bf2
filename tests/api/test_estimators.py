import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn import decomposition
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from eigenlens.estimators import TSNE, UMAP, FactorAnalysis, FastICA, KernelPCA
from support.manifolds import assert_equal_up_to_sign, cloud, raw

WINE = scale(load_wine().data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model", [TSNE(max_iter=20), UMAP(n_epochs=20), KernelPCA(), FastICA(), FactorAnalysis()], ids=repr
)
def test_it_passes_scikit_learns_checks(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 40
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


@pytest.mark.parametrize(
    "model, method, options",
    [
        (
            TSNE(
                3, perplexity=9, early_exaggeration=4, learning_rate=20, max_iter=40, init="random", n_jobs=1
            ),
            "tsne",
            {"perplexity": 9, "exaggeration": 4, "learning_rate": 20, "iterations": 40, "init": "random"},
        ),
        (
            UMAP(7, 3, "cosine", n_epochs=40, min_dist=0.5, random_state=5, n_jobs=-1),
            "umap",
            {"neighbors": 7, "metric": "cosine", "iterations": 40, "min_dist": 0.5, "seed": 5},
        ),
        (KernelPCA(3, kernel="poly", degree=2, coef0=3), "kpca", {"kernel": "poly", "degree": 2, "coef0": 3}),
        (FastICA(3, fun="exp"), "ica", {"contrast": "exp"}),
        (FactorAnalysis(3, rotation=None, extraction="pa"), "fa", {"rotation": "none", "extraction": "pa"}),
    ],
)
def test_it_gives_the_methods_result(model, method, options):
    expected = raw(WINE, method, components=3, **options).coordinates
    np.testing.assert_allclose(model.fit_transform(WINE), expected, atol=1e-6)


def test_kernel_pca_has_scikit_learns_attributes():
    ours, theirs = (
        each(None, kernel="rbf", gamma=0.1).fit(WINE[:40]) for each in (KernelPCA, decomposition.KernelPCA)
    )
    np.testing.assert_allclose(ours.eigenvalues_, theirs.eigenvalues_[:39])
    assert_equal_up_to_sign(ours.eigenvectors_, theirs.eigenvectors_[:, :39])
    assert_equal_up_to_sign(ours.transform(WINE[40:]), theirs.transform(WINE[40:])[:, :39])
    assert not hasattr(ours, "inverse_transform")


def test_kernel_pca_rebuilds_new_rows():
    angles = np.random.default_rng(0).uniform(0, np.pi, 300)
    arc = np.column_stack([np.cos(angles), np.sin(angles), angles])
    model = KernelPCA(fit_inverse_transform=True, alpha=1e-6).fit(arc[:200])
    np.testing.assert_allclose(model.inverse_transform(model.transform(arc[200:])), arc[200:], atol=0.03)


def test_ica_has_scikit_learns_attributes():
    mixed = np.random.default_rng(0).laplace(size=(2000, 3)) @ cloud(3, 3) + 5
    ours, theirs = FastICA(None).fit(mixed), decomposition.FastICA(tol=1e-10, random_state=0).fit(mixed)
    order = np.argsort(-(theirs.mixing_**2).sum(axis=0))
    assert_equal_up_to_sign(ours.mixing_, theirs.mixing_[:, order], 1e-3)
    np.testing.assert_allclose(ours.transform(mixed), (mixed - ours.mean_) @ ours.components_.T, atol=1e-9)
    np.testing.assert_allclose(ours.inverse_transform(ours.transform(mixed)), mixed)
    assert FastICA(3, tol=1e-2).fit(mixed).n_iter_ < ours.n_iter_


def test_factor_analysis_implies_scikit_learns_covariance():
    values = WINE * np.arange(1, 14)
    ours = FactorAnalysis().fit(values)
    theirs = decomposition.FactorAnalysis(2, tol=1e-9, svd_method="lapack").fit(values)
    implied = ours.components_.T @ ours.components_ + np.diag(ours.noise_variance_)
    np.testing.assert_allclose(implied, theirs.get_covariance(), atol=0.02)


@pytest.mark.parametrize("rotation", [None, "oblimin"])
def test_factor_analysis_scores_rows_as_scikit_learn_does(rotation):
    values = WINE * np.arange(1, 14)
    ours = FactorAnalysis(rotation=rotation).fit(values)
    theirs = decomposition.FactorAnalysis(2, tol=1e-9, svd_method="lapack").fit(values)
    assert ours.score(values) == pytest.approx(theirs.score(values), abs=1e-3)
    normal = multivariate_normal(ours.mean_, ours.get_covariance())
    np.testing.assert_allclose(ours.score_samples(values + 1), normal.logpdf(values + 1))


@pytest.mark.parametrize("kind", [TSNE, UMAP])
def test_the_picture_keeps_the_bearings_of_its_start(kind):
    corners = 1e6 * np.array([[0, 1], [-1, -1], [1, -1]])[load_wine().target]
    for start in (corners, -corners):
        assert (np.corrcoef(kind(init=start).fit_transform(WINE), start, rowvar=False).diagonal(2) > 0).all()


def test_umap_spreads_as_umap_learn_does():
    # umap-learn 0.6.1, UMAP(spread=3, min_dist=1.5, random_state=0): the median distance to the nearest point
    picture = UMAP(spread=3, min_dist=1.5, init="spectral").fit_transform(csr_array(WINE))
    assert np.median(np.sort(cdist(picture, picture))[:, 1]) == pytest.approx(1.038, rel=0.2)


@pytest.mark.parametrize("kind", [TSNE, UMAP])
def test_distances_stand_in_for_the_rows(kind):
    model = kind(metric="precomputed")
    picture = model.fit_transform(cdist(WINE, WINE))
    nearest, kinds = cdist(picture, picture).argsort(axis=1)[:, 1], load_wine().target
    assert (kinds[nearest] == kinds).mean() > 0.9
    with pytest.raises(ValueError, match="new rows"):
        model.transform(cdist(WINE, WINE))
    with pytest.raises(ValueError, match="square"):
        model.fit(abs(WINE))


@pytest.mark.parametrize(
    "model, words",
    [
        (TSNE(perplexity=200), "up to 177"),
        (TSNE(init=np.zeros((178, 2))), "points that differ"),
        (UMAP(init=WINE), r"shape \(178, 2\)"),
        (UMAP(init="tswspectral"), "init must be"),
        (UMAP(min_dist=0.6, spread=0.5), "min_dist"),
        (UMAP(metric="hamming"), "one of euclidean"),
        (KernelPCA(kernel="precomputed"), "one of linear"),
        (FastICA(whiten=False), "unit-variance"),
        (FastICA(max_iter=0), "max_iter"),
        (FactorAnalysis(rotation="quartimax"), "one of none"),
    ],
)
def test_what_it_lacks_is_refused(model, words):
    with pytest.raises(ValueError, match=words):
        model.fit(WINE)


def test_verbose_prints_each_stage_once(capsys):
    UMAP(verbose=True).fit(WINE)
    assert capsys.readouterr().out.count("Laying out the graph") == 1
