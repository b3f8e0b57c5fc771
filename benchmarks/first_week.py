"""Test scores and times of the whole default command, on treebanks of a few hundred words.

python -m benchmarks.first_week CONDITION [SEED ...]    # two conditions can run at once
python -m benchmarks.first_week untrained
"""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import udparse
from benchmarks.loop import calibration_error
from benchmarks.measure import WORK, Table, commit, measure
from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import Treebank, find_treebanks
from udparse.display import print_table
from udparse.evaluation.scores import add_up, count, percentages
from udparse.pipeline.confidence import probability
from udparse.pipeline.parser import Parser
from udparse.training.calibration import outcomes

FIELD, UD = Path(os.environ["FIELD_DATA"]), Path(os.environ["UD_ALL"])
PANEL = find_treebanks([str(FIELD / "panel")])
ON_DISK = {treebank.name: treebank for treebank in find_treebanks([str(UD)])}
FIVE = [ON_DISK[name] for name in ("hsb_ufal", "kk_ktb", "kmr_mg", "bxr_bdt", "olo_kkpp")]
LARGER = [ON_DISK[name] for name in ("mt_mudt", "ug_udt", "fr_partut")]
GLOSSED = [t for t in PANEL if any(any(sentence.layer("gloss")) for sentence in t.train)]
TABLE = Table("first-week")


class Condition(NamedTuple):
    treebanks: list[Treebank]
    keys: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()  # the kinds to give, where the language has them


CONDITIONS = {
    "five": Condition(FIVE),
    "five, pool": Condition(FIVE, (f"pool={UD}",)),
    "five, dictionary": Condition(FIVE, evidence=("dictionary",)),
    "five, text": Condition(FIVE, evidence=("text",)),
    "five, both": Condition(FIVE, evidence=("dictionary", "text")),
    "panel": Condition(PANEL, ("glosses=false",)),
    "glossed": Condition(GLOSSED),
    "larger": Condition(LARGER),
    "larger, base=false": Condition(LARGER, ("base=false",)),
}


def evidence_keys(kinds: tuple[str, ...], treebank: str) -> list[str]:
    language = treebank.partition("_")[0]
    files = {
        "dictionary": sorted(FIELD.glob(f"dictionaries/{language}-*.tsv")),
        "text": sorted(FIELD.glob(f"text/{language}.txt")),
    }
    return [f"{kind}={','.join(map(str, files[kind]))}" for kind in kinds if files[kind]]


def las(parser: Parser, gold: list[Sentence]) -> float:
    parsed = [analysis.sentence for analysis in parser.analyse(gold)]
    return percentages(add_up(map(count, gold, parsed)))["las"]


def unglossed(corpus: Corpus) -> list[Sentence]:
    return [replace(sentence, misc=(BLANK,) * len(sentence)) for sentence in corpus]


def run(name: str, treebank: Treebank, seed: int) -> dict[str, object]:
    condition, out = CONDITIONS[name], WORK / f"first-week-{name}-{treebank.name}-{seed}"
    shutil.rmtree(out, ignore_errors=True)  # a resumed run's time would be too short
    keys = [f"target={treebank.files[0].parent}", "dev=none", f"seed={seed}", "threads=1"]
    keys += [*condition.keys, *evidence_keys(condition.evidence, treebank.name), f"out={out}"]
    cost = measure("udparse", "train", *keys)
    results = json.loads((out / "results.json").read_bytes())
    row = {"las": results["test"]["las"], "upos": results["test"]["upos"], **vars(cost)}
    row |= {"calibration_error": "", "unglossed_las": ""}
    if treebank in PANEL:
        parser, gold = udparse.load(out), treebank.test.sentences
        found, right = outcomes(zip(gold, parser.analyse(gold), strict=True))
        error = calibration_error(probability(found, parser.calibration), right)
        row["calibration_error"] = f"{error:.3f}"
        row["unglossed_las"] = las(parser, unglossed(treebank.test)) if name == "glossed" else ""
    return row | {"base": int(results["base"]), "supplements": " ".join(results["supplements"])}


def untrained() -> None:
    table, parser = Table("untrained"), udparse.load("base")
    for treebank in [*FIVE, *PANEL]:
        if not table.rows(treebank=treebank.name):
            scores = {"las": las(parser, list(treebank.test))}
            scores["unglossed_las"] = las(parser, unglossed(treebank.test))
            table.add(commit=commit(), treebank=treebank.name, **scores)
    print_table(table.rows())


def main(name: str, *seeds: str) -> None:
    treebanks = CONDITIONS[name].treebanks
    for seed in map(int, seeds or "012"):
        for treebank in treebanks:
            key = {"condition": name, "treebank": treebank.name, "seed": seed}
            if not TABLE.rows(**key):
                TABLE.add(commit=commit(), **key, **run(name, treebank, seed))
    rows = []
    for treebank in treebanks:
        own = TABLE.rows(condition=name, treebank=treebank.name)
        slowest = max(float(row["seconds"]) for row in own)
        score = mean(float(row["las"]) for row in own)
        rows.append({"treebank": treebank.name, "seeds": len(own), "las": score, "s": slowest})
    print_table([*rows, {"treebank": "mean", "las": mean(row["las"] for row in rows)}])


if __name__ == "__main__":
    os.environ.pop("UD_TREEBANKS", None)
    untrained() if sys.argv[1] == "untrained" else main(*sys.argv[1:])
