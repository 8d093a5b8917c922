"""A real studio in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running_studio(folder, *arguments, **environment):
    command = [sys.executable, "-m", "handspell", "studio", "--no-browser", "--port", "0", "--folder", folder]
    with subprocess.Popen(
        [*command, *arguments], stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()  # As a crash would: nothing may depend on a tidy end.
        assert "Traceback" not in (complaints := process.stderr.read()), complaints
