"""How many parses the official validator refuses, without UD's rules and with them.

python -m benchmarks.validity dev PANEL     # a folder of treebanks; prints, for tuning
python -m benchmarks.validity test PANEL    # writes the table
"""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from udtools.incident import Error, TestClass
from udtools.validator import Validator

import udparse
from benchmarks.measure import WORK, Table, measure
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find
from udparse.display import print_table
from udparse.evaluation.scores import add_up, count, percentages
from udparse.nn.devices import torch_threads
from udparse.pipeline.parser import Parser

TABLE = Table("validity")
TIMINGS = 7  # the quickest counts


def refused(sentences: Sequence[Sentence], file: Path) -> dict[int, list[str]]:
    """By the sentence's place, its level-3 syntax errors."""
    numbered = (replace(s, comments=(f"# sent_id = {n}",)) for n, s in enumerate(sentences))
    file.write_text("".join(sentence.to_conllu() for sentence in numbered), encoding="utf-8")
    state = Validator(lang="ud", level=3, output=None, max_store=0).validate_files([str(file)])
    errors: dict[int, list[str]] = {}
    for found in state.error_tracker:
        if isinstance(found, Error) and (found.level, found.testclass) == (3, TestClass.SYNTAX):
            errors.setdefault(int(found.sentid), []).append(found.testid)
    return errors


def parsers(treebank: Path) -> dict[str, Parser]:
    """One network, trained on the treebank alone, under each way of decoding."""
    out = WORK / f"validity-{treebank.name}"
    if not (out / "results.json").exists():
        alone = "supplements=none", "base=false"
        keys = f"target={treebank}", *alone, "test=none", "threads=1", f"out={out}"
        measure("udparse", "train", *keys)
    parser = udparse.load(out, "cpu")
    ways = {}
    for name, rules in ("free", False), ("rules", True):
        scheme = replace(parser.vocabulary.scheme, rules=rules)
        ways[name] = replace(parser, vocabulary=replace(parser.vocabulary, scheme=scheme))
    return ways


def scored(treebank: Path, split: str) -> dict[str, float]:
    gold, ways = getattr(find(str(treebank)), split).sentences, parsers(treebank)
    row = {}
    for name, parser in ways.items():
        parsed = [analysis.sentence for analysis in parser.analyse(gold)]
        scores = percentages(add_up(map(count, gold, parsed)))
        invalid = 100 * len(refused(parsed, WORK / "validity.conllu")) / len(gold)
        row |= {f"invalid_{name}": invalid} | {f"{k}_{name}": scores[k] for k in ("las", "upos")}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for name in [*ways] * TIMINGS:
        start = time.process_time()
        list(ways[name].stream(gold))
        seconds[name].append(time.process_time() - start)
    words = sum(map(len, gold))
    return row | {f"microseconds_{name}": 1e6 * min(seconds[name]) / words for name in ways}


def main(split: str, panel: str) -> None:
    with torch_threads(1):
        rows = {path.name: scored(path, split) for path in sorted(Path(panel).glob("UD_*"))}
    keys = next(iter(rows.values()))
    rows["mean"] = {key: mean(row[key] for row in rows.values()) for key in keys}
    print_table([{"treebank": name} | row for name, row in rows.items()])
    if split == "test":
        TABLE.path.unlink(missing_ok=True)
        for name, row in rows.items():
            TABLE.add(treebank=name, **row)


if __name__ == "__main__":
    main(*sys.argv[1:])
