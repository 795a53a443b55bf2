"""The flags of `eigenlens serve`, which are the arguments of `server.serve`."""

import argparse
import math
import os
from collections.abc import Callable

from eigenlens.core.messages import text
from eigenlens.server.uploads.quota import USUAL_DAYS, USUAL_MEGABYTES


def add_serve_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="*", metavar="FILE", help=text("tables to offer beside the built-in ones")
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help=text("the address to listen on; 0.0.0.0 lets others join (default: %(default)s)"),
    )
    parser.add_argument(
        "--port", type=int, default=8050, help=text("the port to listen on (default: %(default)s)")
    )
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help=text("do not open a browser")
    )
    _add_sharing(parser.add_argument_group(text("when others join")))
    computing = parser.add_argument_group(text("computing")).add_mutually_exclusive_group()
    computing.add_argument(
        "--workers",
        type=_positive(int),
        metavar="N",
        help=text("how many worker processes to start (default: 4 to 8, by the number of cores)"),
    )
    computing.add_argument(
        "--scheduler", metavar="ADDRESS", help=text("compute on the Dask cluster with this scheduler")
    )


def _add_sharing(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--public-url",
        metavar="URL",
        default=os.environ.get("EIGENLENS_PUBLIC_URL"),
        help=text("the address that others use, through a reverse proxy or a container; it may have a path"),
    )
    code = group.add_mutually_exclusive_group()
    code.add_argument(
        "--code",
        default=os.environ.get("EIGENLENS_CODE"),
        help=text("an access code of your own, in place of the one that Eigenlens makes up"),
    )
    code.add_argument("--no-code", action="store_true", help=text("let anyone in, with no access code"))
    group.add_argument(
        "--keep-days",
        type=_positive(float),
        default=USUAL_DAYS,
        metavar="DAYS",
        help=text("how long an upload is kept (default: %(default)s)"),
    )
    group.add_argument(
        "--storage",
        type=_positive(int),
        default=USUAL_MEGABYTES,
        metavar="MB",
        help=text("how much each visitor may upload in all (default: %(default)s)"),
    )


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(typed: str) -> float:
        value = kind(typed)
        if not (math.isfinite(value) and 0 < value <= 10**6):
            raise argparse.ArgumentTypeError(text("give a number above 0 and up to a million"))
        return value

    return number
