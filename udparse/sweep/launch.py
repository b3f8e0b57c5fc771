"""Hand jobs to any of Hydra's launchers, so that none that fails stops the others."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.types import HydraContext
from omegaconf import DictConfig

from udparse.errors import UserError
from udparse.files import write_text
from udparse.sweep.job import Job
from udparse.sweep.work import Work, failure_file
from udparse.threads import cores

JOBLIB, LOCAL, SLURM = "JoblibLauncher", "LocalLauncher", "SlurmLauncher"
CLUSTERS = {LOCAL: "local", SLURM: "slurm"}  # by submitit's names


class Engine:
    def __init__(self, context: HydraContext, config: DictConfig, jobs: Sequence[Job]) -> None:
        self.context, self.config, self.options = context, config, config.hydra.launcher
        self.kind = self.options._target_.rpartition(".")[2]
        self.workers = self._workers(jobs[0].settings.threads or cores())
        if self.kind == JOBLIB:
            self.options.n_jobs, self.options.batch_size = self.workers, "1"
        if self.kind == JOBLIB and any(job.settings.devices > 1 for job in jobs):
            raise UserError("joblib's workers cannot start processes. Drop it, or drop devices=.")

    def run(self, jobs: Sequence[Job]) -> None:
        """Afterwards each job has its results, or else a file that says why not."""
        if self.workers > 1:  # so that no worker starts a long job when the others are done
            jobs = sorted(jobs, key=lambda job: -job.words)
        sweep = jobs[0].sweep
        self.config.hydra.sweep.dir = str(sweep).replace("${", r"\${")
        work = Work(sweep, len(jobs), pooled=self.kind == JOBLIB, requeued=self.kind in CLUSTERS)
        launcher = Plugins.instance().instantiate_launcher(self.context, work, self.config)
        overrides = dict(self._overrides(jobs))
        for job in jobs:
            failure_file(job.folder).unlink(missing_ok=True)
        # The local executor starts at once all that it is given.
        size = self.workers if self.kind == LOCAL else len(jobs)
        batches = deque(jobs[start : start + size] for start in range(0, len(jobs), size))
        while batches:
            batch, cause = batches.popleft(), "It ended without results."
            lines = [overrides[job.name] for job in batch]
            try:
                if self.kind in CLUSTERS:
                    _submit(launcher, CLUSTERS[self.kind], lines)
                else:
                    launcher.launch(lines, initial_job_idx=0)
            except Exception as error:
                cause = f"The launcher lost it: {str(error).strip() or repr(error)}"
            lost = [j for j in batch if not (j.finished or failure_file(j.folder).exists())]
            if self.kind == JOBLIB and len(batch) > 1:
                # A worker that dies takes the pool along. Those under way go alone to find it.
                again = [*([job] for job in lost[: self.workers]), lost[self.workers :]]
                batches.extend(filter(None, again))
            else:
                for job in lost:
                    write_text(failure_file(job.folder), f"{cause}\n")

    def _workers(self, threads: int) -> int:
        """How many jobs share this machine."""
        if self.kind == JOBLIB:
            from joblib import effective_n_jobs

            if not self.options.n_jobs:
                raise UserError("hydra.launcher.n_jobs cannot be 0. -1 is a worker for each core.")
            return threads if self.options.n_jobs == -1 else effective_n_jobs(self.options.n_jobs)
        return max(1, threads // (self.options.cpus_per_task or 1)) if self.kind == LOCAL else 1

    def _threads(self, asked: int | None) -> int | None:
        """They never depend on how many jobs are left, since they can change a model."""
        if self.kind == SLURM:
            return asked or self.options.cpus_per_task or 1
        if self.kind in (JOBLIB, LOCAL):
            return max(1, (asked or cores()) // self.workers)
        return asked

    def _overrides(self, jobs: Sequence[Job]) -> Iterator[tuple[str, list[str]]]:
        for number, job in enumerate(jobs, 1):
            told = [f"threads={self._threads(job.settings.threads) or 'null'}"]
            told += [f"++sweep.name='{job.name}'", f"++sweep.number={number}"]
            if job.score is not None:
                told.append(f"++sweep.score={job.score!r}")
            yield job.name, [*job.overrides, *told]


def _submit(launcher: Any, cluster: str, overrides: Sequence[list[str]]) -> None:
    """As the submitit launcher's `launch`, which forgets its jobs when one is lost or at Ctrl-C."""
    from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf
    from submitit import AutoExecutor

    logging.getLogger("submitit").propagate = False  # it has handlers of its own
    common = {field.name for field in fields(BaseQueueConf)}
    options = {k if k in common else f"{cluster}_{k}": v for k, v in launcher.params.items()}
    logs, timeouts = options.pop("submitit_folder"), f"{cluster}_max_num_timeout"
    limit = {timeouts: options.pop(timeouts)} if timeouts in options else {}
    executor = AutoExecutor(logs, cluster, **limit)
    executor.update_parameters(**options)
    calls = [
        (lines, "hydra.sweep.dir", number, f"job_id_for_{number}", Singleton.get_state())
        for number, lines in enumerate(overrides)
    ]
    jobs = executor.map_array(launcher, *zip(*calls, strict=True))
    try:
        errors = [job.exception() for job in jobs]  # each waits for its job
    finally:
        for job in jobs:
            if not job.done():
                job.cancel(check=False)
    if error := next(filter(None, errors), None):
        raise error
