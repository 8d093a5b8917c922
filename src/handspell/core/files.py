"""Writing files so that a failure never damages what was there."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, with the same suffix, and rename it to `path` on success."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A device or pipe, such as /dev/stdout, must be written to and never replaced.
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
