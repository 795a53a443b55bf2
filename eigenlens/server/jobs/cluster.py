"""Jobs on a Dask cluster, which shares no disk with the server."""

import logging
import pickle
import secrets
import threading
import time
from collections import deque
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from cachetools import LRUCache
from distributed import Client, Event, Future, KilledWorker, Queue

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Source
from eigenlens.core.result import OnProgress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import open_file
from eigenlens.server.jobs import backend, cluster_worker
from eigenlens.server.jobs.cluster_worker import Heartbeat, Started
from eigenlens.server.jobs.job import Job, TransientError
from eigenlens.server.jobs.pickled_task import PickledTask, pack

SECONDS_TO_CONNECT = 5
SECONDS_BETWEEN_COUNTS = 1
POLL_SECONDS = 0.04
TRIES = 3
SENT_BYTES, SMALLEST_SENT_BYTES = 4 * 2**30, 2**24

UNREACHABLE = message(
    "The Dask scheduler at {address} does not answer. Check the address, and that it is running."
)


class Cluster:
    def __init__(self, address: str, disk_cache: Path) -> None:
        self.tables = TableCache(disk_cache)
        self.size = self.ready = 1
        self._address, self._closed = address, threading.Event()
        self._sending, self._fetching = threading.Lock(), threading.Lock()
        self._sent: LRUCache[str, tuple[Future[bytes], int]] = LRUCache(
            SENT_BYTES, lambda entry: min(max(entry[1], SMALLEST_SENT_BYTES), SENT_BYTES)
        )
        # What Dask has to say about a lost scheduler or worker, the page says in plain words.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._client = self._connect()
        threading.Thread(target=self._count_workers, daemon=True, name="eigenlens-cluster").start()

    def run(self, job: Job, on_progress: OnProgress) -> object:
        pickled, client = pack(job.task), self._client
        try:
            for _ in range(TRIES):
                # Dask runs a lost worker's jobs again, but gives up on those whose table went with it.
                with suppress(CancelledError):
                    return self._run_once(client, job, pickled, on_progress)
        except InputError as error:
            return error
        except KilledWorker:
            pass
        except Exception as error:
            if client.status == "running" and not isinstance(error, OSError):
                raise
            return TransientError(self._unreachable().message)
        return TransientError(backend.STOPPED if client.status == "running" else self._unreachable().message)

    def forget(self, digest: str) -> None:
        self.tables.forget(digest)
        with self._sending:
            self._sent.pop(digest, None)
        with suppress(Exception):
            self._client.run(cluster_worker.forget, digest, on_error="ignore", callback_timeout=5)

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):
            self._client.close(timeout=SECONDS_TO_CONNECT)

    def _run_once(self, client: Client, job: Job, pickled: PickledTask, on_progress: OnProgress) -> object:
        name = f"eigenlens-{secrets.token_hex(12)}"
        contents = {source.digest: self._send(client, source) for source in pickled.sources}
        queue, wanted = Queue(name, client), Event(name, client)
        wanted.set()
        future = client.submit(cluster_worker.perform, pickled.pickled, contents, name, key=name)
        settled = threading.Event()
        future.add_done_callback(lambda _: settled.set())
        worker, watchdog, deadline, used = None, backend.Watchdog(), None, 0.0
        try:
            while True:
                over = settled.wait(POLL_SECONDS)
                if job.cancelled and deadline is None:
                    deadline = time.monotonic() + backend.SECONDS_TO_STOP
                    wanted.clear()
                for received in queue.get(batch=True):
                    report = pickle.loads(received)
                    if isinstance(report, Started):
                        worker, watchdog = report.worker, backend.Watchdog()
                        job.rewind()
                    elif isinstance(report, Heartbeat):
                        used = report.processor_seconds
                    else:
                        job.size += len(received)
                        watchdog.reset()
                        if report.plan:
                            self._fetch_tables(client, pickled, worker)
                        on_progress(report)
                if over:
                    outcome = future.result()
                    job.size += len(outcome)
                    self._fetch_tables(client, pickled, worker)
                    return pickle.loads(outcome)
                if deadline and (worker is None or time.monotonic() > deadline):
                    _end(client, future, worker)
                    return None
                if worker and watchdog.hangs(POLL_SECONDS, used):
                    if worker in client.nthreads():
                        _end(client, future, worker)
                        return TransientError(backend.HUNG)
                    worker = None  # it is not hanging, but waiting for another worker
        finally:
            with suppress(Exception):
                wanted.clear()
                queue.close()
                future.release()

    def _send(self, client: Client, source: Source) -> Future[bytes]:
        """Once: the workers pass it on among themselves."""
        with self._sending:
            sent = self._sent.get(source.digest)
            if sent is None or sent[0].status != "finished" or sent[0].client is not client:
                if source.path is None:
                    contents = pickle.dumps(source.data, pickle.HIGHEST_PROTOCOL)
                else:
                    with open_file(source.path, source.name) as file:
                        contents = file.read()
                try:
                    scattered = client.scatter(contents, hash=False, direct=False, timeout=SECONDS_TO_CONNECT)
                except TimeoutError:
                    raise TransientError(
                        message("The cluster has no workers. Start some, and try again.")
                    ) from None
                sent = self._sent[source.digest] = (scattered, len(contents))
            return sent[0]

    def _fetch_tables(self, client: Client, pickled: PickledTask, worker: str | None) -> None:
        """The server colours and names the points, so it needs its own copy of what the worker has read."""
        for reading in pickled.readings:
            if worker and self.tables.peek(reading) is None:
                with self._fetching, suppress(OSError):
                    if self.tables.peek(reading) is None:
                        asked = pack(reading).pickled
                        found = client.run(cluster_worker.table, asked, workers=[worker], on_error="ignore")
                        if found.get(worker):
                            self.tables.keep(reading, pickle.loads(found[worker]))

    def _connect(self) -> Client:
        try:
            client = Client(self._address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._unreachable() from error
        ours = version("eigenlens")
        if any(theirs != ours for theirs in client.run(version, "eigenlens", on_error="return").values()):
            client.close()
            problem = message(
                "Every worker of the cluster needs Eigenlens {version} installed.", version=ours
            )
            raise InputError(problem)
        self.size = self.ready = max(1, sum(client.nthreads().values()))
        return client

    def _count_workers(self) -> None:
        """Workers come and go, and a scheduler may come back."""
        lately = deque([self.size], maxlen=30)  # a worker that only restarts is not missed
        while not self._closed.wait(SECONDS_BETWEEN_COUNTS):
            with suppress(Exception):
                if self._client.status == "closed":
                    self._client = self._connect()
                self.ready = max(1, sum(self._client.nthreads().values()))
                lately.append(self.ready)
                self.size = max(lately)

    def _unreachable(self) -> InputError:
        return InputError(UNREACHABLE.given(address=self._address))


def _end(client: Client, future: Future[bytes], worker: str | None) -> None:
    """A thread cannot be killed, so its worker is restarted. Dask moves that worker's other jobs."""
    future.cancel()
    if worker:
        with suppress(Exception):
            client.restart_workers([worker], timeout=30, raise_for_error=False)
