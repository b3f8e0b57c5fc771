"""How a process uses the processor: `threads=` for every library, and garbage collection."""

import atexit
import gc
import os

from udparse.errors import UserError

MOST_WORKERS = 4  # each holds a chunk in memory
VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def cores() -> int:
    """Those that this process may use, which under Slurm are not all of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_rarely() -> None:
    """Imports and corpora make millions of objects that last, and no cycles to look for."""
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)  # nor is a last collection worth its fifth of a second


def limit_threads(threads: int | None) -> int:
    """Bound the libraries that are yet to be imported. Returns the number of threads to use."""
    if threads is None:
        return cores()
    if threads < 1:
        raise UserError(f"threads must be 1 or more, not {threads}.")
    os.environ.update(dict.fromkeys(VARIABLES, str(threads)))
    return threads
