"""`handspell tune`."""

import argparse
import json
from pathlib import Path

import handspell
from handspell.cli.arguments import add_cluster, add_seed, add_settings, check_output, setting
from handspell.cli.terminal import printable, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="labelled photos, clips or landmarks")
    add("--method", required=True, metavar="NAME", help="the method whose settings are searched")
    add("-o", "--output", type=Path, metavar="MODEL", help="the best model's file (default: a new tuned.handspell)")
    add(
        "--try",
        dest="space",
        type=setting,
        action="append",
        default=[],
        metavar="KEY=A,B,C|LOW..HIGH",
        help="a setting's values or range (default: a few that matter to the method)",
    )
    add("--trials", type=int, metavar="N", help="sample this many, instead of trying every combination")
    add("--folds", type=int, default=3, metavar="N", help="folds by signer for each trial (default: 3)")
    add("--labels", type=lambda text: text.split(","), metavar="A,B,...", help="use only these labels")
    add("--also", action="append", default=[], metavar="SOURCE", help="teach from this too")
    add("--json", action="store_true", help="print the table as JSON")
    add_settings(parser)
    add_seed(parser)
    add_cluster(parser)


def run(arguments: argparse.Namespace) -> int:
    """Search a method's settings, and teach the best model."""
    from handspell.cli.destinations import Folder

    if arguments.output:
        check_output(arguments.output, [arguments.dataset, *arguments.also])
    options = {name: getattr(arguments, name) for name in ("trials", "folds", "labels", "also", "seed", "cluster")}
    options |= {"space": dict(arguments.space), "settings": dict(arguments.set)}
    with progress_bars() as show:
        tuning = handspell.tune(arguments.dataset, arguments.method, progress=show, **options)
    output = arguments.output or Path(Folder(Path(), map(str, Path().iterdir())).name_for("tuned", ".handspell").name)
    tuning.teaching.model.save(output)
    for line in (*tuning.teaching.problems, *tuning.notes):
        say(line)
    if arguments.json:
        facts = {"measure": tuning.measure, "protocol": tuning.protocol, "model": str(output)}
        print(json.dumps(facts | {"trials": list(map(vars, tuning.trials))}, ensure_ascii=False))
        return int(bool(tuning.teaching.problems))
    rows = [[tuning.measure, *tuning.trials[0].settings, ""]]
    for trial in tuning.trials:
        values = [f"{each:.4g}" if isinstance(each, float) else str(each) for each in trial.settings.values()]
        rows.append(["failed" if trial.score is None else f"{trial.score:.4f}", *values, trial.failure])
    for row in rows:
        cells = [cell.ljust(max(len(each[column]) for each in rows)) for column, cell in enumerate(row)]
        print(printable("  ".join(cells).rstrip()))
    print(f"\n{tuning.protocol}. The best score was picked from many, so new signers will do a little worse.")
    print(printable(f"{output}: the first row's settings, taught from every sample"))
    return int(bool(tuning.teaching.problems))
