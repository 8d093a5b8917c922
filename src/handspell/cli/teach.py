"""`handspell teach`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import handspell
from handspell.cli.arguments import add_training, check_output
from handspell.cli.terminal import UsageError, printable, progress_bars, say

if TYPE_CHECKING:
    from handspell.teaching import Teaching
    from handspell.teaching.pictures import Trained


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="bundled names, description files or datasets")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument(
        "--method",
        default="landmarks",
        metavar="NAME",
        help="landmarks (the default), linear, contour-dtw, wedges, template, resnet, quaternion-resnet, vgg19, "
        "resnet50, timm, retinanet-dsc, mobilenet3d or ensemble; or segmenter or cyclegan, which name no signs",
    )
    parser.add_argument("--curves", type=Path, metavar="OUT.svg|csv", help="write an image network's loss curves")
    parser.add_argument("--dictionary", metavar="FILE", help="teach element models for lookup, from clips of its words")
    add_training(parser)


def run(arguments: argparse.Namespace) -> int:
    """Make a model from descriptions, examples or both."""
    from handspell.training.curves import check_curves_name

    settings = [part.strip() for _, value in arguments.set for part in value.split(",") if len(part) < 256]
    check_output(arguments.output, [*arguments.sources, arguments.dictionary or "", *settings])
    if arguments.curves:
        check_curves_name(arguments.curves)
        check_output(arguments.curves, arguments.sources)
    if arguments.dictionary:
        return _teach_elements(arguments)
    if arguments.method in ("segmenter", "cyclegan"):
        return _teach_pictures(arguments)
    with progress_bars() as show:
        taught = handspell.teach(
            *arguments.sources,
            method=arguments.method,
            shots=arguments.shots,
            seed=arguments.seed,
            settings=dict(arguments.set),
            progress=show,
        )
    _save(taught, arguments)
    for name in taught.without_hand:
        say(f"{name}: no hand found")
    for one, other in taught.lookalikes:
        say(f"{one!r} and {other!r} are hard to tell apart")
    signs = taught.model.manifest.signs
    kinds = {"moving": [s for s in signs if s.movement is not None], "two-handed": [s for s in signs if s.hands == 2]}
    details = "".join(f"; {kind}: {', '.join(sign.label for sign in each)}" for kind, each in kinds.items() if each)
    print(printable(f"{arguments.output}: {len(signs)} sign{'s' * (len(signs) != 1)}{details}"))
    return int(bool(taught.problems))


def _teach_pictures(arguments: argparse.Namespace) -> int:
    if arguments.shots:
        raise UsageError(f"--shots does not apply to {arguments.method}")
    teach = handspell.teach_segmenter if arguments.method == "segmenter" else handspell.teach_refiner
    with progress_bars() as show:
        taught = teach(*arguments.sources, seed=arguments.seed, settings=dict(arguments.set), progress=show)
    _save(taught, arguments)
    print(printable(f"{arguments.output}: a {taught.model.KIND} for pictures of {taught.model.size} pixels"))
    return int(bool(taught.problems))


def _save(taught: Teaching | Trained[Any], arguments: argparse.Namespace) -> None:
    from handspell.training.curves import save_curves

    taught.model.save(arguments.output)
    if arguments.curves and taught.curves:
        save_curves(taught.curves, arguments.curves)
    elif arguments.curves:
        say("No image network was trained, so there are no curves")
    for problem in taught.problems:
        say(problem)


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
