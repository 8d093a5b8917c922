"""`handspell evaluate`."""

import argparse
import json
from pathlib import Path

import handspell
from handspell.cli.arguments import add_decoder, add_training, check_output
from handspell.cli.terminal import UsageError, printable, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="labelled photos, clips or landmarks")
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("-m", "--model", help="score this finished model")
    subject.add_argument("--method", metavar="NAME", help="cross-validate this method by signer")
    add("--json", action="store_true", help="print every figure as JSON")
    add("--report", type=Path, metavar="OUT.html", help="a report to write")
    add("--against", metavar="NAME", help="a second method or model, to test the difference from")
    add("--labels", type=lambda text: text.split(","), metavar="A,B,...", help="use only these labels")
    add("--also", action="append", default=[], metavar="SOURCE", help="teach every fold from this too")
    add("--folds", type=int, metavar="N", help="how many folds")
    add(
        "--robustness",
        nargs="?",
        const=True,
        default=False,
        type=lambda text: text.split(","),
        metavar="A,B,...",
        help="score again under each augmentation, or under these",
    )
    add_training(parser)
    add_decoder(parser)


def run(arguments: argparse.Namespace) -> int:
    """Measure a model or a method on signers it never saw."""
    from handspell.evaluation.headlines import headlines
    from handspell.runtime.model_file import kind_of

    if "segmenter" in (arguments.method, arguments.model and kind_of(Path(arguments.model))):
        return _evaluate_segmenter(arguments)
    if arguments.report:
        check_output(arguments.report, [arguments.dataset, arguments.model or ""])
    names = ("model", "method", "against", "labels", "also", "folds", "shots", "seed", "decoder", "robustness")
    with progress_bars() as show:
        options = {name: getattr(arguments, name) for name in names}
        result = handspell.evaluate(arguments.dataset, settings=dict(arguments.set), progress=show, **options)
    for problem in result.problems:
        say(problem)
    summary = result.summary()
    if arguments.json:
        print(json.dumps(summary, ensure_ascii=False))
    else:
        print(printable(f"{result.subject} on {result.dataset}"))
        for name, value in headlines(summary):
            print(printable(f"  {name:<28} {value}"))
    for note in result.notes:
        (say if arguments.json else print)(printable(note))
    if arguments.report:
        result.save_report(arguments.report)
    return int(bool(result.problems))


def _evaluate_segmenter(arguments: argparse.Namespace) -> int:
    if any(getattr(arguments, name) for name in ("report", "against", "labels", "shots", "robustness")):
        raise UsageError("--report, --against, --labels, --shots and --robustness do not apply to a segmenter")
    options = {name: getattr(arguments, name) for name in ("model", "also", "folds", "seed")}
    with progress_bars() as show:
        result = handspell.evaluate_segmenter(arguments.dataset, settings=dict(arguments.set), progress=show, **options)
    for line in (*result.problems, *result.notes):
        say(line)
    brief = f"Dice {result.dice:.4f} on {len(result.scores):,} photos of {result.dataset}: {result.protocol}"
    print(json.dumps(result.summary(), ensure_ascii=False) if arguments.json else printable(brief))
    return int(bool(result.problems))
