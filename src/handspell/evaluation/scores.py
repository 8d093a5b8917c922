"""All that is measured of one model on some samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from handspell.datasets import Dataset, with_hands
from handspell.datasets.boxing import Boxing
from handspell.evaluation.detections import Detections, detect
from handspell.evaluation.outcomes import Outcome, answer
from handspell.evaluation.robustness import changed
from handspell.methods.interface import DETECTORS
from handspell.methods.model import Model
from handspell.spelling.options import Options


@dataclass(frozen=True, eq=False)
class Scores:
    """Those of several folds add up."""

    outcomes: list[Outcome] = field(default_factory=list)
    detections: list[Detections] = field(default_factory=list)
    robustness: dict[str, list[Outcome]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def __add__(self, other: "Scores") -> "Scores":
        robustness = {name: self.robustness.get(name, []) + each for name, each in other.robustness.items()}
        problems = list(dict.fromkeys(self.problems + other.problems))
        return Scores(self.outcomes + other.outcomes, self.detections + other.detections, robustness, problems)


def score(
    model: Model,
    dataset: Dataset,
    options: Options,
    conditions: Sequence[str],
    seed: int,
    report: Callable[[str, float], None],
) -> Scores:
    """Find the dataset's hands as the model does, and answer them: as they are, and under each condition."""
    seen = with_hands(dataset, lambda share: report("Finding hands", share), model.optics)
    detections, problems, robustness = [], seen.problems, {}
    if model.manifest.method in DETECTORS and options.isolated:
        boxing = Boxing.of(dataset)
        detections = detect(model, boxing)
        problems = list(dict.fromkeys(problems + boxing.problems))
    for done, condition in enumerate(conditions, start=1):
        robustness[condition] = answer(model, changed(seen.samples, condition, model.optics, seed), options)
        report("Changing pictures", done / len(conditions))
    return Scores(answer(model, seen.samples, options), detections, robustness, problems)
