"""The HTML report: one file, with no script and nothing fetched. Every label and name is escaped."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from html import escape
from pathlib import Path
from typing import Any

from handspell.core.files import replacing
from handspell.evaluation.headlines import headlines
from handspell.evaluation.outcomes import Outcome
from handspell.evaluation.pictures import picture_of
from handspell.media.folders import natural_order
from handspell.outputs.lettering import FONT

_MISTAKES = 24
_LARGEST_MATRIX = 150
_NO_HAND = "no hand"


def write_report(path: Path, summary: dict[str, Any], outcomes: Sequence[Outcome]) -> None:
    """Write the report of an evaluation."""
    title = escape(f"{summary['subject']} on {summary['dataset']}")
    facts = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in headlines(summary))
    parts = [f'<p class="note">{escape(note)}</p>' for note in summary["notes"]]
    parts += [f'<table class="facts">{facts}</table>', _mistakes(outcomes)]
    if "classes" in summary:
        parts.append(_matrix([(outcome.expected, outcome.answer) for outcome in outcomes], _NO_HAND))
        rows = [
            (label, each["samples"], *(f"{each[name]:.1%}" for name in ("precision", "recall", "f1")))
            for label, each in summary["classes"].items()
        ]
        parts.append(_table("By sign", ("Sign", "Samples", "Precision", "Recall", "F1"), rows))
    else:
        parts.append(_matrix([pair for outcome in outcomes for pair in _aligned(outcome)], "missed"))
    boxes = [
        (label, each["boxes"], *(f"{each[name]:.3f}" for name in ("ap50", "ap", "f1")))
        for label, each in summary.get("detection", {}).get("classes", {}).items()
    ]
    parts.append(_table("Boxes by sign", ("Sign", "Boxes", "AP at 0.5", "AP at 0.5:0.95", "F1"), boxes))
    by_signer = [
        (signer, each["samples"], f"{each['accuracy']:.1%}", "{:.1%} to {:.1%}".format(*each["interval"]))
        for signer, each in summary["signers"].items()
    ]
    parts.append(_table("By signer", ("Signer", "Samples", "Accuracy", "95% interval"), by_signer))
    parts.append(_table("Left out or unreadable", ("Problem",), [(problem,) for problem in summary["problems"]]))
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    if re.search("[ぁ-ー]", "".join(parts)):  # Not every machine has a Japanese font.
        font = b64encode(FONT.read_bytes()).decode()
        style += f"@font-face {{ font-family: Kana; src: url(data:font/ttf;base64,{font}) }}"
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    page = f'<!doctype html><html lang="en">{head}<style>{style}</style><h1>{title}</h1>{"".join(parts)}</html>'
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="backslashreplace")


def _table(heading: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(
        f"<tr><th>{escape(str(first))}</th>{''.join(f'<td>{escape(str(cell))}</td>' for cell in rest)}</tr>"
        for first, *rest in rows
    )
    head = "".join(f"<th>{column}</th>" for column in columns)
    return (
        f'<h2>{heading}</h2><table class="list"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        if body
        else ""
    )


def _matrix(pairs: list[tuple[str, str | None]], nothing: str) -> str:
    counts, totals = Counter(pairs), Counter(expected for expected, _ in pairs)
    labels = sorted(totals, key=natural_order)
    if len(labels) > _LARGEST_MATRIX:
        common = [(one, other or nothing, n) for (one, other), n in counts.most_common() if one != other][:100]
        return _table("Commonest confusions", ("Sign", "Read as", "Times"), common)
    answers = {answer for _, answer in pairs}
    columns = [*labels, *sorted(answers - {*labels, None}, key=natural_order), *(answers & {None})]

    def cell(expected: str, answer: str | None) -> str:
        count = counts[expected, answer]
        colour = "86 180 233" if expected == answer else "230 120 40"
        return (
            f'<td style="background:rgb({colour} / {0.2 + 0.8 * count / totals[expected]:.2f})">{count}</td>'
            if count
            else "<td></td>"
        )

    head = "".join(f"<th>{escape(column or nothing)}</th>" for column in columns)
    body = "".join(f"<tr><th>{escape(row)}</th>{''.join(cell(row, each) for each in columns)}</tr>" for row in labels)
    table = f'<div class="wide"><table class="matrix"><tr><td></td>{head}</tr>{body}</table></div>'
    return f"<h2>Confusion matrix</h2><p>Each row is a true sign, and each column what it was read as.</p>{table}"


def _mistakes(outcomes: Sequence[Outcome]) -> str:
    """The surest wrong answers, or the transcripts that came out least alike; one of each confusion before a second."""
    wrong = [outcome for outcome in outcomes if not outcome.right]
    wrong.sort(key=lambda each: (-each.score, SequenceMatcher(None, each.expected, each.answer or "").ratio()))
    shown: Counter[tuple[str, str | None]] = Counter()
    turns = []
    for outcome in wrong:
        turns.append(shown[outcome.expected, outcome.answer])
        shown[outcome.expected, outcome.answer] += 1
    figures = []
    for _, outcome in sorted(zip(turns, wrong, strict=True), key=lambda pair: pair[0])[:_MISTAKES]:
        answer = _NO_HAND if outcome.answer is None else outcome.answer or "nothing"
        caption = f"<b>{escape(outcome.expected)}</b> read as <b>{escape(answer)}</b>"
        sure = f" ({outcome.score:.0%})" if outcome.score else ""
        name = escape(
            "/".join(Path(outcome.sample.name).parts[-2:])
        )  # The report may be shared; the home folder is not.
        image = f'<img src="{picture_of(outcome.sample)}" alt="The hand in {name}">'
        figures.append(f"<figure>{image}<figcaption>{caption}{sure}<br><small>{name}</small></figcaption></figure>")
    return f'<h2>Worst mistakes</h2><div class="mistakes">{"".join(figures)}</div>' if figures else ""


def _aligned(outcome: Outcome) -> list[tuple[str, str | None]]:
    """Each letter of a transcript, with the letter that was read in its place, if any was."""
    expected, answer = outcome.expected.replace(" ", ""), (outcome.answer or "").replace(" ", "")
    pairs: list[tuple[str, str | None]] = []
    for _, start, end, answer_start, answer_end in SequenceMatcher(
        None, expected, answer, autojunk=False
    ).get_opcodes():
        read = answer[answer_start:answer_end]
        pairs += [
            (letter, read[index] if index < len(read) else None) for index, letter in enumerate(expected[start:end])
        ]
    return pairs
