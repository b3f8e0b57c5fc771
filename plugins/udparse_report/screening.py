"""What a plan skipped, and the time that this saved."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from udparse.plugin import PlannedRun, Run, ScreenedSweep


@dataclass(frozen=True)
class Skipped:
    """A condition that was not trained, with all its seeds."""

    target: str
    supplements: str
    runs: int
    score: float | None
    reason: str


@dataclass(frozen=True)
class Screening:
    plan: ScreenedSweep
    skipped: list[Skipped]
    finished: int
    spent: float  # seconds
    saved: float | None  # seconds, estimated; None until a run has finished

    @property
    def runs_skipped(self) -> int:
        return sum(condition.runs for condition in self.skipped)


def account_for(plan: ScreenedSweep, runs: list[Run]) -> Screening:
    seconds = {run.folder: run.seconds for run in runs}
    finished = [job for job in plan.jobs if job.folder in seconds]
    # A job that an earlier, looser plan launched has been paid for.
    skipped = [job for job in plan.jobs if not job.launched and job.folder not in seconds]
    by_words = defaultdict(list)
    for job in finished:
        by_words[job.words].append(seconds[job.folder])
    saved = None
    if sizes := sorted(by_words):
        times = [fmean(by_words[size]) for size in sizes]
        saved = float(np.interp([job.words for job in skipped], sizes, times).sum())
    spent = sum(seconds[job.folder] for job in finished)
    return Screening(plan, _by_condition(skipped), len(finished), spent, saved)


def _by_condition(jobs: list[PlannedRun]) -> list[Skipped]:
    alike = defaultdict(list)
    for job in jobs:
        alike[job.target, "+".join(job.supplements)].append(job)
    found = []
    for (target, supplements), same in alike.items():
        scores = [job.score for job in same if job.score is not None]
        score = fmean(scores) if scores else None
        found.append(Skipped(target, supplements, len(same), score, same[0].reason))
    return sorted(found, key=lambda each: (each.target, -(each.score or 0)))
