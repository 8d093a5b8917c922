"""CycleGAN between rendered and real hands on black, with the segmentation-consistency loss."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.func import functional_call
from torch.nn.functional import l1_loss, softplus

from handspell.core import Image, Ints
from handspell.methods.cyclegan.settings import Settings
from handspell.training.augmentation import Change
from handspell.training.examples import Batch
from handspell.training.loop import Task


@dataclass(frozen=True, eq=False)
class UnpairedExamples:
    """See `training.examples.Examples`. Each real crop is dealt some render. The fourth channel is the mask."""

    renders: list[Image]
    photos: list[Image]
    signers: list[str]
    augmentations: list[str]

    @property
    def recordings(self) -> range:
        return range(len(self.photos))

    @property
    def signs(self) -> list[tuple[()]]:
        return [()] * len(self.photos)

    def batch(self, indices: Ints, rng: np.random.Generator | None) -> Batch:
        dealt = rng.integers(len(self.renders), size=len(indices)) if rng else indices % len(self.renders)
        sides = {"renders": [self.renders[each] for each in dealt], "photos": [self.photos[each] for each in indices]}
        return {name: np.stack([self._varied(crop, rng) for crop in crops]) for name, crops in sides.items()}

    def _varied(self, crop: Image, rng: np.random.Generator | None) -> Image:
        change = Change.some_of(self.augmentations, rng) if rng else Change()
        moved = change.moved(crop, fill=0)
        return np.dstack([change.filtered(moved[..., :3].copy()), moved[..., 3]])


def _stage(convolution: nn.Conv2d | nn.ConvTranspose2d, slope: float = 0.0) -> nn.Module:
    # With a group for each channel this is instance normalisation, and it keeps the faster layout in memory.
    return nn.Sequential(
        convolution, nn.GroupNorm(convolution.out_channels, convolution.out_channels), nn.LeakyReLU(slope)
    )


class Generator(nn.Module):
    """Down twice, through residual blocks, and up twice. Pixels in and out are (n, side, side, 3), from 0 to 255."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        inner = 4 * width
        halving = [_stage(nn.Conv2d(each, 2 * each, 3, 2, 1)) for each in (width, 2 * width)]
        self.down = nn.Sequential(_stage(nn.Conv2d(3, width, 5, 1, 2)), *halving)
        self.blocks = nn.ModuleList(
            nn.Sequential(*(_stage(nn.Conv2d(inner, inner, 3, 1, 1), slope) for slope in (0, 1))) for _ in range(blocks)
        )
        doubling = [_stage(nn.ConvTranspose2d(each, each // 2, 4, 2, 1)) for each in (inner, 2 * width)]
        self.up = nn.Sequential(*doubling, nn.Conv2d(width, 3, 5, 1, 2))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        features = self.down(_signed(pixels))
        for block in self.blocks:
            features = features + block(features)
        # A little beyond black and white, or a black background would need endless weights.
        changed: torch.Tensor = 127.5 + 135 * self.up(features).float().tanh().permute(0, 2, 3, 1)
        return changed if self.training else changed.clamp(0, 255)


def _signed(pixels: torch.Tensor) -> torch.Tensor:
    return (pixels.float() / 127.5 - 1).permute(0, 3, 1, 2)


def _discriminator(width: int) -> nn.Module:
    """A logit for each patch."""
    halving = [_stage(nn.Conv2d(each, 2 * each, 4, 2, 1), 0.2) for each in (width, 2 * width)]
    return nn.Sequential(nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(0.2), *halving, nn.Conv2d(4 * width, 1, 3, 1, 1))


class CycleGan(Task):
    """Equations 4 to 8. One loss serves both players, since each term reaches only its own player's weights."""

    name = "cyclegan"

    def __init__(self, settings: Settings, segmenter: nn.Module | None) -> None:
        super().__init__()
        self.to_real, self.to_render = (Generator(settings.width, settings.blocks) for _ in range(2))
        self.judge_real, self.judge_render = (_discriminator(settings.width) for _ in range(2))
        self.segmenter = segmenter and segmenter.requires_grad_(False)
        self._gamma, self._halfway = settings.gamma, settings.shape == "both"

    def forward(self, batch: Batch, epoch: int) -> dict[str, torch.Tensor]:
        x, y = (self.tensor(batch[name]).float() for name in ("renders", "photos"))
        masks, x, y = torch.cat([x, y])[..., 3:] / 255, x[..., :3], y[..., :3]
        as_real, as_render = self.to_real(x), self.to_render(y)
        returned = torch.cat([self.to_render(as_real), self.to_real(as_render)])
        contests = (_contest(self.judge_real, y, as_real), _contest(self.judge_render, x, as_render))
        fooling, judging = (one + other for one, other in zip(*contests, strict=True))
        # Each equation is a sum over the two directions, which is twice their mean.
        figures = {"adversarial": fooling, "judges": judging, "cycle": 2 * l1_loss(returned, torch.cat([x, y])) / 127.5}
        kept = figures["cycle"]
        if self.segmenter:
            shown = [returned, torch.cat([as_real, as_render])] if self._halfway else [returned]
            found = self.segmenter.eval()(torch.cat(shown)).float().sigmoid()
            figures["shape"] = 2 * len(shown) * l1_loss(found, torch.cat([masks] * len(shown)))
            kept = kept + figures["shape"]
        return {"loss": fooling + judging + self._gamma * kept, **figures}


def _contest(judge: nn.Module, true: torch.Tensor, made: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The generator's loss and the discriminator's."""
    fixed = {name: each.detach() for name, each in judge.named_parameters()}
    fooling = softplus(-functional_call(judge, fixed, _signed(made)).float()).mean()
    of_true, of_made = judge(_signed(torch.cat([true, made.detach()]))).float().chunk(2)
    return fooling, (softplus(-of_true).mean() + softplus(of_made).mean()) / 2
