"""One client's live stream: frames and commands in, replies out. It knows nothing of sockets."""

import io
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from handspell.core import Hand, HandspellError, Image, Update
from handspell.hands.roles import prominence
from handspell.media.photos import decode_photo
from handspell.outputs.video import VideoWriter
from handspell.reader import Reader
from handspell.studio.library import Library
from handspell.studio.sets import SignSet, checked_label

if TYPE_CHECKING:
    from handspell.studio.hints import Coach

MAX_FRAME_PIXELS = 4096 * 2160


class Record(BaseModel):
    """Keep the next frames as a take."""

    model_config = ConfigDict(extra="forbid")
    set: str
    label: str
    seconds: float = Field(2, ge=0.5, le=10)
    always: bool = False
    """Keep it even if the model sees no hand, as in a glove."""


class Command(BaseModel):
    """A text message from the client."""

    model_config = ConfigDict(extra="forbid")
    time: float | None = Field(None, ge=0, lt=1e10)
    clear: bool = False
    practise: str | None = None
    record: Record | None = None
    fit: bool = False


class _Take(ExitStack):
    def __init__(self, signs: SignSet, label: str, seconds: float, always: bool) -> None:
        super().__init__()
        self._signs, self._label, self._seconds, self._path = signs, label, seconds, signs.new_take()
        self._video = self.enter_context(VideoWriter(self._path))
        self._always = always
        self._start: float | None = None
        self._with_hand: list[bool] = []

    def add(self, image: Image, update: Update) -> dict[str, object] | None:
        """Take one more frame. Returns the reply, once the take is over."""
        self._start = update.time if self._start is None else self._start
        self._video.write(image, update.time - self._start)
        self._with_hand.append(bool(update.hands))
        if update.time - self._start < self._seconds and len(self._with_hand) < 120 * self._seconds:
            return None
        if np.mean(self._with_hand) < 0.3 and not self._always:
            self.abandon()
            return {"take": None, "error": "No hand was in view, so the take was not kept."}
        self.close()
        self._signs.add_take(self._path, self._label)
        return {"take": self._path.name}

    def abandon(self) -> None:
        """End it and leave nothing behind."""
        self.__exit__(HandspellError, HandspellError(), None)


class Session:
    """Only one thread may use it at a time."""

    def __init__(self, library: Library, model: str) -> None:
        self._library, self._model, self._reader = library, model, Reader(library.model(model))
        self._stream = self._reader.stream()
        self._hand: Hand | None = None
        self._practice: tuple[str, Coach] | None = None
        self._take: _Take | None = None

    def obey(self, command: Command) -> dict[str, Any] | None:
        """Carry out a command. Most have no reply of their own."""
        if command.clear or command.practise is not None:
            self._stream, self._practice = self._reader.stream(), None
        if command.practise:
            from handspell.studio.hints import Coach  # Late, so that the studio starts quickly.

            if command.practise not in (signs := self._library.description(self._model).signs):
                raise HandspellError(f"the model has no described sign {command.practise!r}")
            self._practice = command.practise, Coach(signs[command.practise])
        if record := command.record:
            self.close()
            self._take = _Take(
                self._library.set(record.set), checked_label(record.label), record.seconds, record.always
            )
        if command.fit:
            from handspell.studio.posing import table_of

            if self._hand is None:
                raise HandspellError("No hand with landmarks is in view.")
            return {"pose": table_of(self._hand)}
        return None

    def see(self, encoded: bytes, time: float) -> dict[str, Any]:
        """Read one frame."""
        image = decode_photo(io.BytesIO(encoded), "the frame", most=MAX_FRAME_PIXELS).image
        update = self._stream.push(image, time)
        signing = update.hands[int(prominence(update.hands).argmax())] if update.hands else None
        self._hand = signing if signing and signing.jointed else None
        hands = [
            {
                "id": hand.id,
                "box": np.round(hand.box, 1).tolist(),
                "points": hand.points.round(1).tolist() if hand.jointed else [],
                "candidates": [
                    {"label": label, "score": round(score, 3)} for label, score in update.candidates[hand.id]
                ],
            }
            for hand in sorted(update.hands, key=lambda hand: hand is not signing)
        ]
        reply = {"time": time, "width": image.shape[1], "height": image.shape[0], "hands": hands, "text": update.text}
        if self._practice:
            label, coach = self._practice
            done = bool(update.latest and update.latest.label == label)
            reply["practice"] = {"label": label, "done": done, "hint": "" if done else coach.hint(self._hand)}
        if self._take and (ended := self._take.add(image, update)):
            reply, self._take = reply | ended, None
        return reply

    def close(self) -> None:
        """Throw away a take that was not finished."""
        if self._take:
            self._take.abandon()
            self._take = None
