"""`spell`: a text as a video, a picture or an animated model of the hand."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from handspell.core import HandspellError, Image, InputError
from handspell.mesh.export import Puppet
from handspell.mesh.figure import Figure, PosedHand
from handspell.mesh.gltf import write_gltf
from handspell.mesh.md5 import write_md5
from handspell.mesh.rig import Rig, load_rig
from handspell.methods.interface import Progress
from handspell.notation import Description, find_description
from handspell.notation.splitting import split_text
from handspell.outputs.overlay import PICTURE_SUFFIXES, draw_caption, save_picture
from handspell.outputs.video import CODECS, VideoWriter
from handspell.rendering.chart import draw_chart
from handspell.rendering.renderers import RendererName, check_size, open_renderer
from handspell.rendering.scene import Camera, Renderer, Scene
from handspell.rendering.staging import Shot, key_hands
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order
from handspell.synth.backgrounds import plain
from handspell.synth.performance import Signer, Style

RATE = 30
_EXPORTS = {".glb": write_gltf, ".gltf": write_gltf, ".md5mesh": write_md5}
_BETWEEN_WORDS = 1.6  # Seconds with the hand down.
_LARGEST_CHART = 100_000_000


def spell(
    text: str | None,
    alphabet: Description | str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    size: int | None = None,
    speed: float = 1.0,
    tone: float = Figure.tone,
    left: bool = False,
    captions: bool = True,
    renderer: RendererName = "fast",
    progress: Progress | None = None,
) -> None:
    """Write the hand spelling `text`, or the whole alphabet for None. The suffix of `path` says as what."""
    path, description = Path(path), find_description(alphabet)
    suffix, suffixes = path.suffix.lower(), (*CODECS, *PICTURE_SUFFIXES, *_EXPORTS)
    words = [list(description.signs)] if text is None else split_text(text, description)
    labels = [label for word in words for label in word]
    if suffix not in suffixes:
        raise HandspellError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if not (0.2 <= speed <= 4 and 0 <= tone <= 1):
        raise HandspellError(f"speed must be from 0.2 to 4 and tone from 0 to 1, not {speed} and {tone}")
    side = check_size((200 if suffix in PICTURE_SUFFIXES else 360) if size is None else size)
    if suffix in PICTURE_SUFFIXES and len(labels) * side**2 > _LARGEST_CHART:
        raise HandspellError(f"{len(labels)} signs at size {side} are over the limit of {_LARGEST_CHART:,} pixels")
    figure, rig = Figure(tone, left=left), load_rig(smooth=True)
    if suffix in _EXPORTS:
        form = description.signs[labels[0]][0]
        if any(description.signs[label][0].other_hand for label in labels):
            raise HandspellError(f"{path}: an exported model has one hand, and cannot show a two-handed sign")
        moves = len(labels) > 1 or form.steps
        shot = _shot(rig, description, labels, figure, speed) if moves else None
        hands = [each[0] for each in shot.hands] if shot else key_hands(rig, form, figure)
        _EXPORTS[suffix](Puppet.of(rig, hands, RATE), path)
        return
    with open_renderer(renderer, rig) as render:
        if suffix in PICTURE_SUFFIXES:
            save_picture(draw_chart(rig, render, description, labels, figure, side), path)
            return
        with VideoWriter(path) as video:
            frames = _frames(rig, render, description, words, figure, speed, side)
            for number, (picture, spelled, share) in enumerate(frames):
                draw_caption(picture := picture.copy(), spelled if captions else "")
                video.write(picture, number / RATE)
                if progress:
                    progress(share)


def _shot(rig: Rig, description: Description, labels: list[str], figure: Figure, speed: float) -> Shot:
    forms = [description.signs[label][0] for label in labels]
    style = Style(0.7 / speed, 0.3 / speed, 0.5 / speed, variety=0)
    return Shot.of(rig, Signer(np.random.default_rng(0), takes=1).perform(forms, style, RATE), forms, figure)


def _frames(
    rig: Rig,
    render: Renderer,
    description: Description,
    words: list[list[str]],
    figure: Figure,
    speed: float,
    side: int,
) -> Iterator[tuple[Image, str, float]]:
    """Each frame, the text that has been spelled by then, and the share of the work that is done."""
    size, joiner = (side * 4 // 3 // 2 * 2, side), " " * (description.kind == "words")
    used = list(dict.fromkeys(label for word in words for label in word))
    camera = Camera.framing(_shot(rig, description, used, figure, 4).signing, size, 0.78, distance=11)
    background, done, total, before = plain(size), 0, sum(map(len, words)), ""

    def draw(hands: list[PosedHand]) -> Image:
        return render(Scene(hands, camera, background))

    for word in words:
        shot = _shot(rig, description, word, figure, speed)
        if before:
            yield from [(background, before, done / total)] * round(_BETWEEN_WORDS * RATE)
        for time, picture in zip(shot.times, in_order(draw, shot.hands, cores(), spare=0, ahead=2), strict=True):
            if isinstance(picture, InputError):
                raise picture
            begun = int(np.searchsorted(shot.starts, time))
            yield picture, (before + joiner.join(word[:begun])).strip(), (done + begun) / total
        done, before = done + len(word), f"{before}{joiner.join(word)} "
