"""What could be known of a condition before it was trained."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from udparse.plugin import Corpus, LeftOut, Run, ScreenedSweep, UserError
from udparse_metrics.api import Condition, Pair, Sources, cosine_ttr, languages

RELATEDNESS = ("same language", "same genus", "same family", "unrelated", "unknown")
OF_TARGET = {"ttr": "ttr.aggregate", "transition_ttr": "ttr.transitions"}
OF_PAIR = {
    "score": "cosine_ttr.aggregate",
    "cosine": "cosine.aggregate",
    "spelling": "cosine.chars",
    "syntax": "cosine.transitions",
}
SCORER = "cosine_ttr"


@dataclass(frozen=True)
class Measures:
    """Means over the seeds, whose samples of the target may differ. None where unknown."""

    relatedness: str | None
    scorer: str
    threshold: float | None
    score: float | None = None
    cosine: float | None = None
    spelling: float | None = None
    syntax: float | None = None
    ttr: float | None = None
    transition_ttr: float | None = None


class Measurer:
    """Corpora that cannot be measured are noted in `missing`."""

    def __init__(self, plans: list[ScreenedSweep], missing: LeftOut) -> None:
        self.sources = Sources(missing)
        self.planned = {
            j.folder: (p, j.score) for p in plans for j in p.jobs if j.score is not None
        }

    def __call__(self, condition: Condition) -> Measures:
        by_seed = list(map(self._metrics, condition.runs))
        known = [key for key in by_seed[0] if all(key in metrics for metrics in by_seed)]
        means = {key: fmean(metrics[key] for metrics in by_seed) for key in known}
        scorer = SCORER
        threshold: float | None = cosine_ttr().threshold
        if planned := [self.planned[r.folder] for r in condition.runs if r.folder in self.planned]:
            plan = planned[0][0]
            scorer, threshold = plan.scorer, plan.threshold
            means["score"] = fmean(score for each, score in planned if each is plan)
        return Measures(_relatedness(condition.first), scorer, threshold, **means)

    def _metrics(self, run: Run) -> dict[str, float]:
        if not (target := self.sources.target(run)):
            return {}
        supplements = self.sources.supplements(run)
        pair, names = (
            Pair(target, supplements or target),
            OF_TARGET | (OF_PAIR if supplements else {}),
        )
        metrics = {}
        for key, name in names.items():
            with suppress(UserError):  # the target lacks the annotation for it
                metrics[key] = pair.value(name)
        return metrics


def _relatedness(run: Run) -> str | None:
    """The closest tie of any supplement, known by names alone."""
    if not run.supplements:
        return None
    target = Corpus(run.target_name, map(Path, run.target.files if run.target else ()))
    others = [Corpus(source.name, map(Path, source.files)) for source in run.supplements]
    try:
        entries = [entry for other in others for entry in languages.entries(other)]
        holds = languages.relatedness(languages.entries(target), entries)
    except UserError:
        return "unknown"
    return next((tie for tie in RELATEDNESS if holds.get(tie.replace(" ", "_"))), "unrelated")
