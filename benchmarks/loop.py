"""The treebank builder's loop: confidence, `keep=true` and `init=`, on test sets.

python -m benchmarks.loop
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from scipy.stats import mannwhitneyu

import udparse
from benchmarks.accuracy import run_folder
from benchmarks.measure import Table, measure
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.treebank import find
from udparse.corpus.trees import tree_problems
from udparse.display import print_table
from udparse.pipeline.confidence import probability
from udparse.pipeline.parser import Parser
from udparse.training.calibration import outcomes

BINS = 10


def model(condition: str, treebank: str) -> Parser:
    return udparse.load(run_folder(condition, treebank))


def calibration_error(chances: np.ndarray, right: np.ndarray) -> float:
    bins = np.minimum((chances * BINS).astype(int), BINS - 1)
    return float(abs(np.bincount(bins, chances - right)).sum() / len(right))


def confidence(condition: str, treebank: str) -> dict[str, float]:
    parser, gold = model(condition, treebank), find(treebank).test.sentences
    found, right = outcomes(zip(gold, parser.analyse(gold), strict=True))
    chances = probability(found, parser.calibration)
    ahead = mannwhitneyu(chances[right == 1], chances[right == 0]).statistic
    area = ahead / right.sum() / (1 - right).sum()
    return {"AUC x100": 100 * area, "ECE x100": 100 * calibration_error(chances, right)}


def keep(condition: str, treebank: str) -> dict[str, float]:
    parser, gold, chance = model(condition, treebank), find(treebank).test.sentences, Random(0)
    halves = [
        replace(Sentence.of(s.forms), heads=tuple(chance.choice([h, NO_HEAD]) for h in s.heads))
        for s in gold
    ]
    free, kept = list(parser.stream(halves)), list(parser.stream(halves, keep=True))
    truth, given, free_heads, kept_heads = (
        np.concatenate([s.heads for s in each]) for each in (gold, halves, free, kept)
    )
    blank = given == NO_HEAD
    return {
        "% of given heads kept": 100 * (kept_heads == given)[~blank].mean(),
        "% trees": 100 * np.mean([s.has_tree and not any(tree_problems(s)) for s in kept]),
        "UAS of the rest, without": 100 * (free_heads == truth)[blank].mean(),
        "UAS of the rest, with": 100 * (kept_heads == truth)[blank].mean(),
    }


def init(supplement: str, treebank: str) -> dict[str, float]:
    sentences = Random(0).sample(find(treebank).train.sentences, 45)
    with tempfile.TemporaryDirectory() as scratch:

        def train(name: str, size: int, *overrides: str) -> tuple[float, float]:
            target, out = Path(scratch, f"{name}.conllu"), Path(scratch, name)
            target.write_text("".join(s.to_conllu() for s in sentences[:size]), encoding="utf-8")
            data = f"target={target}", f"test={treebank}", "cap=15000"
            cost = measure("udparse", "train", *data, *overrides, "threads=1", f"out={out}")
            return json.loads((out / "results.json").read_bytes())["test"]["las"], cost.cpu_seconds

        runs = {
            "25 sentences": train("first", 25, f"supplements={supplement}"),
            "45 by init": train("more", 45, f"init={scratch}/first"),
            "45 from the start": train("anew", 45, f"supplements={supplement}"),
        }
    return {
        f"{k}, {name}": v
        for name, run in runs.items()
        for k, v in zip(("LAS", "CPU s"), run, strict=True)
    }


JOBS = [
    (confidence, "trees", "mt_mudt"),
    (confidence, "trees", "hsb_ufal"),
    (confidence, "default", "hsb_ufal"),
    (keep, "default", "hsb_ufal"),
    (init, "it_partut", "mt_mudt"),
]

if __name__ == "__main__":
    table = Table("loop")
    for job, condition, treebank in JOBS:
        key = {"job": job.__name__, "condition": condition, "treebank": treebank}
        for figure, value in ({} if table.rows(**key) else job(condition, treebank)).items():
            table.add(**key, figure=figure, value=float(value))
    print_table(table.rows())
