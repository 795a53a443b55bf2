"""The flags of `eigenlens serve`, which are the arguments of `server.serve`."""

import argparse

from eigenlens.core.messages import text


def add_serve_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="*", metavar="FILE", help=text("tables to offer beside the built-in ones")
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help=text("the address to listen on (default: %(default)s)")
    )
    parser.add_argument(
        "--port", type=int, default=8050, help=text("the port to listen on (default: %(default)s)")
    )
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help=text("do not open a browser")
    )
