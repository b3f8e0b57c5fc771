"""Scores of trained parsers, from a TSV file or a folder of runs, with the corpora behind them."""

import csv
import json
import logging
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from udparse import plugin
from udparse.plugin import Corpus, UserError, catalogue, find, find_all
from udparse_metrics.cache import fingerprint
from udparse_metrics.languages import language_code

log = logging.getLogger("udparse.metrics")

SIGNIFICANCE = 0.05
RUN_FORMAT = 1
COLUMNS = (
    "It needs the columns treebank and las, or else target, supplements, single_source_las and "
    "multi_source_las, separated by tabs."
)


@dataclass(frozen=True)
class Result:
    """A target trained alone, or with supplements."""

    target: Corpus
    test: Corpus | None
    las: float
    supplement: Corpus | None = None
    gain: float = 0.0  # over the target alone
    improvement: float = 0.0  # the gain, or 0 if that is known not to be significant

    @property
    def language(self) -> str:
        return language_code(self.target.name)


def join(corpora: Iterable[Corpus]) -> Corpus:
    parts = list(corpora)
    return Corpus("+".join(c.name for c in parts), [file for c in parts for file in c.files])


def read_results(path: Path) -> list[Result]:
    """Those whose corpora are on disk as they were. The others are left out, with a note."""
    left_out: dict[str, list[str]] = defaultdict(list)
    results = list((_from_runs if path.is_dir() else _from_table)(path, left_out))
    for cause, names in left_out.items():
        log.warning("Left out, as %s: %s.", cause, ", ".join(dict.fromkeys(names)))
    return results


def _from_table(path: Path, left_out: dict[str, list[str]]) -> Iterator[Result]:
    alone = set()
    for line, row in _rows(path):
        name = row.get("target") or row.get("treebank", "")
        supplements = [s.strip() for s in row.get("supplements", "").split(",") if s.strip()]
        if supplements == ["none"]:
            supplements = []
        try:
            single = _number(row.get("single_source_las") or row["las"])
            multi = _number(row["multi_source_las"]) if supplements else single
            significant = _number(row.get("p_value") or "0") < SIGNIFICANCE
        except KeyError as error:
            raise UserError(f"{path}:{line}: {error} is missing. {COLUMNS}") from None
        except ValueError as error:
            raise UserError(f"{path}:{line}: {error}. Scores are numbers, such as 61.5.") from None
        try:
            treebank = find(_beside(path, name))
            others = find_all(_beside(path, other) for other in supplements)
        except UserError:
            left_out["a corpus is not on disk"].append("+".join([name, *supplements]))
            continue
        # Without both splits, this is not the treebank that the score was measured on.
        if name.lower() in catalogue() and not (treebank.train and treebank.test):
            left_out["the target lacks its training or test set here"].append(name)
            continue
        if (name, single) not in alone:
            alone.add((name, single))
            yield Result(treebank.corpus, treebank.test, single)
        if others:
            gain = round(multi - single, 9)
            yield Result(
                treebank.corpus, treebank.test, multi, join(others), gain, gain * significant
            )


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.DictReader(stream, delimiter="\t")
            for row in reader:
                cells = {k.strip().lower(): v.strip() for k, v in row.items() if k and v}
                if any(cells.values()):
                    yield reader.line_num, cells
    except (UnicodeDecodeError, csv.Error):
        raise UserError(f"{path} is not a table in UTF-8. {COLUMNS}") from None


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"'{text}' is not a score")
    return number


def _beside(table: Path, name: str) -> str:
    """A relative path in a table may start from the table's folder."""
    return str(table.parent / name) if name and (table.parent / name).exists() else name


@dataclass(frozen=True)
class _Run:
    folder: Path
    seed: int
    target: Corpus
    test: Corpus | None
    supplements: tuple[Corpus, ...]
    las: float
    counts: list[tuple[int, int]]


def _from_runs(folder: Path, left_out: dict[str, list[str]]) -> Iterator[Result]:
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
    target = recorded(data["target"])
    if fingerprint(target).sizes["words"] != data["target"]["words"]:
        raise UserError("the run trained on only a part of its target's files")
    test = recorded(data[split]) if (data.get(split) or {}).get("files") else None
    supplements = tuple(map(recorded, data["supplements"]))
    counts = record.get("test_counts") or []
    las = _number(record[split]["las"])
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
