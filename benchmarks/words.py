"""The word figures of docs/results.md: `python benchmarks/words.py [--train DIR --test DIR] [--json]`.

Both folders are laid out like asl-words. Element models are taught from the first folder's other words, and its test
words give one example each. The second folder's test words are scored. Signers who are in both are left out of the
first, a group at a time, so that no signer is ever on both sides.
"""

import argparse
import csv
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from common import DATA, row, write_table

import handspell

_RATE = 25
_GROUPS = 4
_TITLES = {
    "pseudo_data": "Pseudo-data only",
    "pseudo_data_one_example": "Pseudo-data and one example",
    "dictionary": "Element models",
    "one_example": "Element models and one example",
    "starter": "`asl-starter` among its 57 words; pseudo-data only",
}


def load(folder: Path, most: int | None = None) -> list[dict]:
    """Each clip's row, with its signing, or None where it shows no hand."""
    with (folder / "clips.csv").open(encoding="utf-8") as file, np.load(folder / "clips.npz") as stored:
        clips, points, offsets = list(csv.DictReader(file))[:most], stored["points"], stored["offsets"]
    for clip, start, end in zip(clips, offsets, offsets[1:], strict=False):
        clip["asl_lex_entry"] = clip["asl_lex_entry"].strip()
        x, y, width, height = (float(clip[f"face_{key}"] or "nan") for key in "xywh")
        face = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        clip |= {"points": points[start:end], "face": face}
        try:
            clip["signing"] = handspell.Signing.of(np.arange(end - start) / _RATE, points[start:end], face)
        except handspell.InputError:
            clip["signing"] = None
    return clips


def groups_of(tested: list[dict], training: list[dict]) -> list[set[str]]:
    counts = Counter(clip["signer"] for clip in tested)
    if not counts.keys() & {clip["signer"] for clip in training}:
        return [set(counts)]
    groups: list[set[str]] = [set() for _ in range(_GROUPS)]
    for signer, _ in counts.most_common():
        min(groups, key=lambda group: sum(counts[each] for each in group)).add(signer)
    return [group for group in groups if group]


def measure(train: Path, test: Path) -> dict[str, float]:
    training = load(train)
    tested = [clip for clip in (training if test == train else load(test)) if clip["role"] == "test-word"]
    whole = handspell.load_dictionary(
        next(p for p in (train / "dictionary.csv", test / "dictionary.csv") if p.is_file())
    )
    words = {clip["asl_lex_entry"] for clip in training + tested if clip["role"] == "test-word"}
    vocabulary, ranks, rng = whole.only(words), defaultdict(list), np.random.default_rng(0)

    def score(name: str, lexicon: handspell.Lexicon, clips: list[dict], key: str = "asl_lex_entry") -> None:
        for clip in clips:
            found = [match.word for match in lexicon.lookup(clip["signing"]).matches] if clip["signing"] else []
            ranks[name].append(found.index(clip[key]) if clip[key] in found else 10)

    for group in groups_of(tested, training):
        usable = [clip for clip in rng.permutation(training) if clip["signer"] not in group and clip["signing"]]
        pairs = [(clip["asl_lex_entry"], clip["signing"]) for clip in usable]
        elements = handspell.teach_elements(whole, [pair for pair in pairs if pair[0] not in words])
        examples = list(dict(pair for pair in pairs if pair[0] in words).items())
        clips = [clip for clip in tested if clip["signer"] in group]
        score("dictionary", handspell.Lexicon(vocabulary, elements=elements), clips)
        score("one_example", handspell.Lexicon(vocabulary, elements=elements, examples=examples), clips)
        score("pseudo_data_one_example", handspell.Lexicon(vocabulary, examples=examples), clips)
    score("pseudo_data", handspell.Lexicon(vocabulary), tested)
    starter = handspell.Lexicon("asl-starter")
    score("starter", starter, [clip for clip in tested if starter.dictionary.rows_of(clip["word"])], "word")

    figures = {
        f"{name}_top{top}": float(np.mean(np.array(each) < top)) for name, each in ranks.items() for top in (1, 10)
    }
    lexicon, times = handspell.Lexicon(whole, elements=elements), []
    for clip in (clip for clip in tested[:50] if clip["signing"]):
        start = time.perf_counter()
        lexicon.lookup(clip["signing"])
        times.append(time.perf_counter() - start)
    counts = {"clips": len(tested), "starter_clips": len(ranks["starter"]), "entries_ranked": len(whole.entries)}
    return figures | counts | {"ranking_ms": 1000 * float(np.median(times))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=Path, default=DATA / "asl-words")
    parser.add_argument("--test", type=Path, default=DATA / "asl-words")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--write", action="store_true", help="put the rows into the results page")
    arguments = parser.parse_args()
    results = measure(arguments.train, arguments.test)
    if arguments.json:
        print(json.dumps(results))
    else:
        rows = [row(title, *(f"{results[f'{key}_top{top}']:.1%}" for top in (1, 10))) for key, title in _TITLES.items()]
        print(f"Ranking {results['entries_ranked']:,} entries: {results['ranking_ms']:.0f} ms")
        if arguments.write:
            write_table("words.py", rows)
