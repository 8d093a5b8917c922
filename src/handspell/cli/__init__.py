"""The command line: parse, call the public API, show. Each command imports what it needs only when it runs."""

import io
import logging
import os
import sys

import typer

from handspell.cli import evaluate, models, read, teach
from handspell.cli.terminal import say

app = typer.Typer(
    help="Recognise fingerspelling and hand gestures in photos, videos and cameras, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _command in (read.read, teach.teach, evaluate.evaluate, models.models):
    app.command()(_command)


def main() -> None:
    """Run a command. What the user can put right ends in one line, not a traceback."""
    # Files are worked on side by side, so threads within each small operation would only get in one another's way.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("handspell").addHandler(_Sayer())
    from handspell.core import HandspellError

    try:
        app(prog_name="handspell")
    except HandspellError as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
