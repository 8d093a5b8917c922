"""How a training went, epoch by epoch, and drawing that."""

import csv
import os
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np

from handspell.core import HandspellError
from handspell.core.files import replacing

_COLOURS = {"loss": "#0072b2", "validation_loss": "#d55e00"}
_WIDTH, _HEIGHT, _MARGIN = 560, 260, 48


@dataclass(frozen=True)
class Curves:
    """One network's training."""

    network: str
    epochs: list[dict[str, float]]
    """Each has its mean `loss` and the loss's parts, the same as `validation_…` if any examples were held out,
    the `seconds` that it took, and how many of those it `waited` for data."""


def check_curves_name(path: Path) -> None:
    """Refuse a file that curves cannot be written as."""
    if path.suffix.lower() not in (".svg", ".csv"):
        raise HandspellError(f"{path}: the name must end in .svg or .csv")


def save_curves(trainings: Sequence[Curves], path: str | os.PathLike[str]) -> None:
    """Write loss curves as an SVG picture, or every figure as a CSV table."""
    check_curves_name(Path(path))
    rows = [{"network": each.network, "epoch": n, **row} for each in trainings for n, row in enumerate(each.epochs, 1)]
    with replacing(Path(path)) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        if temporary.suffix.lower() == ".csv":
            table = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            table.writeheader()
            table.writerows(rows)
        else:
            charts = "".join(_chart(each, number * _HEIGHT) for number, each in enumerate(trainings))
            size = f'width="{_WIDTH}" height="{_HEIGHT * len(trainings)}" font-family="sans-serif" font-size="12"'
            paper = '<rect width="100%" height="100%" fill="white"/>'
            file.write(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{paper}{charts}</svg>\n')


def _chart(curves: Curves, top: int) -> str:
    series = {name: [epoch[name] for epoch in curves.epochs] for name in _COLOURS if name in curves.epochs[0]}
    highest = max(max(values) for values in series.values()) or 1.0
    left, right, roof, floor = _MARGIN, _WIDTH - 16, 32, _HEIGHT - 32
    parts = [
        f'<text x="{left}" y="20" font-weight="bold">{escape(curves.network)}</text>',
        f'<path d="M{left} {roof}V{floor}H{right}" fill="none" stroke="#888"/>',
        f'<g text-anchor="end"><text x="{left - 6}" y="{roof + 4}">{highest:.2f}</text>',
        f'<text x="{left - 6}" y="{floor}">0</text>',
        f'<text x="{right}" y="{floor + 18}">epoch {len(curves.epochs)}</text></g>',
    ]
    for number, (name, values) in enumerate(series.items()):
        places = zip(np.linspace(left, right, len(values)), np.interp(values, (0, highest), (floor, roof)), strict=True)
        line, colour = " ".join(f"{x:.1f},{y:.1f}" for x, y in places), _COLOURS[name]
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        legend = f"{name.replace('_', ' ')} {values[-1]:.3f}"
        parts.append(f'<text x="{right}" y="{20 + 16 * number}" text-anchor="end" fill="{colour}">{legend}</text>')
    return f'<g transform="translate(0 {top})">{"".join(parts)}</g>'
