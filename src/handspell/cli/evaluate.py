"""`handspell evaluate`."""

import argparse
import json
from pathlib import Path

import handspell
from handspell.cli.arguments import add_decoder, add_training, check_output
from handspell.cli.terminal import printable, progress_bars, say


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
    add_training(parser)
    add_decoder(parser)


def run(arguments: argparse.Namespace) -> int:
    """Measure a model or a method on signers it never saw."""
    from handspell.evaluation.headlines import headlines

    if arguments.report:
        check_output(arguments.report, [arguments.dataset, arguments.model or ""])
    names = ("model", "method", "against", "labels", "also", "folds", "shots", "seed", "decoder")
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
