"""The command line."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from eigenlens.cli.serve_flags import add_serve_flags
from eigenlens.cli.table_flags import add_compare_flags, add_project_flags
from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.core.notes import with_remedies

BAD_INPUT, INTERRUPTED = 2, 130
COMMANDS = {
    "serve": ("server.serve", "serve"),
    "project": ("cli.project", "project_to_file"),
    "compare": ("cli.ranking", "print_ranking"),
}


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe takes the system's code page, which lacks some of our characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if words is None else words)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        words.insert(0, "serve")
    options = vars(_parser().parse_args(words))
    try:
        # Each command's module is imported only now, so that --help is quick.
        module, function = COMMANDS[options.pop("command")]
        getattr(import_module(f"eigenlens.{module}"), function)(**options)
    except InputError as error:
        print(f"eigenlens: {with_remedies(error.message, error.remedies, as_flags=True)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; nothing more may be flushed to it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> argparse.ArgumentParser:
    about = text("Explore PCA, t-SNE and other projections of a table. With no command, open the dashboard.")
    parser = argparse.ArgumentParser(prog="eigenlens", description=about)
    commands = parser.add_subparsers(dest="command", required=True)
    add_serve_flags(commands.add_parser("serve", help=text("open the dashboard"), allow_abbrev=False))
    usage = "%(prog)s SOURCE [--method NAME] [--output FILE] [options]"
    about = text("write a projection’s coordinates, figure, workbook, report or script")
    add_project_flags(commands.add_parser("project", help=about, usage=usage, allow_abbrev=False))
    usage = "%(prog)s SOURCE [--methods A,B] [options]"
    about = text("score several methods on one table, and rank them")
    add_compare_flags(commands.add_parser("compare", help=about, usage=usage, allow_abbrev=False))
    return parser
