"""Descriptions said back in words."""

from handspell.notation.description import DIRECTIONS, Form, Vector
from handspell.notation.values import cosine


def direction_words(vector: Vector, mirrored: bool = False) -> str:
    """A unit vector as the notation would have it, such as "down-left"; `mirrored` for a left hand."""
    vector = (-vector[0] if mirrored else vector[0], vector[1], vector[2])
    nearest = sorted(DIRECTIONS, key=lambda word: -cosine(DIRECTIONS[word], vector))
    return "-".join(word for word in nearest[:2] if cosine(DIRECTIONS[word], vector) > 0.4)


def movement_words(form: Form, mirrored: bool = False) -> str:
    """How a sign moves, in short; empty for a still one."""
    words: list[str] = []
    before = form.start
    for step in form.steps:
        if step.go:
            words.append(direction_words(step.go[0][0], mirrored))
        elif any(step.turn):
            words.append(next(name for name, angle in zip(("nod", "twist", "wave"), step.turn, strict=True) if angle))
        else:
            words.append("turn" if (step.posture.palm, step.posture.points) != (before.palm, before.points) else "flex")
        before = step.posture
    words = [word for word, last in zip(words, ["", *words], strict=False) if word != last]
    return "circles" if len(words) > 4 and set(words[4:]) <= set(words[:4]) else ", ".join(words)
