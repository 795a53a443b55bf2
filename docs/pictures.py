"""Records the README's picture from the running product, on public tables that the project does not hold.

uv run docs/pictures.py --cells pbmc68k_reduced.h5ad --texts banking.parquet \\
    --spectra gasoline.csv --survey bfi.csv

The README says where they come from.
"""

import argparse
import io
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "tests"))
from support.chores import eventually  # noqa: E402
from support.serving import launch, serving  # noqa: E402
from support.visitor import Visitor  # noqa: E402

WINDOW = {"width": 1440, "height": 810}
STILL_MS = 4000
VIEWS = {
    "cells": (
        "method=umap&clusters=auto&color=@clusters&explain=groups",
        "method=umap&clusters=auto&color=@clusters&explain=groups&show=heatmap",
    ),
    "texts": ("method=tsne&clusters=auto&color=@clusters&explain=groups",),
    "spectra": ("components=4&explain=outliers&show=outliers",),
    "survey": ("method=fa&components=5&rotation=oblimin&show=tables&hide=0.3&exclude=gender,education,age",),
}
"""The links that are pictured, by the table."""


def stills(visitor: Visitor, files: Mapping[str, Path]) -> Iterator[Image.Image]:
    visitor.open()
    for name, links in VIEWS.items():
        before = visitor.link.get("dataset")
        visitor.upload(files[name])
        eventually(lambda before=before: visitor.link.get("dataset") != before)
        dataset = visitor.link["dataset"]
        for link in links:
            assert visitor.open(f"dataset={dataset}&{link}") == "ready", visitor.text("#status")
            visitor.page.wait_for_function("() => eigenlens.session.atRest()")  # findings follow the picture
            visitor.page.wait_for_timeout(2000)
            yield Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in VIEWS:
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="FILE")
    files = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as home, serving(home) as server, sync_playwright() as playwright:
        first, *rest = stills(Visitor(launch(playwright), server.url, viewport=WINDOW), files)
    first.save(DOCS / "tour.webp", save_all=True, append_images=rest, duration=STILL_MS, loop=0, quality=78)


if __name__ == "__main__":
    main()
