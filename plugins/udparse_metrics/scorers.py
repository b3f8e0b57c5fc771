"""The metrics of `pairs` as scorers. A metric for which lower is better is negated."""

import logging
from collections.abc import Sequence
from functools import partial

from udparse.plugin import Corpus, Entry, UserError, unknown
from udparse_metrics import languages
from udparse_metrics.cache import fingerprint, prefetch
from udparse_metrics.families import FAMILIES, TRIGRAMS
from udparse_metrics.fitted import Threshold, load
from udparse_metrics.measures import AGGREGATE
from udparse_metrics.pairs import Pair, require

log = logging.getLogger("udparse.metrics")


class MetricScorer:
    """`threshold` is a score; `fitted` is a file from `udparse thresholds`."""

    language: Entry | None = None

    def __init__(self, metric: str, threshold: float | None = None, fitted: str | None = None):
        fit, _ = load(Threshold, metric, fitted)
        self.metric, self.direction = metric, fit.direction
        self.threshold = fit.direction * fit.value if threshold is None else threshold

    def prepare(self, target: Corpus, pool: Sequence[Corpus], threads: int | None) -> None:
        self.check(target)
        prefetch(pool, threads)

    def check(self, target: Corpus) -> None:
        """Refuse a target that no candidate could be scored for."""
        if self.metric == "klcpos3":
            require(target, TRIGRAMS)

    def score(self, target: Corpus, candidate: Corpus) -> float:
        pair = Pair(target, candidate, self.language)
        pair.require_trees()
        return self.direction * pair.value(self.metric)


class FamilyScorer(MetricScorer):
    def __init__(
        self,
        metric: str,
        family: str = AGGREGATE,
        threshold: float | None = None,
        fitted: str | None = None,
    ):
        if family not in (*FAMILIES, AGGREGATE):
            raise unknown("family", family, (*FAMILIES, AGGREGATE))
        super().__init__(f"{metric}.{family}", threshold, fitted)
        self.family = family

    def check(self, target: Corpus) -> None:
        require(target, self.family)
        families = fingerprint(target).families
        if self.family == AGGREGATE and len(families) < len(FAMILIES):
            log.warning(
                "%s is ranked on the only n-gram families that it has: %s. The threshold was "
                "fitted on all nine, so trust the order more than the recommendations.",
                target.name,
                ", ".join(families),
            )


class LanguageScorer(MetricScorer):
    def __init__(
        self,
        metric: str,
        language: str | None = None,
        threshold: float | None = None,
        fitted: str | None = None,
    ):
        super().__init__(metric, threshold, fitted)
        self.language = languages.named(language) if language else None

    def check(self, target: Corpus) -> None:
        try:
            self.language or languages.entries(target)
        except UserError as error:
            way_out = "Name it, or its nearest kin, by its code: scorer.language=hsb"
            raise UserError(f"{error} {way_out}") from None


def _scorer(kind: type[MetricScorer], metric: str, summary: str) -> partial[MetricScorer]:
    scorer = partial(kind, metric)
    scorer.__doc__ = summary
    return scorer


cosine_ttr = _scorer(FamilyScorer, "cosine_ttr", "N-gram cosine × the target's type-token ratio.")
cosine = _scorer(FamilyScorer, "cosine", "The cosine of the two corpora's n-gram counts.")
cross_entropy = _scorer(FamilyScorer, "cross_entropy", "Cross-entropy over shared n-grams.")
reverse_cross_entropy = _scorer(FamilyScorer, "reverse_cross_entropy", "Cross-entropy, reversed.")
cross_entropy_ttr = _scorer(FamilyScorer, "cross_entropy_ttr", "Cross-entropy × the target's TTR.")
ttr = _scorer(FamilyScorer, "ttr", "Baseline: the target's type-token ratio alone.")
klcpos3 = _scorer(MetricScorer, "klcpos3", "The KL divergence of tag trigrams, negated.")
target_size = _scorer(MetricScorer, "target_size", "Baseline: the target's words, negated.")
supplement_size = _scorer(MetricScorer, "supplement_size", "Baseline: the candidate's words.")
total_size = _scorer(MetricScorer, "total_size", "Baseline: the words of both corpora.")
size_ratio = _scorer(MetricScorer, "size_ratio", "Baseline: target ÷ candidate words, negated.")
same_language = _scorer(LanguageScorer, "same_language", "Baseline: 1 for the same language.")
same_genus = _scorer(LanguageScorer, "same_genus", "Baseline: 1 for the same genus.")
same_family = _scorer(LanguageScorer, "same_family", "Baseline: 1 for the same family.")
same_script = _scorer(LanguageScorer, "same_script", "Baseline: 1 for a script in common.")
sameness = _scorer(LanguageScorer, "sameness", "Baseline: the sum of the four same_* scores.")
