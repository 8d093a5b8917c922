"""ImageNet backbones under new heads, fine-tuned in two stages."""

import torch
from torch import nn

from handspell.core import ModelError
from handspell.methods.crops.settings import PretrainedSettings
from handspell.methods.crops.training import Network
from handspell.training.backbones import create_backbone, has_depthwise, normalised


class FineTuned(Network):
    """First the `head` learns alone, and then the `late` layers with it. The `early` ones never change.

    Random weights are not worth keeping, so without pretrained ones every layer learns from the start.
    """

    def __init__(
        self, name: str, layers: tuple[nn.Module, nn.Module, nn.Module], frozen: float, pretrained: bool
    ) -> None:
        super().__init__()
        self.name = name if pretrained else f"{name} from random weights"
        self.early, self.late, self.head = layers
        self.early.requires_grad_(not pretrained)
        self._frozen, self._thawed = frozen * pretrained, True

    def begin(self, share: float) -> None:
        self._thawed = share >= self._frozen

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        if self._thawed or not self.training:
            features = self.late(self.early(normalised(pixels)))
        else:
            with torch.no_grad():
                features = self.late(self.early(normalised(pixels)))
        logits: torch.Tensor = self.head(features)
        return logits


class _BothPools(nn.Module):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.cat([features.mean(dim=(2, 3)), features.amax(dim=(2, 3))], dim=1)


def _last_layers(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, 512), nn.ReLU(), nn.Dropout(0.5), nn.Linear(512, outputs)]


def vgg19(settings: PretrainedSettings, outputs: int) -> Network:
    """The paper's: the flattened maps under 512 units, with the fifth block fine-tuned."""
    base, pretrained = create_backbone("vgg19.tv_in1k", settings.pretrained, num_classes=0)
    fifth = 28
    if not pretrained:  # From random weights, VGG learns nothing in a short run unless its batches are normalised.
        base, fifth = create_backbone("vgg19_bn", False, num_classes=0)[0], 40
    head = nn.Sequential(nn.Flatten(), *_last_layers(512 * (settings.size // 32) ** 2, outputs))
    return FineTuned("vgg19", (base.features[:fifth], base.features[fifth:], head), settings.frozen, pretrained)


def resnet50(settings: PretrainedSettings, outputs: int) -> Network:
    """The paper's: average and maximum pooling side by side, under 1,024 and 512 units."""
    base, pretrained = create_backbone("resnet50.a1_in1k", settings.pretrained, num_classes=0)
    early = nn.Sequential(base.conv1, base.bn1, base.act1, base.maxpool, base.layer1)
    middle = [nn.BatchNorm1d(4096), nn.Linear(4096, 1024), nn.ReLU(), nn.BatchNorm1d(1024), nn.Dropout(0.25)]
    head = nn.Sequential(_BothPools(), *middle, *_last_layers(1024, outputs))
    late = nn.Sequential(base.layer2, base.layer3, base.layer4)
    return FineTuned("resnet50", (early, late, head), settings.frozen, pretrained)


def any_backbone(name: str, settings: PretrainedSettings, outputs: int) -> Network:
    """A timm model's pooled features under one layer."""
    base, pretrained = create_backbone(name, settings.pretrained, settings.size, num_classes=0)
    try:
        with torch.no_grad():
            features = base.eval()(torch.zeros(1, 3, settings.size, settings.size)).shape[1]
    except (RuntimeError, AssertionError) as error:
        usual = base.pretrained_cfg["input_size"][-1]
        raise ModelError(f"the backbone {name} cannot take size={settings.size}; its own is {usual}") from error
    head = nn.Sequential(nn.Dropout(0.2), nn.Linear(features, outputs))
    network = FineTuned(name, (nn.Identity(), base, head), settings.frozen, pretrained)
    network.gains_from_bf16 = not has_depthwise(base)
    return network
