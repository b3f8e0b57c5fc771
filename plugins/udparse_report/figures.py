"""The study's figures, after Gokcen (2021): 6.1, 7.1, 7.2 and 7.3, and learning curves."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from statistics import fmean

import numpy as np

from udparse.plugin import Keys
from udparse_metrics.api import Condition, Target, distinguish, fitted
from udparse_report.charts import GREY, INK, Chart, Point
from udparse_report.measures import OF_TARGET, RELATEDNESS
from udparse_report.study import Setup, Study

DOTTED_GAIN, FEWEST_FOR_A_LINE = 1, 3
MARKS = {"helps": ("#11805f", "o"), "hurts": ("#c8451f", "v")}
UNCLEAR = "#8a94a0", "s"
PALETTE = "#2f6fbd #ee8a1d #2a9d6f #d1434b #8a63c4 #8c5a44 #df72b6 #1fb2c4 #a9a91f #7c8b9c".split()  # noqa: SIM905
SIZES = {1_000: "under 1K", 10_000: "1K–10K", 100_000: "10K–100K", np.inf: "over 100K"}


@dataclass(frozen=True)
class Panel:
    kind: str
    title: str
    note: str
    chart: Chart


@dataclass(frozen=True)
class Gain:
    target: Target
    condition: Condition

    def at(self, x: float) -> Point:
        condition, gain = self.condition, fmean(self.condition.gains)
        tip = f"{self.target.name} with {condition.name}: {gain:+.1f} LAS, {condition.verdict}"
        return Point(x, gain, tip, *MARKS.get(condition.verdict, UNCLEAR))


def patterns(study: Study, setup: Setup) -> dict[str, list[Panel]]:
    """The figures across targets, apart for each way of using supplements, by its name."""
    alike: dict[Keys, list[Gain]] = defaultdict(list)
    for target in setup.targets:
        for condition in filter(lambda c: c.baselines, target.supplemented):
            alike[condition.first.treatment].append(Gain(target, condition))
    found: dict[str, list[Panel]] = {} if alike else {"": []}
    for treatment, name in distinguish(list(alike)).items() if alike else ():
        gains = alike[treatment]
        found[name] = [*_by_score(study, gains), *_by_group(study, gains)] if gains[1:] else []
    next(iter(found.values())).extend(_las_by_ttr(study, setup))
    return {name: panels for name, panels in found.items() if panels}


def colours(target: Target) -> dict[Condition, str]:
    found = dict(zip(target.supplemented, cycle(PALETTE)))
    return found | ({target.baseline: INK} if target.baseline else {})


def details(study: Study, target: Target) -> list[Panel]:
    return [*_similarity(study, target), *_own_gains(study, target), *_curves(target)]


def _gain_chart(x: str) -> Chart:
    chart = Chart(x, "LAS gain")
    chart.axes.axhline(0, color=GREY, lw=0.7)
    chart.axes.axhline(DOTTED_GAIN, color=GREY, lw=0.7, ls=":")
    return chart


def _by_group(study: Study, gains: list[Gain]) -> Iterator[Panel]:
    def violins(names: list[str], group: Callable[[Condition], str | None]) -> Chart:
        chart = _gain_chart("")
        groups = {n: [g.at(0) for g in gains if group(g.condition) == n] for n in names}
        chart.violins({name: points for name, points in groups.items() if points})
        return chart

    chart = violins(list(RELATEDNESS), lambda c: study.measures[c].relatedness)
    note = "The closest tie between target and supplement. A bar marks the mean."
    yield Panel("relatedness", "Gain by relatedness", note, chart)
    names = list(SIZES.values())
    chart = violins(names, lambda c: names[bisect(list(SIZES), c.first.target_words)])
    yield Panel("size", "Gain by the target’s size", "Words in the target’s training set.", chart)


def _scored(study: Study, gains: list[Gain]) -> dict[tuple, list[tuple[float, Gain]]]:
    """By scorer and threshold, since the scores of two scorers cannot share an axis."""
    scored = defaultdict(list)
    for gain in gains:
        if (m := study.measures[gain.condition]).score is not None:
            scored[m.scorer, m.threshold].append((m.score, gain))
    return scored


def _score_chart(scorer: str, threshold: float | None, points: list[Point]) -> Chart:
    (chart := _gain_chart(f"score ({scorer})")).scatter(points)
    if threshold is not None:
        chart.axes.axvline(threshold, color=INK, lw=0.9, ls="--")
    return chart


def _by_score(study: Study, gains: list[Gain]) -> Iterator[Panel]:
    for (scorer, threshold), pairs in _scored(study, gains).items():
        chart, notes = _score_chart(scorer, threshold, [g.at(score) for score, g in pairs]), []
        if threshold is not None:
            for side, over in (
                (f"Over the threshold of {threshold:.3g} (dashed)", True),
                ("Under it", False),
            ):
                if found := [g.condition.verdict for s, g in pairs if (s > threshold) == over]:
                    notes.append(f"{side}, {found.count('helps')} of {len(found)} helped.")
        plans = [
            s for s in study.screenings if (s.plan.scorer, s.plan.threshold) == (scorer, threshold)
        ]
        if skipped := [each.score for s in plans for each in s.skipped if each.score is not None]:
            floor = chart.axes.get_xaxis_transform()
            chart.axes.plot(skipped, [0.025] * len(skipped), "|", color=GREY, transform=floor)
            notes.append("Ticks mark the skipped conditions.")
        yield Panel("score", "Gain against the score", " ".join(notes), chart)
    for key, title, x, note in (
        ("cosine", "similarity", "mean n-gram cosine", "How alike the two corpora are."),
        ("ttr", "sparsity", "mean n-gram TTR of the target", "How much the target has to learn."),
    ):
        values = ((getattr(study.measures[gain.condition], key), gain) for gain in gains)
        if points := [gain.at(value) for value, gain in values if value is not None]:
            (chart := _gain_chart(x)).scatter(points)
            yield Panel(key, f"Gain against {title}", f"{note} A factor of cosine_ttr.", chart)


def _las_by_ttr(study: Study, setup: Setup) -> Iterator[Panel]:
    points = [
        Point(ttr, las, f"{target.name}: LAS {las:.1f}, TTR {ttr:.2f}", label=target.name)
        for target in setup.targets
        if target.baseline
        and (las := target.baseline.mean()) is not None
        and (ttr := study.measures[target.baseline].transition_ttr) is not None
    ]
    if len(points) < min(2, len(study.setups)):
        return
    chart = Chart("transition n-gram TTR", "LAS, trained alone")
    x, y = np.array([(point.x, point.y) for point in points]).T
    ends = [max(x.min() - 0.05, 0), min(x.max() + 0.05, 1)]
    hers, _ = fitted.load(fitted.Line, OF_TARGET["transition_ttr"])
    chart.axes.plot(ends, [hers.expect(end)["las"] for end in ends], "--", color=GREY, lw=0.8)
    note = "Dashed: the line through Gokcen’s results, for her recipe."
    if len(set(x)) >= FEWEST_FOR_A_LINE and np.ptp(y):
        chart.axes.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=PALETTE[0], lw=1.2)
        note = f"Solid: these {len(x)} baselines, R² {np.corrcoef(x, y)[0, 1] ** 2:.2f}. {note}"
    chart.scatter(points)
    chart.label(points)
    yield Panel("las", "LAS against TTR", note, chart)


def _similarity(study: Study, target: Target) -> Iterator[Panel]:
    points = {}  # variants of one supplement would lie on each other
    colour = colours(target)
    for condition in reversed(target.supplemented):
        m, name = study.measures[condition], condition.supplements
        if m.spelling is not None and m.syntax is not None:
            tip = f"{name}: spelling {m.spelling:.2f}, syntax {m.syntax:.2f}"
            points[m.spelling, m.syntax] = Point(
                m.spelling, m.syntax, tip, colour[condition], label=name
            )
    if points:
        chart = Chart("spelling (character cosine)", "syntax (transition cosine)")
        chart.axes.update_datalim([(0, 0), (0.1, 0.1)])
        chart.scatter(list(points.values()))
        chart.label(list(points.values())[::-1])
        yield Panel("similarity", "Spelling against syntax", "", chart)


def _own_gains(study: Study, target: Target) -> Iterator[Panel]:
    gains = [Gain(target, condition) for condition in target.supplemented if condition.baselines]
    for (scorer, threshold), pairs in _scored(study, gains).items():
        colour = colours(target)
        points = [
            replace(g.at(score), colour=colour[g.condition], marker="o", label=g.condition.name)
            for score, g in pairs
        ]
        if points[1:]:
            (chart := _score_chart(scorer, threshold, points)).label(points)
            yield Panel("own-score", "Gain against the score", "", chart)


def _curves(target: Target) -> Iterator[Panel]:
    for key, quantity in ("dev_las", "dev LAS"), ("loss", "training loss"):
        drawn = {c: colour for c, colour in colours(target).items() if c.first.curves[key]}
        if not drawn:
            continue
        chart = Chart("epoch", quantity)
        for condition, colour in drawn.items():
            seeds = [run.curves[key] for run in condition.runs]
            means = {e: fmean(curve[e] for curve in seeds if e in curve) for e in seeds[0]}
            chart.curve(means, colour, condition.name, dashed=condition is target.baseline)
        yield Panel(key, f"Learning curves: {quantity}", "", chart)
