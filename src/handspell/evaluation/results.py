"""The figures of an evaluation."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import jiwer
import numpy as np

from handspell.evaluation.detections import Detections, coco_figures
from handspell.evaluation.outcomes import Outcome
from handspell.evaluation.report import write_report
from handspell.evaluation.statistics import accuracy_interval, paired_test, wilson
from handspell.media.folders import natural_order


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Every sample's outcome, and the figures that follow from them."""

    dataset: str
    subject: str
    """The model or method that was measured."""
    protocol: str
    signer_independent: bool | None
    """None where it cannot be known: a finished model does not record who its examples were."""
    outcomes: Sequence[Outcome]
    transcripts: bool = False
    skipped: int = 0
    """Samples left out because the model does not have their label."""
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    rival: Evaluation | None = None
    detections: Sequence[Detections] = ()
    """For a model that finds hands itself."""
    robustness: Mapping[str, Sequence[Outcome]] = field(default_factory=dict)
    """The outcomes under each augmentation that was asked for."""

    @property
    def accuracy(self) -> float:
        """The share of samples that were right; of transcripts, wholly right. A hand not found counts as wrong."""
        return float(np.mean([outcome.right for outcome in self.outcomes]))

    @property
    def cer(self) -> float | None:
        """For transcripts, the character error rate. A space counts as a character."""
        return _cer(self.outcomes) if self.transcripts else None

    def summary(self) -> dict[str, Any]:
        """All the figures, as `evaluate --json` prints them."""
        outcomes = self.outcomes
        right, signers = [outcome.right for outcome in outcomes], [outcome.sample.signer for outcome in outcomes]
        interval, interval_method = accuracy_interval(right, signers)
        summary: dict[str, Any] = {
            "dataset": self.dataset,
            "subject": self.subject,
            "protocol": self.protocol,
            "signer_independent": self.signer_independent,
            "samples": len(outcomes),
            "skipped": self.skipped,
            "misses": sum(outcome.answer is None for outcome in outcomes),
            "accuracy": self.accuracy,
            "accuracy_interval": interval,
            "interval_method": interval_method,
        }
        if self.transcripts:
            summary |= {"cer": self.cer, "cer_without_spaces": _cer(outcomes, spaces=False)}
        else:
            summary |= self._by_class()
        summary |= self._by_signer()
        if any(each.truth for each in self.detections):
            summary["detection"] = coco_figures(self.detections)
        if self.robustness:
            summary["robustness"] = {
                name: replace(self, outcomes=each)._brief() for name, each in self.robustness.items()
            }
        if self.rival:
            p, test = paired_test(right, [outcome.right for outcome in self.rival.outcomes], signers)
            rival = {"subject": self.rival.subject, "accuracy": self.rival.accuracy, "cer": self.rival.cer}
            summary["against"] = rival | {"p_value": p, "test": test}
        return summary | {"notes": list(self.notes), "problems": list(self.problems)}

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that needs no other."""
        write_report(Path(path), self.summary(), self.outcomes)

    def _brief(self) -> dict[str, Any]:
        more = {"cer": self.cer} if self.transcripts else {"macro_f1": self._by_class()["macro_f1"]}
        return {"accuracy": self.accuracy, "misses": sum(each.answer is None for each in self.outcomes), **more}

    def _by_class(self) -> dict[str, Any]:
        expected = [outcome.expected for outcome in self.outcomes]
        labels = sorted(set(expected), key=natural_order)
        tallies = expected, (o.answer for o in self.outcomes), (o.expected for o in self.outcomes if o.right)
        counts, given, right = (np.array([tally[label] for label in labels]) for tally in map(Counter, tallies))
        figures = right / given.clip(min=1), right / counts, 2 * right / (counts + given)
        names = ("precision", "recall", "f1")
        return {
            **{f"macro_{name}": float(values.mean()) for name, values in zip(names, figures, strict=True)},
            "top_k": {k: float(np.mean([o.expected in o.ranked[:k] for o in self.outcomes])) for k in (1, 3, 5)},
            "classes": {
                label: {name: float(values[row]) for name, values in zip(names, figures, strict=True)}
                | {"samples": int(counts[row])}
                for row, label in enumerate(labels)
            },
        }

    def _by_signer(self) -> dict[str, Any]:
        groups: dict[str, list[Outcome]] = {}
        for outcome in self.outcomes:
            if outcome.sample.signer:
                groups.setdefault(outcome.sample.signer, []).append(outcome)
        signers: dict[str, dict[str, Any]] = {}
        for signer in sorted(groups, key=natural_order):
            right, total = sum(outcome.right for outcome in groups[signer]), len(groups[signer])
            signers[signer] = {"samples": total, "accuracy": right / total, "interval": wilson(right, total)}
            if self.transcripts:
                signers[signer]["cer"] = _cer(groups[signer])
        shares = [each["accuracy"] for each in signers.values()]
        spread = (
            {"min": min(shares), "max": max(shares), "sd": float(np.std(shares, ddof=1))} if len(shares) > 1 else None
        )
        return {"signers": signers, "signer_spread": spread}


def _cer(outcomes: Sequence[Outcome], spaces: bool = True) -> float:
    expected, answers = [o.expected for o in outcomes], [o.answer or "" for o in outcomes]
    if not spaces:
        expected, answers = ([text.replace(" ", "") for text in texts] for texts in (expected, answers))
    return float(jiwer.process_characters(expected, answers).cer)
