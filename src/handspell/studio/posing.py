"""The pose editor's side of the server: a sign's table as sliders and a picture, and a seen hand as a table."""

import base64
from typing import Any

import cv2
import numpy as np
import tomlkit
from scipy.spatial.transform import Rotation

from handspell.core import DescriptionError, Floats, Hand, Image
from handspell.mesh.figure import Figure
from handspell.mesh.rig import load_rig
from handspell.notation import Form, parse_description
from handspell.notation.description import BENDS, CONTACT_THUMBS, DIRECTIONS, FINGERS, FREE_THUMBS, SPACINGS
from handspell.notation.wording import direction_words
from handspell.rendering.chart import draw_sign
from handspell.rendering.renderers import open_renderer
from handspell.synth.fitting import fit_pose
from handspell.synth.postures import WRIST_AXES, Poses, sample_poses
from handspell.synth.skeleton import LOWER, UPPER

_DIGITS = ("thumb", *FINGERS)


def vocabulary() -> dict[str, object]:
    """The words for each key, and the limits of each slider."""
    slants = [f"{one}-{other}" for n, one in enumerate(DIRECTIONS) for other in list(DIRECTIONS)[n // 2 * 2 + 2 :]]
    thumbs = [*FREE_THUMBS, *(f"{place} {finger}" for place in CONTACT_THUMBS for finger in FINGERS)]
    words = {"thumb": thumbs, **dict.fromkeys(FINGERS, BENDS), "spacing": SPACINGS}
    limits = dict(zip(_DIGITS, np.stack([LOWER, UPPER], axis=-1).tolist(), strict=True))
    return {
        "words": words | dict.fromkeys(("palm", "points"), (*DIRECTIONS, *slants)),
        "limits": limits | {"wrist": [[-180, 180], [-90, 90], [-180, 180]]},
    }


def form_of(table: dict[str, Any]) -> Form:
    """The first form of a sign whose table came as JSON."""
    try:
        text = tomlkit.dumps({"signs": {"new": table}})
    except (ValueError, TypeError, RecursionError) as error:
        raise DescriptionError(f"the sign cannot be written as TOML: {error}") from error
    return parse_description(text, "pose").signs["new"][0]


def picture_of(form: Form, side: int) -> bytes:
    """A sign as a JPEG."""
    rig = load_rig(smooth=True)
    with open_renderer("fast", rig) as render:
        picture: Image = draw_sign(rig, render, form, Figure(), side)
    return cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()


def preview(table: dict[str, Any]) -> dict[str, object]:
    """A sign's picture, and the angles that would pose the hand just so."""
    form = form_of(table)
    poses = sample_poses(form.start, 1, np.random.default_rng(0), variety=0)
    picture = base64.b64encode(picture_of(form, 480)).decode()
    directions = {key: value for key, value in table.items() if key in ("palm", "points")}
    return {"picture": f"data:image/jpeg;base64,{picture}", "angles": _angles(poses, directions)}


def table_of(hand: Hand) -> dict[str, object]:
    """A description of a hand that was seen."""
    poses = fit_pose(hand)
    directions = {
        "palm": direction_words(poses.turns[0, :, 2].tolist()),
        "points": direction_words(poses.turns[0, :, 1].tolist()),
    }
    return directions | _angles(poses, directions)


def _angles(poses: Poses, directions: dict[str, Any]) -> dict[str, Any]:
    plain = sample_poses(form_of(directions | {"wrist": [0, 0, 0]}).start, 1, np.random.default_rng(0), variety=0)
    wrist: Floats = Rotation.from_matrix(plain.turns[0].T @ poses.turns[0]).as_euler(WRIST_AXES, degrees=True)
    return {
        key: each.round().astype(int).tolist()
        for key, each in zip((*_DIGITS, "wrist"), (*poses.angles[0], wrist), strict=True)
    }
