"""Measuring models and methods on signers they never saw."""

from handspell.evaluation.protocols import evaluate
from handspell.evaluation.results import Evaluation

__all__ = ["Evaluation", "evaluate"]
