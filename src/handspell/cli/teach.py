"""`handspell teach`."""

import argparse
from pathlib import Path

import handspell
from handspell.cli.arguments import add_training, check_output
from handspell.cli.terminal import UsageError, printable, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="bundled names, description files or datasets")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument(
        "--method",
        default="landmarks",
        metavar="NAME",
        help="landmarks (the default), linear, contour-dtw, wedges or template",
    )
    parser.add_argument("--dictionary", metavar="FILE", help="teach element models for lookup, from clips of its words")
    add_training(parser)


def run(arguments: argparse.Namespace) -> int:
    """Make a model from descriptions, examples or both."""
    check_output(arguments.output, [*arguments.sources, arguments.dictionary or ""])
    if arguments.dictionary:
        return _teach_elements(arguments)
    with progress_bars() as show:
        taught = handspell.teach(
            *arguments.sources,
            method=arguments.method,
            shots=arguments.shots,
            seed=arguments.seed,
            settings=dict(arguments.set),
            progress=show,
        )
    taught.model.save(arguments.output)
    for problem in taught.problems:
        say(problem)
    for name in taught.without_hand:
        say(f"{name}: no hand found")
    for one, other in taught.lookalikes:
        say(f"{one!r} and {other!r} are hard to tell apart")
    signs = taught.model.manifest.signs
    kinds = {"moving": [s for s in signs if s.movement is not None], "two-handed": [s for s in signs if s.hands == 2]}
    details = "".join(f"; {kind}: {', '.join(sign.label for sign in each)}" for kind, each in kinds.items() if each)
    print(printable(f"{arguments.output}: {len(signs)} sign{'s' * (len(signs) != 1)}{details}"))
    return int(bool(taught.problems))


def _teach_elements(arguments: argparse.Namespace) -> int:
    if arguments.shots or arguments.set or arguments.method != "landmarks":
        raise UsageError("--method, --shots and --set do not apply to element models")
    dictionary, recordings, problems = handspell.load_dictionary(arguments.dictionary), [], []
    with progress_bars() as show:
        for source in arguments.sources:
            read, unreadable = handspell.read_recordings(source, lambda share: show("Finding hands", share))
            recordings += [each for each in read if dictionary.rows_of(each[0])]
            absent = dict.fromkeys(word for word, _ in read if not dictionary.rows_of(word))
            problems += [*unreadable, *(f"{word!r} was left out: the dictionary has no such word" for word in absent)]
        for problem in problems:
            say(problem)
        elements = handspell.teach_elements(
            dictionary, recordings, arguments.seed, lambda share: show("Learning", share)
        )
    elements.save(arguments.output)
    print(printable(f"{arguments.output}: element models from {len(recordings):,} recordings"))
    return int(bool(problems))
