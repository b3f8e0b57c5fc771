"""Runs that differ only in their seed, each set against its own baseline."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

import numpy as np

from udparse.plugin import Keys, LeftOut, Run
from udparse_metrics.results import SIGNIFICANCE

DIGEST_SHOWN = 8


@dataclass(eq=False)
class Condition:
    runs: list[Run]  # one a seed
    baselines: list[Run] = field(default_factory=list)  # of the same seeds, or none
    variant: str = ""  # what tells it from others with supplements of the same names
    p_value: float | None = None  # both are set by a test of the whole study
    p_holm: float | None = None

    @property
    def first(self) -> Run:
        return self.runs[0]

    @property
    def supplements(self) -> str:
        return "+".join(source.name for source in self.first.supplements)

    @property
    def name(self) -> str:
        return (self.supplements or "target alone") + f" ({self.variant})" * bool(self.variant)

    def mean(self, score: str = "las") -> float | None:
        found = [run.scores[score] for run in self.runs if score in run.scores]
        return fmean(found) if found else None

    @property
    def spread(self) -> float | None:
        return deviation([run.scores["las"] for run in self.runs if run.split])

    @property
    def gains(self) -> list[float]:
        pairs = zip(self.runs, self.baselines, strict=False)
        return [run.scores["las"] - baseline.scores["las"] for run, baseline in pairs]

    @property
    def gain(self) -> float | None:
        return fmean(self.gains) if self.baselines else None

    @property
    def counts(self) -> list[list[tuple[int, int]]]:
        """Its counts and its baselines', summed over the seeds, if all are of one test set."""
        sides = self.runs, self.baselines
        lengths = {tuple(words for words, _ in run.counts) for runs in sides for run in runs}
        if not self.baselines or len(lengths) > 1 or not any(lengths):
            return []
        return [np.sum([run.counts for run in runs], axis=0).tolist() for runs in sides]

    @property
    def verdict(self) -> str:
        if not self.first.split:
            return "no score"
        if not self.baselines:
            return "no baseline" if self.supplements else "baseline"
        if self.p_holm is None:
            return "untested"
        # The bootstrap draws sentences, so it cannot see that the seeds disagree.
        if self.p_holm < SIGNIFICANCE and min(self.gains) > 0:
            return "helps"
        return "hurts" if self.p_holm < SIGNIFICANCE and max(self.gains) < 0 else "unclear"


@dataclass(eq=False)
class Target:
    """Conditions that can be compared: they differ in their supplements and in nothing else."""

    baseline: Condition | None
    supplemented: list[Condition]  # best first
    variant: str = ""  # what tells it from other data of the same name

    @property
    def conditions(self) -> list[Condition]:
        return [*filter(None, [self.baseline]), *self.supplemented]

    @property
    def first(self) -> Run:
        return self.conditions[0].first

    @property
    def name(self) -> str:
        return self.first.target_name + f" ({self.variant})" * bool(self.variant)

    @property
    def best(self) -> Condition:
        """The supplement that helps most, or else the baseline, or else the highest LAS."""
        return next((c for c in self.supplemented if c.verdict == "helps"), self.conditions[0])


def arrange(runs: Iterable[Run], left_out: LeftOut) -> list[Target]:
    found: dict[tuple, dict[tuple, dict[int, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in sorted(runs, key=lambda run: run.seed):
        key = tuple(source.digest for source in run.supplements), run.shares, run.treatment
        seeds = found[run.setup, run.sample, run.split][key]
        if seeds.setdefault(run.seed, run) is not run:
            left_out["The same run as in another folder"].append(str(run.folder))
    targets = [_target(list(conditions.values()), left_out) for conditions in found.values()]
    for name in {target.first.target_name for target in targets}:
        namesakes = [target for target in targets if target.first.target_name == name]
        labels = distinguish([target.first.sample for target in namesakes])
        for target in namesakes:
            target.variant = labels[target.first.sample]
    return sorted(targets, key=lambda t: (t.first.target_name, t.first.target_words))


def differences(settings: Sequence[Keys]) -> dict[Keys, dict[str, str]]:
    """For each, its values of the keys on which they do not all agree."""
    disputed = frozenset().union(*settings) - frozenset.intersection(*settings)
    keys = sorted({key for key, _ in disputed})
    return {each: {key: dict(each).get(key, "null") for key in keys} for each in settings}


def distinguish(settings: Sequence[Keys]) -> dict[Keys, str]:
    return {each: _describe(values) for each, values in differences(settings).items()}


def deviation(values: Sequence[float]) -> float | None:
    return stdev(values) if len(values) > 1 else None


def _describe(values: Mapping[str, str]) -> str:
    return ", ".join(
        f"{key}={value[:DIGEST_SHOWN] if key.endswith(' data') else value}"
        for key, value in values.items()
        if value != "null"
    )


def _target(by_seed: list[dict[int, Run]], left_out: LeftOut) -> Target:
    alone = {seed: run for runs in by_seed for seed, run in runs.items() if not run.supplements}
    supplemented = []
    for runs in by_seed:
        if next(iter(runs.values())).supplements:
            paired = [seed for seed, run in runs.items() if seed in alone and run.split]
            for seed in (seed for seed in runs if paired and seed not in paired):
                left_out["No baseline of the same seed"].append(str(runs[seed].folder))
            supplemented.append(
                Condition([runs[s] for s in paired or runs], [alone[s] for s in paired])
            )
    for name in {condition.supplements for condition in supplemented}:
        namesakes = [c for c in supplemented if c.supplements == name]
        labels = distinguish([_variant(c.first) for c in namesakes])
        for condition in namesakes:
            condition.variant = labels[_variant(condition.first)]
    supplemented.sort(key=lambda c: (not c.baselines, -(c.gain or 0), -(c.mean() or 0), c.name))
    return Target(Condition(list(alone.values())) if alone else None, supplemented)


def _variant(run: Run) -> Keys:
    own = set()
    for source, (weight, cap) in zip(run.supplements, run.shares, strict=True):
        whose = f"{source.name} " * (len(run.supplements) > 1)
        own |= {(f"{whose}weight", f"{weight:g}"), (f"{source.name} cap", str(cap or "null"))}
        own.add((f"{source.name} data", source.digest))
    return run.treatment | own
