"""What a launcher calls for each job, in this process or another."""

import logging
import os
import signal
import threading
import time
import traceback
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path

from omegaconf import DictConfig

from udparse.display import log_to_standard_error
from udparse.errors import UserError
from udparse.files import write_text
from udparse.runs.settings import settings_from
from udparse.sweep.job import canonical
from udparse.sweep.survey import Survey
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
            told = {"inputs": Survey().inputs(settings)}
            told |= {"score": settings.sweep["score"]} if "score" in settings.sweep else {}
            _, results = run.train(replace(settings, out=str(folder), sweep=told))
        except Exception as error:  # not SystemExit, by which submitit requeues a job
            plain = isinstance(error, UserError | OSError)
            text = f"{error}\n" if plain else f"{error!r}\n\n{traceback.format_exc()}"
            write_text(failure_file(folder), text)
            log.error("[%d/%d] failed: %s", number, self.total, text.partition("\n")[0])
        else:
            log.info("[%d/%d] finished in %.0f s.", number, self.total, results["seconds"])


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
