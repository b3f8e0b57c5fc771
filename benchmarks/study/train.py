"""The study's sweeps. Finished rows are kept, and two of these can share the work."""

import json
from statistics import mean

import numpy as np

from benchmarks.measure import WORK, Table, measure
from benchmarks.study.grid import CAP, Target
from udparse.evaluation.bootstrap import compare

TABLE = Table("study")
BASELINE_SEEDS = "0,1,2"  # one seed's luck would go into every gain of its target


def single_sources(target: Target) -> None:
    """Each candidate, drawn from as `auto` would, whatever its score."""
    if not TABLE.rows(target=target.name, condition="single"):
        pools = f"pool={','.join(target.candidates())}"
        _sweep(target, "single", pools, f"budget={CAP}", "scorer.threshold=-100")


def auto(target: Target) -> None:
    if not TABLE.rows(target=target.name, condition="auto"):
        _sweep(target, "auto", f"pool=[{','.join(c.name for c in target.pool)}]")


def _sweep(target: Target, condition: str, *overrides: str) -> None:
    """Add each run's gain over the target alone to the table."""
    alone = _results(target, "alone", "supplements=none", f"seed={BASELINE_SEEDS}")
    baseline = np.sum([each["test_counts"] for each in alone], axis=0)
    for results in _results(target, condition, *overrides):
        found = compare(len(alone) * np.array(results["test_counts"]), baseline)
        TABLE.add(
            target=target.name,
            target_words=results["data"]["target"]["words"],
            condition=condition,
            supplements=",".join(results["supplements"]),
            supplement_words=sum(each["words"] for each in results["data"]["supplements"]),
            las=results["test"]["las"],
            alone=mean(each["test"]["las"] for each in alone),
            p_value=f"{found.p_value:.4f}",
        )


def _results(target: Target, condition: str, *overrides: str) -> list[dict]:
    out = WORK / "study" / target.name / condition
    train, test = (corpus.files[0] for corpus in target.splits.values())
    keys = f"target={train}", f"test={test}", "recipe=quick", "threads=1", f"out={out}"
    measure("udparse", "train", "-m", *keys, *overrides)
    return [json.loads(file.read_bytes()) for file in sorted(out.glob("*/results.json"))]
