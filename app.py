"""Starts the dashboard: `uv run app.py`. It takes the options of `eigenlens serve`."""

import sys

from eigenlens.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
