import subprocess
import sys

import pytest
from run_folders import write_run

from udparse import registry
from udparse.cli.main import BUILT_IN
from udparse.corpus.treebank import find

COMMANDS = [*BUILT_IN, *(point.name for point in registry.installed(registry.COMMANDS))]
HELD_OUT = find("sample_target").test.files[0]


def imported_by(commands, folder):
    script = (
        "import sys; from udparse.cli.main import main\n"
        f"for command in {commands}: main(command)\n"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=folder)
    assert done.returncode == 0, done.stderr.decode()
    return set(done.stdout.splitlines()[-1].decode().split())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_examples(cli, name):
    assert f"\n  {name} " in cli("--help").out
    assert f"udparse {name}" in cli(name, "--help").out.partition("Example")[2]


def test_an_unknown_command_gets_the_nearest(cli):
    assert "Did you mean train?" in cli("trian").err


def test_help_imports_no_heavy_library(tmp_path):
    modules = imported_by([["--help"], *([name, "--help"] for name in COMMANDS)], tmp_path)
    assert not modules & {"torch", "numpy", "hydra", "requests"}


def test_what_needs_no_model_imports_no_torch(tmp_path):
    write_run(tmp_path / "run")
    commands = [
        ["plugins"],
        ["check", "corpus=sample_target"],
        ["view", "input=sample_target"],
        ["evaluate", "gold=sample_target", f"system={HELD_OUT}"],
        ["rank", "target=sample_target"],
        ["metrics", "corpus=sample_target"],
        ["select", "target=sample_target"],
        ["report", "runs=run"],
    ]
    assert "torch" not in imported_by(commands, tmp_path)
