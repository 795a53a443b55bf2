"""A class on one server, which this script starts on loopback and stops again.

    python benchmarks/load.py            60 visitors for 40 seconds: latency and errors
    python benchmarks/load.py --soak     the same for 15 minutes: memory

Each visitor asks what the page would, in the same order. Most change a control every few seconds. A few
watch t-SNE runs that nobody has asked for before, and one uploads 50 MB.
"""

import argparse
import gzip
import http.client
import os
import random
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import orjson
import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.tab import callback_request

MOST_VISITORS, MOST_SECONDS = 200, 1800
SOAK_SECONDS = 900
PAUSE_SECONDS = (2, 6)
SECONDS_FOR_A_PICTURE = 180
FRAME_SECONDS = 0.1
SECONDS_BETWEEN_UPLOADS = 120
DATASETS = {"iris": 3, "wine": 3, "digits": 2, "swiss_roll": 1}
TOUCHED = ("datasets", "methods", "parameters", "toolbar")
CODE = secrets.token_hex(8)

Times = defaultdict[str, list[float]]


class Visitor:
    def __init__(self, port: int, seed: int, times: Times, until: float) -> None:
        self.line = http.client.HTTPConnection("127.0.0.1", port, timeout=SECONDS_FOR_A_PICTURE)
        self.random, self.times, self.until = random.Random(seed), times, until
        self.headers = {"Accept-Encoding": "gzip", "Content-Type": "application/json"}
        self.tab_id, self.ticket, self.link = secrets.token_hex(8), 0, {"dataset": "iris"}
        self.held: dict[str, str] = {}
        self.line.request("GET", f"/?code={CODE}")
        with self.line.getresponse() as page:
            page.read()
            self.headers["Cookie"] = "; ".join(
                each.split(";")[0] for each in page.msg.get_all("Set-Cookie", [])
            )
        self.callbacks = self.fetch("/_dash-dependencies")

    def fetch(self, path: str, body: bytes | None = None) -> Any:
        method = "GET" if body is None else "POST"
        try:
            self.line.request(method, path, body, self.headers)
            reply = self.line.getresponse()
        except ConnectionError:  # the server closes idle connections, and a browser then opens another
            self.line.close()
            self.line.request(method, path, body, self.headers)
            reply = self.line.getresponse()
        contents = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{path} answered {reply.status}: {contents[:200]!r}")
        return orjson.loads(gzip.decompress(contents) if reply.getheader("Content-Encoding") else contents)

    def request(self, **more: Any) -> dict[str, Any]:
        return {"search": f"?{urlencode(self.link)}", "tab_id": self.tab_id, "ticket": self.ticket, **more}

    def call(self, store: str, data: dict[str, Any]) -> Any:
        """The outputs of the callback that this store triggers."""
        body = orjson.dumps(callback_request(self.callbacks, {store: data}))
        return self.fetch("/_dash-update-component", body)["response"]

    def show(self, kind: str, on_trial: bool = False, patience: float = SECONDS_FOR_A_PICTURE) -> None:
        """Times the way from a choice to its final picture, then waits a while for what follows that."""
        self.ticket += 1
        began, drawn, held = time.monotonic(), False, None
        while time.monotonic() < began + (patience if drawn else SECONDS_FOR_A_PICTURE):
            request = self.request(held=held, trial=on_trial, drawn=drawn)
            picture = self.call("explore-request", request)["explore-picture"]["data"]
            if on_trial and picture["final"]:
                on_trial = False
                continue
            seconds = time.monotonic() - began
            # The page keeps its panes, but for those of the control that was touched.
            kept = {name: digest for name, digest in self.held.items() if name not in TOUCHED}
            reply = self.call("explore-drawn", picture | {"held": kept | picture["held"]})["reply"]["data"]
            if reply["status"] == "error":
                raise RuntimeError(f"{self.link}: {reply['message']}")
            if reply["redirect"] is not None:
                self.link, held = dict(parse_qsl(reply["redirect"].removeprefix("?"))), None
                continue
            held = self.held = reply["digests"]
            if picture["final"] and not drawn:
                self.times[kind].append(seconds)
                drawn = True
            if not reply["again"] or time.monotonic() > self.until:
                return
            if reply["frames"] and not drawn:
                self.fetch(f"/api/frames/{reply['frames']}", orjson.dumps(self.request()))
                time.sleep(FRAME_SECONDS)
        if not drawn:
            raise RuntimeError(f"{self.link}: no picture")

    def change_a_control(self) -> str:
        """Says whether the change is light, or needs a result that nobody has asked for yet."""
        dataset, pick = self.link["dataset"], self.random.choice
        control = self.random.choices(["dataset", "method", "scale", "axis", "gamma"], [2, 3, 2, 2, 1])[0]
        self.link.pop("gamma", None)
        if control == "dataset":
            self.link = {"dataset": self.random.choices([*DATASETS], [*DATASETS.values()])[0]}
        elif control == "method":
            self.link = {"dataset": dataset, "method": pick(["pca", "svd", "kpca"])}
        elif control == "scale":
            self.link["scale"] = pick(["standard", "minmax"])
        elif control == "axis":
            self.link |= pick([{"x": "2", "y": "1"}, {"x": "1", "y": "2"}])
        else:
            gamma = f"{self.random.uniform(0.01, 0.5):.6f}"
            self.link = {"dataset": pick(["iris", "wine"]), "method": "kpca", "gamma": gamma}
            return "new kernel PCA"
        return "light"

    def explore(self, pause: float | None = None) -> None:
        began, pause = time.monotonic(), self.random.uniform(*PAUSE_SECONDS) if pause is None else pause
        self.show(self.change_a_control(), patience=pause or SECONDS_FOR_A_PICTURE)
        self.rest(began + pause - time.monotonic())

    def watch_tsne(self) -> None:
        self.link = {"dataset": "digits", "method": "tsne", "seed": str(self.random.randrange(2**31))}
        self.show("new t-SNE of digits", patience=PAUSE_SECONDS[0])
        self.rest(self.random.uniform(*PAUSE_SECONDS))

    def upload(self, table: bytes) -> None:
        table += f"{self.random.random()},".encode() * 49 + b"0\n"  # a new table each time
        began = time.monotonic()
        sent = self.fetch(f"/api/uploads?name=large.csv&size={len(table)}", table)
        self.link = {"dataset": sent["id"]}
        self.times["50 MB, sent"].append(time.monotonic() - began)
        self.show("50 MB, then drawn", on_trial=True, patience=20)
        self.rest(SECONDS_BETWEEN_UPLOADS)
        self.call("share-deed", self.request(deed="delete", uploads=sent["id"]))

    def rest(self, seconds: float) -> None:
        time.sleep(max(0, min(seconds, self.until - time.monotonic())))


@contextmanager
def server() -> Iterator[tuple[psutil.Process, int]]:
    """A public address makes it behave as it does for a class, while it listens on loopback alone."""
    command = shutil.which("eigenlens", path=Path(sys.executable).parent) or "eigenlens"
    flags = ["--port", "0", "--no-browser", "--public-url", "http://localhost/", "--code", CODE]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"EIGENLENS_HOME": home}
        with subprocess.Popen([command, "serve", *flags], stdout=subprocess.PIPE, env=environment) as process:
            try:
                assert process.stdout
                [port] = re.findall(rb":(\d+)/", process.stdout.readline())
                yield psutil.Process(process.pid), int(port)
            finally:
                process.terminate()


def large_table() -> bytes:
    cells = np.random.default_rng(0).normal(size=(2000, 50))
    rows = "".join(",".join(f"{cell:.5f}" for cell in row) + "\n" for row in cells).encode()
    return ",".join(f"m{at}" for at in range(50)).encode() + b"\n" + rows * (50_000_000 // len(rows) + 1)


def idle_times(port: int, changes: int) -> Times:
    """One visitor alone makes the same kinds of change, once the workers are warm."""
    visitor = Visitor(port, 0, defaultdict(list), time.monotonic() + 300)
    visitor.link = {"dataset": "digits", "method": "tsne"}
    visitor.show("warming up")
    for count in (changes // 2, changes):
        visitor.times = defaultdict(list)
        for _ in range(count):
            visitor.explore(pause=0)
    return visitor.times


def hold_class(port: int, process: psutil.Process, options: argparse.Namespace) -> tuple[Times, list[str]]:
    times: Times = defaultdict(list)
    errors: list[str] = []
    table, until = large_table(), time.monotonic() + options.seconds

    def attend(number: int) -> None:
        visitor = Visitor(port, number + 1, times, until)
        visitor.rest(visitor.random.uniform(0, PAUSE_SECONDS[1]))
        while time.monotonic() < until:
            try:
                if number == 0:
                    visitor.upload(table)
                elif number <= options.tsne:
                    visitor.watch_tsne()
                else:
                    visitor.explore()
            except Exception as error:
                errors.append(repr(error))
                visitor.line.close()
                visitor.rest(1)

    threads = [threading.Thread(target=attend, args=(each,), daemon=True) for each in range(options.visitors)]
    for thread in threads:
        thread.start()
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(60, left))
        print(f"{options.seconds - max(0, until - time.monotonic()):5.0f} s  {memory(process)}", flush=True)
    for thread in threads:
        thread.join()
    return times, errors


def memory(process: psutil.Process) -> str:
    workers = 0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            workers += child.memory_info().rss
    return f"server {process.memory_info().rss / 2**20:5.0f} MB, workers {workers / 2**20:5.0f} MB resident"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--visitors", type=int, default=60)
    parser.add_argument("--tsne", type=int, default=4, help="how many of them watch t-SNE")
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--soak", dest="seconds", action="store_const", const=SOAK_SECONDS)
    options = parser.parse_args()
    if not (options.tsne + 1 < options.visitors <= MOST_VISITORS and 10 <= options.seconds <= MOST_SECONDS):
        parser.error(f"it takes up to {MOST_VISITORS} visitors, for 10 to {MOST_SECONDS} seconds")
    with server() as (process, port):
        idle = idle_times(port, 10 if options.seconds >= SOAK_SECONDS else 80)
        print(f"{0:5} s  {memory(process)}", flush=True)
        before = sum(process.cpu_times()[:2])
        loaded, errors = hold_class(port, process, options)
        busy = (sum(process.cpu_times()[:2]) - before) / options.seconds
    print(f"\n{'From choice to picture, ms':28}{'count':>7}{'median':>8}{'p95':>8}")
    for state, times in (("idle", idle), ("loaded", loaded)):
        for kind, seconds in sorted(times.items()):
            middle, high = 1000 * np.percentile(seconds, [50, 95])
            print(f"{f'{state}: {kind}':28}{len(seconds):7}{middle:8.0f}{high:8.0f}")
    calm, crowded = (np.percentile(times["light"], 95) for times in (idle, loaded))
    print(f"\nLight requests' p95 is {crowded / calm:.1f} times idle (goal: at most 5, and under 300 ms).")
    print(f"The server's own process used {busy:.0%} of a core. Errors: {len(errors)}", *errors[:5], sep="\n")
    too_slow = options.seconds < SOAK_SECONDS and crowded > min(5 * calm, 0.3)
    return int(bool(errors) or too_slow)


if __name__ == "__main__":
    sys.exit(main())
