"""A screened sweep of 3 tiny targets × 6 supplements, and the planning of a large one.

python -m benchmarks.sweep kill     # SIGKILL part-way, finish, and compare with an unbroken sweep
python -m benchmarks.sweep joblib   # two workers against one; needs two idle cores
python -m benchmarks.sweep plan     # 1,000 conditions

The first two leave the unbroken sweep in runs/benchmarks/sweep.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.measure import WORK, Cost, Table, measure
from udparse.corpus.treebank import on_disk
from udparse.display import print_table

SWEEP = [
    "target=hsb_ufal,kk_ktb,kmr_mg",
    "supplements=pl_pdb,cs_cltt,ru_gsd,tr_boun,ug_udt,fa_seraji",
    "recipe=quick",
    "cap=4000",
    "hydra/sweeper=screen",
]
UNBROKEN, KILLED, PARALLEL = WORK / "sweep", WORK / "sweep-killed", WORK / "sweep-joblib"


def afresh(out: Path, *overrides: str) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    return measure("udparse", "train", *SWEEP, f"out={out}", *overrides)


def scores(sweep: Path) -> dict[str, tuple[object, bytes]]:
    return {
        file.parent.name: (
            json.loads(file.read_bytes())["test"],
            (file.parent / "model/weights.safetensors").read_bytes(),
        )
        for file in sweep.glob("*/results.json")
    }


def written(sweep: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in sweep.glob("*/results.json")}


def kill() -> None:
    afresh(UNBROKEN, "threads=1")
    shutil.rmtree(KILLED, ignore_errors=True)
    command = ["udparse", "train", *SWEEP, "threads=1", f"out={KILLED}"]
    with subprocess.Popen([sys.executable, "-m", *command]) as process:
        jobs = len(written(UNBROKEN))
        while process.poll() is None:
            # The last job's checkpoint outlives its results by a moment.
            saved = [c.parents[1] / "results.json" for c in KILLED.glob("*/checkpoints/last.ckpt")]
            if len(done := written(KILLED)) >= jobs // 2 and set(saved) - done.keys():
                process.kill()
            time.sleep(0.05)
    before = written(KILLED)
    cost = measure(*command)
    again = sum(written(KILLED)[file] != at for file, at in before.items())
    outcome = f"killed after {len(before)}; {again} run again; {compared(KILLED)}"
    record("finish after SIGKILL", jobs, cost, outcome)


def joblib() -> None:
    measure("udparse", "train", *SWEEP, "dry_run=true")  # neither pays for the fingerprints
    one = afresh(UNBROKEN, "threads=1")
    two = afresh(PARALLEL, "threads=2", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    jobs = len(written(UNBROKEN))
    record("one worker", jobs, one, "")
    outcome = f"{one.seconds / two.seconds:.2f} times as fast; {compared(PARALLEL)}"
    record("two joblib workers", jobs, two, outcome)


def plan() -> None:
    """Every condition is another pair of treebanks, so no score serves twice."""
    codes = [code for code, treebank in on_disk().items() if treebank.train]
    targets, supplements = codes[:25], codes[-40:]
    sweep = [f"target={','.join(targets)}", f"supplements={','.join(supplements)}"]
    command = ["udparse", "train", *sweep, "hydra/sweeper=screen", "dry_run=true", "threads=1"]
    measure("udparse", "rank", f"target={targets[0]}")  # caches every fingerprint
    record("plan", len(targets) * len(supplements), measure(*command), "dry run")


def compared(sweep: Path) -> str:
    same = scores(sweep) == scores(UNBROKEN)
    return "same scores and weights" if same else "DIFFERENT scores or weights"


def record(what: str, conditions: int, cost: Cost, outcome: str) -> None:
    row = {"benchmark": what, "conditions": conditions, **vars(cost), "outcome": outcome}
    Table("sweep").add(**row)
    print_table([row])


if __name__ == "__main__":
    {"kill": kill, "joblib": joblib, "plan": plan}[sys.argv[1]]()
