"""The built wheel is whole, and serves the page from outside the checkout."""

import re
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest

from support.serving import serving

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow
NOT_SHIPPED = {"tests", "benchmarks", "docs", ".ci"}


@pytest.fixture(scope="module")
def tracked():
    listed = subprocess.run(["git", "ls-files", "--stage"], cwd=ROOT, capture_output=True, encoding="utf-8")
    if listed.returncode:
        pytest.skip("needs a git checkout")
    symbolic_link = "120000"
    return [line.split("\t")[1] for line in listed.stdout.splitlines() if not line.startswith(symbolic_link)]


@pytest.fixture(scope="module")
def wheel(tracked, tmp_path_factory):
    """Built from a copy without the links, as a checkout on Windows has it."""
    source = tmp_path_factory.mktemp("source")
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_tracked_source_file_and_nothing_else(wheel, tracked):
    sources = [name for name in tracked if "/" in name and name.split("/")[0] not in NOT_SHIPPED]
    expected = {f"eigenlens/{name.removeprefix('eigenlens/')}" for name in sources}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_serves_the_page_with_its_assets(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    start = (
        "import sys; from eigenlens import assets, cli;"
        f"assert assets.__file__.startswith({str(tmp_path.resolve())!r});"
        "cli.main(['serve', '--port', '0', '--no-browser'])"
    )
    with serving(tmp_path, command=[sys.executable, "-c", start]) as server:

        def get(address):
            with urllib.request.urlopen(f"{server.url}/{address.lstrip('/')}") as response:
                return response.read()

        addresses = re.findall(r'(?:src|href)="([^"]+)"', get("").decode())
        assert any("1-theme.css" in address for address in addresses)
        assert all(map(get, addresses))
        assert b"<circle" in get("api/thumbnail/iris")
