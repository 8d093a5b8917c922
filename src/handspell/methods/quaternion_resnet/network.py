"""The network of the `quaternion-resnet` method.

Channels come in four equal runs: the real parts, then those of i, j and k. Batch normalisation and ReLU act on each
part by itself, which is the split activation.
"""

import math

import torch
from torch import nn
from torch.nn.functional import conv2d, max_pool2d, pad

from handspell.methods.crops.residual import three_blocks
from handspell.methods.crops.training import Network
from handspell.training.backbones import normalised

_LEVELS = (1, 2, 4)


class QuaternionConvolution(nn.Module):
    """Sums the Hamilton products weight ⊗ input under its kernel, with a quarter of a real convolution's weights."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs * kernel**2)
        self.weight = nn.Parameter(torch.empty(4, outputs // 4, inputs // 4, kernel, kernel).uniform_(-bound, bound))
        self._stride = stride

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        r, x, y, z = self.weight[0], self.weight[1], self.weight[2], self.weight[3]
        rows = ((r, -x, -y, -z), (x, r, -z, y), (y, z, r, -x), (z, -y, x, r))
        kernel = torch.cat([torch.cat(row, dim=1) for row in rows])
        return conv2d(features, kernel, stride=self._stride, padding=kernel.shape[-1] // 2)


def pyramid_pooled(features: torch.Tensor) -> torch.Tensor:
    """The maxima over 1, 4 and 16 cells of each map: as many numbers whatever the maps' size."""
    side = features.shape[-1]
    cells = [max_pool2d(features, side - (level - 1) * (side // level), side // level) for level in _LEVELS]
    return torch.cat([each.flatten(1) for each in cells], dim=1)


class QuaternionResNet(Network):
    """Each pixel is the quaternion red i + green j + blue k."""

    name = "quaternion-resnet"

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.blocks = three_blocks(QuaternionConvolution, 4, width)
        pooled = 8 * width * sum(level**2 for level in _LEVELS)
        self.head = nn.Sequential(nn.BatchNorm1d(pooled), nn.Dropout(0.3), nn.Linear(pooled, outputs))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        quaternions = pad(normalised(pixels), (0, 0, 0, 0, 1, 0)).contiguous(memory_format=torch.channels_last)
        # Thousands of inputs, each moved by Adam at the full rate, would make the logits swing wildly.
        logits: torch.Tensor = 0.25 * self.head(pyramid_pooled(self.blocks(quaternions)))
        return logits
