"""The bones that move the mesh, each as a 4x4 matrix whose y runs along the bone and whose z is the palm's side.

There are the forearm, the palm and three for each digit. A further one at each joint turns half as far as the bone
beyond it, which keeps linear blend skinning from pinching a bent finger.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats
from handspell.synth.skeleton import Skeleton, digit_frames

FOREARM, PALM = 0, 1
MAIN = 17
_DIGITS = [f"{digit}_{bone}" for digit in ("thumb", "index", "middle", "ring", "little") for bone in (1, 2, 3)]
_MAIN_PARENTS = [-1, FOREARM, *(PALM if bone % 3 == 0 else bone + 1 for bone in range(15))]
NAMES = ("forearm", "palm", *_DIGITS, *(f"{name}_joint" for name in ("palm", *_DIGITS)))
PARENTS = (*_MAIN_PARENTS, *_MAIN_PARENTS[1:])

_FROM_ELBOW = np.array([0.4, 0.8, 0.45])  # The way a signer's right forearm points: left, up and out.
_WRIST_LIMIT = np.radians(55)


def matrices(frames: Floats, heads: Floats) -> Floats:
    """(..., 4, 4) from (..., 3, 3) rotations and (..., 3) places."""
    whole = np.zeros((*frames.shape[:-2], 4, 4))
    whole[..., :3, :3], whole[..., :3, 3], whole[..., 3, 3] = frames, heads, 1
    return whole


def heads_of(joints: Floats) -> Floats:
    """(..., MAIN, 3): where each bone starts, given (..., 21, 3) joints."""
    return joints[..., [0, 0, *(joint for joint in range(1, 21) if joint % 4)], :]


def pose_bones(bind: Floats, skeleton: Skeleton, angles: Floats, turns: Floats) -> Floats:
    """(n, bones, 4, 4) for n poses of a right hand whose wrist is at the origin. `bind` is the mesh's own frames."""
    count = len(angles)
    frames = np.empty((count, MAIN, 3, 3))
    frames[:, FOREARM], frames[:, PALM] = _forearm(turns), turns
    frames[:, 2:] = turns[:, None] @ digit_frames(angles).reshape(count, -1, 3, 3)
    moved = Rotation.from_matrix((frames @ bind.transpose(0, 2, 1)).reshape(-1, 3, 3)).as_quat().reshape(count, -1, 4)
    child, parent = moved[:, 1:], moved[:, _MAIN_PARENTS[1:]]
    halfway = child + np.where((child * parent).sum(axis=-1, keepdims=True) < 0, -parent, parent)
    between = Rotation.from_quat(halfway.reshape(-1, 4)).as_matrix().reshape(count, -1, 3, 3) @ bind[1:]
    heads = heads_of(skeleton.joints(angles)) @ turns.transpose(0, 2, 1)
    return matrices(np.concatenate([frames, between], axis=1), np.concatenate([heads, heads[:, 1:]], axis=1))


def _forearm(turns: Floats) -> Floats:
    """The wrist bends so that the arm comes, as far as it can, from where the elbow would be."""
    axes = np.cross(turns[:, :, 1], _FROM_ELBOW)
    sines = np.linalg.norm(axes, axis=1, keepdims=True) + 1e-9
    apart = np.arctan2(sines, turns[:, :, 1] @ _FROM_ELBOW[:, None])
    bent: Floats = Rotation.from_rotvec(axes / sines * np.minimum(0.55 * apart, _WRIST_LIMIT)).as_matrix() @ turns
    return bent


def with_joint_bones(weights: Floats) -> Floats:
    """Skinning weights in which what two neighbouring bones shared has gone to the bone between them."""
    whole = np.hstack([weights, np.zeros((len(weights), MAIN - 1))])
    for child in reversed(range(1, MAIN)):
        shared = np.minimum(whole[:, child], whole[:, PARENTS[child]])
        whole[:, [child, PARENTS[child]]] -= shared[:, None]
        whole[:, MAIN + child - 1] = 2 * shared
    return whole
