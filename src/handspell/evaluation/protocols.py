"""`evaluate`: who is trained on and who is scored."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from sklearn.model_selection import GroupKFold

from handspell.core import HandspellError, InputError
from handspell.core.labels import clean_label, fold, matcher
from handspell.datasets import Dataset, Sample, load_dataset, with_hands
from handspell.evaluation.outcomes import Outcome, answer
from handspell.evaluation.results import Evaluation
from handspell.hands.sighting import Segmenter
from handspell.media.folders import is_photo
from handspell.methods.interface import METHODS
from handspell.methods.model import Model, load_model
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order
from handspell.spelling.options import DecoderName, Options
from handspell.teaching.sources import Material
from handspell.teaching.teacher import Stages, check_settings, teach

_FOLDS = 5
_ONE_OUT_UP_TO = 6  # Signers; beyond this they are left out in groups, to keep the time down.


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
    progress: Stages | None = None,
) -> Evaluation:
    """Score a finished `model`, or cross-validate a `method` by signer. docs/evaluation.md explains the rest."""
    if (model is None) == (method is None):
        raise HandspellError("name either a model or a method to evaluate")
    if model is not None and (also or folds or shots or settings):
        raise HandspellError("folds, shots, settings and further sources apply to a method, not to a finished model")
    report = progress or (lambda stage, share: None)
    data = _only(dataset if isinstance(dataset, Dataset) else load_dataset(dataset), labels)

    def find_hands(part: Dataset, segmenter: Segmenter | None) -> Dataset:
        return with_hands(part, lambda share: report("Finding hands", share), segmenter)

    def measure(subject: Model | str | os.PathLike[str], is_method: bool, own: Mapping[str, object]) -> Evaluation:
        if not is_method:
            return _score_model(subject, data, find_hands, decoder)
        segmenter = getattr(check_settings(str(subject), own), "segmenter", None)

        def fit(training: list[Sample]) -> Model:
            part = Dataset(data.name, training)
            return teach(*also, part, method=str(subject), shots=shots, seed=seed, settings=own).model

        return _cross_validate(str(subject), find_hands(data, segmenter), fit, folds, seed, report)

    result = measure(method or model or "", method is not None, settings or {})
    if against is None:
        return result
    rival = measure(against, isinstance(against, str) and against in METHODS, {})
    if [each.sample.name for each in rival.outcomes] != [each.sample.name for each in result.outcomes]:
        raise HandspellError("the two do not know the same labels; name the ones to compare them on")
    return replace(result, rival=rival, notes=tuple(dict.fromkeys(result.notes + rival.notes)))


def _only(dataset: Dataset, labels: Collection[str] | None) -> Dataset:
    if labels is None:
        return dataset
    wanted = {fold(clean_label(label)) for label in labels}
    if absent := wanted - {fold(sample.label) for sample in dataset.samples}:
        raise InputError(f"{dataset.name} has no samples of {', '.join(sorted(absent))}")
    return replace(dataset, samples=[sample for sample in dataset.samples if fold(sample.label) in wanted])


def _score_model(
    subject: Model | str | os.PathLike[str],
    dataset: Dataset,
    find_hands: Callable[[Dataset, Segmenter | None], Dataset],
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
    scored = find_hands(
        replace(dataset, samples=[sample for sample in dataset.samples if sample not in left_out]), model.segmenter
    )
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
        answer(model, scored.samples, Options(isolated=not transcripts, decoder=decoder)),
        transcripts,
        len(left_out),
        tuple(notes),
        tuple(scored.problems),
    )


def _is_clip(sample: Sample) -> bool:
    return not is_photo(sample.path) if sample.path else len(sample.sightings or ()) > 1


def _cross_validate(
    method: str, dataset: Dataset, fit: Callable[[list[Sample]], Model], folds: int | None, seed: int, report: Stages
) -> Evaluation:
    samples = dataset.samples
    assigned, protocol, notes = _assign_folds(samples, folds, seed)

    def run(number: int) -> list[Outcome]:
        # A sample of an unknown signer could be anyone's, so where signers are kept apart it is on neither side.
        training = [sample for sample, own in zip(samples, assigned, strict=True) if own not in (number, -1)]
        testing = [sample for sample, own in zip(samples, assigned, strict=True) if own == number]
        return answer(fit(training), testing, Options(isolated=True))

    count = max(assigned) + 1
    outcomes: dict[Sample, Outcome] = {}
    report("Teaching and scoring folds", 0)
    for done, result in enumerate(in_order(run, range(count), min(cores(), count), spare=0), start=1):
        if isinstance(result, InputError):
            raise result
        outcomes |= {outcome.sample: outcome for outcome in result}
        report("Teaching and scoring folds", done / count)
    ordered = [outcomes[sample] for sample in samples if sample in outcomes]
    independent = protocol != _BY_LABEL.format(count)
    return Evaluation(
        dataset.name, method, protocol, independent, ordered, notes=notes, problems=tuple(dataset.problems)
    )


_BY_LABEL = "{} random folds, NOT signer-independent"


def _assign_folds(samples: Sequence[Sample], folds: int | None, seed: int) -> tuple[list[int], str, tuple[str, ...]]:
    """Each sample's fold (-1 for none), the protocol's name, and what a reader must be told about it."""
    if folds is not None and folds < 2:
        raise HandspellError(f"folds must be 2 or more, not {folds}")
    signers = Counter(sample.signer for sample in samples if sample.signer)
    if len(signers) > 1:
        count = min(folds or (len(signers) if len(signers) <= _ONE_OUT_UP_TO else _FOLDS), len(signers))
        groups = [sample.signer for sample in samples if sample.signer]
        splits = GroupKFold(count).split(groups, groups=groups)
        fold_of = {groups[index]: number for number, (_, tested) in enumerate(splits) for index in tested}
        protocol = "leave one signer out" if count == len(signers) else f"{count} folds grouped by signer"
        unsigned = len(samples) - len(groups)
        notes = (f"{unsigned} samples have no signer id, and were neither taught from nor scored.",) if unsigned else ()
        return [fold_of.get(sample.signer, -1) for sample in samples], f"{protocol} ({len(signers)} signers)", notes
    # Each label's files are dealt round the folds. The boxes of one photo stay together.
    files = {sample.name: sample.label for sample in samples}
    if len(files) < 2:
        raise InputError("cross-validation needs two or more files")
    names = sorted(np.random.default_rng(seed).permutation(list(files)).tolist(), key=files.__getitem__)
    count = min(folds or _FOLDS, len(names))
    fold_of = {name: index % count for index, name in enumerate(names)}
    cause = "only one signer" if signers else "no signer ids"
    note = f"The data has {cause}, so the same people may be on both sides of a split. New signers will do worse."
    return [fold_of[sample.name] for sample in samples], _BY_LABEL.format(count), (note,)
