"""The photoreal renderer: Blender's Cycles, in a process of its own because Blender pins its own NumPy."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import deque
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import PIL.Image

from handspell.core import HandspellError, Image
from handspell.mesh.rig import Rig
from handspell.rendering.scene import Scene

_WORKER = str(Path(__file__).with_name("blender_worker.py"))
_DONE = "handspell: done"
_HOW = (
    "Install Blender 4.2 or later from blender.org and put `blender` on the PATH; or make a Python 3.11 environment, "
    "run `pip install 'bpy==4.5.*'` in it, and set HANDSPELL_BLENDER to its python."
)


def blender_command() -> list[str]:
    """The command that runs the worker."""
    named = os.environ.get("HANDSPELL_BLENDER")
    program = shutil.which(named or "blender") or (not named and importlib.util.find_spec("bpy") and sys.executable)
    if not program:
        cause = f"HANDSPELL_BLENDER names {named}, which cannot be run" if named else "it was not found"
        raise HandspellError(f"The cycles renderer needs Blender, but {cause}. {_HOW}")
    if Path(program).name.lower().startswith("python"):
        return [program, "-I", _WORKER]
    return [program, "--background", "--factory-startup", "--python-exit-code", "1", "--python", _WORKER]


class Cycles(ExitStack):
    """A `Renderer`. Use it in a `with` block."""

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self._rig, self._turn, command = rig, threading.Lock(), blender_command()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        pipe = subprocess.PIPE
        worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, cwd=self._folder)
        self._worker = self.enter_context(worker)
        self.callback(worker.kill)
        try:
            self._wait()
        except BaseException:
            self.close()
            raise

    def __call__(self, scene: Scene, vertices: np.ndarray | None = None) -> Image:
        if not scene.hands:
            return scene.background
        rig, camera, lights = self._rig, scene.camera, scene.lights
        vertices = np.stack([hand.vertices(rig) for hand in scene.hands]) if vertices is None else vertices
        with self._turn:
            np.savez(
                self._folder / "scene.npz",
                vertices=vertices,
                left=[hand.figure.left for hand in scene.hands],
                textures=[hand.figure.texture(rig) for hand in scene.hands],
                triangles=rig.triangles,
                uv=rig.uv,
                centre=np.mean([hand.joints[9] for hand in scene.hands], axis=0),
                camera=[*camera.place, camera.focal, camera.width, camera.height],
                lights=np.array(
                    [lights.direction, lights.key, lights.ambient, lights.back_direction, [lights.back] * 3]
                ),
            )
            assert self._worker.stdin
            self._worker.stdin.write(b"render\n")
            self._worker.stdin.flush()
            self._wait()
            with PIL.Image.open(self._folder / "picture.png") as hands:
                picture = PIL.Image.alpha_composite(PIL.Image.fromarray(scene.background).convert("RGBA"), hands)
        return np.array(picture.convert("RGB"))

    def _wait(self) -> None:
        assert self._worker.stdout
        last: deque[str] = deque(maxlen=2)
        for line in (each.decode(errors="replace").strip() for each in self._worker.stdout):
            if line.endswith(_DONE):
                return
            last.extend([line] if line else [])
        raise HandspellError(f"Blender stopped ({' '.join(last)}). {_HOW}")
