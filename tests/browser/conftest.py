import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.serving import find_browser, launch, serving
from support.visitor import Visitor


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if find_browser(playwright) is None:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop("No Chrome or Chromium found. Install one, or run `uv run playwright install chromium`.")
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with serving(home) as process:
        process.home = home
        yield process


@pytest.fixture
def newcomer(browser, server):
    """Makes visitors who have not been here before; it takes Playwright's options for a profile."""
    visitors = []

    def arrive(url=server.url, **profile):
        visitors.append(Visitor(browser, url, **profile))
        return visitors[-1]

    yield arrive
    for each in visitors:
        each.page.context.close()
    assert [fault for each in visitors for fault in each.faults] == []


@pytest.fixture(scope="session")
def _regular(browser, server):
    return Visitor(browser, server.url)


@pytest.fixture
def visitor(_regular, server):
    """One page that stays loaded from test to test, which saves a second each time."""
    # Or a tile would reopen its table as another test left it.
    shutil.rmtree(server.home / "settings", ignore_errors=True)
    yield _regular
    faults, _regular.faults[:] = list(_regular.faults), []
    _regular.page.mouse.move(0, 0)
    assert faults == []
