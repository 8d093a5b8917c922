"""The one training loop, on Lightning's Fabric.

Each step's batch and random numbers follow from the seed and the step's number alone, so a resumed run ends exactly as
an unbroken one does.
"""

import ctypes
import functools
import logging
import math
import multiprocessing
import platform
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
import torch
from lightning.fabric import Fabric
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.fabric.strategies.ddp import DDPStrategy

from handspell.core import Ints, ModelError
from handspell.runtime.downloads import cache_folder
from handspell.runtime.engine import cores, precision
from handspell.runtime.parallel import in_order
from handspell.training.checkpoints import Position, load_checkpoint, save_checkpoint
from handspell.training.curves import Curves
from handspell.training.examples import Batch, Examples, hold_out
from handspell.training.settings import TrainingSettings, listed

CHECKPOINT_SECONDS = 30.0
_LEAST_STEPS = 25
_log = logging.getLogger(__name__)
_one_at_a_time = threading.Lock()  # Torch's random numbers are shared by all threads.


class Task(torch.nn.Module):
    """A network with its loss. Called with a batch and the epoch, it gives "loss" and any other figures to record."""

    name: str
    gains_from_bf16 = True
    """On a CPU. Depthwise convolutions are slower in bf16 there."""

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        """Part of a batch, on the task's device."""
        return torch.from_numpy(array).to(next(self.parameters()).device)

    def groups(self) -> list[dict[str, Any]]:
        """The "params" to train, each with its "share" of the learning rate."""
        return [{"params": [each for each in self.parameters() if each.requires_grad], "share": 1.0}]


AnyTask = TypeVar("AnyTask", bound=Task)


def train(
    build: Callable[[], AnyTask],
    examples: Examples,
    settings: TrainingSettings,
    seed: int,
    progress: Callable[[float], None],
) -> tuple[AnyTask, Curves]:
    """Train a new task. If the same training was interrupted, it goes on from its last checkpoint."""
    with _one_at_a_time, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        task = build()
        start = [each.numpy() for each in task.state_dict().values()]
        identity = joblib.hash((task.name, start, examples, settings.model_dump(), seed))
        held = hold_out(examples.signers, examples.recordings, examples.signs, settings.validation, seed)
        checkpoint = cache_folder() / "checkpoints" / f"{identity}.safetensors"
        run = _Run(examples, np.flatnonzero(~held), np.flatnonzero(held), settings, seed, checkpoint)
        if checkpoint.is_file():
            _log.warning("Resuming the training of %s from its last checkpoint", task.name)
        fabric = _fabric(settings, task)
        outcome = run(fabric, task, progress) if settings.devices == 1 else _on_several(fabric, run, task, progress)
        checkpoint.unlink(missing_ok=True)
    if isinstance(outcome, ModelError):
        raise outcome
    return task.cpu().eval(), Curves(task.name, outcome.epochs)


def _fabric(settings: TrainingSettings, task: Task) -> Fabric:
    cuda = settings.device != "cpu" and torch.cuda.is_available()
    present = torch.cuda.device_count() if cuda else 0
    if (cuda or settings.device == "cuda") and settings.devices > present:
        raise ModelError(f"training needs {settings.devices} CUDA devices, and torch finds {present}")
    faster = torch.cuda.is_bf16_supported(False) if cuda else task.gains_from_bf16 and precision() == "bf16"
    bf16 = settings.precision == "bf16" or (settings.precision == "auto" and faster)
    for name in ("lightning.fabric", "lightning.pytorch"):
        logging.getLogger(name).setLevel(logging.ERROR)
    # Frozen layers have no gradients, which DDP must be told.
    several = DDPStrategy(start_method="spawn", find_unused_parameters=True)
    return Fabric(
        accelerator="cuda" if cuda else "cpu",
        devices=settings.devices,
        strategy=several if settings.devices > 1 else "auto",
        precision="bf16-mixed" if bf16 else "32-true",
        plugins=[LightningEnvironment()],  # One machine, even within a scheduler's job.
    )


@dataclass(frozen=True)
class _Run:
    examples: Examples
    kept: Ints
    held: Ints
    settings: TrainingSettings
    seed: int
    checkpoint: Path

    @property
    def steps(self) -> int:
        """In each epoch."""
        one_pass = math.ceil(len(self.kept) / self.settings.batch / self.settings.devices)
        return self.settings.steps or max(one_pass, _LEAST_STEPS)

    def __call__(self, fabric: Fabric, task: Task, progress: Callable[[float], None]) -> Position | ModelError:
        for layer in (each for each in task.modules() if isinstance(each, torch.nn.Conv2d | torch.nn.ConvTranspose2d)):
            layer.to(memory_format=torch.channels_last)
        optimiser = _optimiser(task.to(fabric.device).groups(), self.settings)
        position = load_checkpoint(self.checkpoint, task, optimiser)
        wrapped, stepper = fabric.setup(task, optimiser)
        total, saved, clock = self.steps * self.settings.epochs, time.monotonic(), time.monotonic()
        load = functools.partial(self._batch, rank=fabric.global_rank)
        loaders = max(2, min(cores() // fabric.world_size, 8) if fabric.device.type == "cuda" else 2)
        with _keeping_memory(), closing(in_order(load, range(position.step, total), loaders, 0, ahead=2)) as batches:
            wrapped.train()
            for batch in batches:
                waited, epoch = time.monotonic() - clock, position.step // self.steps
                self._prepare_step(optimiser, position.step, fabric)
                figures = wrapped(batch, epoch)
                fabric.backward(figures["loss"])
                gradient = torch.nn.utils.clip_grad_norm_(task.parameters(), 10.0, foreach=True)
                if not torch.as_tensor(fabric.all_reduce(figures["loss"].detach() + gradient)).isfinite():
                    return self._diverged(task, position.step, optimiser)
                stepper.step()
                stepper.zero_grad()
                position.step += 1
                shares = {name: float(value.detach()) / self.steps for name, value in figures.items()}
                for name, value in (shares | {"waited": waited, "seconds": time.monotonic() - clock}).items():
                    position.sums[name] = position.sums.get(name, 0.0) + value
                if position.step % self.steps == 0:
                    position.epochs.append(position.sums | self._validate(fabric, task, epoch))
                    position.sums = {}
                handing_back = position.step == total and fabric.world_size > 1
                if fabric.is_global_zero and (handing_back or time.monotonic() - saved >= CHECKPOINT_SECONDS):
                    save_checkpoint(self.checkpoint, task, optimiser, position)
                    saved = time.monotonic()
                progress(position.step / total)
                clock = time.monotonic()
        return position

    def _batch(self, step: int, rank: int) -> Batch:
        size, count = self.settings.batch, len(self.kept)
        passes, places = np.divmod((step * self.settings.devices + rank) * size + np.arange(size), count)
        chosen = [_shuffled(count, self.seed, int(each))[place] for each, place in zip(passes, places, strict=True)]
        return self.examples.batch(self.kept[chosen], np.random.default_rng([self.seed, 1, step, rank]))

    def _prepare_step(self, optimiser: torch.optim.Optimizer, step: int, fabric: Fabric) -> None:
        settings, total = self.settings, self.steps * self.settings.epochs
        if settings.schedule == "cosine":
            level = (1 + math.cos(math.pi * step / total)) / 2
        else:
            level = 0.1 ** sum(
                each.isdecimal() and step >= int(each) * self.steps for each in listed(settings.schedule)
            )
        level *= min(1, (step + 1) / min(0.06 * total + 1, 500))
        for group in optimiser.param_groups:
            group["lr"] = settings.rate * group["share"] * level
        seed = int(np.random.default_rng([self.seed, 2, step, fabric.global_rank]).integers(2**62))
        torch.cuda.manual_seed(seed) if fabric.device.type == "cuda" else torch.default_generator.manual_seed(seed)

    def _validate(self, fabric: Fabric, task: Task, epoch: int) -> dict[str, float]:
        means: dict[str, float] = {}
        task.eval()
        with torch.no_grad(), fabric.autocast():
            for first in range(0, len(self.held) * fabric.is_global_zero, self.settings.batch):
                indices = self.held[first : first + self.settings.batch]
                for name, value in task(self.examples.batch(indices, None), epoch).items():
                    key = f"validation_{name}"
                    means[key] = means.get(key, 0.0) + float(value) * len(indices) / len(self.held)
        task.train()
        return means

    def _diverged(self, task: Task, step: int, optimiser: torch.optim.Optimizer) -> ModelError:
        rate = max(group["lr"] for group in optimiser.param_groups)
        return ModelError(
            f"the loss of {task.name} became NaN or infinite at step {step % self.steps + 1} of epoch "
            f"{step // self.steps + 1}, when {self.settings.optimiser}'s learning rate was {rate:.3g}. Nothing was "
            f"saved; set a lower rate than {self.settings.rate:g}"
        )


@functools.lru_cache(maxsize=8)
def _shuffled(count: int, seed: int, number: int) -> Ints:
    return np.random.default_rng([seed, 0, number]).permutation(count)


def _optimiser(groups: list[dict[str, Any]], settings: TrainingSettings) -> torch.optim.Optimizer:
    betas = (settings.momentum, 0.999)
    if settings.optimiser == "sgd":
        return torch.optim.SGD(groups, settings.rate, settings.momentum, weight_decay=1e-4)
    if settings.optimiser == "rmsprop":
        return torch.optim.RMSprop(groups, settings.rate, momentum=settings.momentum, foreach=True)
    decay = 0.02 if settings.optimiser == "adamw" else 0.0
    return torch.optim.AdamW(groups, settings.rate, betas, weight_decay=decay, fused=True)


def _on_several(fabric: Fabric, run: _Run, task: Task, progress: Callable[[float], None]) -> Position | ModelError:
    """Each device gets a process. The trained weights come back through the checkpoint."""
    done, ended = multiprocessing.get_context("spawn").Value("d", 0.0, lock=False), threading.Event()

    def watch() -> None:
        while not ended.wait(0.25):
            progress(done.value)

    threading.Thread(target=watch, daemon=True).start()
    try:
        outcome: Position | ModelError = fabric.launch(functools.partial(_in_process, run, done), task)
    finally:
        ended.set()
    load_checkpoint(run.checkpoint, task)
    return outcome


def _in_process(run: _Run, done: Any, fabric: Fabric, task: Task) -> Position | ModelError:
    torch.set_num_threads(max(cores() // fabric.world_size, 1))
    return run(fabric, task, lambda share: setattr(done, "value", share))


@contextmanager
def _keeping_memory() -> Iterator[None]:
    """glibc gives every large tensor back to the system, and fetching it again takes up to half of a step's time."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc, trim_threshold, mapping_threshold, most_mappings = ctypes.CDLL(None), -1, -3, -4
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(most_mappings, 0)
    try:
        yield
    finally:
        libc.mallopt(trim_threshold, 64 << 20)  # Where glibc takes the two by itself, once large arrays are freed.
        libc.mallopt(mapping_threshold, 32 << 20)
        libc.mallopt(most_mappings, 65536)
        libc.malloc_trim(0)
