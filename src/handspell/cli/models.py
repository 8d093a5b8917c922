"""`handspell models`."""

import json
import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from handspell.cli.terminal import printable


def models(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[MODEL]...", help="By default, all bundled ones.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each manifest as a line of JSON.")] = False,
) -> None:
    """List models with their labels, what they were taught from, and how they were checked."""
    import handspell

    for name in names or handspell.bundled_names():
        model = handspell.load_model(name)
        manifest = model.manifest
        if as_json:
            print(json.dumps({"model": name, "labels": model.labels, **asdict(manifest)}, ensure_ascii=False))
            continue
        sources = [
            source.name
            + f" ({source.examples:,} examples)" * bool(source.examples)
            + f" [{source.terms}]" * bool(source.terms)
            for source in manifest.sources
        ]
        print(printable(f"{name}: {manifest.name}"))
        facts = {f"{len(model.labels)} signs": " ".join(model.labels), "Taught from": "; ".join(sources)}
        for heading, text in (facts | {"Checked": manifest.checked or "Not stated."}).items():
            print(textwrap.fill(printable(text), 100, initial_indent=f"  {heading:<13}", subsequent_indent=" " * 15))
        print()
