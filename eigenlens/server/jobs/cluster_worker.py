"""What runs inside a Dask worker."""

import pickle
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
from distributed import Event, Future, KilledWorker, Queue, Worker, get_client, get_worker

from eigenlens.core.memory import worker_limit
from eigenlens.core.recipe import Source
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.data.cache import TableCache
from eigenlens.data.disk_cache import write_cached
from eigenlens.reducers.numerics.batching import ADDING_UP, add_up_here, adder
from eigenlens.reducers.numerics.moments import Moments
from eigenlens.server.jobs.pickled_task import unpack
from eigenlens.server.jobs.worker import run_task, silence_warnings

HEARTBEAT_SECONDS = 0.2
SECONDS_FOR_A_PEER = 10

_tables = TableCache()


@dataclass(frozen=True)
class Started:
    worker: str


@dataclass(frozen=True)
class Heartbeat:
    processor_seconds: float
    """Those of the job, as far as they can be told from those of its process."""


def perform(pickled: bytes, contents: Mapping[str, bytes], name: str) -> bytes:
    """Puts the progress into the queue of this `name`, for as long as the event of that name is set."""
    worker, client = get_worker(), get_client()
    queue, wanted = Queue(name, client), Event(name, client)

    def restore(source: Source) -> Source:
        if source.kind == "memory":
            return replace(source, data=pickle.loads(contents[source.digest]))
        file = _file(worker, source.digest)
        if not file.exists():
            write_cached(file, lambda unfinished: unfinished.write_bytes(contents[source.digest]))
        return replace(source, path=file)

    silence_warnings()
    adder.set(_add_up_across_workers)
    worker_limit.set(worker.memory_manager.memory_limit)
    try:
        queue.put(pickle.dumps(Started(worker.address)))
        with _sending_heartbeats(queue, wanted) as cancelled:
            return run_task(lambda: unpack(pickled, restore), _tables, queue.put, cancelled.is_set)
    finally:
        queue.close()


def table(reading: bytes) -> bytes | None:
    found = _tables.peek(unpack(reading, lambda source: source))
    return None if found is None else pickle.dumps(found, pickle.HIGHEST_PROTOCOL)


def forget(digest: str, dask_worker: Worker) -> None:
    _tables.forget(digest)
    _file(dask_worker, digest).unlink(missing_ok=True)


def _file(worker: Worker, digest: str) -> Path:
    return Path(worker.local_directory, f"{digest}.source")


@contextmanager
def _sending_heartbeats(queue: Queue, wanted: Event) -> Iterator[threading.Event]:
    cancelled, over = threading.Event(), threading.Event()

    def beat() -> None:
        busy, before = 0.0, time.process_time()
        with suppress(Exception):
            while not over.wait(HEARTBEAT_SECONDS) and wanted.is_set():
                spent, before = time.process_time() - before, time.process_time()
                # An idle Dask worker uses a little time too.
                busy += spent if spent > HEARTBEAT_SECONDS / 5 else 0
                queue.put(pickle.dumps(Heartbeat(busy)))
        cancelled.set()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield cancelled
    finally:
        over.set()
        thread.join()


def _add_up_across_workers(values: Floats, size: int, report: OnProgress) -> Moments:
    """Each worker with a thread to spare takes a run of whole batches, and this one takes the first."""
    client, here, batches = get_client(), get_worker().address, -(-len(values) // size)
    busy = client.processing()
    free = [name for name, threads in client.nthreads().items() if len(busy.get(name, ())) < threads]
    peers = [name for name in free if name != here][: batches - 1]
    starts = size * (np.arange(1, len(peers) + 1) * batches // (len(peers) + 1))
    own, *shares = np.split(values, starts)
    futures = []
    for peer, share in zip(peers, shares, strict=True):
        sent = client.scatter([share], workers=[peer], hash=False)[0]
        futures.append(client.submit(add_up_here, sent, size, workers=[peer], allow_other_workers=True))
    parts = [add_up_here(own, size, lambda progress: report(replace(progress, total=len(values))))]
    for future, share in zip(futures, shares, strict=True):
        parts.append(_collect(future, share, size, report))
    return reduce(Moments.merge, parts)


def _collect(future: Future[Moments], share: Floats, size: int, report: OnProgress) -> Moments:
    """A peer that is lost, or that has been given other work meanwhile, is not waited for."""
    with suppress(CancelledError, KilledWorker):
        for _ in range(round(SECONDS_FOR_A_PEER / HEARTBEAT_SECONDS)):
            report(Progress(ADDING_UP))
            with suppress(TimeoutError):
                moments: Moments = future.result(timeout=HEARTBEAT_SECONDS)
                return moments
    future.cancel()
    return add_up_here(share, size, report)
