"""`udparse train -m`: the one path of every sweeper and launcher, from plan to summary."""

import logging
import sys
from collections.abc import Sequence
from typing import Any, TextIO

from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from udparse.cli.conditions import Conditions
from udparse.display import print_json, print_table
from udparse.errors import UserError
from udparse.runs.folder import RESULTS, read_json
from udparse.sweep import plan
from udparse.sweep.job import Job, labels
from udparse.sweep.launch import Engine
from udparse.sweep.screen import Screen
from udparse.sweep.work import failure_file
from udparse.threads import limit_threads
from udparse.training.tracking import track_plan, wandb_mode

log = logging.getLogger(__name__)


def sweep(context: HydraContext, config: DictConfig, arguments: Sequence[str]) -> None:
    options: Any = OmegaConf.to_container(config.hydra.sweeper, resolve=True)
    conditions = Conditions(context.config_loader)
    jobs: Sequence[Job] = conditions.jobs(options["params"], options["conditions"], arguments)
    if options["skip_missing"]:
        jobs = plan.without_missing(jobs)
    settings, out = jobs[0].settings, jobs[0].sweep
    limit_threads(settings.threads)
    screen = None
    if options["screen"]:
        screen = Screen(settings.scorer, options["threshold"], options["top_k"])
    jobs = plan.make(jobs, screen, conditions.baseline)
    engine = Engine(context, config, jobs)
    heading = {"out": str(out), **(screen.describe() if screen else {})}
    if settings.dry_run and settings.format == "json":
        print_json({**heading, "conditions": list(map(plan.row, jobs))})
        return
    _print_plan(jobs, sys.stdout if settings.dry_run else sys.stderr)
    if settings.dry_run:
        return

    rows = plan.record(jobs, screen) if screen else list(map(plan.row, jobs))
    if waiting := [job for job in jobs if job.launched and not job.finished]:
        _track(waiting, rows)
        engine.run(waiting)
    if settings.format == "json":
        print_json({**heading, "conditions": [plan.row(job) | _outcome(job) for job in jobs]})
    else:
        _print_scores([job for job in jobs if job.launched and job.finished])
    if failed := [job for job in waiting if not job.finished]:
        raise UserError(_failures(failed, len(waiting)))
    log.info("The runs are in %s. Next: udparse report runs=%s output=report.html", out, out)


def _track(jobs: Sequence[Job], rows: Sequence[dict[str, Any]]) -> None:
    """Look for a key once for the whole sweep, and log its plan."""
    if tracked := [job for job in jobs if job.settings.logger["name"] == "wandb"]:
        options = tracked[0].settings.logger
        mode = wandb_mode(options)
        track_plan(options | {"mode": mode}, jobs[0].sweep, rows)
        # Any other mode, such as disabled, is from WANDB_MODE, which the jobs inherit.
        for job in tracked if mode in ("online", "offline") else ():
            job.overrides.append(f"logger.mode={mode}")


def _print_plan(jobs: Sequence[Job], file: TextIO) -> None:
    states = ["skip" if not j.launched else "finished" if j.finished else "launch" for j in jobs]
    rows = []
    for job, label, state in zip(jobs, labels(jobs), states, strict=True):
        row = {"condition": label, "score": job.score, "words": job.words}
        rows.append(row | {"plan": state, "why": job.reason})
        if job.settings.takes_pool:
            credited = (f"{c.name} ({c.licence or 'no licence stated'})" for c in job.corpora)
            rows[-1]["from the pool"] = ", ".join(credited)
    print_table(rows, digits=3, file=file)
    counts = map(states.count, ("launch", "finished", "skip"))
    log.info("%d to launch, %d finished, %d skipped.", *counts)


def _outcome(job: Job) -> dict[str, Any]:
    results = read_json(job.folder / RESULTS) if job.finished else {}
    shown = {key: value for key, value in results.items() if key in ("seconds", "dev", "test")}
    return {"finished": job.finished, **shown}


def _print_scores(jobs: Sequence[Job]) -> None:
    rows = []
    for job, label in zip(jobs, labels(jobs), strict=True):
        results = read_json(job.folder / RESULTS)
        main = results.get("main_score", "las")
        scores = {f"{s} {main.upper()}": results[s][main] for s in ("dev", "test") if s in results}
        rows.append({"condition": label, "seconds": results["seconds"], **scores})
    if rows:
        print_table(rows)


def _failures(failed: Sequence[Job], launched: int) -> str:
    lines = [f"{len(failed)} of {launched} jobs failed:"]
    for job in failed:
        cause = failure_file(job.folder).read_text(encoding="utf-8").partition("\n")[0]
        lines.append(f"  {job.name}: {cause}")
    where = failure_file(failed[0].folder).parent
    return "\n".join([*lines, f"The details are in {where}. The same command tries them again."])
