"""Tasks for trying the runner. They leave marks in a folder, and go on until they find one there."""

import os
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.memory import free_memory
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading
from eigenlens.core.result import Progress


@dataclass(frozen=True)
class Chore:
    folder: Path
    name: str
    reading: Reading | None = None

    def task(self, function):
        return Task(function, self)

    def mark(self, what):
        (self.folder / f"{self.name}.{what}.{os.getpid()}.{secrets.token_hex(4)}").touch()

    def pids(self, what="began"):
        """One for each time that the mark was left."""
        return [int(each.name.split(".")[2]) for each in self.folder.glob(f"{self.name}.{what}.*")]

    def release(self):
        self.mark("released")


def quick(chore, report, tables):
    chore.mark("began")
    return chore.name


def obedient(chore, report, tables):
    chore.mark("began")
    try:
        report(Progress(message("Step"), 1, 2, frame=np.arange(6, dtype="float32").reshape(3, 2), value=0.5))
        while not chore.pids("released"):
            report(Progress(message("Step"), 1, 2))
            time.sleep(0.02)
    finally:
        chore.mark("unwound")
    return len(tables.read(chore.reading).frame) if chore.reading else chore.name


def deaf(chore, report, tables):
    chore.mark("began")
    while not chore.pids("released"):
        time.sleep(0.02)
    return chore.name


def greedy(chore, report, tables):
    return np.empty(2**60, "uint8")


def measuring(chore, report, tables):
    return free_memory()


def refusing(chore, report, tables):
    raise InputError(message("Not {name}.", name=chore.name), "gamma")


def faulty(chore, report, tables):
    return float(chore.name)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.02)
    return found
