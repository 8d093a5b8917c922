"""Dealing samples into folds: by signer, wherever that is known."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from handspell.core import HandspellError, InputError
from handspell.datasets import Sample

_FOLDS = 5
_ONE_OUT_UP_TO = 6  # Signers; beyond this they are left out in groups, to keep the time down.
BY_LABEL = "{} random folds, NOT signer-independent"


def assign_folds(samples: Sequence[Sample], folds: int | None, seed: int) -> tuple[list[int], str, tuple[str, ...]]:
    """Each sample's fold (-1 for none), the protocol's name, and what a reader must be told about it."""
    if folds is not None and folds < 2:
        raise HandspellError(f"folds must be 2 or more, not {folds}")
    signers = Counter(sample.signer for sample in samples if sample.signer)
    if len(signers) > 1:
        from sklearn.model_selection import GroupKFold  # Late, so that scoring a finished model does not wait for it.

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
    return [fold_of[sample.name] for sample in samples], BY_LABEL.format(count), (note,)


def sides(samples: Sequence[Sample], assigned: Sequence[int], fold: int) -> tuple[list[Sample], list[Sample]]:
    """The samples that one fold teaches from, and those that it scores."""
    # A sample of an unknown signer could be anyone's, so where signers are kept apart it is on neither side.
    training = [sample for sample, own in zip(samples, assigned, strict=True) if own not in (fold, -1)]
    return training, [sample for sample, own in zip(samples, assigned, strict=True) if own == fold]
