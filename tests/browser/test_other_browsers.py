"""Firefox and WebKit draw each view, and take the gestures on which browsers differ."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import KernelPCA

from support.other_browsers import Window, firefox, virtual_screen, webkit
from support.serving import serving

pytestmark = [
    pytest.mark.integration,
    pytest.mark.filterwarnings("ignore:setting remote_server_addr"),  # Selenium's own, for WebKit
]
IRIS = load_iris(as_frame=True)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home"), "--workers", 1) as process:
        yield process


@pytest.fixture(params=[firefox, webkit])
def window(request, server, tmp_path):
    with virtual_screen(tmp_path) as screen, request.param(screen) as driver:
        yield Window(driver, server.url)
        driver.save_screenshot(tmp_path / "end.png")  # to look at after a failure


def shows_kernel_pca(window, gamma):
    expected = KernelPCA(1, kernel="rbf", gamma=float(gamma)).fit_transform(IRIS.data)[:, 0]
    return np.allclose(np.sort(abs(window.drawn_x())), np.sort(abs(expected)), atol=1e-3)


@pytest.mark.thorough
def test_a_tour_of_the_views_and_gestures(window, tmp_path):
    setosa = window.groups()["blue"]
    window.wait_for_text("keep 97.8% of the variance")
    assert window.drawn_x().size == 150

    (left, top), (right, bottom) = setosa.min(axis=0) - 9, setosa.max(axis=0) + 9
    window.press("Drag to select (or hold Shift)")
    window.drag([(left, top), (right, top), (right, bottom), (left, bottom)])
    window.wait_for_text("50 rows selected")
    window.driver.back()
    window.groups()  # the other rows have their colours again
    window.press("Drag to pan")

    window.press("3D")
    window.wait_for_text("of PC1, PC2, PC3")
    still = window.groups()["blue"].mean(axis=0)
    window.drag([still + np.array([step, 0]) for step in (150, 200, 250, 300)])
    window.until(lambda: np.linalg.norm(window.groups()["blue"].mean(axis=0) - still) > 20)

    window.driver.back()
    window.until(lambda: "dims" not in window.link)
    window.until(lambda: np.allclose(window.groups()["blue"].mean(axis=0), setosa.mean(axis=0), atol=3))

    window.press("Kernel PCA")
    window.slide("Gamma", range(5, 35, 5))
    window.until(lambda: float(window.link.get("gamma", 0)) > 0.3)
    window.until(lambda: shows_kernel_pca(window, window.link["gamma"]))

    for view in ("Grid", "Compare"):
        window.press(view)
        window.groups(view.lower())
    window.press("Data")
    window.wait_for_text("sepal width (cm)")
    window.press("Learn")
    window.press("PCA, step by step")
    window.until(lambda: window.drawn_x("lesson").size)

    window.press("Explore")
    window.press("PCA")
    table = IRIS.data.assign(品种=IRIS.target_names[IRIS.target])[::2]
    table.to_csv(tmp_path / "鸢尾.csv", index=False)
    window.upload(tmp_path / "鸢尾.csv")
    window.wait_for_text("鸢尾.csv")
    window.until(lambda: window.drawn_x().size == 75)
    window.groups()
    assert window.faults == []
