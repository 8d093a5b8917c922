"""Working out which shapes and movements a model needs, from descriptions and examples."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from handspell.core import Track
from handspell.hands.lenses import WindowLens
from handspell.methods.interface import Shape
from handspell.methods.manifest import SignEntry
from handspell.methods.movements.training import Clip, Movement
from handspell.notation import Form
from handspell.teaching.strokes import find_strokes, held_frames, signing_span

_MOST_FRAMES = 40  # Frames taken from one clip for its shape; more would only repeat it.


@dataclass
class Plan:
    """The classes to train, and how each sign is made of them. Signs that look alike share a shape."""

    signs: dict[str, SignEntry] = field(default_factory=dict)
    shapes: list[Shape] = field(default_factory=list)
    movements: list[Movement] = field(default_factory=list)
    no_movement: Movement = field(default_factory=lambda: Movement("none"))
    passing: list[Track] = field(default_factory=list)
    """Windows in which a hand only comes or goes."""
    _shape_index: dict[Hashable, int] = field(default_factory=dict)
    _movement_index: dict[Hashable, int] = field(default_factory=dict)

    def describe(self, label: str, forms: tuple[Form, ...], after: tuple[str, ...] = ()) -> None:
        """Add a described sign."""
        start = stroke = end = self._shape(label, forms, "start", frozenset((f.start, f.other_hand) for f in forms))
        movement = None
        if not forms[0].steps:
            self.no_movement.forms.extend(forms)
        elif all(form.keeps_posture for form in forms):
            movement = self._movement(label, frozenset(tuple((s.go, s.reach) for s in form.steps) for form in forms))
        else:
            stroke = self._shape(f"{label} (stroke)", forms, "stroke", (forms, "stroke"))
            end = self._shape(f"{label} (end)", forms, "end", (forms, "end"))
            movement = self._movement(label, frozenset(_course(form) for form in forms))
        if movement is not None:
            self.movements[movement].forms.extend(forms)
        self.signs[label] = SignEntry(label, start, stroke, end, movement, 2 if forms[0].other_hand else 1, after)

    def show(self, label: str, tracks: Sequence[Track]) -> None:
        """Add examples of a sign, described or not, as evenly timed tracks."""
        paired = np.mean([0 if t.partner is None else np.isfinite(t.partner[:, 0, 0]).mean() for t in tracks]) > 0.5
        sign = self.signs.get(label)
        tracks = [(t if (sign.hands == 2 if sign else paired) else replace(t, partner=None)) for t in tracks]
        tracks = [track.right_handed() for track in tracks]
        clips = [track for track in tracks if len(track) > 1]
        moves = None if sign is None else sign.movement is not None
        strokes = find_strokes(clips, moves) if clips else None
        if sign is None:
            shape = self._shape(label, (), "start", label)
            movement = self._movement(label, label) if strokes else None
            sign = self.signs[label] = SignEntry(label, shape, shape, shape, movement, 2 if paired else 1)
        for track in tracks:
            if len(track) == 1:
                self._add_example(sign.stroke, track)
        for number, track in enumerate(clips):
            if strokes and sign.movement is not None:
                first, last = strokes[number]
                self.movements[sign.movement].clips.append(Clip(track, (track.times[first], track.times[last])))
                self._add_example(sign.start, track[max(first - 2, 0) : first + 1])
                self._add_example(sign.stroke, track[first : last + 1])
                self._add_example(sign.end, track[last : last + 5])
            else:
                self.no_movement.clips.append(Clip(track))
                self._add_example(sign.stroke, track[held_frames(track)])

    def show_whole(self, label: str, tracks: Sequence[Track], lens: WindowLens) -> None:
        """Add examples of a sign for a method that sees movement itself, to which the whole sign is one shape."""
        shape = self._shape(label, (), "start", label)
        self.signs[label] = SignEntry(label, shape, shape, shape)
        for track in (each.right_handed() for each in tracks):
            taken = [each[lens] for each in track.exposures or ()]
            ends = np.array([look for look, each in enumerate(taken) if not look or each is not taken[look - 1]])
            (first, last), middles = signing_span(track), (ends - (lens.window - 1) / 2).clip(min=0)
            outside = np.maximum(first - middles, middles - last)
            self.shapes[shape].examples.append(track[ends[outside <= max(outside.min(), 0)]])
            # Every hand moves as it comes and goes, which must not be taken for a sign's own movement.
            if len(passing := ends[outside > max(outside.min(), 2)]):
                self.passing.append(track[passing[[len(self.passing) % len(passing)]]])

    def _add_example(self, shape: int, track: Track) -> None:
        track = track[:: len(track) // _MOST_FRAMES + 1]
        self.shapes[shape].examples.append(track)
        if track.partner is not None and len(both := np.flatnonzero(np.isfinite(track.partner[:, 0, 0]))):
            # Either hand of a two-handed sign may be the one that is being read.
            swapped = Track.of_poses(track.partner[both], track.points[both]).mirrored()
            self.shapes[shape].examples.append(swapped)

    def _shape(
        self, name: str, forms: tuple[Form, ...], phase: Literal["start", "stroke", "end"], key: Hashable
    ) -> int:
        if key not in self._shape_index:
            self._shape_index[key] = len(self.shapes)
            self.shapes.append(Shape(name, forms, phase))
        return self._shape_index[key]

    def _movement(self, name: str, key: Hashable) -> int:
        if key not in self._movement_index:
            self._movement_index[key] = len(self.movements)
            self.movements.append(Movement(name))
        return self._movement_index[key]


def _course(form: Form) -> Hashable:
    """A movement without the fingers that it keeps still: drawn with one finger or with two, it is the same."""
    start = form.start
    steps = tuple(
        (step.go, step.reach, step.turn, step.posture.palm, step.posture.points, step.posture.thumb == start.thumb)
        + (step.posture.wrist, step.posture.angles == start.angles)
        + tuple(now for now, before in zip(step.posture.fingers, start.fingers, strict=True) if now != before)
        for step in form.steps
    )
    return start.palm, start.points, steps
