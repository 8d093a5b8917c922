"""What the networks are built from: timm's backbones, and the first step from pixels."""

import logging
import os
from typing import Any

import torch

from handspell.core import ModelError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # Read when timm imports the hub's client.
import timm

_log = logging.getLogger(__name__)


def normalised(pixels: torch.Tensor) -> torch.Tensor:
    """(n, height, width, 3) from 0 to 255, as (n, 3, height, width) with ImageNet's statistics."""
    mean, spread = (torch.tensor(each, device=pixels.device) for each in ((123.7, 116.3, 103.5), (58.4, 57.1, 57.4)))
    return ((pixels.float() - mean) / spread).permute(0, 3, 1, 2)


def has_depthwise(backbone: torch.nn.Module) -> bool:
    """Whether it has depthwise convolutions, which a CPU trains more slowly in bf16."""
    return any(isinstance(each, torch.nn.Conv2d) and each.groups > 1 for each in backbone.modules())


def create_backbone(name: str, pretrained: bool, size: int | None = None, **options: Any) -> tuple[Any, bool]:
    """A timm model, and whether it has its pretrained weights, which are fetched from the Hugging Face hub once."""
    # Other kinds of name would have timm load whatever a repository or folder holds.
    if ":" in name or not timm.is_model(name):
        near = ", ".join(timm.list_models(f"{name[:5]}*")[:6]) or "resnet18, mobilenetv3_small_100"
        raise ModelError(f"timm has no backbone {name!r}; it has, for example, {near}")
    try:
        if size and getattr(timm.get_pretrained_cfg(name), "fixed_input_size", False):
            options["img_size"] = size
        if pretrained:
            logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
            try:
                with torch.random.fork_rng(devices=[]):
                    return timm.create_model(name, pretrained=True, **options), True
            except OSError:
                _log.warning("The weights of %s could not be fetched, so it starts from random ones", name)
        return timm.create_model(name, **options), False
    except (RuntimeError, TypeError, AssertionError) as error:
        raise ModelError(f"the backbone {name} cannot be used here: {str(error).splitlines()[0]}") from error
