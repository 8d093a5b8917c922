"""A training's state in one safetensors file. Torch's own format would be a pickle."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from handspell.core.files import replacing


@dataclass
class Position:
    """How far a training has come."""

    step: int = 0
    epochs: list[dict[str, float]] = field(default_factory=list)
    sums: dict[str, float] = field(default_factory=dict)
    """Over the steps of the epoch that is under way."""


def save_checkpoint(path: Path, task: torch.nn.Module, optimiser: torch.optim.Optimizer, position: Position) -> None:
    """Replace the last checkpoint."""
    tensors = {f"task/{name}": value for name, value in task.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items() if value is not None}
    with replacing(path) as temporary:
        dense = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
        safetensors.torch.save_file(dense, temporary, {"position": json.dumps(vars(position))})


def load_checkpoint(path: Path, task: torch.nn.Module, optimiser: torch.optim.Optimizer | None = None) -> Position:
    """Restore the last checkpoint. Without one that can be read, the position is the start."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            position = Position(**json.loads(file.metadata()["position"]))
        tensors = safetensors.torch.load_file(path)
    except (OSError, safetensors.SafetensorError):
        return Position()
    task.load_state_dict({name[5:]: value for name, value in tensors.items() if name.startswith("task/")})
    if optimiser:
        parameters = [each for group in optimiser.param_groups for each in group["params"]]
        state: dict[int, dict[str, torch.Tensor]] = {}
        for name, value in ((name, value) for name, value in tensors.items() if name.startswith("optimiser/")):
            _, index, key = name.split("/")
            # A fused optimiser needs its moments laid out in memory as their parameters are.
            like = parameters[int(index)]
            state.setdefault(int(index), {})[key] = torch.empty_like(like).copy_(value) if value.dim() else value
        optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})
    return position
