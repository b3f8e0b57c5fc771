"""A study's results, from a table or a folder of runs."""

import logging
from collections import defaultdict
from pathlib import Path

from udparse_metrics.results import LeftOut, Result
from udparse_metrics.runs import read_runs
from udparse_metrics.tables import read_table

log = logging.getLogger("udparse.metrics")

NAMES_SHOWN = 20


def read_results(path: Path) -> list[Result]:
    """Those whose corpora are on disk as they were. The others are left out, with a note."""
    left_out: LeftOut = defaultdict(list)
    results = list((read_runs if path.is_dir() else read_table)(path, left_out))
    for cause, repeated in left_out.items():
        names = list(dict.fromkeys(repeated))
        more = f" and {len(names) - NAMES_SHOWN} more" if names[NAMES_SHOWN:] else ""
        log.warning("Left out, as %s: %s%s.", cause, ", ".join(names[:NAMES_SHOWN]), more)
    return results
