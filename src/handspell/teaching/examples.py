"""From a sample's sightings to the one track that shows its sign."""

from collections import defaultdict
from collections.abc import Sequence

from handspell.core import Hand, Sighting, Track
from handspell.hands.roles import Roles, partner_of, prominence


def signing_track(sightings: Sequence[Sighting]) -> Track:
    """The evenly timed track of the hand that signs for longest, with the other hand wherever that could take part."""
    roles = Roles()
    seen: dict[int, list[tuple[float, Hand, Hand | None]]] = defaultdict(list)
    signing: dict[int, float] = defaultdict(float)
    for time, hands in sightings:
        for hand in hands:
            seen[hand.id].append((time, hand, partner_of(hand, hands)))
        if hands:
            # Hands that only hang still have to show the sign, if they are all there is.
            chosen = roles.spelling(time, hands)
            signing[(chosen or hands[int(prominence(hands).argmax())]).id] += 1 if chosen else 0.1
    return Track.of(*zip(*seen[max(signing, key=signing.__getitem__)], strict=True)).evenly()
