"""A real server in a process of its own, and the browser on this machine."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

COMMAND = shutil.which("eigenlens", path=Path(sys.executable).parent)
BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
]


def program(*names):
    """The path of the first of these that is installed. Without one, the test is skipped."""
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
    return found or pytest.skip(f"needs {names[0]}")


def run_command(*words, **options):
    return subprocess.run([COMMAND, *map(str, words)], capture_output=True, encoding="utf-8", **options)


@contextmanager
def serving(home, *words, command=None, port=0):
    """Yields the server's process, with its address as `url`."""
    command = command or [COMMAND, "serve", "--port", str(port), "--no-browser", *map(str, words)]
    environment = {**os.environ, "EIGENLENS_HOME": str(home)}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", env=environment, cwd=home
    ) as process:
        try:
            process.greeting = process.stdout.readline()
            process.url = re.search(r"http://[^/]+", process.greeting).group()
            yield process
        finally:
            process.terminate()
            process.wait(20)


def find_browser(playwright):
    candidates = [os.environ.get("EIGENLENS_BROWSER", ""), *BROWSERS, playwright.chromium.executable_path]
    return next(filter(None, map(shutil.which, filter(None, candidates))), None)


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=find_browser(playwright), args=["--enable-unsafe-swiftshader"]
    )
