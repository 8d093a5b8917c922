"""The settings that every network's training has. Each method adds its own, and gives its own defaults."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from handspell.training.augmentation import NAMES, RESERVED


def listed(text: str) -> list[str]:
    """The items of a setting that holds several."""
    return [item.strip() for item in text.split(",") if item.strip()]


def default(name: str, value: object) -> Any:
    """One of the fields below, with another default."""
    field = TrainingSettings.model_fields[name]
    changed: Any = Field(value, description=field.description)
    changed.metadata = field.metadata
    return changed


class TrainingSettings(BaseModel):
    """What `--set` may change."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    PAPER: ClassVar[Mapping[str, object]] = {}
    """What `preset=paper` changes."""
    RATES: ClassVar[Mapping[str, float]] = {"adamw": 2e-3, "adam": 1e-3, "sgd": 0.05, "rmsprop": 2e-4}
    PAPER_RATES: ClassVar[Mapping[str, float]] = {}

    preset: Literal["laptop", "paper"] = Field("laptop", description="laptop, or paper for the paper's recipe")
    epochs: int = Field(10, ge=1, le=10_000, description="passes over the examples")
    steps: int = Field(0, ge=0, le=10**7, description="batches in an epoch; 0 for one pass, but at least 25")
    batch: int = Field(32, ge=2, le=4096, description="examples in a batch, on each device")
    optimiser: Literal["adamw", "adam", "sgd", "rmsprop"] = Field("adamw", description="adamw, adam, sgd or rmsprop")
    rate: float = Field(0, ge=0, description="the learning rate; 0 for one that suits the optimiser")
    momentum: float = Field(0.9, ge=0, lt=1, description="also Adam's first beta")
    schedule: str = Field("cosine", description="cosine, constant, or the epochs after which the rate falls tenfold")
    validation: float = Field(0.1, ge=0, le=0.5, description="the most that is held out, by signer, for the curves")
    augmentations: str = Field(
        ",".join(name for name in NAMES if name not in RESERVED), description=f"none, or some of {', '.join(NAMES)}"
    )
    # Excluded from the model file, which may be shared, because it is a path on this machine.
    backgrounds: str = Field("", exclude=True, description="a folder of photos to put behind hands that have masks")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="auto, cpu or cuda")
    devices: int = Field(1, ge=1, le=64, description="GPUs, or processes on the CPU")
    precision: Literal["auto", "bf16", "f32"] = Field("auto", description="auto for bf16 where that is faster")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        return {**cls.PAPER, **given} if isinstance(given, Mapping) and given.get("preset") == "paper" else given

    @field_validator("augmentations")
    @classmethod
    def _known_augmentations(cls, text: str) -> str:
        if unknown := set(listed(text)) - {*NAMES, "none"}:
            raise ValueError(f"there is no augmentation {min(unknown)!r}")
        return text

    @field_validator("schedule")
    @classmethod
    def _known_schedule(cls, text: str) -> str:
        if text not in ("cosine", "constant") and not all(item.isdecimal() for item in listed(text)):
            raise ValueError("expected cosine, constant, or epochs such as 20,30")
        return text

    @model_validator(mode="after")
    def _choose_rate(self) -> Self:
        rates = {**self.RATES, **(self.PAPER_RATES if self.preset == "paper" else {})}
        self.rate = self.rate or rates[self.optimiser]
        return self
