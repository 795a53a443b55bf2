"""Cells run in a real kernel."""

import os
import re
from urllib.parse import urlsplit

import pytest
from jupyter_client.manager import start_new_kernel

from support.tab import Tab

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


def test_each_explore_shows_its_own_table_inline_and_all_share_one_server(cell):
    def frame(call):
        shown = cell(f"import eigenlens, pandas as pd\n{call}")
        return urlsplit(re.search(r'<iframe[^>]*src="([^"]+)"', shown["text/html"]).group(1))

    table = "pd.DataFrame({{'a': [1.5, 2, 4, 3], 'b': [2.5, 1, 7, 3], 'kind': list('甲甲{0}{0}')}})"
    frames = {kind: frame(f"eigenlens.explore({table.format(kind)})") for kind in "乙丙"}
    frames["setosa"] = frame("eigenlens.explore()")
    [address] = {each.netloc for each in frames.values()}
    tab = Tab(f"http://{address}")
    for kind, each in frames.items():
        status, page = tab.show(each.query)
        assert status == "ready" and [name for name in frames if name in page] == [kind]
