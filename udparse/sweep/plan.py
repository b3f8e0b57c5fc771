"""A sweep's plan: every job checked before any starts, and `plan.json`."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from udparse.corpus.catalogue import catalogue
from udparse.corpus.treebank import on_disk
from udparse.errors import UserError
from udparse.mixing.library import Library
from udparse.runs import folder
from udparse.sweep.job import Job
from udparse.sweep.screen import Screen

log = logging.getLogger(__name__)


def make(
    jobs: Sequence[Job], screen: Screen | None, baseline_of: Callable[[Job], Job]
) -> list[Job]:
    """The jobs, target by target. Nothing is written, and a mistake in any is raised."""
    sweep = jobs[0].sweep
    if any(job.sweep != sweep for job in jobs):
        raise UserError("out= is the whole sweep's folder, so it cannot differ between jobs.")
    if sweep.is_file() or (sweep / folder.IDENTITY).exists():
        raise UserError(f"{sweep} is a file or a single run. A sweep needs another out=.")
    if screen and any(job.settings.scorer != screen.scorer for job in jobs):
        raise UserError("A sweep is screened by one scorer. Give scorer= one value.")
    library = Library(sweep=True)
    by_target: dict[str, dict[str, Job]] = defaultdict(dict)
    for job in jobs:
        by_target[job.settings.target].setdefault(job.name, job)
    planned: dict[str, Job] = {}
    for alike in (list(named.values()) for named in by_target.values()):
        for job in alike:
            job.survey(library)
        for job in screen.judge(alike, baseline_of, library) if screen else alike:
            planned.setdefault(job.name, job)
    return list(planned.values())


def without_missing(jobs: Sequence[Job]) -> Sequence[Job]:
    """Leave out the jobs that name a UD treebank which is not on disk, unless that is all."""
    absent = {code for code in set(catalogue()).difference(on_disk()) if not Path(code).exists()}
    kept = [job for job in jobs if absent.isdisjoint(_corpora(job))]
    if kept and len(kept) < len(jobs):
        missing = sorted(absent.intersection(name for job in jobs for name in _corpora(job)))
        log.warning(
            "Left out %d of %d conditions, whose treebanks are not on disk. To get them:\n"
            "  udparse fetch treebanks=%s",
            *(len(jobs) - len(kept), len(jobs), ",".join(missing)),
        )
    return kept or jobs


def _corpora(job: Job) -> list[str]:
    return [job.settings.target, *(each.corpus for each in job.settings.named_supplements)]


def row(job: Job) -> dict[str, Any]:
    return {
        "name": job.name,
        "target": job.target,
        "supplements": job.supplements,
        "seed": job.settings.seed,
        "score": job.score,
        "words": job.words,
        "launched": job.launched,
        "reason": job.reason,
    }


def record(jobs: Sequence[Job], screen: Screen) -> list[dict[str, Any]]:
    """Merge the jobs into the folder's plan, and return all its conditions."""
    sweep, rule = jobs[0].sweep, screen.describe()
    with FileLock(sweep / ".lock"):
        file = sweep / folder.PLAN
        earlier = folder.read_json(file, folder.PLAN_VERSION) if file.exists() else {}
        # Another scorer's scores cannot be read against this one's threshold.
        kept = earlier["conditions"] if earlier.get("scorer") == rule["scorer"] else []
        conditions = {each["name"]: each for each in kept}
        for job in jobs:
            conditions[job.name] = row(job)
            if job.finished and not job.launched:
                conditions[job.name].update(launched=True, reason="trained by an earlier command")
        plan = {**rule, "conditions": list(conditions.values())}
        folder.write_json(file, plan, folder.PLAN_VERSION)
    return list(conditions.values())
