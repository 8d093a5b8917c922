"""`handspell evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from handspell.cli.terminal import (
    Decoder,
    Seed,
    Settings,
    Shots,
    check_output,
    parse_settings,
    printable,
    progress_bars,
    say,
)


def evaluate(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="Labelled photos, clips or landmarks.")],
    model: Annotated[str | None, typer.Option("--model", "-m", help="Score this finished model.")] = None,
    method: Annotated[str | None, typer.Option(help="Cross-validate this method by signer.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    report: Annotated[Path | None, typer.Option(help="An HTML report to write.")] = None,
    against: Annotated[str | None, typer.Option(help="A second method or model to test the difference from.")] = None,
    labels: Annotated[str | None, typer.Option(help="Use only these labels, separated by commas.")] = None,
    also: Annotated[list[str] | None, typer.Option(metavar="SOURCE", help="Teach every fold from this too.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="How many folds.")] = None,
    shots: Shots = None,
    seed: Seed = 0,
    settings: Settings = None,
    decoder: Annotated[Decoder, typer.Option(help="How scores over time become text.")] = Decoder.viterbi,
) -> None:
    """Measure a model or a method on signers it never saw."""
    import handspell
    from handspell.evaluation.headlines import headlines

    if (model is None) == (method is None):
        raise typer.BadParameter("give either -m MODEL or --method NAME")
    if report:
        check_output(report, [dataset, model or ""], "--report")
    with progress_bars() as show:
        result = handspell.evaluate(
            dataset,
            model=model,
            method=method,
            against=against,
            labels=[label for label in labels.split(",") if label.strip()] if labels else None,
            also=also or (),
            folds=folds,
            shots=shots,
            seed=seed,
            settings=parse_settings(settings),
            decoder=decoder.value,
            progress=show,
        )
    for problem in result.problems:
        say(problem)
    summary = result.summary()
    if as_json:
        print(json.dumps(summary, ensure_ascii=False))
    else:
        for name, value in [(result.subject, f"on {result.dataset}"), *headlines(summary)]:
            print(printable(f"{name:<28} {value}"))
    for note in result.notes:
        (say if as_json else print)(printable(note))
    if report:
        result.save_report(report)
    raise typer.Exit(1 if result.problems else 0)
