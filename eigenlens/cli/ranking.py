"""`eigenlens compare`: several methods on one table, scored and ranked."""

import sys

from eigenlens.analysis.scores.comparison import ranking
from eigenlens.cli.terminal import progress_bar, text_destination
from eigenlens.core.messages import listing, message
from eigenlens.exports.coordinates import write_csv


def print_ranking(source: str, methods: str | None, **options: object) -> None:
    with progress_bar() as on_progress:
        table = ranking(source, methods, options, on_progress)
    with text_destination(None, []) as file:
        write_csv(table.drop(columns="notes").reset_index(), file)
    for note, names in table["notes"].explode().dropna().reset_index().groupby("notes", sort=False)["method"]:
        own = message("{label}: {value}", label=listing(names, most=len(table)), value=note)
        print(own if len(names) < len(table) else note, file=sys.stderr)
