"""Score every condition, and choose those that are worth training."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import has_arcs
from udparse.errors import UserError
from udparse.mixing.library import Library
from udparse.mixing.ranking import Base, Candidate, create_scorer, scorer_name
from udparse.mixing.request import Target
from udparse.sweep.job import Job, blaming, is_baseline


@dataclass
class Screen:
    """With neither `threshold` nor `top_k`, the scorer's own recommendation decides."""

    scorer: dict[str, Any]
    threshold: float | None = None
    top_k: int | None = None

    def __post_init__(self) -> None:
        if self.top_k is not None and (type(self.top_k) is not int or self.top_k < 1):
            raise UserError(f"hydra.sweeper.top_k must be 1 or more, not {self.top_k}.")
        if self.threshold is not None and (
            type(self.threshold) not in (int, float) or math.isnan(self.threshold)
        ):
            raise UserError(f"hydra.sweeper.threshold must be a number, not {self.threshold}.")
        own = self.threshold is None and self.top_k is None
        self.bar = create_scorer(self.scorer).threshold if own else self.threshold

    def describe(self) -> dict[str, Any]:
        threshold = float(self.bar) if self.bar is not None and math.isfinite(self.bar) else None
        return {"scorer": scorer_name(self.scorer), "threshold": threshold, "top_k": self.top_k}

    def judge(
        self, jobs: Sequence[Job], baseline_of: Callable[[Job], Job], library: Library
    ) -> list[Job]:
        """One target's surveyed jobs, scored and decided, each after its baseline."""
        by_sample: dict[tuple[Target, Base], list[Job]] = defaultdict(list)
        for job in jobs:
            by_sample[job.settings.request.target, job.base].append(job)
        planned: dict[str, Job] = {}
        rivals: dict[tuple[str, bool], list[Job]] = defaultdict(list)
        for (target, _), alike in by_sample.items():
            self._score([job for job in alike if not is_baseline(job.settings)], library)
            has_trees = has_arcs(library.sample(target).sentences)
            for job in alike:
                baseline = job if is_baseline(job.settings) else baseline_of(job)
                if baseline.name not in planned and has_trees:
                    baseline.survey(library)
                    baseline.reason = "baseline"
                    planned[baseline.name] = baseline
                planned.setdefault(job.name, job)
                if job.score is not None:
                    rivals[baseline.name, has_trees].append(job)
        for (_, has_trees), group in rivals.items():
            self._choose(group, transfer=not has_trees)
        return list(planned.values())

    def _score(self, jobs: Sequence[Job], library: Library) -> None:
        """Jobs with one sample and one start. Where `auto` has ranked, its best score stands."""
        joined = {}
        for job in jobs:
            if job.settings.request.is_ranked or not job.corpora:
                job.score = job.best_score
                job.launched, job.reason = job.score is not None, "it takes no supplement"
            else:
                files = [file for corpus in job.corpora for file in corpus.files]
                joined[job.name] = Corpus("+".join(corpus.name for corpus in job.corpora), files)
        if not joined:
            return
        pool = list({corpus.files: corpus for corpus in joined.values()}.values())
        with blaming(jobs[0]):
            ranking = library.ranking(jobs[0].settings.request, pool, jobs[0].base)
        candidates = {candidate.corpus.files: candidate for candidate in ranking}
        for job in jobs:
            if job.name in joined:
                with blaming(job):
                    self._take_score(job, candidates.get(joined[job.name].files), library)

    def _take_score(self, job: Job, candidate: Candidate | None, library: Library) -> None:
        if not candidate:
            raise UserError("There is no supplement that can be scored. Name another.")
        train = library.treebank(job.settings.request.target).train
        own_files = [file.resolve() for file in train.files] if train else []
        if own_files == [file.resolve() for file in candidate.corpus.files]:
            job.launched, job.reason = False, "the target itself"
        elif not candidate.same_scheme and self.threshold is None:
            job.launched, job.reason = False, "another scheme than the target's"
        else:
            job.score = candidate.score

    def _choose(self, rivals: Sequence[Job], transfer: bool) -> None:
        """Among the jobs that share a baseline. Those with the same supplements go together."""
        best_first = sorted(rivals, key=lambda job: (-(job.score or 0), job.supplements))
        places: dict[tuple[str, ...], int] = {}
        for job in best_first:
            place = places.setdefault(tuple(job.supplements), len(places) + 1)
            over = self.bar is None or (job.score or 0) > self.bar
            if not over and place == 1 and transfer and self.threshold is None:
                job.reason = "the best for a target with no trees"
            elif not over:
                job.launched, job.reason = False, f"not over the threshold of {self.bar:.3f}"
            elif self.top_k:
                job.launched = place <= self.top_k
                job.reason = f"{'' if job.launched else 'not '}in the top {self.top_k}"
            elif self.bar == -math.inf:
                job.reason = "no threshold"
            else:
                job.reason = f"over the threshold of {self.bar:.3f}"
