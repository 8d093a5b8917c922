"""Install the base package from a wheel and from a git URL, and read a clip outside the checkout with no network.

It needs Linux, with git and strace.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*command: object, cwd: Path) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def check(folder: Path, origin: str) -> None:
    handspell, trace = folder / "venv/bin/handspell", folder / "trace"
    wanted = run(handspell, "demo", cwd=folder)  # Fetches the networks, if they are not cached.
    clip = next(folder.glob("venv/lib/*/site-packages/handspell/cli/demo.mp4"))
    # strace sees every thread and child, so native code cannot get past it as it would get past Python's audit hooks.
    watched = ("strace", "--follow-forks", "--trace=network,openat", f"--output={trace}")
    apart = ("unshare", "--map-root-user", "--net")
    if subprocess.call([*apart, "true"]):
        print("This machine allows no network namespace, so the network is watched but not cut off.")
        apart = ()
    text = run(*apart, *watched, handspell, "read", clip, cwd=folder).strip()
    calls = trace.read_text()
    faults = re.findall(r".*(?:\bconnect\(|\bsend\w*\(|AF_INET|libGL\.so).*", calls)
    if faults or "libopenvino" not in calls:  # The second shows that the trace does reach native code.
        sys.exit(f"From {origin}, reading was not seen to keep to itself:\n" + "\n".join(faults))
    if not text or text not in wanted:
        sys.exit(f"From {origin}, the demo's clip was read as {text!r}")
    print(f"From {origin}: read {text!r} with no connection and no libGL")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A copy, so that changes which are not committed yet are checked too.
        shutil.copytree(ROOT / "src", folder / "repository/src", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE", ".gitignore"):
            shutil.copy(ROOT / name, folder / "repository")
        for command in ("init", "add .", "-c user.name=check -c user.email=check@localhost commit -m check"):
            run("git", *command.split(), cwd=folder / "repository")
        venv.create(folder / "venv", with_pip=True)
        pip = (folder / "venv/bin/python", "-m", "pip", "--quiet")
        run(*pip, "wheel", "--no-deps", "./repository", cwd=folder)
        run(*pip, "install", "--no-compile", next(folder.glob("*.whl")), cwd=folder)
        check(folder, "the wheel")
        run(*pip, "uninstall", "--yes", "handspell", cwd=folder)
        run(*pip, "install", f"git+{(folder / 'repository').as_uri()}", cwd=folder)
        check(folder, "a git URL")


if __name__ == "__main__":
    main()
