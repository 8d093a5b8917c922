"""`run_examples.py STUDIO_URL PAGE...` runs the pages' examples in this folder, in one process to spare the imports."""

import re
import shlex
import sys
import time
from pathlib import Path
from unittest import mock

from handspell import cli
from handspell.media.photos import read_photo

_TWO_STEPS = "epochs=1 steps=2 batch=2"
BRIEF = {
    "quaternion-resnet": _TWO_STEPS,
    "retinanet-dsc": f"{_TWO_STEPS} pretrained=false backbone=resnet10t depth=1",
    "mobilenet3d": f"{_TWO_STEPS} pretrained=false dimensions=2",
    "cyclegan": f"{_TWO_STEPS} shape=none blocks=1",
    "segmenter": "epochs=2 network=unet size=64 width=8",
}


def run_command(words):
    method = words[words.index("--method") + 1] if "--method" in words else ""
    words += [f"--set={each}" for each in BRIEF.get(method, "").split()]
    only_parsed = words[1] == "studio" or "--cluster" in words or "camera:0" in words
    module = getattr(cli, words[1])
    with (
        mock.patch.object(sys, "argv", words),
        mock.patch.object(module, "run", (lambda _: 0) if only_parsed else module.run),
    ):
        try:
            cli.main()
        except SystemExit as ending:
            if ending.code:
                raise


def main(studio, *pages):
    for page in map(Path, pages):
        names = {"frames": [(read_photo(Path("photo.jpg")).image, number / 15) for number in range(30)]}
        for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
            if named := re.match(r"# (\S+\.(toml|csv))\n", block):
                Path(named[1]).write_text(block, "utf-8")
            elif kind == "python":
                print(f"\n>>> {page.name}: {block.splitlines()[-1]}", flush=True)
                exec(block.replace("127.0.0.1:8765", studio.split("/")[2]), names)
            elif kind == "sh":
                for line in re.findall(r"(?:^|&& )(handspell .*)", block, re.M):
                    print(f"\n>>> {time.strftime('%X')} {page.name}: {line}", flush=True)
                    run_command(shlex.split(line, comments=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
