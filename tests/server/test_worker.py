"""What a worker tells the server, and when."""

import pickle
import time

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.tasks import Task
from eigenlens.data import cache
from eigenlens.data.disk_cache import DiskCache
from eigenlens.data.sources import as_source
from eigenlens.server.jobs.worker import run_task


def test_the_server_hears_of_a_large_table_only_once_it_can_map_it(tmp_path, monkeypatch):
    put = DiskCache.put
    monkeypatch.setattr(cache, "LARGE_CELLS", 100)
    monkeypatch.setattr(DiskCache, "put", lambda *given: time.sleep(0.2) or put(*given))
    recipe, servers, heard = build_recipe(as_source("iris"), {}), cache.TableCache(tmp_path), []

    def send(pickled):
        if pickle.loads(pickled).plan:
            heard.append(servers.peek(recipe.reading))

    outcome = run_task(lambda: Task(compute, recipe), cache.TableCache(tmp_path), send, bool)
    [table] = heard
    assert len(table.frame) == len(pickle.loads(outcome).reduction.coordinates) == 150
