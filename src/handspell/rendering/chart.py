"""Signs side by side in one picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from handspell.core import Floats, Image
from handspell.mesh.figure import Figure
from handspell.mesh.rig import Rig
from handspell.notation import Description, Form
from handspell.notation.wording import movement_words
from handspell.outputs.lettering import lettering
from handspell.outputs.overlay import paste
from handspell.rendering.scene import Camera, Renderer, Scene
from handspell.rendering.staging import key_hands, with_other_hand
from handspell.synth.backgrounds import PAPER, plain

_ARROW = (200, 40, 40)
_SAYS = {"in": "towards you", "out": "away from you"}


def draw_chart(
    rig: Rig, render: Renderer, description: Description, labels: Sequence[str], figure: Figure, side: int
) -> Image:
    """A grid with a labelled tile, `side` pixels wide, for each of `labels`."""
    tiles = {label: _tile(rig, render, label, description.signs[label][0], figure, side) for label in set(labels)}
    rows = math.ceil(len(labels) / max(8, math.isqrt(len(labels))))
    columns = math.ceil(len(labels) / rows)
    cells = [tiles[label] for label in labels]
    cells += [np.full_like(cells[0], 255)] * (rows * columns - len(cells))
    return np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])


def draw_sign(rig: Rig, render: Renderer, form: Form, figure: Figure, side: int) -> Image:
    """A sign as the viewer sees it. One that moves is shown faintly where it ends, with an arrow along its way."""
    keys = key_hands(rig, form, figure)
    first = with_other_hand(rig, keys[0], form, np.random.default_rng(0))
    camera = Camera.framing(
        np.stack([hand.joints for hand in (*first, *keys)]), (side, side), 0.8 if form.steps else 0.88
    )
    picture = plain((side, side))
    if form.steps:
        ghost = render(Scene([keys[-1]], camera, picture))
        picture = cv2.addWeighted(ghost, 0.4, picture, 0.6, 0)  # type: ignore[assignment]
    picture = render(Scene(first, camera, picture))
    if form.steps:
        joints = np.stack([hand.joints for hand in keys])
        leading = np.linalg.norm(joints[0] - joints[0, 0], axis=1).argmax()
        # A way that leads straight to or from the viewer is drawn aslant, or it would not show.
        way = joints[:, leading] + (joints[:, :1, 2] - joints[0, 0, 2]) * (0.25, -0.3, 0)
        if len(way) > 4 or not form.keeps_posture:  # Loops and turns are round; only slides have corners.
            way = CubicSpline(np.linspace(0, 1, len(way)), way)(np.append(np.linspace(0, 0.93, 40), 1))
        _draw_arrow(picture, camera.project(way)[:, :2])
    return picture


def _draw_arrow(picture: Image, way: Floats) -> None:
    width, points = max(1, len(picture) // 90), way.round().astype(int).tolist()
    cv2.polylines(picture, [np.array(points)], False, _ARROW, width, cv2.LINE_AA)
    head = 5 * width / max(math.dist(*points[-2:]), 5 * width)
    cv2.arrowedLine(picture, points[-2], points[-1], _ARROW, width, cv2.LINE_AA, tipLength=head)


def _tile(rig: Rig, render: Renderer, label: str, form: Form, figure: Figure, side: int) -> Image:
    tile = np.vstack([draw_sign(rig, render, form, figure, side), plain((side, side // 5), (255, 255, 255))])
    name = lettering(label, side // 8, (255, 255, 255), "black")
    paste(tile, name, (side - name.shape[1]) // 2, side)
    if 0 < len(words := movement_words(form, figure.left)) < 24:  # For more, the arrow says it better.
        paste(tile, lettering(_SAYS.get(words, words), side // 15, PAPER, "#a02020"), 0, 0)
    return np.pad(tile, ((2, 2), (2, 2), (0, 0)), constant_values=255)
