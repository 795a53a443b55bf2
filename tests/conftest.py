import os

import pytest

from support.serving import serving

# The tests run side by side, and BLAS threads that wait on each other would slow them tenfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def api_server(tmp_path_factory):
    """One server for the tests that call its callbacks without a browser."""
    with serving(tmp_path_factory.mktemp("home"), "--workers", 2) as process:
        yield process


@pytest.hookimpl(tryfirst=True)  # before `-m` picks
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in ("browser", "server") or item.get_closest_marker("integration"):
            item.add_marker("slow")
