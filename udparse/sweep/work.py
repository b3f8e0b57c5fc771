"""What a launcher calls for each job, in this process or another."""

import logging
import os
import signal
import threading
import time
import traceback
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from udparse.display import log_to_standard_error
from udparse.errors import UserError
from udparse.files import write_text
from udparse.runs.plan import make_plan
from udparse.runs.settings import Settings, settings_from
from udparse.signals import Stopped
from udparse.sweep.job import canonical
from udparse.threads import collect_rarely, limit_threads
from udparse.training import run

log = logging.getLogger(__name__)


def failure_file(folder: Path) -> Path:
    """Outside the job's folder, which another process may hold."""
    return folder.parent / "failures" / f"{folder.name}.txt"


@dataclass(frozen=True)
class Work:
    sweep: Path
    total: int
    pooled: bool  # the workers are children of the sweep's process, and share its terminal
    requeued: bool  # submitit runs the jobs, and says by a signal of its own when one must end
    process: int = field(default_factory=os.getpid)

    def __call__(self, config: DictConfig) -> None:
        if os.getpid() != self.process:
            _become_worker(self.process if self.pooled else None)
        settings = canonical(settings_from(config))
        folder, number = self.sweep / settings.sweep["name"], settings.sweep["number"]
        log.info("[%d/%d] %s", number, self.total, folder.name)
        limit_threads(settings.threads)
        import_module("udparse.training.stages")  # or its seconds would count as the first job's
        try:
            results = self._train(settings, folder)
        except Exception as error:  # not SystemExit, by which submitit requeues a job
            plain = isinstance(error, UserError | OSError)
            text = f"{error}\n" if plain else f"{error!r}\n\n{traceback.format_exc()}"
            write_text(failure_file(folder), text)
            log.error("[%d/%d] failed: %s", number, self.total, text.partition("\n")[0])
        else:
            log.info("[%d/%d] finished in %.0f s.", number, self.total, results["seconds"])

    def _train(self, settings: Settings, folder: Path) -> dict[str, Any]:
        started = time.time()
        try:
            return run.train(make_plan(settings, out=folder), started)
        except Stopped as stop:
            # Slurm sends SIGTERM before the SIGUSR2 that requeues a job, and Lightning obeys it.
            if not (self.requeued and stop.args[0] == signal.SIGTERM):
                raise
        return self._train(settings, folder)


@cache
def _become_worker(parent: int | None) -> None:
    collect_rarely()
    log_to_standard_error(logging.WARNING if parent else logging.INFO)
    log.setLevel(logging.INFO)
    if parent:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which ends it
        threading.Thread(target=_die_with, args=[parent], daemon=True).start()


def _die_with(parent: int) -> None:
    """The workers of a sweep that was killed would go on, and hold their runs' locks."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
