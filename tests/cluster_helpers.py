"""A real Ray cluster of two nodes, in a network namespace of its own, where nothing but loopback can be reached."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

ADDRESS = "127.0.0.1:6379"
NO_NETWORK = ("unshare", "--map-root-user", "--net")
HAS_NAMESPACES = all(map(shutil.which, ("unshare", "nsenter", "ip"))) and not subprocess.call([*NO_NETWORK, "true"])


def stop(process):
    with suppress(psutil.Error):
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.Error):
                each.kill()
    process.wait()


@contextmanager
def two_nodes():
    """Yield the words that run a command where the cluster can be reached, and the nodes' processes."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))

        stack.enter_context(mock.patch.dict(os.environ, RAY_AUTH_TOKEN=secrets.token_hex(32)))  # For all that join.

        def start(*command, ready):
            environment = os.environ | {"RAY_TMPDIR": folder, "PYTHONUNBUFFERED": "1"}
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
            )
            stack.callback(process.stdout.close)
            stack.callback(stop, process)
            said = []
            assert any(said.append(line) or ready in line for line in process.stdout), "".join(said)
            return process

        holder = start(*NO_NETWORK, "sh", "-c", "ip link set lo up && echo up && exec sleep 3600", ready="up")
        inside = ("nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials")
        ray = (*inside, Path(sys.executable).with_name("ray"), "start", "--block", "--disable-usage-stats")
        own = ("--num-cpus=1", "--node-ip-address=127.0.0.1", "--object-store-memory=200000000")
        head = start(*ray, *own, "--head", "--include-dashboard=false", ready="runtime started")
        yield inside, [head, start(*ray, *own, f"--address={ADDRESS}", ready="runtime started")]
