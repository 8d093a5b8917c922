"""The figures of the 3D hand in docs/results.md: `python benchmarks/rendering.py [PART]...`. All are synthetic."""

import os
import tempfile
from pathlib import Path

import jiwer
import numpy as np
from common import HANDSPELL, measure, row, run_parts

import handspell
from handspell.notation import find_description

WORDS = int(os.environ.get("WORDS", 50))


def speed() -> None:
    """`handspell synth`, whole process, written to disk"""
    with tempfile.TemporaryDirectory() as folder:
        measure(*HANDSPELL, "synth", "asl", "-o", f"{folder}/first", "--count", 1)  # Compiles the inner loops.
        for count in (1000, 10_000):
            seconds = measure(*HANDSPELL, "synth", "asl", "-o", f"{folder}/{count}", "--count", count)[0]
            row(f"{count:,} stills at 128 px", f"{count / seconds:.0f} a second")
        seconds = measure(*HANDSPELL, "spell", "hello", "-o", f"{folder}/hello.mp4")[0]
        row("`spell hello`", f"{seconds:.1f} s")


def cycles() -> None:
    """the same with Blender, its start included"""
    with tempfile.TemporaryDirectory() as folder:
        seconds = measure(*HANDSPELL, "synth", "asl", "-o", folder, "--count", 24, "--renderer", "cycles")[0]
        row("24 stills at 224 px", f"{seconds / 24:.2f} s each")


def tones() -> None:
    """480 ASL stills at 128 px in each skin tone (hand found, letter right)"""
    for tone in np.linspace(0, 1, 6):
        with tempfile.TemporaryDirectory() as folder:
            handspell.synthesise("asl", folder, 480, tone=tone, seed=7)
            summary = handspell.evaluate(folder, model="asl").summary()
        row(f"{tone:.1f}", f"{1 - summary['misses'] / summary['samples']:.1%}", f"{summary['accuracy']:.1%}")


def round_trip() -> None:
    """random words of three to six signs, spelled and then read (errors per sign)"""
    for name in handspell.bundled_names():
        description, rng = find_description(name), np.random.default_rng(7)
        words = [rng.choice(list(description.signs), rng.integers(3, 7)).tolist() for _ in range(WORDS)]
        texts = [(" " if description.kind == "words" else "").join(word) for word in words]
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(texts):
                handspell.spell(text, description, Path(folder, f"{number}.mp4"))
            read = [reading.text for reading in handspell.Reader(name).read_all(folder)]
        row(f"`{name}`", f"{(jiwer.wer if description.kind == 'words' else jiwer.cer)(texts, read):.1%}")


if __name__ == "__main__":
    run_parts(speed, cycles, tones, round_trip)
