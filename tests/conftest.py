import os
import subprocess
import sys
from pathlib import Path

import pytest

from handspell.mesh.makehuman import WHEEL
from handspell.runtime.networks import network_path

DATA = Path(os.environ.get("HANDSPELL_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The networks and the mesh are fetched once for the user; all else that the tests cache is thrown away."""
    WHEEL.path("base.obj")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDSPELL_MODELS", str(network_path("hand_landmark_full").parent))
        patch.setenv("HANDSPELL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the real recordings in HANDSPELL_DATA")
    return DATA


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, code=0, cwd=None, **environment):
        command = [sys.executable, "-m", "handspell", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, env=os.environ | environment)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
