"""Running networks on OpenVINO. This is the only module that imports it."""

import functools
import hashlib
import io
import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from handspell.core import DownloadError, Floats, HandspellError, Image
from handspell.core.files import replacing
from handspell.runtime.downloads import cache_folder

_Size: TypeAlias = tuple[int, int] | None

# Raise this when `_prepare` changes, so that networks compiled by older code are not used.
_RECIPE = 1
# On pictures of up to this many pixels, working out the layers' sizes at every call would add half to the time.
_OWN_COPY_UP_TO = 128 * 128


_one_core, _has_run, _first_run = threading.Event(), threading.Event(), threading.Lock()


def use_one_core() -> None:
    """For a worker process, of which there is one for each core."""
    import cv2

    _one_core.set()
    cv2.setNumThreads(1)


def cores() -> int:
    """How many processors this process may use."""
    if _one_core.is_set():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _openvino() -> ModuleType:
    # Importing OpenVINO reports the import to Intel unless its telemetry package cannot be imported.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    module: ModuleType = openvino
    return module


@functools.cache
def _core() -> Any:
    return _openvino().Core()


def precision() -> str:
    """bf16 where the CPU has it and f32 otherwise, unless HANDSPELL_PRECISION=f32 asks for full precision."""
    asked = os.environ.get("HANDSPELL_PRECISION", "").lower()
    if asked not in ("", "f32"):
        raise HandspellError(f"HANDSPELL_PRECISION is {asked!r}; set it to f32 or leave it unset")
    return asked or ("bf16" if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32")


class Network:
    """A network that takes one RGB picture. It is compiled on first use, and any thread may call it.

    `workers` is how many threads will call it at once; the cores are shared out among them.
    `any_size` lets a fully convolutional detector take pictures of other sizes than it was saved for.
    `signed` is for a network whose pixels run from -1 to 1, and not from 0.
    """

    def __init__(self, path: Path, workers: int = 1, any_size: bool = False, signed: bool = False) -> None:
        self._path = path
        self._workers = workers
        self._any_size = any_size
        self._signed = signed
        self._compiled: dict[_Size, Any] = {}
        self._compiling = threading.Lock()
        self._local = threading.local()

    def __call__(self, image: Image) -> list[Floats]:
        """Run the network, and return its outputs without their batch axis."""
        height, width = image.shape[:2]
        size = (height, width) if self._any_size and height * width <= _OWN_COPY_UP_TO else None
        requests = vars(self._local).setdefault("requests", {})
        if size not in requests:
            with self._compiling:
                if size not in self._compiled:
                    self._compiled[size] = self._load(size)
            requests[size] = self._compiled[size].create_infer_request()
        # OpenVINO's bindings set themselves up on their first use, and deadlock if two threads arrive there together.
        with nullcontext() if _has_run.is_set() else _first_run:
            outputs = requests[size].infer([image[np.newaxis]], share_inputs=True)
            _has_run.set()
        return [output[0] for output in outputs.to_tuple()]

    def _settings(self) -> dict[str, object]:
        return {
            "INFERENCE_PRECISION_HINT": precision(),
            "NUM_STREAMS": self._workers,
            # These networks are too small to gain from more than four threads a call.
            "INFERENCE_NUM_THREADS": min(cores(), 4 * self._workers),
            "ENABLE_CPU_PINNING": False,
        }

    def _load(self, size: _Size) -> Any:
        settings, file = self._settings(), self._path.stat()
        machine = _core().get_property("CPU", "FULL_DEVICE_NAME"), _openvino().get_version()
        identity = (_RECIPE, str(self._path), file.st_size, file.st_mtime_ns, self._any_size, size, settings, machine)
        cached = cache_folder() / "compiled" / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.blob"
        with suppress(OSError, RuntimeError):
            return _core().import_model(cached.read_bytes(), "CPU", settings)
        compiled = _core().compile_model(self._prepare(size), "CPU", settings)
        blob = io.BytesIO()
        compiled.export_model(blob)
        # A cache that cannot be written costs only time.
        with suppress(OSError), replacing(cached) as temporary:
            temporary.write_bytes(blob.getbuffer())
        return compiled

    def _prepare(self, size: _Size) -> Any:
        openvino = _openvino()
        try:
            model = _core().read_model(self._path)
        except RuntimeError as error:
            raise DownloadError(f"{self._path} is damaged; delete it and fetch it again") from error
        if self._any_size:
            _free_size(model, openvino.opset13.constant)
            model.reshape([1, *(size or (-1, -1)), 3])
        steps = openvino.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(openvino.Type.u8)
        pixels = steps.input().preprocess().convert_element_type(openvino.Type.f32)
        (pixels.mean(127.5) if self._signed else pixels).scale(127.5 if self._signed else 255.0)
        return steps.build()


class Exported(Network):
    """A network that handspell trained, as ONNX. It takes uint8 pixels, and normalises them itself."""

    def __init__(self, onnx: np.ndarray) -> None:
        """`onnx` is the file's bytes."""
        super().__init__(Path())
        self.onnx = onnx
        try:
            self._model = _core().read_model(onnx.tobytes())
            self.shape: tuple[int, ...] = tuple(self._model.input().shape)[1:]
            """That of the picture or clip that it takes."""
            self.outputs = [output.shape for output in self(np.zeros(self.shape, np.uint8))]
        except RuntimeError as error:
            raise ValueError("the network cannot be run") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Exported, (self.onnx,)  # For other processes, which compile it for themselves.

    def _load(self, size: _Size) -> Any:
        return _core().compile_model(vars(self).pop("_model"), "CPU", self._settings())


def _free_size(model: Any, constant: Callable[[Any], Any]) -> None:
    """Replace the sizes that a detector has baked into its upsampling and its flattened outputs."""
    for node in model.get_ordered_ops():
        if node.get_type_name() == "Interpolate":
            node.input(1).replace_source_output(constant(np.array([2, 2], np.float32)).output(0))
            node.set_attribute("shape_calculation_mode", "scales")
        elif node.get_type_name() == "Reshape" and len(shape := node.output(0).get_shape()) == 3:
            node.input(1).replace_source_output(constant(np.array([1, -1, shape[2]])).output(0))
