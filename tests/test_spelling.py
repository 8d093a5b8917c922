"""From landmarks to text. The signers here are synthetic."""

import jiwer
import numpy as np
import pytest
from helpers import STEADY, bundled, perform, read_points

import handspell
from handspell import Hand
from handspell.core.landmarks import mirror
from handspell.spelling.options import Options
from handspell.spelling.transcriber import Transcriber, transcribe
from handspell.synth.performance import Style


@pytest.mark.parametrize("decoder", ["viterbi", "stabiliser"])
@pytest.mark.parametrize(("model", "word"), [("asl", "BELL"), ("asl", "JIZ"), ("jsl", "かがやく"), ("jsl", "ぱはば")])
def test_held_doubled_and_moving_letters(model, word, decoder):
    assert read_points(model, perform(bundled(model), word), decoder=decoder).text == word


@pytest.mark.parametrize("style", [Style(0.35, 0.2, 0.35, 0.3), Style(2.5, 0.8, 0.9, 0.3)], ids=["quick", "slow"])
def test_speed_does_not_matter(style):
    assert read_points("asl", perform(bundled("asl"), "WOOLY", style=style)).text == "WOOLY"


@pytest.mark.parametrize("seed", range(4))
def test_side_scale_place_and_frame_rate_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    frames = perform(bundled("jsl"), "ざぶとん", seed, rate=60)
    scale, shift = 10 ** rng.uniform(-3, 1), rng.normal(0, 500, 3)
    plain = read_points("jsl", frames)
    moved = read_points("jsl", [(time + 1000, mirror(points) * scale + shift * scale) for time, points in frames], 0.0)
    assert plain.text == moved.text == read_points("jsl", frames[:: rng.integers(2, 6)]).text == "ざぶとん"
    assert [sign.score for sign in moved.signs] == pytest.approx([sign.score for sign in plain.signs], abs=1e-2)


def test_asking_for_the_text_does_not_change_it():
    model, frames = handspell.load_model("jsl"), perform(bundled("jsl"), "ぴくにっく")
    asked = Transcriber(model, Options())
    for time, points in frames:
        asked.see(time, [Hand(points, 1.0)])
        asked.so_far()
    signs = asked.finish("").signs
    assert [(s.label, s.start, s.end) for s in signs] == [
        (s.label, s.start, s.end) for s in read_points(model, frames).signs
    ]


def test_a_letter_shows_while_it_is_still_held():
    transcriber, texts = Transcriber(handspell.load_model("asl"), Options()), []
    frames = perform(bundled("asl"), "WOL", style=Style(0.8, 0.3, 0.5, 0))
    for time, points in frames:
        transcriber.see(time, [Hand(points, 1.0)])
        texts.append((time, transcriber.so_far()[0]))
    leaving = frames[-1][0] - 1.6 * 0.3
    assert next(time for time, text in texts if text == "WOL") < leaving


def test_the_resting_hand_spells_nothing():
    resting = perform(bundled("asl"), "B", 1, STEADY)
    still = resting[len(resting) // 2][1] * (-1, 1, 1) + (0, 450, 0)
    sightings = [(t, [Hand(still, 0.0, id=0), Hand(points, 1.0, id=1)]) for t, points in perform(bundled("asl"), "VOW")]
    assert transcribe(handspell.load_model("asl"), Options(), sightings).finish("").text == "VOW"


@pytest.mark.parametrize(
    "name", ["jsl", "asl", "asl-digits", "ukrainian", "csl", "csl-numbers", "csl-coded", "gestures"]
)
def test_every_bundled_model_reads_its_own_description(name):
    model, description = handspell.load_model(name), bundled(name)
    assert model.labels == tuple(description.signs)
    clips = [perform(description, [label], seed) for seed, label in enumerate(model.labels)]
    answers = [read_points(model, clip, isolated=True).text for clip in clips]
    assert jiwer.wer(list(model.labels), answers) <= 0.1, set(model.labels) - set(answers)
