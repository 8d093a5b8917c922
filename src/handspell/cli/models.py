"""`handspell models`."""

import argparse
import json
import textwrap
from dataclasses import asdict

import handspell
from handspell.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("names", nargs="*", metavar="MODEL", help="bundled names or model files (default: all bundled)")
    parser.add_argument("--json", action="store_true", help="print each manifest as a line of JSON")


def run(arguments: argparse.Namespace) -> int:
    """List models with their labels, what they were taught from, and how they were checked."""
    for name in arguments.names or handspell.bundled_names():
        model = handspell.load_model(name)
        manifest = model.manifest
        if arguments.json:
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
    return 0
