"""Which settings are tried, and with which values."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from handspell.core import HandspellError
from handspell.methods.interface import find_method
from handspell.training.settings import listed

Space: TypeAlias = Mapping[str, str | Sequence[object]]
"""For each setting: its values, as a list or as "a,b,c"; or a range, as "0.1..10"."""

_CROPS = {"rate": "0.0003,0.001,0.003"}
USUAL: Mapping[str, Space] = {
    "landmarks": {"width": "96,192,384", "effort": "1,2"},
    "linear": {"c": "0.1,1,10,100,1000"},
    "contour-dtw": {"classifier": "svm,lda,knn", "references": "3,5"},
    "wedges": {"wedges": "10,30,60", "shift": "0.02,0.04"},
    "template": {"templates": "15,60,240"},
    "resnet": _CROPS,
    "quaternion-resnet": _CROPS,
    "vgg19": {"rate": "0.00003,0.0001,0.0003"},
    "resnet50": _CROPS,
    "timm": _CROPS,
    "retinanet-dsc": {"optimiser": "adam,sgd", "gamma": "1,2"},
    "mobilenet3d": {"window": "5,8,12", "overlap": "2,4"},
    "ensemble": {"combine": "voting,average,stacking"},
}


def distributions(method: str, space: Space) -> dict[str, BaseDistribution]:
    """A space in Optuna's terms."""
    return {key: _distribution(method, key, values) for key, values in space.items()}


def _distribution(method: str, key: str, values: str | Sequence[object]) -> BaseDistribution:
    if isinstance(values, str) and ".." in values and "/" not in values:
        owner, _, name = key.rpartition(".")  # A key of an ensemble's member has its method in front.
        field = find_method(owner or method).settings().model_fields.get(name)
        whole = field is not None and field.annotation is int
        try:
            low, high = (float(each) for each in values.split(".."))
            wide = low > 0 and high >= 10 * low
            return IntDistribution(int(low), int(high), wide) if whole else FloatDistribution(low, high, wide)
        except (ValueError, OverflowError):
            raise HandspellError(f"{key}={values}: a range is two rising numbers, as in 0.1..10") from None
    if isinstance(values, str):  # Bars part values that have commas of their own.
        values = [each.strip() for each in values.split("|")] if "|" in values else listed(values)
    if not values:
        raise HandspellError(f"{key} has no values to try")
    return CategoricalDistribution(list(dict.fromkeys(map(str, values))))
