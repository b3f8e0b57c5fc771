"""Score every condition, and choose those that are worth training."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import has_arcs
from udparse.errors import UserError
from udparse.mixing.budget import MOST_SOURCES, share_out
from udparse.ranking import Candidate, create_scorer, rank, scorer_name
from udparse.runs.settings import Settings, Supplement
from udparse.sweep.job import Job, is_baseline
from udparse.sweep.survey import Survey, blaming, sample_key


@dataclass
class Screen:
    """With neither `threshold` nor `top_k`, the scorer's own recommendation decides."""

    scorer: dict[str, Any]
    threshold: float | None = None
    top_k: int | None = None
    survey: Survey = field(default_factory=Survey)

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

    def judge(self, jobs: Sequence[Job], baseline_of: Callable[[Job], Job]) -> list[Job]:
        """One target's jobs, scored and decided, each after its baseline."""
        by_sample: dict[Any, list[Job]] = defaultdict(list)
        for job in jobs:
            by_sample[sample_key(job.settings)].append(job)
        planned: dict[str, Job] = {}
        for alike in by_sample.values():
            target = self.survey.sample(alike[0].settings)
            self._score(target, [job for job in alike if not is_baseline(job.settings)])
            rivals: dict[str, list[Job]] = defaultdict(list)
            for job in alike:
                baseline = job if is_baseline(job.settings) else baseline_of(job)
                if baseline.name not in planned and has_arcs(target.sentences):
                    with blaming(baseline):
                        self.survey.check(baseline)
                    baseline.reason = "baseline"
                    planned[baseline.name] = baseline
                planned.setdefault(job.name, job)
                rivals[baseline.name] += [job] if job.score is not None else []
            for group in rivals.values():
                self._choose(group, transfer=not has_arcs(target.sentences))
        return list(planned.values())

    def _score(self, target: Corpus, jobs: Sequence[Job]) -> None:
        joined: dict[Any, Corpus] = {}
        options: dict[str, list[Corpus]] = {}
        for job in jobs:
            if corpora := list(self.survey.supplements(job.settings)):
                files = tuple(file for corpus in corpora for file in corpus.files)
                together = Corpus("+".join(corpus.name for corpus in corpora), files)
                corpora = [joined.setdefault(files, together)]
            options[job.name] = corpora or list(self.survey.candidates(job.settings))
        if not jobs:
            return
        pool = list(dict.fromkeys(corpus for each in options.values() for corpus in each))
        with blaming(jobs[0]):
            ranked = {
                c.corpus: c for c in rank(target, pool, self.scorer, jobs[0].settings.threads)
            }
        for job in jobs:
            with blaming(job):
                self._fill(job, [ranked[c] for c in options[job.name] if c in ranked])

    def _fill(self, job: Job, candidates: Sequence[Candidate]) -> None:
        candidates = sorted(candidates, key=lambda candidate: (-candidate.score, candidate.name))
        if not job.supplements:
            sound = (each for each in candidates if self.survey.sound(each.corpus))
            candidates = list(islice(sound, MOST_SOURCES))
        if not candidates:
            raise UserError("There is no supplement that can be scored. Name another.")
        settings, best = job.settings, candidates[0]
        job.score = best.score
        if not job.supplements:  # the ranking chooses
            chosen = self._mixture(settings, candidates)
            job.supplements = [corpus.name for corpus in chosen]
            job.words += sum(each.cap or 0 for each in chosen.values())
        train = self.survey.treebank(settings).train
        if train and [f.resolve() for f in train.files] == [f.resolve() for f in best.corpus.files]:
            job.score, job.launched, job.reason = None, False, "the target itself"

    def _mixture(self, settings: Settings, ranking: list[Candidate]) -> dict[Corpus, Supplement]:
        """What `auto` would take by this ranking, and at least its best."""
        return share_out(
            [replace(ranking[0], recommended=True), *ranking[1:]],
            create_scorer(self.scorer).threshold,
            settings.budget,
            lambda corpus: self.survey.words(corpus, settings, Supplement(corpus.name)),
        )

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
