"""Starts the dashboard: `uv run app.py`. It takes the options of `eigenlens serve`."""

# With this block uv installs the clone without its development tools. The address is a placeholder that
# the last line replaces: a bare name would send other installers to PyPI, where Eigenlens is not.
#
# /// script
# requires-python = ">=3.11"
# dependencies = ["eigenlens[formats] @ file:///clone"]
# tool.uv.sources.eigenlens = { path = ".", editable = true }
# ///

import sys

from eigenlens.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
