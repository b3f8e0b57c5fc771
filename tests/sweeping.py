"""What the tests of sweeps share: runs of a fraction of a second, and ways to read them."""

import json
import time

from udparse.corpus.treebank import find

DEV = f"dev={find('sample_target').test.files[0]}"
TINY = ["recipe=quick", "threads=1"] + [
    f"recipe.phases.{phase}.{setting}"
    for phase in ("mixture", "target")
    for setting in ("epochs=2", "passes=0.1")
]
BRIEFLY = ["recipe=quick", "threads=1"] + [
    f"recipe.phases.{phase}.{setting}"
    for phase in ("mixture", "target")
    for setting in ("epochs=1", "passes=0.3")
]


def read(path):
    return json.loads(path.read_bytes())


def runs(sweep):
    """The finished runs' folders."""
    return sorted(path.parent for path in sweep.glob("*/results.json"))


def weights(run):
    return (run / "model/weights.safetensors").read_bytes()


def wait_for(condition, process):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return found
