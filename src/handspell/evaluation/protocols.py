"""`evaluate`: who is trained on and who is scored."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from handspell.core import HandspellError, InputError
from handspell.core.labels import clean_label, fold, matcher
from handspell.datasets import Dataset, Sample, load_dataset, with_hands
from handspell.evaluation.folds import BY_LABEL, assign_folds, sides
from handspell.evaluation.results import Evaluation
from handspell.evaluation.robustness import CONDITIONS
from handspell.evaluation.scores import Scores, score
from handspell.media.folders import is_photo
from handspell.methods.interface import DETECTORS, METHODS
from handspell.methods.model import Model, load_model
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order
from handspell.spelling.options import DecoderName, Options
from handspell.teaching import teach
from handspell.teaching.results import Stages
from handspell.teaching.settings import check_settings, optics_for, trains_network
from handspell.teaching.sources import Material


def evaluate(
    dataset: str | os.PathLike[str] | Dataset,
    *,
    model: Model | str | os.PathLike[str] | None = None,
    method: str | None = None,
    against: Model | str | os.PathLike[str] | None = None,
    labels: Collection[str] | None = None,
    also: Sequence[Material] = (),
    folds: int | None = None,
    shots: int | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    decoder: DecoderName = Options.decoder,
    robustness: bool | Collection[str] = False,
    progress: Stages | None = None,
) -> Evaluation:
    """Score a finished `model`, or cross-validate a `method` by signer. docs/evaluation.md explains the rest."""
    if (model is None) == (method is None):
        raise HandspellError("name either a model or a method to evaluate")
    if model is not None and (also or folds or shots or settings):
        raise HandspellError("folds, shots, settings and further sources apply to a method, not to a finished model")
    report = progress or (lambda stage, share: None)
    data = only_labels(dataset if isinstance(dataset, Dataset) else load_dataset(dataset), labels)

    conditions = CONDITIONS if robustness is True else tuple(robustness or ())
    if unknown := set(conditions) - set(CONDITIONS):
        raise HandspellError(f"there is no augmentation {min(unknown)!r}; choose from {', '.join(CONDITIONS)}")

    def scored(finished: Model, part: Dataset, options: Options) -> Scores:
        return score(finished, part, options, conditions, seed, report)

    def measure(subject: Model | str | os.PathLike[str], is_method: bool, own: Mapping[str, object]) -> Evaluation:
        if not is_method:
            return _score_model(subject, data, scored, decoder)
        name, chosen = str(subject), check_settings(str(subject), own, seed)
        # Networks keep every core busy by themselves, and take long enough for each to show its own progress.
        alone = trains_network(chosen) or name == "ensemble"

        def run(training: Dataset, testing: Dataset) -> Scores:
            shown = report if alone else None
            taught = teach(*also, training, method=name, shots=shots, seed=seed, settings=own, progress=shown)
            return scored(taught.model, testing, Options(isolated=True))

        seen = data if name in DETECTORS else with_hands(data, partial(report, "Finding hands"), optics_for(chosen))
        return _cross_validate(name, seen, run, folds, seed, 1 if alone else cores(), report)

    result = measure(method or model or "", method is not None, settings or {})
    if against is None:
        return result
    rival = measure(against, isinstance(against, str) and against in METHODS, {})
    if [each.sample.name for each in rival.outcomes] != [each.sample.name for each in result.outcomes]:
        raise HandspellError("the two do not know the same labels; name the ones to compare them on")
    return replace(result, rival=rival, notes=tuple(dict.fromkeys(result.notes + rival.notes)))


def only_labels(dataset: Dataset, labels: Collection[str] | None) -> Dataset:
    """The samples that have some labels; for None, all."""
    if labels is None:
        return dataset
    wanted = {fold(clean_label(label)) for label in labels}
    if absent := wanted - {fold(sample.label) for sample in dataset.samples}:
        raise InputError(f"{dataset.name} has no samples of {', '.join(sorted(absent))}")
    return replace(dataset, samples=[sample for sample in dataset.samples if fold(sample.label) in wanted])


def _score_model(
    subject: Model | str | os.PathLike[str],
    dataset: Dataset,
    scored: Callable[[Model, Dataset, Options], Scores],
    decoder: DecoderName,
) -> Evaluation:
    model = subject if isinstance(subject, Model) else load_model(subject)
    meant, known = matcher(model.labels), set(model.labels)
    unknown = [sample for sample in dataset.samples if meant(sample.label) not in known]
    letters = set(fold("".join(known))) | {" "}
    spelled = [
        s for s in unknown if _is_clip(s) and len(s.label) > 1 and (" " in s.label or set(fold(s.label)) <= letters)
    ]
    transcripts = len(spelled) > len(unknown) / 2 and (model.manifest.kind == "letters" or " " in spelled[0].label)
    left_out = set() if transcripts else set(unknown)
    if len(left_out) == len(dataset.samples):
        raise InputError(f"the model has none of {dataset.name}'s labels, such as {dataset.samples[0].label!r}")
    part = replace(dataset, samples=[sample for sample in dataset.samples if sample not in left_out])
    scores = scored(model, part, Options(isolated=not transcripts, decoder=decoder))
    notes = []
    if left_out:
        names = ", ".join(sorted({sample.label for sample in left_out}))
        notes.append(f"{len(left_out)} samples were skipped because the model does not have their labels: {names}.")
    recorded = [source.name for source in model.manifest.sources if source.examples]
    if dataset.name in recorded:
        notes.append(f"The model was taught from a dataset named {dataset.name}, so this says nothing of new signers.")
    return Evaluation(
        dataset.name,
        model.manifest.name if isinstance(subject, Model) else os.fspath(subject),
        "a finished model on every sample" + (f"; it was taught from {', '.join(recorded)}" if recorded else ""),
        False if dataset.name in recorded else None if recorded else True,
        scores.outcomes,
        transcripts,
        len(left_out),
        tuple(notes),
        tuple(scores.problems),
        detections=scores.detections,
        robustness=scores.robustness,
    )


def _is_clip(sample: Sample) -> bool:
    return not is_photo(sample.path) if sample.path else len(sample.sightings or ()) > 1


def _cross_validate(
    method: str,
    dataset: Dataset,
    run: Callable[[Dataset, Dataset], Scores],
    folds: int | None,
    seed: int,
    workers: int,
    report: Stages,
) -> Evaluation:
    assigned, protocol, notes = assign_folds(dataset.samples, folds, seed)

    def run_fold(number: int) -> Scores:
        training, testing = sides(dataset.samples, assigned, number)
        return run(replace(dataset, samples=training), replace(dataset, samples=testing, backgrounds=[]))

    count, scores = max(assigned) + 1, Scores()
    report("Teaching and scoring folds", 0)
    for done, result in enumerate(in_order(run_fold, range(count), min(workers, count), spare=0), start=1):
        if isinstance(result, InputError):
            raise result
        scores += result
        report("Teaching and scoring folds", done / count)
    by_fold = np.argsort([own for own in assigned if own != -1], kind="stable")
    return Evaluation(
        dataset.name,
        method,
        protocol,
        protocol != BY_LABEL.format(count),
        [scores.outcomes[place] for place in np.argsort(by_fold)],
        notes=notes,
        problems=tuple(scores.problems),
        detections=scores.detections,
        robustness=scores.robustness,
    )
