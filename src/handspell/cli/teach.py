"""`handspell teach`."""

from pathlib import Path
from typing import Annotated

import typer

from handspell.cli.terminal import Seed, Settings, Shots, check_output, parse_settings, progress_bars, say


def teach(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Bundled names, descriptions or datasets.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: Annotated[str, typer.Option(help="landmarks or linear.")] = "landmarks",
    shots: Shots = None,
    seed: Seed = 0,
    settings: Settings = None,
) -> None:
    """Make a model from descriptions, examples or both."""
    import handspell

    check_output(output, sources, "-o")
    with progress_bars() as show:
        chosen = parse_settings(settings)
        taught = handspell.teach(*sources, method=method, shots=shots, seed=seed, settings=chosen, progress=show)
    taught.model.save(output)
    for problem in taught.problems:
        say(problem)
    for name in taught.without_hand:
        say(f"{name}: no hand found")
    for one, other in taught.lookalikes:
        say(f"{one!r} and {other!r} are hard to tell apart")
    signs = taught.model.manifest.signs
    kinds = {"moving": [s for s in signs if s.movement is not None], "two-handed": [s for s in signs if s.hands == 2]}
    details = "".join(f"; {kind}: {', '.join(sign.label for sign in each)}" for kind, each in kinds.items() if each)
    print(f"{output}: {len(signs)} sign{'s' * (len(signs) != 1)}{details}")
    raise typer.Exit(1 if taught.problems else 0)
