import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from sweeping import BRIEFLY

from udparse.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
REAL = {name: os.environ.get(name) for name in ("UD_TREEBANKS", "UDT_TREEBANKS")}


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's treebanks or cache unless it asks, and none goes online."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("UD_TREEBANKS", raising=False)
        patch.setenv("UDPARSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WANDB_MODE", "offline")
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture
def ud(monkeypatch):
    """The folder of real UD 2.8 treebanks, which become the pool."""
    if not REAL["UD_TREEBANKS"]:
        pytest.skip("UD_TREEBANKS is not set")
    monkeypatch.setenv("UD_TREEBANKS", REAL["UD_TREEBANKS"])
    return Path(REAL["UD_TREEBANKS"])


@pytest.fixture
def udt():
    """The folder of the Universal Dependency Treebank 2.0."""
    if not REAL["UDT_TREEBANKS"]:
        pytest.skip("UDT_TREEBANKS is not set")
    return Path(REAL["UDT_TREEBANKS"])


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("rank", "target=x")`."""

    def run(*arguments):
        status, message = 0, ""
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code, "")
        out, err = capsys.readouterr()
        return Outcome(status, out, err + message)

    return run


@pytest.fixture(scope="session")
def process():
    """Run a command as a process of its own, with `subprocess.run`'s options."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "udparse", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of one quick run of the main job, on the bundled sample. Do not change it."""
    out = tmp_path_factory.mktemp("trained") / "run"
    main(["train", "recipe=quick", "threads=1", f"out={out}"])
    return out


@pytest.fixture
def train(cli, tmp_path):
    """A run of a fraction of a second, which must succeed. Gives its folder and its outcome."""

    def run(*overrides, out="run"):
        outcome = cli("train", *BRIEFLY, *overrides, f"out={tmp_path / out}")
        assert outcome.status == 0, outcome.err
        return tmp_path / out, outcome

    return run
