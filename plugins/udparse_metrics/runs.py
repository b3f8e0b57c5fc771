"""Results from a folder of runs."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from udparse import plugin
from udparse.plugin import Corpus, UserError, find, subsample
from udparse_metrics.cache import fingerprint
from udparse_metrics.results import LeftOut, Result, join, number

RUN_FORMAT = 1


@dataclass(frozen=True)
class _Run:
    folder: Path
    seed: int
    target: Corpus
    test: Corpus | None
    supplements: tuple[Corpus, ...]
    las: float
    counts: list[tuple[int, int]]


def read_runs(folder: Path, left_out: LeftOut) -> Iterator[Result]:
    """One result a condition: the mean over its runs, each compared with its own baseline."""
    by_target: dict[tuple, dict[tuple, list[_Run]]] = defaultdict(lambda: defaultdict(list))
    corpus = cache(_corpus)
    for file in sorted(folder.rglob("results.json")):
        try:
            run = _run(file, corpus)
        except UserError as error:
            left_out[str(error)].append(str(file.parent))
        except (ValueError, LookupError, TypeError, AttributeError):
            left_out["results.json is damaged or of another version"].append(str(file.parent))
        else:
            condition = tuple(sorted(supplement.digest for supplement in run.supplements))
            by_target[run.target.digest, run.test and run.test.digest][condition].append(run)
    for conditions in by_target.values():
        for supplements, runs in conditions.items():
            first, las = runs[0], fmean(run.las for run in runs)
            if not supplements:
                yield Result(first.target, first.test, las)
            elif () not in conditions:
                left_out["no run has the target alone"].append(first.target.name)
            else:
                gains = zip(*(_gain(run, conditions[()]) for run in runs), strict=True)
                joined = join(first.supplements)
                yield Result(first.target, first.test, las, joined, *map(fmean, gains))


def _run(file: Path, corpus: Callable[..., Corpus]) -> _Run:
    def recorded(entry: Mapping[str, Any]) -> Corpus:
        return corpus(entry["name"], tuple(entry["files"]), entry["sha256"])

    record = json.loads(file.read_bytes())
    if record["format_version"] != RUN_FORMAT:
        raise ValueError
    data = record["data"]
    split = next((s for s in ("test", "dev") if (record.get(s) or {}).get("las") is not None), None)
    if split is None:
        raise UserError("the run has no test or dev score")
    if not data.get("target") or not data["target"]["words"]:
        raise UserError("the run did not train on its target")
    used = data["target"]
    target = _part(recorded(used), record["seed"], used["sentences"], used["words"])
    test = recorded(data[split]) if (data.get(split) or {}).get("files") else None
    supplements = tuple(map(recorded, data["supplements"]))
    counts = record.get("test_counts") or []
    las = number(record[split]["las"])
    return _Run(file.parent, record["seed"], target, test, supplements, las, counts)


def _corpus(name: str, files: tuple[str, ...], digest: str) -> Corpus:
    """The corpus that a run read: where it was then, or wherever its name leads now."""
    found = [Corpus(name, map(Path, files))]
    if not all(map(os.path.isfile, files)):
        try:
            treebank = find(name)
            found = [c for c in (treebank.train, treebank.dev, treebank.test) if c]
        except UserError:
            found = []
    for corpus in found:
        if corpus.digest == digest:
            return corpus
    raise UserError(f"the data of {name} has changed or is gone")


def _part(whole: Corpus, seed: int, sentences: int, words: int) -> Corpus:
    """What a run used of its target: all of it, its seed's sample, or the sentences with trees."""
    if fingerprint(whole).sizes["words"] == words:
        return whole
    trees = Corpus.of(whole.name, (sentence for sentence in whole if sentence.has_tree))
    for part in subsample(whole, seed, sentences, None), trees:
        if part.words == words:
            return part
    raise UserError("the run trained on an unknown part of its target")


def _gain(run: _Run, baselines: list[_Run]) -> tuple[float, float]:
    """The gain and the improvement over the baseline of the same seed, in the nearest folder."""
    baseline = max(
        baselines,
        key=lambda b: (b.seed == run.seed, len(os.path.commonpath([b.folder, run.folder]))),
    )
    gain = run.las - baseline.las
    if not run.counts or [c[0] for c in run.counts] != [c[0] for c in baseline.counts]:
        return gain, gain
    return gain, plugin.compare(run.counts, baseline.counts).improvement
