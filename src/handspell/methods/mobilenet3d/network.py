"""MobileNetV3, inflated: every convolution that spans space also spans three looks."""

import torch
from torch import nn
from torch.nn.functional import conv2d

from handspell.methods.crops.training import Network
from handspell.methods.mobilenet3d import Settings
from handspell.training.backbones import create_backbone, normalised

_SMALL = 112
_EAGERNESS = 4.0  # The outer slices start from nothing, so they learn this much faster than the pretrained weights.


class Inflated(nn.Module):
    """A 3D convolution that starts as the 2D one it replaces, so the pretrained statistics hold.

    A clip's looks lie along the batch axis, which lets every other layer stay as it is. The kernel's three slices are
    held as their sum and its two outer ones, so that learning about movement does not disturb what is known of shapes.
    """

    def __init__(self, flat: nn.Conv2d, looks: int, stride: int) -> None:
        """`looks` come in for each clip, and every `stride`th of them goes out."""
        super().__init__()
        self.still = flat
        self.moving = nn.Parameter(torch.zeros(2, *flat.weight.shape))
        self._looks, self._stride = looks, stride

    def kernel(self) -> torch.Tensor:
        """As `conv3d` would take it, for a clip whose first and last looks are repeated."""
        before, after = _EAGERNESS * self.moving[0], _EAGERNESS * self.moving[1]
        return torch.stack([before, self.still.weight - before - after, after], dim=2)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        clips = torch.unflatten(features.permute(0, 2, 3, 1), 0, (-1, self._looks))
        clips = torch.cat([clips[:, :1], clips, clips[:, -1:]], dim=1)
        # Three 2D convolutions train faster on a CPU than torch's own `conv3d`.
        shifted = [clips[:, shift : shift + self._looks : self._stride].flatten(0, 1) for shift in range(3)]
        kernel, flat = self.kernel(), self.still
        before, now, after = (
            conv2d(each.permute(0, 3, 1, 2), kernel[:, :, shift], None, flat.stride, flat.padding, 1, flat.groups)
            for shift, each in enumerate(shifted)
        )
        return before + now + after


class MobileNet(Network):
    """Time is halved in the first layer, and wherever space is halved after that, down to two looks."""

    gains_from_bf16 = False

    def __init__(self, settings: Settings, outputs: int) -> None:
        super().__init__()
        name = f"mobilenetv3_{settings.backbone}_100"
        self.base, pretrained = create_backbone(name, settings.pretrained, num_classes=outputs, drop_rate=0.2)
        nn.init.zeros_(self.base.classifier.weight)  # Or the first steps' gradients wreck the pretrained layers.
        self.name = f"{name} in {settings.dimensions}D{'' if pretrained else ' from random weights'}"
        if settings.size <= _SMALL:  # The last maps would be too coarse for fingers, so space is halved once less.
            next(each for each in self.base.blocks.modules() if getattr(each, "stride", 1) == (2, 2)).stride = (1, 1)
        self._flat = settings.dimensions == 2
        self._looks = 1 if self._flat else settings.window
        for place, layer in () if self._flat else list(self.base.named_modules()):
            if isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1):
                stride = layer.stride[0] if self._looks > 2 else 1
                self.base.set_submodule(place, Inflated(layer, self._looks, stride))
                self._looks = -(-self._looks // stride)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        looks = pixels[:, pixels.shape[1] // 2] if self._flat else pixels.flatten(0, 1)
        features = self.base.forward_features(normalised(looks))
        logits: torch.Tensor = self.base.forward_head(features.unflatten(0, (-1, self._looks)).mean(dim=1))
        return logits
