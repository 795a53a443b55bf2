"""A class behind nginx, over HTTPS and under a path, set up as docs/serving.md says."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.stats import zscore
from sklearn.decomposition import PCA

from support.chores import eventually
from support.reductions import assert_same_up_to_sign
from support.serving import program, serving

pytestmark = pytest.mark.integration
MANUAL = Path(__file__).parents[2] / "docs" / "serving.md"
CERTIFY = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}"""


@contextmanager
def nginx(folder, port, upstream):
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    subprocess.run([program("openssl"), *CERTIFY.split()], cwd=folder, check=True, capture_output=True)
    documented = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    location = documented.replace("http://127.0.0.1:8050", upstream)
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location))
    with subprocess.Popen(command) as process:
        try:
            eventually((folder / "nginx.pid").exists, 10)
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    public = f"https://127.0.0.1:{port}/eigenlens"
    with serving(folder, "--public-url", public, "--workers", 1) as process, nginx(folder, port, process.url):
        process.url, process.code = public, re.search(r"code=(\w+)", process.greeting)[1]
        yield process


def test_a_class_joins_uploads_shares_and_exports(server, newcomer, tmp_path):
    # More than the 1 MB that nginx takes unless it is told otherwise.
    values = np.random.default_rng(0).normal(size=(2000, 40)) + np.linspace(0, 3, 2000)[:, None]
    pd.DataFrame(values).add_prefix("ore ").to_csv(tmp_path / "ores.csv", index=False)
    assert (tmp_path / "ores.csv").stat().st_size > 2**20

    teacher = newcomer(ignore_https_errors=True, permissions=["clipboard-read", "clipboard-write"])
    page = teacher.page
    assert page.goto(server.url).status == 403
    page.get_by_label("Access code").fill(server.code)
    assert teacher.press("Join") == "ready" and len(teacher.points()) == 150
    teacher.upload(tmp_path / "ores.csv")
    page.get_by_text("2,000 rows × 40 features").first.wait_for()
    assert teacher.settle() == "ready"

    student = newcomer(ignore_https_errors=True)
    student.page.goto(f"{page.url}&code={server.code}")
    assert student.settle() == "error" and "not shared" in student.text("#status")

    page.get_by_text("Share", exact=True).click()
    expect(page.get_by_text(server.url, exact=True).first).to_be_visible()
    page.get_by_role("button", name="Share “ores.csv”").click()
    page.get_by_text("Link copied.").wait_for()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{server.url}/?")
    student.page.goto(link)
    assert student.settle() == "ready" and len(student.points()) == 2000

    student.page.get_by_text("Export", exact=True).click()
    with student.page.expect_download() as coming:
        student.page.get_by_role("button", name="Coordinates").click()
    exported = pd.read_csv(coming.value.path())[["PC1", "PC2"]]
    assert_same_up_to_sign(exported, PCA(2, svd_solver="full").fit_transform(zscore(values, ddof=1)), 1e-6)
    assert {cookie["path"] for cookie in page.context.cookies()} == {"/eigenlens/"}
