"""Records the README's pictures from the running product: `uv run docs/pictures.py`."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "tests"))
from support.serving import launch, serving  # noqa: E402
from support.visitor import Visitor  # noqa: E402

SIZE = 1024, 576
STILL_MS, STEP_MS = 2000, 130


def tour(visitor: Visitor) -> list[tuple[Image.Image, int]]:
    def shot(milliseconds: int = STILL_MS) -> tuple[Image.Image, int]:
        visitor.page.wait_for_timeout(milliseconds)
        return Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB"), milliseconds

    def still(link: str) -> tuple[Image.Image, int]:
        assert visitor.open(link) == "ready", visitor.text("#status")
        visitor.page.wait_for_function("() => eigenlens.session.atRest()")  # the scores follow the picture
        return shot()

    frames = [still(""), still("dataset=digits&point=12&ellipses=true"), still("dataset=digits&method=tsne")]
    final, steps = frames.pop(), visitor.page.get_by_role("slider", name="Step of the run")
    for step in range(0, int(steps.get_attribute("max")), 6):
        steps.fill(str(step))
        visitor.page.wait_for_timeout(300)
        frames.append(shot(STEP_MS))
    rest = ("view=grid&preset=kpca-rbf", "view=data&dataset=wine", "view=learn&lesson=pca-steps&step=2")
    return [*frames, final, *map(still, rest)]


def main() -> None:
    with tempfile.TemporaryDirectory() as home, serving(home) as server, sync_playwright() as playwright:
        images, durations = zip(*tour(Visitor(launch(playwright), server.url)), strict=True)
    first, *rest = (image.resize(SIZE, Image.Resampling.LANCZOS) for image in images)
    first.save(DOCS / "tour.webp", save_all=True, append_images=rest, duration=durations, loop=0, quality=82)


if __name__ == "__main__":
    main()
