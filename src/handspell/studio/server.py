"""Starting the studio."""

import errno
import ipaddress
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import numpy as np
import uvicorn
from platformdirs import user_data_path

from handspell.core import HandspellError
from handspell.reader import Reader
from handspell.studio.api import create_app
from handspell.studio.guard import Guard
from handspell.studio.library import Library
from handspell.studio.live import MAX_FRAME_BYTES

_USUAL_PORT = 8765


def serve(
    host: str,
    port: int | None,
    folder: Path | None,
    models: list[Path],
    token: str | None,
    browser: bool,
    say: Callable[[str], None],
) -> None:
    """Serve until Ctrl-C. Beyond loopback a token is made up if none is given."""
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    token = token or (None if bound.is_loopback else secrets.token_urlsafe(24))
    name = "localhost" if bound.is_unspecified else f"[{address}]" if bound.version == 6 else address
    url = f"http://{name}:{port}/" + (f"?token={quote(token, safe='')}" if token else "")
    library = Library(folder or user_data_path("handspell") / "studio", models)
    app = Guard(create_app(library), token)
    settings = uvicorn.Config(
        app, log_level="warning", ws_max_size=MAX_FRAME_BYTES, ws_per_message_deflate=False, timeout_graceful_shutdown=2
    )
    threading.Thread(target=_warm_up, args=(say,), daemon=True).start()
    say(f"The studio is at {url} (Ctrl-C ends it). Your signs are kept in {library.folder}")
    if browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, _USUAL_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0)
        raise HandspellError(f"cannot listen on {host}, port {port or _USUAL_PORT}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each small reply would wait for the next.
    return listener


def _warm_up(say: Callable[[str], None]) -> None:
    """Get the networks ready while the page loads."""
    try:
        Reader().stream().push(np.zeros((480, 640, 3), np.uint8))
    except HandspellError as error:
        say(str(error))
