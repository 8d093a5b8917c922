"""`handspell read`."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from handspell.cli.arguments import add_cluster, add_decoder, check_output
from handspell.cli.terminal import UsageError, printable, progress_bars, say

if TYPE_CHECKING:
    from handspell import Frame, InputError, Reader, Reading, Update
    from handspell.cli.destinations import Folder

_CLEAR_LINE = "\r\x1b[K"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="photos, videos, folders of them, landmark tables, or camera:0")
    add("-m", "--model", default="asl", help="a bundled name or a model file (default: asl)")
    add(
        "--format",
        choices=("text", "jsonl", "csv", "srt", "vtt", "eaf"),
        help="default: what OUT's suffix names, or text",
    )
    add("-o", "--output", type=Path, metavar="OUT", help="a file to write instead of stdout")
    add("--overlay", type=Path, metavar="OUT", help="a photo or video to write, with the results drawn on")
    add("--isolated", action="store_true", help="each input holds exactly one sign")
    add_decoder(parser)
    add_cluster(parser)
    add("--hold", type=float, metavar="SECONDS", help="how long a sign must be held")
    add("--pause", type=float, metavar="SECONDS", help="how long without a spelling hand ends a word")


def run(arguments: argparse.Namespace) -> int:
    """Read signs as text."""
    from handspell.cli.destinations import Destination, Folder
    from handspell.core import InputError
    from handspell.media.tables import TABLE_SUFFIXES
    from handspell.outputs.formats import ONE_INPUT_A_FILE, SUFFIXES
    from handspell.reader import Reader, expand

    output, overlay = arguments.output, arguments.overlay
    named_format = SUFFIXES.get(output.suffix.lower()) if output else None
    format = arguments.format or named_format or "text"
    inputs = expand(arguments.paths)
    names = [name for name in inputs if isinstance(name, str)]
    several = len(arguments.paths) > 1 or Path(arguments.paths[0]).is_dir()
    tables = any(Path(name).suffix.lower() in TABLE_SUFFIXES for name in names)
    if format in ONE_INPUT_A_FILE and len(names) > 1 and (output is None or named_format):
        raise UsageError(f"one {format} file holds one input; name a folder for them with -o")
    if overlay and tables:
        raise UsageError("a landmark table has no picture for --overlay to draw on")
    watched = overlay or any(name.startswith("camera:") for name in names)
    if watched and arguments.cluster:
        raise UsageError("cameras and --overlay work on this machine alone, and not with --cluster")
    if output:
        apart = format in ONE_INPUT_A_FILE and (output.is_dir() or ((several or tables) and not named_format))
        check_output(output, [*names, arguments.model], folder=apart)
        output = Folder(output, names) if apart else output
    if overlay:
        apart = several or overlay.is_dir()
        check_output(overlay, names, folder=apart)
        overlay = Folder(overlay, names) if apart else overlay
    times = {name: getattr(arguments, name) for name in ("hold", "pause") if getattr(arguments, name) is not None}
    reader = Reader(arguments.model, isolated=arguments.isolated, decoder=arguments.decoder, **times)

    failed = False
    with progress_bars() as show, Destination(output, format, named=several or tables) as destination:
        if watched:
            results = _one_by_one(reader, inputs, overlay, lambda share: show("Reading", share))
        else:
            options = {"cluster": arguments.cluster, "resume": bool(output) and len(names) > 1}
            results = reader.read_all(arguments.paths, lambda share: show("Reading", share), **options)
        for result in results:
            if isinstance(result, InputError):
                failed = True
                say(str(result))
                continue
            if format == "text" and not result.text:
                say(f"{result.source}: {'no known sign' if result.signs else 'no hand'}")
            destination.write(result)
    return int(failed)


def _one_by_one(
    reader: Reader, inputs: list[str | InputError], overlay: Path | Folder | None, progress: Callable[[float], None]
) -> Iterator[Reading | InputError]:
    from handspell.core import InputError
    from handspell.media.folders import is_photo

    def target(name: str) -> Path | None:
        if overlay is None or isinstance(overlay, Path):
            return overlay
        return overlay.name_for(name, ".overlay.jpg" if is_photo(Path(name)) else ".overlay.mp4")

    for done, name in enumerate(inputs):

        def advance(share: float, done: int = done) -> None:
            progress((done + share) / len(inputs))

        try:
            yield name if isinstance(name, InputError) else _watch(reader, name, target(name), advance)
        except InputError as error:
            yield error
        advance(1.0)


def _watch(reader: Reader, name: str, target: Path | None, progress: Callable[[float], None]) -> Reading:
    """Read one input, drawing each frame, or showing a camera's text as it grows."""
    from handspell.outputs.overlay import Overlay

    live = name.startswith("camera:") and sys.stderr.isatty()

    def watch(frame: Frame, update: Update) -> None:
        if overlay:
            overlay.draw(frame, update)
        if live:
            room = shutil.get_terminal_size().columns // 2 - 10  # Kana are two columns wide.
            print(f"{_CLEAR_LINE}(Ctrl-C ends) {printable(update.text[-room:])}", end="", file=sys.stderr, flush=True)

    with Overlay(target) if target else nullcontext() as overlay:
        reading = reader.read(name, watch if overlay or live else None, progress)
    if live:
        print(_CLEAR_LINE, end="", file=sys.stderr)
    return reading
