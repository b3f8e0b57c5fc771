"""Time a whole process, and keep finished rows in a table so that a benchmark can resume."""

import csv
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

RESULTS = Path(__file__).parent / "results"
WORK = Path("runs/benchmarks")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(module: str, *arguments: object) -> Cost:
    """Run `python -m module arguments`, with its standard output dropped."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def commit() -> str:
    """That of the code which a row measures."""
    return subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], text=True).strip()


class Table:
    """A TSV file under `results/`. Delete a row to have it measured again."""

    def __init__(self, name: str) -> None:
        self.path = RESULTS / f"{name}.tsv"

    def rows(self, **wanted: object) -> list[dict[str, str]]:
        if not self.path.exists():
            return []
        with self.path.open(encoding="utf-8", newline="") as stream:
            rows = list(csv.DictReader(stream, delimiter="\t"))
        return [row for row in rows if all(row[k] == str(v) for k, v in wanted.items())]

    def add(self, **row: object) -> None:
        cells = [f"{v:.2f}" if isinstance(v, float) else v for v in row.values()]
        lock = FileLock(WORK / f"{self.path.name}.lock")
        with lock, self.path.open("a", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
            writer.writerows([cells] if stream.tell() else [list(row), cells])
