"""The command line: parse, call the public API, show.

One photo must be read within a second of starting, so each command imports what it needs only when it runs.
"""

import argparse
import io
import logging
import os
import sys

from handspell.cli import (
    boxes,
    demo,
    evaluate,
    lookup,
    models,
    read,
    segment,
    spell,
    stages,
    studio,
    synth,
    teach,
    tune,
)
from handspell.cli.terminal import UsageError, say


def main() -> None:
    """Run a command. What the user can put right ends in one line, not a traceback."""
    parser = argparse.ArgumentParser(
        "handspell", description="Recognise fingerspelling and hand gestures in photos, videos and cameras, offline."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (read, lookup, teach, evaluate, tune, spell, synth, segment, boxes, studio, stages, models, demo):
        about = module.run.__doc__
        command = commands.add_parser(module.__name__.rpartition(".")[2], help=about, description=about)
        command.set_defaults(run=module.run, parser=command)
        module.add_arguments(command)
    _prepare_process()
    arguments, rest = parser.parse_known_args()
    if rest:  # Paths may come after options as well as before them.
        arguments = arguments.parser.parse_intermixed_args(sys.argv[2:])
    from handspell.core import HandspellError

    try:
        sys.exit(arguments.run(arguments))
    except UsageError as error:
        arguments.parser.error(str(error))
    except HandspellError as error:
        say(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Whoever read the output has had enough.
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(1)


def _prepare_process() -> None:
    # Files are worked on side by side, so threads within each small operation would only get in one another's way.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]  # Its model converter is slow to import.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("handspell").addHandler(_Sayer())


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # Late, because it is slow to import.

        print(f"handspell {version('handspell')}")
        parser.exit()


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
