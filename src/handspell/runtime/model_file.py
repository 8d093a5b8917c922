"""The model file: one safetensors file, with a JSON manifest in its header. docs/model-file.md is the reference."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from handspell.core import ModelError
from handspell.core.files import replacing

FORMAT = 1
MAX_BYTES = 2_000_000_000
_KEY = "handspell"


def write_model_file(path: Path, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Store a model, leaving any earlier file intact until the new one is whole."""
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {"format": FORMAT, "sha256": checksum(manifest, arrays), "manifest": manifest}
    with replacing(path) as temporary:
        temporary.write_bytes(safetensors.numpy.save(arrays, {_KEY: json.dumps(header, ensure_ascii=False)}))


def read_model_file(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """A stored model's manifest and arrays."""
    damaged = ModelError(f"{path}: damaged, or not a handspell model")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ModelError(f"{path}: over the limit of {MAX_BYTES:,} bytes for a model")
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()[_KEY])
            if header["format"] > FORMAT:
                formats = f"format {header['format']}, and this one reads {FORMAT}"
                raise ModelError(f"{path}: made by a newer handspell ({formats}); upgrade")
            json.dumps(header, ensure_ascii=False).encode()  # Half of a surrogate pair could never be printed.
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is not a dict)
        if not isinstance(header["manifest"], dict) or header["sha256"] != checksum(header["manifest"], arrays):
            raise damaged
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged from error
    return header["manifest"], arrays


def kind_of(path: Path) -> object:
    """The kind of a stored model, from its header alone; None for anything else."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return json.loads(file.metadata()[_KEY])["manifest"]["kind"]
    except (OSError, safetensors.SafetensorError, ValueError, KeyError, TypeError, RecursionError):
        return None


def arrays_under(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of one part of a model, by the rest of their names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def checksum(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    """What the file's header calls sha256."""
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
