"""Cells run in a real kernel."""

import json
import os
import re
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from jupyter_client.manager import start_new_kernel

OUTPUTS = ("execute_result", "display_data")


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    environment = {**os.environ, "EIGENLENS_HOME": str(tmp_path_factory.mktemp("home"))}
    manager, client = start_new_kernel(env=environment)

    def run(code):
        heard = []
        reply = client.execute_interactive(code, output_hook=heard.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        [shown] = [each["content"]["data"] for each in heard if each["msg_type"] in OUTPUTS]
        return shown

    yield run
    client.stop_channels()
    manager.shutdown_kernel()


def test_a_projection_shows_itself_as_a_plot(cell):
    shown = cell("import eigenlens\np = eigenlens.project('iris')\np")
    figure = shown["application/vnd.plotly.v1+json"]
    assert len(figure["data"][0]["hovertext"]) == 150 and figure["config"]["showSendToCloud"] is False
    assert "Plotly.newPlot" in shown["text/html"] and "<script src" not in shown["text/html"][:2000]
    assert "97.8% of the variance" in shown["text/plain"]
    assert cell("p.figure('scree')")["application/vnd.plotly.v1+json"]["config"]["showSendToCloud"] is False


def test_explore_runs_inline_on_a_data_frame(cell):
    shown = cell(
        "import eigenlens, pandas as pd\n"
        "eigenlens.explore(pd.DataFrame({'a': [1.5, 2, 4, 3], 'b': [2.5, 1, 7, 3], "
        "'kind': list('甲甲乙乙')}))"
    )
    address = urlsplit(re.search(r'<iframe[^>]*src="([^"]+)"', shown["text/html"]).group(1))
    asked = json.dumps({"link": address.query, "held": {}, "onTrial": False}).encode()
    route = f"http://{address.netloc}{address.path}api/scene"
    for _ in range(400):
        with urlopen(Request(route, asked, {"Content-Type": "application/json"})) as response:
            scene = json.load(response)
        if scene["status"] != "running":
            break
    assert scene["status"] == "ready" and "乙" in scene["panes"]["legend"][1]
