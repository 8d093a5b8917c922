"""The two segmentation networks. Each takes (n, side, side, 3) pixels from 0 to 255, and gives a logit for each."""

import torch
from torch import nn

from handspell.training.backbones import create_backbone, normalised


def _doubling(channels: int) -> nn.Module:
    """Twice the height and width, and half the channels."""
    half = channels // 2
    return nn.Sequential(nn.ConvTranspose2d(channels, half, 4, 2, 1, bias=False), nn.BatchNorm2d(half), nn.ReLU())


class ResNetSegmenter(nn.Module):
    """ResNet-34 under transposed convolutions. The outputs of its first three stages are added to theirs."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.encoder, _ = create_backbone("resnet34.a1_in1k", pretrained, features_only=True, out_indices=(1, 2, 3, 4))
        self.decoder = nn.ModuleList(_doubling(512 >> level) for level in range(5))
        self.last = nn.Conv2d(16, 1, 3, padding=1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        *skips, features = self.encoder(normalised(pixels))
        for block in self.decoder:
            features = block(features) + skips.pop() if skips else block(features)
        logits: torch.Tensor = self.last(features).permute(0, 2, 3, 1)
        return logits


def _twice(inputs: int, outputs: int) -> nn.Sequential:
    layers = [
        (nn.Conv2d(each, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())
        for each in (inputs, outputs)
    ]
    return nn.Sequential(*layers[0], *layers[1])


class UNet(nn.Module):
    """Four blocks down and four up, joined by concatenation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [width << level for level in range(4)]
        self.down = nn.ModuleList(_twice(*pair) for pair in zip([3, *widths], widths, strict=False))
        self.bottom = nn.Sequential(_twice(8 * width, 16 * width), nn.Dropout2d(0.1))
        self.doubling = nn.ModuleList(nn.ConvTranspose2d(2 * each, each, 2, 2) for each in reversed(widths))
        self.up = nn.ModuleList(_twice(2 * each, each) for each in reversed(widths))
        self.last = nn.Conv2d(width, 1, 3, padding=1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        features, skips = normalised(pixels), []
        for block in self.down:
            skips.append(block(features))
            features = nn.functional.max_pool2d(skips[-1], 2)
        features = self.bottom(features)
        for doubling, block in zip(self.doubling, self.up, strict=True):
            features = block(torch.cat([doubling(features), skips.pop()], dim=1))
        logits: torch.Tensor = self.last(features).permute(0, 2, 3, 1)
        return logits
