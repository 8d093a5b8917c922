"""RetinaNet with depthwise-separable subnets, from torchvision's pyramid and anchors."""

import math
from collections import OrderedDict

import torch
from torch import nn
from torch.nn.functional import pad
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.ops.feature_pyramid_network import FeaturePyramidNetwork, LastLevelP6P7

from handspell.methods.retinanet_dsc import WHITE
from handspell.methods.retinanet_dsc.settings import Settings
from handspell.training.backbones import create_backbone, normalised

_SCALES, _RATIOS = (1, 1.26, 1.587), (0.5, 1, 2)
_PRIOR = 0.01  # How likely a hand is at each anchor before training, over all signs.


class _Subnet(nn.Module):
    """All levels share the convolutions. Each has its own batch normalisation, which folds away on export."""

    def __init__(self, width: int, depth: int, outputs: int, bias: float) -> None:
        super().__init__()
        self.separable = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 3, 1, 1, groups=width, bias=False), nn.Conv2d(width, width, 1))
            for _ in range(depth)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(5 * depth))
        self.last = nn.Conv2d(width, len(_SCALES) * len(_RATIOS) * outputs, 1)
        nn.init.normal_(self.last.weight, std=0.01)
        self.last.bias = nn.Parameter(torch.full((self.last.out_channels,), bias))
        self._outputs = outputs

    def forward(self, levels: list[torch.Tensor]) -> torch.Tensor:
        """(n, anchors, outputs)."""
        flat = []
        for level, features in enumerate(levels):
            for number, convolution in enumerate(self.separable):
                features = torch.relu(self.norms[5 * number + level](convolution(features)))
            flat.append(self.last(features).permute(0, 2, 3, 1).reshape(len(features), -1, self._outputs))
        return torch.cat(flat, dim=1)


class RetinaNet(nn.Module):
    """From uint8 squares to each anchor's logits and offsets."""

    def __init__(self, settings: Settings, signs: int) -> None:
        super().__init__()
        self.backbone, self.pretrained = create_backbone(
            settings.backbone, settings.pretrained, features_only=True, out_indices=(-3, -2, -1)
        )
        # On the finest maps, learning would take a quarter of the time for edges that ImageNet has already taught.
        for name in ("conv1", "bn1", "layer1") if self.pretrained else ():
            getattr(self.backbone, name, nn.Identity()).requires_grad_(False)
        width = settings.width
        self.pyramid = FeaturePyramidNetwork(self.backbone.feature_info.channels(), width, LastLevelP6P7(width, width))
        self.classes = _Subnet(width, settings.depth, signs, math.log(_PRIOR / signs))
        self.offsets = _Subnet(width, settings.depth, 4, 0.0)

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        levels = self._levels(pixels)
        # Depthwise convolutions are slow in bf16 on a CPU, and boxes need the precision.
        with torch.autocast(pixels.device.type, enabled=False):
            levels = [level.float() for level in levels]
            return self.classes(levels), self.offsets(levels)

    def anchors(self, size: int) -> torch.Tensor:
        """(n, 4) corners, in the order of the outputs."""
        sizes = tuple(tuple(32 * 2**level * scale for scale in _SCALES) for level in range(5))
        with torch.no_grad():
            levels = self.eval()._levels(torch.zeros(1, size, size, 3))
        side = size + -size % 32
        pictures = ImageList(torch.zeros(1, 3, side, side), [(side, side)])
        anchors: torch.Tensor = AnchorGenerator(sizes, (_RATIOS,) * 5)(pictures, levels)[0]
        return anchors

    def _levels(self, pixels: torch.Tensor) -> list[torch.Tensor]:
        spare = -pixels.shape[1] % 32  # Or the anchors' strides would be rounded down.
        maps = self.backbone(normalised(pad(pixels.float(), (0, 0, 0, spare, 0, spare), value=WHITE)))
        return list(self.pyramid(OrderedDict((str(number), each) for number, each in enumerate(maps))).values())
