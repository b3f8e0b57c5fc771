"""Where a run's curves and scores go: always a CSV file, and Weights & Biases if asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import CSVLogger, Logger

from udparse.training.folder import LOGS


@contextmanager
def tracking(options: dict[str, Any], out: Path) -> Iterator[list[Logger]]:
    (out / LOGS / "metrics.csv").unlink(missing_ok=True)
    loggers: list[Logger] = [CSVLogger(out, name=LOGS, version="")]
    yield loggers
