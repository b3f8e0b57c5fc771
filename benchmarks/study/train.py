"""The study's sweeps. Finished rows are kept, and two of these can share the work."""

import json

from benchmarks.measure import WORK, Table, measure
from benchmarks.study.grid import CAP, Target
from udparse.evaluation.bootstrap import compare

TABLE = Table("study")
FAVOURITES = 3


def sweep(target: Target, condition: str, supplements: list[str], *overrides: str) -> None:
    """Train with each of the supplements, and add its gain over the target alone to the table."""
    if TABLE.rows(target=target.name, condition=condition):
        return
    (alone,) = _results(target, "alone", ["none"])
    for results in _results(target, condition, supplements, *overrides):
        found = compare(results["test_counts"], alone["test_counts"])
        TABLE.add(
            target=target.name,
            target_words=results["data"]["target"]["words"],
            condition=condition,
            supplements=",".join(results["supplements"]),
            supplement_words=sum(each["words"] for each in results["data"]["supplements"]),
            las=results["test"]["las"],
            alone=alone["test"]["las"],
            p_value=f"{found.p_value:.4f}",
        )


def single_sources(target: Target) -> None:
    if not TABLE.rows(target=target.name, condition="single"):
        sweep(target, "single", target.candidates(), f"cap={CAP}")


def best_single(target: Target) -> None:
    """The candidate that did best, with all of auto's budget."""
    best = max(TABLE.rows(target=target.name, condition="single"), key=lambda r: float(r["las"]))
    _whole(target, "best_single", best["supplements"])


def favourites(target: Target) -> None:
    """The first candidates with all of auto's budget, since the cap is small beside this target."""
    for place in range(FAVOURITES):
        if not TABLE.rows(target=target.name, condition=f"favourite_{place + 1}"):
            _whole(target, f"favourite_{place + 1}", target.candidates()[place])


def _whole(target: Target, condition: str, supplement: str) -> None:
    sweep(target, condition, ["auto"], f"pool={supplement}", "scorer.threshold=-100")


def auto(target: Target) -> None:
    if not TABLE.rows(target=target.name, condition="auto"):
        sweep(target, "auto", ["auto"], f"pool=[{','.join(c.name for c in target.pool)}]")


def _results(target: Target, condition: str, supplements: list[str], *overrides: str) -> list[dict]:
    out = WORK / "study" / target.name / condition
    if len(list(out.glob("*/results.json"))) < len(supplements):
        train, test = (corpus.files[0] for corpus in target.splits.values())
        data = f"target={train}", f"test={test}", f"supplements={','.join(supplements)}"
        measure(
            "udparse", "train", "-m", *data, "recipe=quick", "threads=1", f"out={out}", *overrides
        )
    return [json.loads(file.read_bytes()) for file in sorted(out.glob("*/results.json"))]
