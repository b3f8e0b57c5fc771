"""What a screened sweep planned."""

from dataclasses import dataclass
from pathlib import Path

from udparse_metrics.results import LeftOut, number
from udparse_metrics.runs import printable, read_document, read_each

PLAN = "plan.json"


@dataclass(frozen=True)
class Job:
    """A line of a screened sweep's plan."""

    folder: Path
    target: str
    supplements: tuple[str, ...]
    score: float | None
    words: int
    launched: bool
    reason: str


@dataclass(frozen=True)
class Plan:
    folder: Path
    scorer: str
    threshold: float | None
    top_k: int | None
    jobs: list[Job]


def read_plans(root: Path, left_out: LeftOut) -> list[Plan]:
    return list(read_each(_plan, sorted(root.rglob(PLAN)), left_out))


def _plan(file: Path) -> Plan:
    plan = read_document(file)
    jobs = [
        Job(
            folder=file.parent / job["name"],
            target=printable(job["target"]),
            supplements=tuple(map(printable, job["supplements"])),
            score=None if job["score"] is None else number(job["score"]),
            words=int(job["words"]),
            launched=bool(job["launched"]),
            reason=printable(job["reason"]),
        )
        for job in plan["conditions"]
    ]
    threshold = None if plan["threshold"] is None else number(plan["threshold"])
    return Plan(file.parent, printable(plan["scorer"]), threshold, plan["top_k"], jobs)
