"""The study's sweeps. Finished rows are kept, and two of these can share the work."""

import json

from benchmarks.measure import WORK, Table, measure
from benchmarks.study.grid import CAP, Target
from udparse.evaluation.bootstrap import compare

TABLE = Table("study")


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


def _results(target: Target, condition: str, supplements: list[str], *overrides: str) -> list[dict]:
    out = WORK / "study" / target.name / condition
    if len(list(out.glob("*/results.json"))) < len(supplements):
        train, test = (corpus.files[0] for corpus in target.splits.values())
        data = f"target={train}", f"test={test}", f"supplements={','.join(supplements)}"
        measure(
            "udparse", "train", "-m", *data, "recipe=quick", "threads=1", f"out={out}", *overrides
        )
    return [json.loads(file.read_bytes()) for file in sorted(out.glob("*/results.json"))]
