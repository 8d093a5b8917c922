"""`tune`: Optuna proposes settings, `evaluate` scores them, and the best are taught from everything."""

import itertools
import json
import logging
import math
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handspell.core import HandspellError, InputError, ModelError
from handspell.datasets import Dataset, load_dataset, with_hands
from handspell.evaluation.folds import assign_folds
from handspell.evaluation.protocols import evaluate, only_labels
from handspell.media.folders import files_in
from handspell.methods.interface import DETECTORS
from handspell.runtime.cluster import spread
from handspell.runtime.engine import cores
from handspell.runtime.extras import require
from handspell.runtime.journal import Journal, stamp
from handspell.teaching import Teaching, teach
from handspell.teaching.results import Stages
from handspell.teaching.settings import check_settings, optics_for, trains_network
from handspell.teaching.sources import Material

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

    from handspell.tuning.spaces import Space

MOST_TRIALS = 10_000
_USUAL_TRIALS = 16
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """One choice of settings. One that could not be taught has no score, and a `failure` instead."""

    settings: dict[str, Any]
    score: float | None
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Tuning:
    """The trials, best first, and the model that the best one's settings give on the whole dataset."""

    trials: list[Trial]
    measure: str
    """What the scores are: "accuracy", or for a detector "ap"."""
    protocol: str
    notes: tuple[str, ...]
    teaching: Teaching


@dataclass(frozen=True, eq=False)
class _Judge:
    """Scores one choice of settings, here or on a worker."""

    dataset: Dataset
    method: str
    fixed: dict[str, object]
    also: Sequence[Material]
    folds: int
    seed: int

    def __call__(self, tried: dict[str, Any]) -> Trial:
        options: dict[str, Any] = {"method": self.method, "also": self.also, "folds": self.folds, "seed": self.seed}
        try:
            result = evaluate(self.dataset, settings=self.fixed | tried, **options)
        except ModelError as error:
            return Trial(tried, None, str(error).partition(f". The {self.method} method has")[0])
        return Trial(tried, result.summary()["detection"]["ap"] if self.method in DETECTORS else result.accuracy)


def tune(
    dataset: str | os.PathLike[str] | Dataset,
    method: str,
    space: "Space | None" = None,
    *,
    trials: int | None = None,
    settings: Mapping[str, object] | None = None,
    labels: Collection[str] | None = None,
    also: Sequence[Material] = (),
    folds: int = 3,
    seed: int = 0,
    cluster: str | None = None,
    progress: Stages | None = None,
) -> Tuning:
    """Try every combination of a `space` or, with `trials` or a range, sample it. The same call resumes."""
    require("train", "Tuning")
    from handspell.tuning.spaces import USUAL, distributions

    report, fixed = progress or (lambda stage, share: None), dict(settings or {})
    chosen = check_settings(method, fixed, seed)
    searched = distributions(method, space or {key: each for key, each in USUAL[method].items() if key not in fixed})
    if unknown := [key for key in searched if key not in type(chosen).model_fields and "." not in key]:
        check_settings(method, fixed | {unknown[0]: ""})
    if both := searched.keys() & fixed.keys():
        raise HandspellError(f"{min(both)} cannot be both set and tried")
    choices = [getattr(each, "choices", None) for each in searched.values()]
    grid = None if trials is not None or None in choices else [each or () for each in choices]
    total = math.prod(map(len, grid)) if grid is not None else _USUAL_TRIALS if trials is None else trials
    if not 1 <= total <= MOST_TRIALS:
        raise HandspellError(f"there must be from 1 to {MOST_TRIALS:,} trials, not {total:,}")

    data = only_labels(dataset if isinstance(dataset, Dataset) else load_dataset(dataset), labels)
    _, protocol, notes = assign_folds(data.samples, folds, seed)
    journal = Journal("tune", method, fixed, folds, seed, _contents(dataset, data), [_contents(each) for each in also])
    if journal.earlier:
        _log.warning("Resuming after %d finished trials", len(journal.earlier))
    if not cluster and method not in DETECTORS:  # Once here, and not once for each trial.
        data = with_hands(data, lambda share: report("Finding hands", share), optics_for(chosen))
    judge = _Judge(data, method, fixed, also, folds, seed)
    # Each trial's folds already run side by side, and a network keeps every core busy by itself.
    workers = 1 if trains_network(chosen) or method == "ensemble" else max(cores() // folds, 1)
    done = {key: Trial(**each) for key, each in journal.earlier.items()}
    finished: dict[str, Trial] = {}
    for proposed in _rounds(searched, grid, total, seed, done):
        new = {_key(each): each for each in proposed if _key(each) not in done}
        with closing(spread(judge, new.values(), workers, cluster if new else None)) as results:
            for key, trial in zip(new, results, strict=True):
                if isinstance(trial, InputError):
                    raise trial
                journal.add(key, vars(done.setdefault(key, trial)))
                report("Trying settings", min(len(done) / total, 1))
        finished |= {_key(each): done[_key(each)] for each in proposed}
    ranked = sorted(finished.values(), key=lambda trial: 1 if trial.score is None else -trial.score)
    if ranked[0].score is None:
        raise ModelError(f"no trial could be taught: {ranked[0].failure}")
    taught = teach(*also, data, method=method, seed=seed, settings=fixed | ranked[0].settings, progress=progress)
    journal.discard()
    return Tuning(ranked, "ap" if method in DETECTORS else "accuracy", protocol, notes, taught)


def _rounds(
    searched: "dict[str, BaseDistribution]", grid: list[Any] | None, total: int, seed: int, done: dict[str, Trial]
) -> Iterator[list[dict[str, Any]]]:
    """Settings to try side by side. Each round's must be in `done` before the next is drawn.

    The rounds do not depend on how many workers there are, so a cluster, a laptop and a resumed run try the same.
    """
    import optuna

    if grid is not None:
        yield [dict(zip(searched, values, strict=True)) for values in itertools.product(*grid)]
        return
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    size = max(4, total // 8)
    sampler = optuna.samplers.TPESampler(n_startup_trials=2 * size, seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for first in range(0, total, size):
        asked = [study.ask(searched) for _ in range(min(size, total - first))]
        yield [each.params for each in asked]
        for each in asked:
            study.tell(each, done[_key(each.params)].score or 0.0)


def _key(settings: dict[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True)


def _contents(source: Material, loaded: Dataset | None = None) -> object:
    """Something that changes when a source does."""
    if isinstance(source, str | os.PathLike):
        files = files_in(Path(source), None) if Path(source).is_dir() and not loaded else [Path(source)]
        return [stamp(each) for each in files if each.is_file()] or str(source), loaded and _contents(loaded)
    if isinstance(source, Dataset):
        return [(replace(each, sightings=None), each.path and stamp(each.path)) for each in source.samples]
    return source
