"""`handspell studio`."""

import argparse
import os
from pathlib import Path

from handspell.cli.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("--port", type=int, metavar="N", help="default: 8765, or any free one if that is taken")
    add("--no-browser", dest="browser", action="store_false", help="do not open the page")
    add("--host", default="127.0.0.1", help="the address to listen on; beyond loopback, requests need a token")
    add("-m", "--model", type=Path, action="append", default=[], metavar="FILE", help="offer this model too")
    add("--folder", type=Path, metavar="DIR", help="where takes, descriptions and models are kept")


def run(arguments: argparse.Namespace) -> int:
    """Read, practise, teach and pose in the browser."""
    from handspell.studio.server import serve

    token = os.environ.get("HANDSPELL_TOKEN")
    serve(arguments.host, arguments.port, arguments.folder, arguments.model, token, arguments.browser, say)
    return 0
