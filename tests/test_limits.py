"""Input past a limit is refused in one line, by a process that may use little memory."""

import os
import struct
import subprocess
import sys
import zlib

import pytest

resource = pytest.importorskip("resource")
CAP = 600_000_000


def sparse(size):
    return lambda path: (path.touch(), os.truncate(path, size))


def text(content):
    return lambda path: path.write_text(content())


def huge_png(path):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 30000, 30000, 8, 2, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6))) + chunk(b"IEND", b""))


def laughs():
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(11))
    return f"<!DOCTYPE annotation [{entities}]><annotation>&e10;</annotation>"


def aliases():
    return "".join(f"e{n}: &e{n} [{f'*e{n - 1}, ' * 10 if n else ''}x]\n" for n in range(11)) + "names: *e10"


def likes():
    return "[signs.s0]\n" + "".join(f'[signs.s{n}]\nlike = "s{n - 1}"\n' for n in range(3000, 0, -1))


@pytest.mark.parametrize(
    ("command", "name", "make", "message"),
    [
        ("read {}", "photo.png", huge_png, "over the limit"),
        ("read {}", "clip.y4m", text(lambda: "YUV4MPEG2 W9000 H9000 F25:1 C420\n"), "over the limit"),
        ("read {}", "table.csv", sparse(1_100_000_000), "over the limit"),
        ("read {}", "line.csv", sparse(900_000_000), "over the limit"),
        ("read x.jpg -m {}", "big.handspell", sparse(2_100_000_000), "over the limit"),
        ("teach {} -o m", "big.toml", sparse(3_000_000), "over the limit"),
        ("teach {} -o m", "deep.toml", text(lambda: "signs = " + "[" * 10**5), "nested"),
        ("teach {} -o m", "likes.toml", text(likes), "limit"),
        ("teach {} -o m", "big.json", sparse(1_100_000_000), "over the limit"),
        ("teach {} -o m", "deep.json", text(lambda: "[" * 10**6), "nested"),
        ("teach . -o m", "laughs.xml", text(laughs), "limit"),
        ("teach {} -o m", "data.yaml", text(aliases), "no name"),
    ],
)
def test_refused_under_a_memory_cap(tmp_path, command, name, make, message):
    make(tmp_path / name)
    done = subprocess.run(
        [sys.executable, "-m", "handspell", *command.format(name).split()],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr[-2000:]
    assert name in done.stderr
    assert message in done.stderr
