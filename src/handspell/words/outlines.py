"""Hand shapes from pixels, as in the paper: wedges or templates, made from renders of each shape."""

import logging
from contextlib import suppress

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Cutout, Floats, ModelError, Track
from handspell.hands.cutouts import cut_out, nearness
from handspell.mesh.figure import Figure, pose_hands
from handspell.mesh.rig import load_rig
from handspell.methods.interface import Classifier, Lesson, Shape, find_method
from handspell.rendering import fast
from handspell.rendering.scene import Camera, Scene
from handspell.rendering.truth import Truth
from handspell.runtime.model_file import read_model_file, write_model_file
from handspell.synth.backgrounds import plain
from handspell.synth.postures import Poses
from handspell.words.shapes import Shapes, cache_file, pose_pool

_VIEWS = 120
_SIZE = (96, 96)
_log = logging.getLogger(__name__)


def outline_classifier(method: str, shapes: Shapes, depth: bool) -> Classifier:
    """A classifier of `shapes` in depth or colour pictures, taught once and cached."""
    kind, cached = find_method(method), cache_file(method, (shapes, depth))
    with suppress(ModelError):
        return kind.from_arrays(read_model_file(cached)[1])
    _log.warning("Rendering the dictionary's hand shapes, once")
    rng, taught = np.random.default_rng(0), []
    for name, forms in shapes.items():
        cutouts = _rendered(Poses(pose_pool(forms, _VIEWS, rng).angles, _turns(rng)), depth, rng)
        blank = np.zeros(len(cutouts))
        taught.append(Shape(name, examples=[Track(blank, np.zeros((len(blank), 21, 3)), blank + 1, None, cutouts)]))
    classifier = kind.fit(Lesson(tuple(taught)), kind.settings()(), lambda _: None)
    with suppress(OSError):  # A cache that cannot be written costs only time.
        write_model_file(cached, {}, classifier.arrays())
    return classifier


def _turns(rng: np.random.Generator) -> Floats:
    """The ways in which a signing hand is held: from pointing up to pointing across, with the palm any way round."""
    angles = np.column_stack([rng.uniform(-100, 15, _VIEWS), rng.normal(10, 20, _VIEWS), rng.uniform(-30, 210, _VIEWS)])
    turns: Floats = Rotation.from_euler("ZXY", angles, degrees=True).as_matrix()
    return turns


def _rendered(poses: Poses, depth: bool, rng: np.random.Generator) -> tuple[Cutout, ...]:
    rig, found = load_rig(smooth=False), []
    figures = [Figure(traits=Figure.random(rng).traits) for _ in poses.angles]
    for hand in pose_hands(rig, figures, poses):
        scene, vertices = (
            Scene([hand], Camera.framing(hand.joints, _SIZE, 0.8, 14), plain(_SIZE)),
            hand.vertices(rig)[None],
        )
        truth = Truth.of(rig, scene, vertices)
        shades = (
            nearness(truth.depth(), truth.owners)
            if depth
            else cv2.cvtColor(fast.render(rig, scene, vertices), cv2.COLOR_RGB2GRAY)
        )
        found.append(cut_out(truth.owners, shades))  # type: ignore[arg-type]
    return tuple(each[0] for each in found if each)
