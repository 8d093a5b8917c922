"""The three-block ResNet of Kwolek et al., for any kind of convolution."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import nn

Convolution: TypeAlias = Callable[[int, int, int, int], nn.Module]
"""From the channels in and out, the kernel's side and the stride."""


def real_convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    """An ordinary `Convolution`."""
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)


class _Block(nn.Module):
    def __init__(self, convolution: Convolution, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            convolution(inputs, outputs, 3, 2),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
            convolution(outputs, outputs, 3, 1),
            nn.BatchNorm2d(outputs),
        )
        self.skip = nn.Sequential(convolution(inputs, outputs, 1, 2), nn.BatchNorm2d(outputs))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.residual(features) + self.skip(features))


def three_blocks(convolution: Convolution, inputs: int, width: int) -> nn.Sequential:
    """From a picture to 8 * `width` channels at a sixteenth of its side."""
    blocks = [_Block(convolution, width * 2**level, width * 2 ** (level + 1)) for level in range(3)]
    return nn.Sequential(convolution(inputs, width, 5, 2), nn.BatchNorm2d(width), nn.ReLU(inplace=True), *blocks)
