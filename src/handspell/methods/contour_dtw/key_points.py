"""The 40 key points of a hand's outline: five on each finger that sticks out of the palm, and the rest around it."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from handspell.core import Cutout, Floats, Ints
from handspell.core.cutout import SIDE
from handspell.hands.cutouts import filled
from handspell.methods.contours.outlines import from_below, palm_circle

COUNT = 40
_ENLARGEMENTS = np.linspace(1.3, 2.0, 8)  # The multiples of the palm's radius among which the adaptive one is chosen.
_SHORTEST_FINGER = 0.22  # In the palm's radii, beyond the enlarged circle.
_WIDEST_FINGER = 0.75
_STUBBIEST = 0.5  # Length over width. What is stubbier is the wrist, or a corner of the palm.


@dataclass(frozen=True, eq=False)
class KeyPoints:
    """The points, and what was found on the way to them. Indices are into `outline`."""

    outline: Floats
    roots: Ints
    centre: Floats
    radius: float
    enlarged: float
    fingers: Ints
    """(fingers, 3): a root, the tip and the other root."""
    chosen: Ints

    @classmethod
    def of(cls, cutout: Cutout, enlargement: float = 0) -> "KeyPoints":
        """`enlargement` is the multiple of the palm's radius within which the palm is removed; 0 lets it adapt."""
        moments = cv2.moments(cutout.outline.astype(np.float32))
        centroid = np.array([moments["m10"], moments["m01"]]) / (moments["m00"] or 1)
        outline = from_below(cutout.outline, centroid)
        roots = _minima(np.linalg.norm(outline - centroid, axis=1))
        centre, radius = _fitted_circle(outline[roots], *palm_circle(cutout))
        distances = np.linalg.norm(outline - centre, axis=1) / radius
        tried = [(each, _fingers(distances, each)) for each in ([enlargement] if enlargement else _ENLARGEMENTS)]
        # The right circle is the smallest that parts the most fingers from the palm and from one another.
        narrow = [
            (np.linalg.norm(outline[f[:, 0]] - outline[f[:, 2]], axis=1) < _WIDEST_FINGER * radius).sum()
            for _, f in tried
        ]
        enlargement, fingers = tried[int(np.argmax(narrow))]
        widths = np.linalg.norm(outline[fingers[:, 0]] - outline[fingers[:, 2]], axis=1) / radius
        fingers = fingers[distances[fingers[:, 1]] - enlargement > _STUBBIEST * widths]
        chosen = _on_fingers(fingers, len(outline)) if len(fingers) else _on_corners(cutout, outline)
        return cls(outline, roots, centre, radius, enlargement * radius, fingers, np.sort(chosen % len(outline)))

    def distances(self) -> Floats:
        """The paper's features: how far each point is from the palm's centre."""
        distances: Floats = np.linalg.norm(self.outline[self.chosen] - self.centre, axis=1) / SIDE
        return distances

    def directed(self) -> Floats:
        """(COUNT, 4): each point's place in the square, and the way the outline runs there."""
        ways = self.outline[(self.chosen + 6) % len(self.outline)] - self.outline[(self.chosen - 6) % len(self.outline)]
        return np.hstack([self.outline[self.chosen] / SIDE, 0.12 * ways / np.hypot(*ways.T).clip(min=1)[:, None]])


def _minima(distances: Floats) -> Ints:
    smooth = uniform_filter1d(distances, 15, mode="wrap")
    return np.flatnonzero((smooth < np.roll(smooth, 1)) & (smooth <= np.roll(smooth, -1)))


def _fitted_circle(roots: Floats, centre: Floats, radius: float) -> tuple[Floats, float]:
    """The least-squares circle through the finger roots. Where they give none that could be a palm, the given one."""
    roots = roots[np.linalg.norm(roots - centre, axis=1) < 1.5 * radius] - centre
    if len(roots) >= 3:
        *middle, rest = np.linalg.lstsq(np.column_stack([2 * roots, np.ones(len(roots))]), (roots**2).sum(axis=1))[0]
        fitted = float(np.sqrt(max(rest + np.dot(middle, middle), 0)))
        if np.hypot(*middle) < 0.3 * radius and 0.9 < fitted / radius < 1.3:
            return centre + middle, fitted
    return centre, radius


def _fingers(distances: Floats, enlargement: float) -> Ints:
    """The stretches of the outline that remain when the palm is removed: the five that reach furthest, in order."""
    start = int(distances.argmin())
    turned = np.concatenate([distances[start:], distances[:start], [0]])
    crossings = np.flatnonzero(np.diff(turned > enlargement, prepend=False)).reshape(-1, 2).tolist()
    found = [(first, first + int(turned[first:end].argmax()), end - 1) for first, end in crossings]
    found = sorted(
        (each for each in found if turned[each[1]] > enlargement + _SHORTEST_FINGER), key=lambda each: -turned[each[1]]
    )
    fingers: Ints = (np.array(sorted(found[:5]), dtype=int).reshape(-1, 3) + start) % len(distances)
    return fingers


def _on_fingers(fingers: Ints, length: int) -> Ints:
    first, tip, last = fingers.T
    middles = [first + (tip - first) % length // 2, tip + (last - tip) % length // 2]
    gaps = (np.roll(first, -1) - last) % length  # The longest is the way round the palm and the wrist.
    rest = last[gaps.argmax()] + np.linspace(0, gaps.max(), COUNT - 5 * len(fingers) + 2)[1:-1]
    chosen: Ints = np.concatenate([first, tip, last, *middles, rest.astype(int)])
    return chosen


def _on_corners(cutout: Cutout, outline: Floats) -> Ints:
    """For a fist: its Harris corners, made up to COUNT points along the outline between them."""
    response = cv2.cornerHarris(filled(cutout)[::2, ::2], 5, 3, 0.04)[*(outline[:, ::-1] // 2).astype(int).T]
    corners = _minima(-response)
    corners = np.concatenate([[0], np.sort(corners[np.argsort(-response[corners])[:COUNT]]), [len(outline)]])
    return np.interp(np.linspace(0, len(corners) - 1, COUNT, endpoint=False), np.arange(len(corners)), corners).astype(
        int
    )
