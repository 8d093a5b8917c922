"""The two-level leave-one-signer-out protocol of the `contour-dtw` paper."""

import numpy as np

from handspell.core import Floats, InputError
from handspell.datasets import Dataset, with_hands
from handspell.methods.contour_dtw import Classifier, Settings, sequences_of


def two_level(dataset: Dataset, settings: Settings) -> Floats:
    """One accuracy for each signer who gives the reference samples: the mean over the rest, each left out in turn.

    That signer is neither taught from nor scored, with or without the mapping, so that the two can be compared.
    """
    samples = with_hands(dataset, optics=settings.optics).samples
    signers, targets = (
        np.unique([getattr(s, key) for s in samples], return_inverse=True)[1] for key in ("signer", "label")
    )
    hands = [sample.sightings[0][1][0] if sample.sightings and sample.has_hand else None for sample in samples]
    cutouts = [
        hand.cutout if hand.rightness >= 0.5 else hand.cutout.mirrored() for hand in hands if hand and hand.cutout
    ]
    found = np.array([hand is not None for hand in hands])
    people, sizes, signers, targets = range(signers.max() + 1), np.bincount(signers), signers[found], targets[found]
    if len(people) < 3 or len(set(zip(signers, targets, strict=True))) < len(people) * (targets.max() + 1):
        raise InputError("the two-level protocol needs photos of every sign from each of three or more signers")
    sequences, means = sequences_of(cutouts, settings.radius, settings.directions), []
    for reference in people:
        own = [np.flatnonzero((signers == reference) & (targets == each)) for each in np.unique(targets)]
        picked = np.concatenate(
            [each[:: max(len(each) // settings.references, 1)][: settings.references] for each in own]
        )
        shares = []
        for tested in (each for each in people if each != reference):
            rest = (signers != reference) & (signers != tested)
            taught = Classifier.from_sequences(
                sequences[rest], targets[rest], sequences[picked], targets[picked], settings
            )
            answers = taught.score_sequences(sequences[signers == tested])[0].argmax(axis=1)
            shares.append((answers == targets[signers == tested]).sum() / sizes[tested])  # A hand not found is wrong.
        means.append(np.mean(shares))
    return np.array(means)
