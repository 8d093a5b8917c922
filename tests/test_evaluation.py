import json
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from scipy.stats import binomtest

import handspell
from handspell.datasets import Dataset, Sample, with_hands
from handspell.evaluation import Evaluation, protocols, scores
from handspell.evaluation.outcomes import Outcome
from handspell.evaluation.statistics import accuracy_interval, paired_test, wilson


@pytest.fixture(scope="module")
def postures(data):
    samples = handspell.load_dataset(data / "nus2").samples
    return with_hands(Dataset("nus2", [s for s in samples if s.label in "abc" and s.signer < "s08"]))


def outcomes(*pairs):
    return [Outcome(Sample(f"{n}.jpg", label, "ann"), label, ranked) for n, (label, ranked) in enumerate(pairs)]


def test_no_signer_is_on_both_sides(postures, monkeypatch):
    taught, sides = {}, []

    def teach(part, **options):
        teaching = handspell.teach(part, **options)
        taught[teaching.model] = {sample.signer for sample in part.samples}
        return teaching

    def answer(model, samples, options, answer=scores.answer):
        sides.append((taught[model], {sample.signer for sample in samples}))
        return answer(model, samples, options)

    monkeypatch.setattr(protocols, "teach", teach)
    monkeypatch.setattr(scores, "answer", answer)
    result = handspell.evaluate(postures, method="linear")
    assert len(sides) == 5
    assert all(len(training | testing) == 8 and not training & testing for training, testing in sides)
    assert (result.signer_independent, len(result.outcomes)) == (True, len(postures.samples))


def test_data_without_signers_is_said_not_to_be_independent(postures):
    result = handspell.evaluate(Dataset("anon", [replace(s, signer="") for s in postures.samples]), method="linear")
    assert result.signer_independent is False
    assert "no signer ids" in result.notes[0]


def test_figures_count_a_miss_as_wrong():
    answers = outcomes(("a", ("a", "b")), ("a", ("b", "a")), ("b", ("b", "a")), ("b", ()))
    summary = Evaluation("d", "m", "p", True, answers).summary()
    assert (summary["accuracy"], summary["misses"], summary["top_k"][3]) == (0.5, 1, 0.75)
    assert (summary["macro_precision"], summary["macro_recall"]) == (0.75, 0.5)
    assert summary["macro_f1"] == pytest.approx((2 / 3 + 1 / 2) / 2)


def test_character_error_rate_counts_every_edit():
    answers = outcomes(("cat", ("cut",)), ("dog", ("d og",)), ("bird", ()))
    assert Evaluation("d", "m", "p", True, answers, transcripts=True).cer == pytest.approx(6 / 10)


def test_signers_not_samples_are_the_unit():
    signers = [str(n // 50) for n in range(500)]
    one_signer_fails = [signer != "0" for signer in signers]
    assert paired_test([True] * 500, one_signer_fails, signers)[0] == 1
    assert paired_test([True] * 500, [n % 10 > 0 for n in range(500)], signers)[0] < 0.01
    assert accuracy_interval(one_signer_fails, signers)[0][0] < 0.8


def test_transcripts_through_the_command_line(cli, data, tmp_path):
    rows = [f"{data / 'asl-spelling' / word}.mp4,{label}\n" for word, label in (("BE", "be"), ("HE", "hex"))]
    (tmp_path / "labels.csv").write_text("file,label\n" + "".join(rows))
    summary = json.loads(cli("evaluate", tmp_path, "-m", "asl", "--json").stdout)
    assert (summary["accuracy"], summary["cer"]) == (0.5, 0.2)


def test_the_report_stands_alone_and_keeps_labels_as_text(postures, tmp_path):
    label = "<script>alert(1)</script>"
    samples = [replace(s, label=label if n % 7 == 0 else s.label) for n, s in enumerate(postures.samples)]
    result = handspell.evaluate(Dataset("<i>", samples), method="linear", against="linear")
    result.save_report(tmp_path / "report.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert label in texts
    assert "Confusion matrix" in texts
    assert not {"script", "i", "link"} & {tag for tag, _ in tags}
    assert {attributes["src"][:15] for tag, attributes in tags if tag == "img"} == {"data:image/jpeg"}


@pytest.mark.parametrize(("right", "total"), [(0, 7), (3, 10), (19, 21), (500, 500)])
def test_wilsons_interval_is_scipys(right, total):
    assert wilson(right, total) == pytest.approx(
        tuple(binomtest(right, total).proportion_ci(method="wilson")), abs=1e-9
    )
