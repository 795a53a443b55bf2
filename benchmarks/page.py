"""The page in a real browser: from a click to the painted picture, playback, a million rows, and starting."""

import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from harness import Row
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.serving import COMMAND, launch
from support.visitor import Visitor

TUTORIAL = [sys.executable, str(Path(__file__).with_name("tutorial_app.py"))]
PEER = "tutorial Dash app"
ROUNDS = 9
# The first task after the next frame. A timer would also wait for whatever a page has queued for after its picture.
PAINTED = "new Promise(resolve => requestAnimationFrame(() => scheduler.postTask(resolve, { priority: 'user-blocking' })))"
# Both apps are timed alike: until the frame after Plotly has drawn the new points.
CLICK = f"""async name => {{
  const graph = document.querySelector("#projection .js-plotly-plot");
  const input = [...document.querySelectorAll("label")].find(each => each.textContent === name).querySelector("input");
  const old = graph._fullData[0].x[0];
  const drawn = new Promise(resolve => graph.on("plotly_afterplot", () => graph._fullData[0].x[0] !== old && resolve()));
  const start = performance.now();
  input.click();
  await drawn;
  await {PAINTED};
  return (performance.now() - start) / 1000;
}}"""
# Until the panes are drawn too.
SHOW = f"""async link => {{
  const start = performance.now();
  const shown = new Promise(resolve => addEventListener("shown", ({{ detail }}) => detail.status !== "running" && resolve()));
  eigenlens.url.open(link);
  await shown;
  await {PAINTED};
  return (performance.now() - start) / 1000;
}}"""
PLAIN_SCATTERGL = f"""async rows => {{
  const graph = document.body.appendChild(document.createElement("div"));
  const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(6.283 * Math.random());
  const seconds = [];
  for (let round = 0; round < 3; round++) {{
    const column = () => Float32Array.from({{ length: rows / 10 }}, normal);
    const traces = Array.from({{ length: 10 }}, () => ({{ type: "scattergl", mode: "markers", x: column(), y: column(), marker: {{ size: 3 }} }}));
    graph.scrollIntoView();
    const start = performance.now();
    await Plotly.react(graph, traces, {{ width: 770, height: 600 }});
    await {PAINTED};
    seconds.push((performance.now() - start) / 1000);
  }}
  return seconds;
}}"""
FRAMES_A_SECOND = """async start => {
  const times = [];
  const note = () => times.push(performance.now());
  document.querySelector("#projection .js-plotly-plot").on("plotly_afterplot", note);
  start ? eigenlens.url.open(start) : document.querySelector("#player .play").click();
  do await new Promise(resolve => setTimeout(resolve, 100));
  while (times.length < 3 || document.documentElement.dataset.player !== "end");
  return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
}"""


@contextmanager
def running(command: list[str]) -> Iterator[str]:
    """Starts a server on a free port of this machine, which replaces PORT in the command."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, url = [word.replace("PORT", str(port)) for word in command], f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(3000):
                with suppress(OSError), urllib.request.urlopen(f"{url}/healthz"):
                    break
                time.sleep(0.02)
            yield url
        finally:
            server.terminate()


def ours(*files: object) -> list[str]:
    return [COMMAND, "serve", "--port", "PORT", "--no-browser", *map(str, files)]


def clicks(
    visitor: Visitor, peer: Visitor, names: tuple[str, str], unseen: bool = False
) -> dict[str, np.ndarray]:
    """Our times and the peer's, by method. They take turns, since a machine's pace drifts."""
    seconds = {name: np.empty((ROUNDS, 2)) for name in names}
    for round_, name in product(range(ROUNDS), names):
        if unseen:  # without one row, so that nothing is cached: not even the prepared table
            link = f"?dataset=digits&omit={1 + round_ + ROUNDS * (name == 'PCA') + 50 * len(names[0])}"
            visitor.page.evaluate("link => eigenlens.url.search = link", link)  # for the next click
        for side, each in enumerate((visitor, peer)):
            seconds[name][round_, side] = each.page.evaluate(CLICK, name)
            each.page.wait_for_timeout(700 if unseen else 400)
    return seconds


def switching(browser) -> Iterator[Row]:
    kernel, linear = ("Kernel PCA", "PCA"), ("ICA", "PCA")
    with running([*TUTORIAL, "PORT"]) as peers_url, running(ours()) as url:
        peer, visitor = Visitor(browser, peers_url), Visitor(browser, url)
        peer.page.goto(peers_url)
        peer.page.wait_for_selector(".legend")
        visitor.open("dataset=digits&method=tsne")
        visitor.open("dataset=digits")
        time.sleep(5)  # the last worker warms up
        both, theirs = np.mean(
            [np.median(each, axis=0) for each in clicks(visitor, peer, kernel).values()], axis=0
        )
        yield Row("Page: switching PCA ↔ kernel PCA, digits", both, PEER, theirs, 2)
        for name, seconds in (
            clicks(visitor, peer, linear, True) | clicks(visitor, peer, kernel, True)
        ).items():
            (mine, theirs), goal = np.median(seconds, axis=0), None if name == "Kernel PCA" else 1
            yield Row(f"Page: {name} of digits, never computed before", mine, PEER, theirs, goal)
        peer.page.close()
        for work, start in (("live", "?dataset=digits&method=tsne&iterations=5000"), ("replayed", None)):
            rate = visitor.page.evaluate(FRAMES_A_SECOND, start)
            yield Row(f"Page: one frame of t-SNE of digits, {work}", 1 / rate, "15 a second", 1 / 15, 1)
            visitor.settle()
        visitor.page.close()


def million_rows(browser, rows: int = 1_000_000) -> Iterator[Row]:
    random = np.random.default_rng(1)
    groups = random.integers(10, size=rows)
    table = pd.DataFrame(
        random.normal(size=(rows, 6)) + 2 * random.normal(size=(10, 6))[groups], columns=list("abcdef")
    )
    with tempfile.TemporaryDirectory() as folder:
        table.assign(group=pd.Categorical.from_codes(groups, list("ABCDEFGHIJ"))).to_parquet(
            Path(folder, "rows.parquet")
        )
        with running(ours(Path(folder, "rows.parquet"))) as url:
            visitor = Visitor(browser, url, reduced_motion="reduce")
            visitor.open()
            time.sleep(8)  # the scores follow the picture
            seconds = median(
                visitor.page.evaluate(SHOW, f"?color={colour}")
                for colour in ["a", "group", "b", "group", "c"]
            )
            theirs = median(visitor.page.evaluate(PLAIN_SCATTERGL, rows))
            visitor.page.close()
    yield Row("Page: redrawing 1,000,000 rows", seconds, "plain scattergl", theirs, 3)


def starting(browser) -> Iterator[Row]:
    def first_picture(command: list[str]) -> float:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        start = time.perf_counter()
        with running(command) as url:
            page.goto(url)
            page.wait_for_selector("#projection .point")
            seconds = time.perf_counter() - start
            page.close()
        return seconds

    pairs = [(first_picture(ours()), first_picture([*TUTORIAL, "PORT", "iris"])) for _ in range(3)]
    mine, theirs = map(median, zip(*pairs, strict=True))
    yield Row("Page: from the command to the first picture", mine, "minimal Dash app", theirs, 0.5)


def measure() -> Iterator[Row]:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for part in (switching, million_rows, starting):
            yield from part(browser)
