"""What a synthetic dataset is made of. Every picture follows from the recipe and its own number alone."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.mesh.figure import Figure, PosedHand, pose_hands
from handspell.mesh.rig import Rig
from handspell.notation import Description, Form
from handspell.rendering.scene import Camera, Lights, Scene
from handspell.rendering.staging import Shot, with_other_hand
from handspell.synth.backgrounds import cluttered
from handspell.synth.camera import random_views
from handspell.synth.performance import Signer, Style
from handspell.synth.postures import Poses, sample_poses

CLIP_RATE = 30
_BLOCK = 64  # Poses that are drawn together, because drawing many costs no more than drawing one.
_VARIETY = 0.6  # A mesh shows up the odd poses that a skeleton gets away with.
_APART = 2.6  # Palms between the hands of one scene.
_PEOPLE, _STAGE = range(2)


@dataclass(frozen=True)
class Recipe:
    """docs/rendering.md explains the fields."""

    seed: int = 0
    size: int = 128
    clips: bool = False
    hands: int = 1
    steps: int = 1
    renderer: str = "fast"
    depth: bool = False
    back_light: bool | None = None
    tone: float | None = None


@dataclass(frozen=True, eq=False)
class Labelled:
    """A scene, and the label of each of its hands."""

    scene: Scene
    labels: list[str]


class Stage:
    """Sets up the scenes of one recipe. Sample n shows label n % len(labels)."""

    def __init__(self, rig: Rig, description: Description, recipe: Recipe) -> None:
        self._rig, self._signs, self._recipe = rig, description.signs, recipe
        self.labels = [label for label, forms in self._signs.items() if recipe.clips or not forms[0].steps]
        self._width = _APART * (2 if any(forms[0].other_hand for forms in self._signs.values()) else 1)
        self._block = functools.lru_cache(maxsize=max(16, len(self.labels) * recipe.hands))(self._draw_block)

    def realisation(self, number: int) -> int:
        """Which person makes a sample. One person makes a sign in `steps` pictures."""
        turn, sign = divmod(number, len(self.labels))
        return turn // self._recipe.steps * len(self.labels) + sign

    def still(self, number: int) -> Labelled:
        """One picture."""
        recipe, count = self._recipe, len(self.labels)
        (turn, step), first = divmod(number // count, recipe.steps), number % count
        rng = np.random.default_rng([recipe.seed, _STAGE, self.realisation(number)])
        hands, labels = [], []
        for slot, sign in enumerate([first, *rng.integers(count, size=recipe.hands - 1).tolist()]):
            block, row = divmod(turn * recipe.steps + step, _BLOCK * recipe.steps)
            hand, form = self._block(sign, slot, block)[row]
            group = with_other_hand(self._rig, hand, form, rng, _VARIETY)
            place = np.array([slot % 2 * self._width, slot // 2 * _APART, 0]) + rng.normal(0, (0.15, 0.3, 0.5))
            hands += [each.moved(place - hand.joints[9]) for each in group]
            labels += [self.labels[sign]] * len(group)
        scene = self._scene(hands, np.stack([hand.joints for hand in hands]), rng)
        return Labelled(scene, labels)

    def clip(self, number: int) -> Iterator[Labelled]:
        """The frames of one clip."""
        rng, label = np.random.default_rng([self._recipe.seed, _STAGE, number]), self.labels[number % len(self.labels)]
        form, pace = self._signs[label][rng.integers(len(self._signs[label]))], rng.uniform(0.7, 1.4)
        style = Style(0.8 * pace, 0.35 * pace, 0.5 * pace, variety=0.45)
        performance = Signer(rng, takes=1).perform([form], style, CLIP_RATE)
        shot = Shot.of(self._rig, performance, [form], Figure.random(rng, self._recipe.tone))
        scene = self._scene([], shot.signing, rng)
        for hands in shot.hands:
            yield Labelled(Scene(hands, scene.camera, scene.background, scene.lights), [label] * len(hands))

    def _scene(self, hands: list[PosedHand], framed: np.ndarray, rng: np.random.Generator) -> Scene:
        size = (self._recipe.size, self._recipe.size)
        fill, distance, across, up = rng.uniform((0.52, 6, -1, -1), (0.85, 14, 1, 1))
        camera = Camera.framing(framed, size, fill, distance)
        slack = 0.3 * (1 - fill) * size[0] * distance / camera.focal
        camera = Camera(camera.place + (across * slack, up * slack, 0), camera.focal, *size)
        return Scene(hands, camera, cluttered(size, rng), Lights.random(rng, self._recipe.back_light))

    def _draw_block(self, sign: int, slot: int, block: int) -> list[tuple[PosedHand, Form]]:
        """Realisations of a sign, each as `steps` hands from a start pose to an end pose."""
        recipe, forms = self._recipe, self._signs[self.labels[sign]]
        rng = np.random.default_rng([recipe.seed, _PEOPLE, sign, slot, block])
        chosen = rng.integers(len(forms), size=_BLOCK)
        angles, turns = np.empty((_BLOCK, 2, 5, 5)), np.empty((_BLOCK, 2, 3, 3))
        for index in set(chosen.tolist()):
            poses = sample_poses(forms[index].start, 2 * int((chosen == index).sum()), rng, _VARIETY)
            angles[chosen == index], turns[chosen == index] = (
                poses.angles.reshape(-1, 2, 5, 5),
                poses.turns.reshape(-1, 2, 3, 3),
            )
        turns = random_views(2 * _BLOCK, rng, 0.6).reshape(-1, 2, 3, 3) @ turns
        shares = np.linspace(0, 1, recipe.steps)[:, None]
        between = Rotation.from_matrix(turns[:, 1] @ turns[:, 0].transpose(0, 2, 1)).as_rotvec()
        turned = Rotation.from_rotvec((shares * between[:, None]).reshape(-1, 3)).as_matrix()
        poses = Poses(
            (angles[:, :1] + shares[..., None] * (angles[:, 1:] - angles[:, :1])).reshape(-1, 5, 5),
            turned @ turns[:, 0].repeat(recipe.steps, axis=0),
        )
        figures = [Figure.random(rng, recipe.tone) for _ in range(_BLOCK)]
        hands = pose_hands(self._rig, [figure for figure in figures for _ in range(recipe.steps)], poses)
        return [(hand, forms[chosen[number // recipe.steps]]) for number, hand in enumerate(hands)]
