"""Readings in each file format. Labels and file names are users' text, and stay text in all of them."""

import csv
import html
import io
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from handspell.core import HandspellError, Reading, Sign
from handspell.core.files import replacing
from handspell.core.labels import as_cell

Format: TypeAlias = Literal["text", "jsonl", "csv", "srt", "vtt", "eaf"]

ONE_INPUT_A_FILE = ("srt", "vtt", "eaf")
CSV_HEADER = "source,text,label,score,hand,x1,y1,x2,y2,start,end\n"
SUFFIXES: dict[str, Format] = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".srt": "srt",
    ".vtt": "vtt",
    ".eaf": "eaf",
}
_SHORTEST_CUE = 1.0  # Seconds that a word stays on screen, if the next leaves room.


def render(reading: Reading, format: Format) -> str:
    """One reading in a format. For CSV these are its rows, without `CSV_HEADER`."""
    return _RENDERERS[format](reading)


def save(readings: Reading | Iterable[Reading], path: str | os.PathLike[str], format: Format | None = None) -> None:
    """Write readings to a file, by default in the format that its suffix names."""
    path, readings = Path(path), [readings] if isinstance(readings, Reading) else list(readings)
    format = format or SUFFIXES.get(path.suffix.lower())
    if format not in _RENDERERS or format is None:
        raise HandspellError(f"{path}: name a format, or end the name in one of {', '.join(SUFFIXES)}")
    if format in ONE_INPUT_A_FILE and len(readings) != 1:
        raise HandspellError(f"{path}: a {format} file holds one input, not {len(readings)}")
    with replacing(path) as temporary, open_output(temporary, format) as file:
        file.writelines(render(reading, format) for reading in readings)


def open_output(path: Path, format: Format) -> io.TextIOWrapper:
    """Start a file of a format. Without a byte-order mark, Excel would garble the kana in a CSV file."""
    file = path.open("w", encoding="utf-8-sig" if format == "csv" else "utf-8", errors="backslashreplace", newline="")
    file.write(CSV_HEADER if format == "csv" else "")
    return file


def _fields(sign: Sign) -> dict[str, object]:
    # A table's units may be small, so boxes keep significant digits rather than decimals.
    box = [float(f"{edge:.5g}") for edge in sign.box]
    times = {"start": round(sign.start, 3), "end": round(sign.end, 3)}
    return {"label": sign.label, "score": round(sign.score, 4), "hand": sign.hand, "box": box, **times}


def _jsonl(reading: Reading) -> str:
    record = {"source": reading.source, "text": reading.text, "signs": [_fields(sign) for sign in reading.signs]}
    return json.dumps(record, ensure_ascii=False) + "\n"


def _csv(reading: Reading) -> str:
    rows: list[list[object]] = []
    for sign in reading.signs:
        _, score, hand, box, start, end = _fields(sign).values()
        rows.append([as_cell(sign.label or ""), score, hand, *box, start, end])  # type: ignore[misc]
    lines = io.StringIO()
    common = [as_cell(reading.source), as_cell(reading.text)]
    csv.writer(lines, lineterminator="\n").writerows([*common, *row] for row in rows or [[""] * 9])
    return lines.getvalue()


def _cues(reading: Reading, decimal: str) -> list[tuple[str, str]]:
    def stamp(seconds: float) -> str:
        whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal}{milliseconds:03}"

    cues = []
    for word, following in zip(reading.words, [*reading.words[1:], None], strict=False):
        room = following.start if following and following.start > word.start else word.start + _SHORTEST_CUE
        cues.append(
            (f"{stamp(word.start)} --> {stamp(max(word.end, min(room, word.start + _SHORTEST_CUE)))}", word.text)
        )
    return cues


def _srt(reading: Reading) -> str:
    def inert(text: str) -> str:
        # SRT has no escapes, so what players take for tags is given full-width brackets, which look the same.
        return re.sub(r"[<>{}\\]", lambda match: chr(ord(match[0]) + 0xFEE0), text)

    return "".join(f"{n}\n{times}\n{inert(text)}\n\n" for n, (times, text) in enumerate(_cues(reading, ","), start=1))


def _vtt(reading: Reading) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{times}\n{html.escape(text, quote=False)}\n\n" for times, text in _cues(reading, ".")
    )


def _eaf(reading: Reading) -> str:
    from pympi.Elan import Eaf  # Late, because most runs never need it.

    document = Eaf(author="handspell")
    document.remove_tier("default")
    document.add_tier("words")
    if (media := Path(reading.source)).is_file():
        kind = "video/mp4" if media.suffix.lower() == ".mp4" else "video/*"
        document.add_linked_file(media.resolve().as_uri(), relpath=f"./{media.name}", mimetype=kind)
    spans = [("words", word.start, word.end, word.text) for word in reading.words]
    spans += [(f"hand {sign.hand}", sign.start, sign.end, sign.label) for sign in reading.signs if sign.label]
    ends: dict[str, int] = {}
    for name, start, end, text in spans:
        first = round(max(start, 0) * 1000)
        # Annotations on one tier may not overlap, so what several hands sign at once goes on further tiers.
        tier, number = name, 1
        while ends.get(tier, 0) > first:
            number += 1
            tier = f"{name} {number}"
        if tier not in document.tiers:
            document.add_tier(tier)
        ends[tier] = max(round(end * 1000), first + 1)
        document.add_annotation(tier, first, ends[tier], text)
    with tempfile.TemporaryDirectory() as folder:
        document.to_file(path := Path(folder, "reading.eaf"))
        return path.read_text(encoding="utf-8")


_RENDERERS: dict[str, Callable[[Reading], str]] = {
    "text": lambda reading: reading.text + "\n",
    "jsonl": _jsonl,
    "csv": _csv,
    "srt": _srt,
    "vtt": _vtt,
    "eaf": _eaf,
}
