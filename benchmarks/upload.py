"""From choosing a 200 MB file in the browser to its drawn PCA, against pyarrow's reader and scikit-learn."""

import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
from harness import Row, timed
from playwright.sync_api import sync_playwright
from reading import PEER, _peer, write_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.serving import launch, serving
from support.visitor import SETTLED, Visitor

ROWS, COLUMNS = 480_000, 50


def _family(server: psutil.Process) -> list[psutil.Process]:
    return [server, *server.children(recursive=True)]


def _wait_until_idle(server: psutil.Process) -> None:
    """Workers compile after the start, and score a picture after it is drawn."""
    used = -1.0
    while (now := sum(sum(each.cpu_times()[:2]) for each in _family(server))) - used > 0.1:
        used = now
        time.sleep(1)


def _memory(server: psutil.Process) -> int:
    """Linux counts a page that the processes share once. Elsewhere each of them counts it."""
    sizes = [each.memory_full_info() for each in _family(server)]
    return sum(getattr(size, "pss", size.rss) for size in sizes)


def _peak_memory(server: psutil.Process, work: Callable[[], object]) -> int:
    sizes, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            with suppress(psutil.NoSuchProcess):
                sizes.append(_memory(server))

    threading.Thread(target=watch, daemon=True).start()
    work()
    done.set()
    return max(sizes)


def _send(visitor: Visitor, path: Path) -> None:
    visitor.page.locator("#file-chooser").set_input_files(path)
    # Waiting for a selector looks only twice a second.
    visitor.page.wait_for_function("settled => document.querySelector(settled)", arg=SETTLED, polling=20)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, copies = write_table(Path(folder, "table.csv"), ROWS, COLUMNS), count()
        with serving(folder) as process:
            server, visitor = psutil.Process(process.pid), Visitor(launch(playwright), process.url)

            def upload() -> float:
                # Under a new name nothing comes from a cache.
                copy = Path(folder, f"copy-{next(copies)}.csv")
                copy.hardlink_to(path)
                seconds, _ = timed(lambda: _send(visitor, copy), repeats=1)
                assert visitor.settle() == "ready", visitor.text("#status")
                assert f"{ROWS:,} rows" in visitor.text(".sidebar")
                _wait_until_idle(server)
                visitor.open()
                return seconds

            visitor.open()
            _wait_until_idle(server)
            at_rest, peak = _memory(server), _peak_memory(server, upload)
            ours = sorted(upload() for _ in range(3))[1]
        size, theirs = path.stat().st_size / 1e6, timed(lambda: _peer(path))[0]
    yield Row(f"Upload of {size:.0f} MB of CSV to a drawn PCA", ours, PEER, theirs, 1 / 3)
    for work, used in (("added by that upload", peak - at_rest), ("in all, idle workers included", peak)):
        yield Row(f"Peak memory {work}", used / 1e6, "five times the file", 5 * size, 1, unit="MB")
