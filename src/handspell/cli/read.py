"""`handspell read`."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handspell.cli.terminal import Decoder, check_output, printable, progress_bars, say

if TYPE_CHECKING:
    from handspell import Frame, InputError, Reader, Reading, Update


class Format(StrEnum):
    """The output formats."""

    text = "text"
    jsonl = "jsonl"
    csv = "csv"
    srt = "srt"
    vtt = "vtt"
    eaf = "eaf"


def read(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photos, videos, folders, tables or camera:0.")],
    model: Annotated[str, typer.Option("--model", "-m", help="A bundled name or a model file.")] = "asl",
    format: Annotated[Format | None, typer.Option(help="By default text, or what the output's suffix names.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file to write instead of stdout.")] = None,
    overlay: Annotated[Path | None, typer.Option(help="A photo or video to write with the results drawn on.")] = None,
    isolated: Annotated[bool, typer.Option("--isolated", help="Each input holds exactly one sign.")] = False,
    decoder: Annotated[Decoder, typer.Option(help="How scores over time become text.")] = Decoder.viterbi,
    hold: Annotated[float | None, typer.Option(help="Seconds for which a sign must be held.")] = None,
    pause: Annotated[float | None, typer.Option(help="Seconds without a spelling hand that end a word.")] = None,
) -> None:
    """Read signs as text."""
    from handspell.core import InputError
    from handspell.core.files import replacing
    from handspell.media.tables import TABLE_SUFFIXES
    from handspell.outputs import formats
    from handspell.reader import Reader, expand
    from handspell.spelling.options import Options

    kind = format.value if format else formats.SUFFIXES.get(output.suffix.lower(), "text") if output else "text"
    inputs = expand(paths)
    names = [name for name in inputs if isinstance(name, str)]
    several = len(paths) > 1 or Path(paths[0]).is_dir()
    tables = any(Path(name).suffix.lower() in TABLE_SUFFIXES for name in names)
    apart = kind in formats.ONE_INPUT_A_FILE and (
        several or (output is not None and (output.is_dir() or tables and not output.suffix))
    )
    if apart and (output is None or output.suffix.lower() in formats.SUFFIXES):
        raise typer.BadParameter(f"a {kind} file holds one input, so name a folder for them", param_hint="-o")
    if overlay and tables:
        raise typer.BadParameter("a landmark table has no picture to draw on", param_hint="--overlay")
    if output:
        check_output(output, [*names, model], "-o", folder=apart)
    if overlay:
        check_output(overlay, names, "--overlay", folder=several)
    hold, pause = Options.hold if hold is None else hold, Options.pause if pause is None else pause
    reader = Reader(model, isolated=isolated, decoder=decoder.value, hold=hold, pause=pause)

    failed, count, taken = False, 0, {Path(name).resolve() for name in names} if apart or overlay else set()
    with ExitStack() as stack:
        show = stack.enter_context(progress_bars())
        if overlay or any(name.startswith("camera:") for name in names):
            results = _watched(reader, inputs, overlay, several, taken, show)
        else:
            results = reader.read_all(paths, lambda share: show("Reading", share))
        file = None
        for result in results:
            if isinstance(result, InputError):
                failed = True
                say(str(result))
                continue
            count += 1
            if kind == "text" and not result.text:
                say(f"{result.source}: {'no known sign' if result.signs else 'no hand'}")
            if output and apart:
                formats.save(result, _free_name(output, result.source, f".{kind}", taken), kind)
                continue
            if kind in formats.ONE_INPUT_A_FILE and count > 1:
                raise typer.BadParameter(f"a {kind} file holds one clip, so name a folder for them", param_hint="-o")
            if count == 1 and output:  # Only now, so that a run that reads nothing leaves an earlier file as it was.
                file = stack.enter_context(formats.open_output(stack.enter_context(replacing(output)), kind))
            elif count == 1 and kind == "csv":
                print(formats.CSV_HEADER, end="")
            source = f"{printable(result.source)}\t" if kind == "text" and (several or tables) else ""
            print(source + formats.render(result, kind), end="", file=file, flush=file is None)
    raise typer.Exit(1 if failed else 0)


def _watched(
    reader: Reader,
    inputs: list[str | InputError],
    overlay: Path | None,
    several: bool,
    taken: set[Path],
    show: Callable[[str, float], None],
) -> Iterator[Reading | InputError]:
    """Read the inputs one at a time, drawing each frame or showing a camera's text as it grows."""
    from handspell import InputError, Overlay
    from handspell.media.folders import is_photo

    for done, name in enumerate(inputs):
        if isinstance(name, InputError):
            yield name
            continue
        live, target = name.startswith("camera:"), overlay
        if overlay and several:
            target = _free_name(overlay, name, ".overlay.jpg" if is_photo(Path(name)) else ".overlay.mp4", taken)
        try:
            with ExitStack() as stack:
                drawing = stack.enter_context(Overlay(target)) if target else None

                def watch(frame: Frame, update: Update, drawing: Overlay | None = drawing, live: bool = live) -> None:
                    if drawing:
                        drawing.draw(frame, update)
                    if live and sys.stderr.isatty():
                        room = shutil.get_terminal_size().columns // 2 - 10  # Kana are two columns wide.
                        print(
                            f"\r\x1b[K(Ctrl-C ends) {printable(update.text[-room:])}",
                            end="",
                            file=sys.stderr,
                            flush=True,
                        )

                reading = reader.read(
                    name, watch, None if live else lambda share, n=done: show("Reading", (n + share) / len(inputs))
                )
            if live and sys.stderr.isatty():
                print("\r\x1b[K", end="", file=sys.stderr)
            yield reading
        except InputError as error:
            yield error


def _free_name(folder: Path, source: str, suffix: str, taken: set[Path]) -> Path:
    """A file in `folder` named after an input, which no input and no other output of this run has."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", Path(source).stem if Path(source).exists() else source)[:60].lstrip(
        "."
    )
    path, number = folder / f"{stem}{suffix}", 1
    while path.resolve() in taken:
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    taken.add(path.resolve())
    return path
