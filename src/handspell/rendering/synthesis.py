"""`synthesise`: rendering a labelled dataset, in parts that survive an interruption."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

from handspell.core import HandspellError
from handspell.core.files import replacing
from handspell.hands.finder import MOST_HANDS
from handspell.mesh.rig import Rig, load_rig
from handspell.methods.cyclegan import Refiner
from handspell.methods.interface import Progress
from handspell.notation import Description, find_description
from handspell.outputs.video import VideoWriter
from handspell.rendering.folder import Record, SynthFolder
from handspell.rendering.recipe import CLIP_RATE, Labelled, Recipe, Stage
from handspell.rendering.renderers import RendererName, check_size, open_renderer
from handspell.rendering.scene import Renderer
from handspell.rendering.truth import Truth
from handspell.runtime.cluster import spread
from handspell.runtime.engine import cores

MAX_COUNT = 10_000_000
_COARSE_UP_TO = 200  # Pixels; in a picture this small the finer mesh does not show.
_WORTH_SHARING = 600  # Small pictures; fewer are done before other processes would have started.
_log = logging.getLogger(__name__)


def synthesise(
    alphabet: Description | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    count: int,
    *,
    seed: int = 0,
    size: int | None = None,
    clips: bool = False,
    hands: int = 1,
    steps: int | None = None,
    renderer: RendererName = "fast",
    depth: bool = False,
    back_light: bool | None = None,
    tone: float | None = None,
    overwrite: bool = False,
    refine: Refiner | str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> None:
    """Render `count` stills or clips into a folder that `teach` reads. The same call resumes an interrupted one."""
    description, photoreal = find_description(alphabet), renderer == "cycles"
    size = check_size((224 if photoreal or clips or hands > 1 else 128) if size is None else size)
    steps = (10 if photoreal and not clips else 1) if steps is None else steps
    limits = {"count": (count, 1, MAX_COUNT), "hands": (hands, 1, MOST_HANDS), "steps": (steps, 1, 100)}
    for name, (value, low, high) in (limits | {"seed": (seed, 0, 2**63), "tone": (tone or 0, 0, 1)}).items():
        if not low <= value <= high:
            raise HandspellError(f"{name} must be from {low} to {high:,}, not {value}")
    if clips and (hands > 1 or steps > 1 or depth):
        raise HandspellError("hands, steps and depth apply to stills, not to clips")
    recipe = Recipe(seed, size, clips, hands, steps, renderer, depth, back_light, tone)
    refiner = refine if refine is None or isinstance(refine, Refiner) else Refiner.load(refine)
    target = SynthFolder(Path(folder).absolute(), description, recipe, count, refiner)
    if target.check(overwrite):
        _log.warning("%s already holds this dataset", folder)
        return
    rig = load_rig(smooth=size > _COARSE_UP_TO)
    stage = Stage(rig, description, recipe)
    if not stage.labels:
        raise HandspellError(f"every sign of {description.name} moves, so it needs clips")
    if moving := len(description.signs) - len(stage.labels):
        _log.warning("%d signs move, and are left out of stills; ask for clips to get them", moving)
    parts = list(_parts(count, len(stage.labels), 1 if clips else 4 if photoreal else 64))
    # Blender uses every core by itself, and too much of a small picture's time is spent in Python for threads.
    alone = photoreal or count * (60 if clips else 1) * (size / 128) ** 2 < _WORTH_SHARING
    with closing(_Worker(description, recipe, target, refiner)) as worker:
        if not cluster:
            worker.open()  # A renderer that cannot start must not cost an earlier dataset.
        target.begin()
        for done, failure in enumerate(spread(worker, parts, 1 if alone else cores(), cluster, processes=True), 1):
            if failure:
                raise failure
            if progress:
                progress(done / len(parts))
    target.finish(stage.labels, parts)


class _Worker:
    """Renders parts, in this process or in one that it is sent to."""

    def __init__(self, description: Description, recipe: Recipe, target: SynthFolder, refiner: Refiner | None) -> None:
        self._job, self._opened = (description, recipe, target, refiner), ExitStack()
        self._render_part: Callable[[range], None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Worker, self._job

    def open(self) -> Callable[[range], None]:
        description, recipe, target, refiner = self._job
        if self._render_part is None:
            rig = load_rig(smooth=recipe.size > _COARSE_UP_TO)
            render = self._opened.enter_context(open_renderer(cast("RendererName", recipe.renderer), rig))
            stage = Stage(rig, description, recipe)
            self._render_part = partial(_render_part, rig, render, refiner, stage, recipe, target)
        return self._render_part

    def __call__(self, part: range) -> None:
        if not ((folder := self._job[2].path) / "synth.json").is_file():
            raise HandspellError(f"{folder} is not there for a worker; a cluster's machines must share the folder")
        self.open()(part)

    def close(self) -> None:
        self._opened.close()


def _parts(count: int, labels: int, length: int) -> Iterator[range]:
    """The samples' numbers in runs of one label, since those share their work."""
    for start in range(0, count, labels * length):
        stop = min(start + labels * length, count)
        yield from (range(first, stop, labels) for first in range(start, min(start + labels, stop)))


def _render_part(
    rig: Rig, render: Renderer, refiner: Refiner | None, stage: Stage, recipe: Recipe, target: SynthFolder, part: range
) -> None:
    if target.part_file(part).is_file():
        return

    def draw(labelled: Labelled, name: str) -> tuple[np.ndarray, Truth, Record]:
        scene = labelled.scene
        vertices = np.stack([hand.vertices(rig) for hand in scene.hands])
        truth = Truth.of(rig, scene, vertices)
        hands = [
            truth.coco(index)
            | {"label": label, "side": "left" if hand.figure.left else "right", "tone": round(hand.figure.tone, 3)}
            for index, (hand, label) in enumerate(zip(scene.hands, labelled.labels, strict=True))
        ]
        facts = {"file_name": name, "label": labelled.labels[0], "signer": f"synthetic-{stage.realisation(number)}"}
        picture = render(scene, vertices)
        picture = refiner(picture, truth.skin, truth.landmarks) if refiner else picture
        return picture, truth, facts | {"hands": [hand for hand in hands if hand["area"]]}

    records = []
    for number in part:
        if recipe.clips:
            with VideoWriter(target.path / (name := f"clips/{number:07}.mp4")) as video:
                for frame, labelled in enumerate(stage.clip(number)):
                    picture, _, record = draw(labelled, name)
                    video.write(picture, frame / CLIP_RATE)
                    records.append(record | {"frame_id": frame})
            continue
        picture, truth, record = draw(stage.still(number), name := f"images/{number:07}.jpg")
        files = {name: cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), f"masks/{number:07}.png": truth.skin}
        for name, pixels in (files | ({f"depth/{number:07}.png": truth.depth()} if recipe.depth else {})).items():
            target.write(name, cv2.imencode(name[-4:], pixels)[1].data)
        records.append(record)
    with replacing(target.part_file(part)) as temporary:
        temporary.write_text(json.dumps(records), encoding="utf-8")
