"""The WebSocket. Only the newest frame waits to be read, so a slow client or server drops frames and never lags."""

import asyncio
import time as clock
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from handspell.core import HandspellError
from handspell.studio.library import Library
from handspell.studio.session import Command, Session

MAX_FRAME_BYTES = 8_000_000
_MOST_WAITING = 32


@dataclass(frozen=True)
class _Frame:
    number: int
    time: float
    encoded: bytes


class _Inbox:
    def __init__(self) -> None:
        self.waiting: deque[_Frame | Command | str] = deque(maxlen=_MOST_WAITING)
        self.open = True
        self.changed = asyncio.Event()

    async def fill(self, socket: WebSocket) -> None:
        """Take messages until the client goes. A text in `waiting` is an error to report."""
        opened, number, stated = clock.monotonic(), 0, None
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                if (encoded := message.get("bytes")) is not None:
                    for stale in [each for each in self.waiting if isinstance(each, _Frame)]:
                        self.waiting.remove(stale)
                    self.waiting.append(
                        _Frame(number, clock.monotonic() - opened if stated is None else stated, encoded)
                    )
                    number, stated = number + 1, None
                else:
                    command = _parse(message["text"])
                    stated = stated if isinstance(command, str) or command.time is None else command.time
                    if isinstance(command, str) or command.model_fields_set - {"time"}:
                        self.waiting.append(command)
                self.changed.set()
        finally:
            self.open = False
            self.changed.set()


def _parse(text: str) -> Command | str:
    try:
        return Command.model_validate_json(text)
    except ValidationError as error:
        return f"{'.'.join(map(str, error.errors()[0]['loc'])) or 'the message'}: {error.errors()[0]['msg']}"


async def converse(socket: WebSocket, library: Library, model: str) -> None:
    """Serve one client until it goes."""
    await socket.accept()
    try:
        session = await asyncio.to_thread(Session, library, model)
    except HandspellError as error:
        await socket.send_json({"error": str(error)})
        return await socket.close(1008)
    inbox = _Inbox()
    filling = asyncio.create_task(inbox.fill(socket))
    try:
        with suppress(WebSocketDisconnect):
            while inbox.open:
                await inbox.changed.wait()
                inbox.changed.clear()
                while inbox.open and inbox.waiting:
                    if (reply := await _answer(session, inbox.waiting.popleft())) and inbox.open:
                        await socket.send_json(reply)
    finally:
        filling.cancel()
        session.close()


async def _answer(session: Session, message: _Frame | Command | str) -> dict[str, Any] | None:
    async def attempt(work: Callable[[], dict[str, Any] | None]) -> dict[str, Any] | None:
        try:
            return await asyncio.to_thread(work)
        except (HandspellError, OSError) as error:
            return {"error": str(error)}

    if isinstance(message, str):
        return {"error": message}
    if isinstance(message, Command):
        return await attempt(lambda: session.obey(message))
    return {"frame": message.number} | (await attempt(lambda: session.see(message.encoded, message.time)) or {})
