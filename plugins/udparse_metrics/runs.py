"""What a folder of runs records. Nothing here needs the treebanks."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from omegaconf import OmegaConf

from udparse.plugin import UserError
from udparse_metrics.results import LeftOut, number

IDENTITY, CONFIG, RESULTS = "run.json", "config.yaml", "results.json"
FORMAT_VERSION = 1
SPLITS = ("test", "dev", "folds")  # a run is judged on the first that it has
# Keys of a run's identity: those that say which data is the target, and those that change
# nothing unless there is a supplement. All the others are its setup.
SAMPLE = ("the target data", "the dev data", "the test data", "target_sentences", "target_words")
TREATMENT = ("selection", "cap", "fine_tune")

Settings = frozenset[tuple[str, str]]  # dotted keys, and their values as they would be typed
Found = TypeVar("Found")


@dataclass(frozen=True)
class Source:
    """A corpus that a run read, and how much of it the run used."""

    name: str
    files: tuple[str, ...]
    digest: str
    sentences: int
    words: int


@dataclass(frozen=True)
class Run:
    folder: Path
    seed: int
    target_name: str
    target: Source | None
    scored_on: Source | None
    supplements: tuple[Source, ...]
    doses: tuple[tuple[float, int | None], ...]  # each supplement's weight and its own cap
    setup: Settings
    sample: Settings
    treatment: Settings
    split: str | None
    scores: dict[str, float]
    counts: list[tuple[int, int]]  # for each sentence, the words scored and those right
    curves: dict[str, dict[int, float]]  # by quantity and epoch
    seconds: float

    @property
    def target_words(self) -> int:
        return self.target.words if self.target else 0


def read_runs(root: Path, left_out: LeftOut) -> list[Run]:
    folders = {file.parent for name in (IDENTITY, RESULTS) for file in root.rglob(name)}
    return list(read_each(_run, sorted(folders), left_out))


def printable(text: Any) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def read_each(
    read: Callable[[Path], Found], paths: list[Path], left_out: LeftOut
) -> Iterator[Found]:
    for path in paths:
        try:
            yield read(path)
        except UserError as error:
            left_out[str(error)].append(str(path))
        except Exception:  # in whatever way a file is broken, the others are still read
            left_out["Damaged or missing files"].append(str(path))


def read_document(file: Path) -> dict[str, Any]:
    document = json.loads(file.read_bytes())
    if document["format_version"] > FORMAT_VERSION:
        raise UserError("Written by a later udparse")
    return document


def _run(folder: Path) -> Run:
    identity = read_document(folder / IDENTITY)["identity"]
    if not (folder / RESULTS).exists():
        raise UserError("Unfinished")
    results = read_document(folder / RESULTS)
    seed, weighted = int(identity.pop("seed")), identity.pop("the supplements")
    sample = _settings({key: identity.pop(key, None) for key in SAMPLE})
    treatment = _settings({key: identity.pop(key, None) for key in TREATMENT})
    split = next((s for s in SPLITS if (results.get(s) or {}).get("las") is not None), None)
    scores = results[split] if split else {}
    data, curve = results["data"], results["curve"]
    supplements = tuple(map(_source, data["supplements"]))
    caps = _own_caps(folder, len(supplements))
    return Run(
        folder=folder,
        seed=seed,
        target_name=printable(results["target"]),
        target=_source(data["target"]) if data["target"] else None,
        scored_on=_source(data[split]) if data.get(split) else None,
        supplements=supplements,
        doses=tuple((float(each[1]), cap) for each, cap in zip(weighted, caps, strict=True)),
        setup=_settings(identity),
        sample=sample,
        treatment=treatment if supplements else frozenset(),
        split=split,
        scores={k: number(scores[k]) for k in ("las", "uas", "upos") if scores.get(k) is not None},
        counts=[(int(words), int(right)) for words, right in results.get(f"{split}_counts", ())],
        curves={
            key: {int(row["epoch"]): float(row[key]) for row in curve if row.get(key) is not None}
            for key in ("loss", "dev_las")
        },
        seconds=number(results["seconds"]),
    )


def _source(facts: Mapping[str, Any]) -> Source:
    name, files = printable(facts["name"]), tuple(map(str, facts["files"]))
    return Source(name, files, str(facts["sha256"]), int(facts["sentences"]), int(facts["words"]))


def _own_caps(folder: Path, supplements: int) -> list[int | None]:
    """The identity has only the sample that a cap led to, which differs from seed to seed."""
    if not supplements:
        return []
    config: Any = OmegaConf.to_container(OmegaConf.load(folder / CONFIG))
    named = config["supplements"] if isinstance(config["supplements"], list) else []
    caps = [each.get("cap") if isinstance(each, dict) else None for each in named]
    return [cap and int(cap) for cap in caps + [None] * supplements][:supplements]


def _settings(value: Any, key: str = "") -> Settings:
    if isinstance(value, dict):
        return frozenset().union(*(_settings(v, f"{key}.{k}") for k, v in value.items()))
    if value is None:
        return frozenset()
    typed = value if isinstance(value, str) else json.dumps(value)
    return frozenset([(printable(key[1:]), printable(typed))])
