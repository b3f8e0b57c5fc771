"""The scorers beside each other, and `auto` beside single sources."""

from pathlib import Path
from statistics import mean

import numpy as np
from matplotlib.figure import Figure

from benchmarks.accuracy import trained, usual
from benchmarks.study.fit import FORMULAS, RIVALS, Condition, best_threshold, f1, left_out
from benchmarks.study.grid import MEDIUM, REPORTED, SMALL, TARGETS, WHOLE
from benchmarks.study.train import TABLE
from udparse.evaluation.bootstrap import SIGNIFICANCE

PICTURE = Path(__file__).parents[2] / "docs/images/gain.png"
DISCOUNTS = 1 / np.log2([2, 3, 4])


def scorers(grid: list[Condition]) -> list[dict]:
    """Weights and thresholds alike are fitted without the language that they are judged on."""
    rows = []
    for names in FORMULAS:
        fits = {c.target: fit for c, fit in zip(grid, left_out(names, grid), strict=True)}
        scores = {t: np.array([fit.gain(c.metrics) for c in grid]) for t, fit in fits.items()}
        rows.append({"scorer": f"gain: {', '.join(names)}"} | _judged(scores, grid))
    for name, sign in RIVALS.items():
        values = [c.whole_size if name == "supplement_size" else c.metrics[name] for c in grid]
        rows.append(
            {"scorer": name} | _judged({c.target: sign * np.array(values) for c in grid}, grid)
        )
    significant = np.array([each.significant for each in grid])
    return [*rows, {"scorer": "all significant", "F1": f1(np.ones(len(grid), bool), significant)}]


def _judged(scores_without: dict[str, np.ndarray], grid: list[Condition]) -> dict[str, float]:
    gains, significant = np.array([c.gain for c in grid]), np.array([c.significant for c in grid])
    # A tiny candidate is left out of the rankings, since KLcpos3 would always put it first.
    large = np.array([each.supplement not in REPORTED for each in grid])
    predicted, regrets, ndcgs = np.zeros(len(grid), bool), [], []
    for target, scores in scores_without.items():
        own = np.array([each.target == target for each in grid])
        predicted[own] = scores[own] > best_threshold(scores[~own], significant[~own])
        found, ranked = gains[own & large], scores[own & large]
        regrets.append(found.max() - _in_order(found, ranked)[0])
        if (useful := found.clip(0)).any():
            ideal = np.sort(useful)[::-1][:3] @ DISCOUNTS
            ndcgs.append(_in_order(useful, ranked)[:3] @ DISCOUNTS / ideal)
    return {"regret": mean(regrets), "NDCG@3": mean(ndcgs), "F1": f1(predicted, significant)}


def _in_order(gains: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Best score first. Candidates that tie share their gains."""
    return np.array([gains[scores == score].mean() for score in np.sort(scores)[::-1]])


def mixtures() -> list[dict]:
    rows = []
    for target in (each for each in TARGETS if each.words == SMALL):
        singles = TABLE.rows(target=target.name, condition="single")
        (auto,) = TABLE.rows(target=target.name, condition="auto")
        best = max(float(row["las"]) for row in singles)
        las = float(auto["alone"]), best, float(auto["las"])
        names = "none", "best single", "auto"
        harm = (
            las[-1] < las[0] and float(auto["p_value"]) > 1 - SIGNIFICANCE and auto["supplements"]
        )
        rows.append(
            {"target": target.name, **dict(zip(names, las, strict=True)), "harm": bool(harm)}
        )
    return [*rows, {"target": "mean"} | {key: mean(row[key] for row in rows) for key in names}]


def whole_targets() -> list[dict]:
    """`auto` must do no harm to a treebank that is large enough."""
    return [
        {"target": name, "none": trained("alone", name)["las"]}
        | {"auto": trained(condition := usual(name), name)["las"], "mixes": condition != "alone"}
        for name in WHOLE
    ]


def picture(every: list[Condition]) -> None:
    guesses = (f.gain(c.metrics) for f, c in zip(left_out(FORMULAS[0], every), every, strict=True))
    points = np.column_stack([list(guesses), [each.gain for each in every]])
    small = np.array([each.metrics["target_size"] < MEDIUM for each in every])
    kinds = {"400 words": (small, "o", "#0072b2"), "3,000 words": (~small, "s", "#d55e00")}
    figure = Figure(figsize=(5.6, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color="0.7", linewidth=1, zorder=0)
    for label, (chosen, marker, colour) in kinds.items():
        axes.scatter(*points[chosen].T, 20, colour, marker, alpha=0.7, linewidths=0, label=label)
    axes.set(
        xlabel="Predicted gain in LAS, with the language left out", ylabel="Measured gain in LAS"
    )
    axes.legend(title="Target", frameon=False, loc="upper left")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PICTURE)
