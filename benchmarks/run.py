"""Runs the benchmarks beside their peers and prints a Markdown table.

    uv run --group benchmarks benchmarks/run.py [TOPIC ...] [--chart FILE.svg]

Run it on an idle machine. Without topics it runs them all.
"""

import argparse
import math
from html import escape
from importlib import import_module
from pathlib import Path

from harness import Row

TOPICS = (
    "tsne",
    "umap_peers",
    "single_cell",
    "clusters",
    "explaining",
    "kinds",
    "linear",
    "surveys",
    "manifold",
    "distances",
    "quality",
    "permanova",
    "reading",
    "upload",
    "page",
    "commands",
    "interfaces",
)


def ratio(row: Row) -> float:
    return row.theirs / row.ours


def amount(value: float, unit: str) -> str:
    return (
        "–" if not math.isfinite(value) else f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
    )


def line(row: Row) -> str:
    goal = (
        ""
        if row.target is None
        else f"{row.target:.2g}×" + ("" if ratio(row) >= row.target else ", **missed**")
    )
    times = f"{ratio(row):,.{2 if ratio(row) < 10 else 0}f}×"
    cells = (
        row.work,
        amount(row.ours, row.unit),
        row.peer,
        amount(row.theirs, row.unit),
        times,
        goal,
        row.quality,
    )
    return f"| {' | '.join(cells)} |"


def chart(rows: list[Row]) -> str:
    """Each speed-up that has a goal of 2× or more, as a bar on a logarithmic scale with its goal marked."""
    rows = [row for row in rows if row.unit == "s" and (row.target or 0) >= 2]
    longest = max(map(ratio, rows))

    def across(times: float) -> float:
        return 470 + 260 * math.log(max(times, 1)) / math.log(longest)

    parts = ['<text x="470" y="20">Times faster than the peer (| marks the goal)</text>']
    for place, row in enumerate(rows):
        y, end = 44 + 22 * place, across(ratio(row))
        parts += [
            f'<text x="460" y="{y}" text-anchor="end">{escape(row.work.replace("`", ""))}</text>',
            f'<rect x="470" y="{y - 12}" width="{end - 470:.1f}" height="15" fill="#56b4e9"/>',
            f'<rect x="{across(row.target):.1f}" y="{y - 14}" width="1.5" height="19"/>',
            f'<text x="{max(end, across(row.target)) + 7:.1f}" y="{y}">{ratio(row):.1f}×</text>',
        ]
    size = f'viewBox="0 0 790 {40 + 22 * len(rows)}" font-family="sans-serif" font-size="12"'
    ground = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', ground, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS), default=TOPICS)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    asked, rows = parser.parse_args(), []
    print(
        "| Work | Eigenlens | Peer | Peer’s figure | Ratio | Goal | Quality |\n|---|--:|---|--:|--:|---|---|"
    )
    for topic in asked.topics:
        for row in import_module(topic).measure():
            rows.append(row)
            print(line(row), flush=True)
    if asked.chart:
        asked.chart.write_text(chart(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
