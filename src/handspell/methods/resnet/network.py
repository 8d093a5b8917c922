"""The network of the `resnet` method."""

import torch
from torch import nn

from handspell.methods.crops.residual import real_convolution, three_blocks
from handspell.methods.crops.training import Network
from handspell.training.backbones import normalised


class ResNet(Network):
    """Three blocks, average pooling and one layer."""

    name = "resnet"

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.blocks = three_blocks(real_convolution, 3, width)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(8 * width, outputs))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.blocks(normalised(pixels)).mean(dim=(2, 3)))
        return logits
