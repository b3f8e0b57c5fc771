"""What finished runs and screened sweeps record, for those who study them. It needs no treebank."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from udparse.options import flatten
from udparse.runs import folder

SPLITS = ("test", "dev", "folds")  # a run is judged on the first that it has
# Keys of a run's identity: those that say which data is the target, and those that change
# nothing unless there is a supplement. All the others are its setup.
SAMPLE = ("the target data", "the dev data", "the test data", "target_sentences", "target_words")
TREATMENT = ("selection", "cap", "fine_tune")

Keys = frozenset[tuple[str, str]]  # dotted keys, and their values as they would be typed
LeftOut = dict[str, list[str]]  # the folders that cannot be used, by cause
Found = TypeVar("Found")


def printable(text: Any) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


Name = Annotated[str, BeforeValidator(printable)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Source(Record):
    """A corpus that a run read, and how much of it the run used."""

    name: Name
    files: tuple[str, ...]
    digest: str = Field(alias="sha256")
    sentences: int
    words: int


class Scores(Record):
    las: float | None = None
    uas: float | None = None
    upos: float | None = None
    seen: int = 0


@dataclass(frozen=True)
class Run:
    folder: Path
    seed: int
    target_name: str
    target: Source | None
    scored_on: Source | None
    supplements: tuple[Source, ...]
    shares: tuple[tuple[float, int | None], ...]  # each supplement's weight and its own cap
    setup: Keys
    sample: Keys
    treatment: Keys
    split: str | None
    scores: dict[str, float]  # `las` is on whole labels where the scheme is not UD
    seen: int  # of the sentences that were scored, those that were trained on
    counts: list[tuple[int, int]]  # for each sentence, the words scored and those right
    curves: dict[str, dict[int, float]]  # by quantity and epoch
    seconds: float

    @property
    def target_words(self) -> int:
        return self.target.words if self.target else 0


class PlannedRun(Record):
    folder: Path
    target: Name
    supplements: tuple[Name, ...]
    score: float | None
    words: int
    launched: bool
    reason: Name


class ScreenedSweep(Record):
    folder: Path
    scorer: Name
    threshold: float | None
    top_k: int | None
    jobs: list[PlannedRun]


class _Results(Record):
    target: Name
    seconds: float


def read_runs(root: Path, left_out: LeftOut) -> list[Run]:
    """The finished runs anywhere below a folder."""
    names = folder.IDENTITY, folder.RESULTS
    folders = sorted({file.parent for name in names for file in root.rglob(name)})
    unfinished = [path for path in folders if not (path / folder.RESULTS).exists()]
    if unfinished:
        left_out["Unfinished"] += map(str, unfinished)
    return list(_read_each(_run, [path for path in folders if path not in unfinished], left_out))


def read_sweeps(root: Path, left_out: LeftOut) -> list[ScreenedSweep]:
    """The plans of the screened sweeps anywhere below a folder."""
    sweeps = list(_read_each(_sweep, sorted(root.rglob(folder.PLAN)), left_out))
    for job in (job for sweep in sweeps for job in sweep.jobs):
        if job.launched and not (job.folder / folder.IDENTITY).exists():
            left_out["Planned but not started"].append(str(job.folder))
    return sweeps


def _read_each(
    read: Callable[[Path], Found], paths: list[Path], left_out: LeftOut
) -> Iterator[Found]:
    for path in paths:
        try:
            yield read(path)
        except folder.Later:
            left_out["Written by a later udparse"].append(str(path))
        except Exception:  # in whatever way a file is broken, the others are still read
            left_out["Damaged or missing files"].append(str(path))


def _sweep(file: Path) -> ScreenedSweep:
    plan = folder.read_json(file, folder.PLAN_VERSION)
    jobs = [job | {"folder": file.parent / job["name"]} for job in plan["conditions"]]
    return ScreenedSweep.model_validate(plan | {"folder": file.parent, "jobs": jobs})


def _run(path: Path) -> Run:
    identity = folder.read_json(path / folder.IDENTITY)["identity"]
    results = folder.read_json(path / folder.RESULTS)
    seed, chosen = int(identity.pop("seed")), identity.pop("the supplements")
    sample = _keys({key: identity.pop(key, None) for key in SAMPLE})
    treatment = _keys({key: identity.pop(key, None) for key in TREATMENT})
    main = results.get("main_score", "las")
    split = next((s for s in SPLITS if (results.get(s) or {}).get(main) is not None), None)
    scores = Scores.model_validate(results[split] | {"las": results[split][main]} if split else {})
    data, curve, heading = results["data"], results["curve"], _Results.model_validate(results)
    # Format 1 has the weights in the identity only.
    weights = [
        float(used.get("weight") or chosen[n][1]) for n, used in enumerate(data["supplements"])
    ]
    return Run(
        folder=path,
        seed=seed,
        target_name=heading.target,
        target=Source(**data["target"]) if data["target"] else None,
        scored_on=Source(**data[split]) if data.get(split) else None,
        supplements=tuple(Source(**used) for used in data["supplements"]),
        shares=tuple(zip(weights, _own_caps(path, len(weights)), strict=True)),
        setup=_keys(identity),
        sample=sample,
        treatment=treatment if weights else frozenset(),
        split=split,
        scores=scores.model_dump(exclude={"seen"}, exclude_none=True),
        seen=scores.seen,
        counts=[(int(words), int(right)) for words, right in results.get(f"{split}_counts", ())],
        curves={
            key: {int(row["epoch"]): float(row[key]) for row in curve if row.get(key) is not None}
            for key in ("loss", "dev_las")
        },
        seconds=heading.seconds,
    )


def _own_caps(path: Path, supplements: int) -> list[int | None]:
    """Those that the user gave to single supplements."""
    named = folder.read_config(path)["supplements"] if supplements else []
    entries = named if isinstance(named, list) else []
    caps = [each.get("cap") if isinstance(each, dict) else None for each in entries]
    return [cap and int(cap) for cap in caps + [None] * supplements][:supplements]


def _keys(values: dict[str, Any]) -> Keys:
    return frozenset(
        (printable(key), printable(value if isinstance(value, str) else json.dumps(value)))
        for key, value in flatten(values).items()
        if value is not None
    )
