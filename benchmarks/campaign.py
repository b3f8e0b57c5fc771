"""A simulated annotation campaign: `suggest` against random choice, at equal numbers of words.

python -m benchmarks.campaign
"""

import json
import tempfile
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean

import udparse
from benchmarks.measure import Table
from udparse.cli.main import main
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find
from udparse.display import print_table
from udparse.pipeline.suggestions import by_usefulness

TREEBANKS, SEEDS, ROUNDS, WORDS_A_ROUND = ("mt_mudt", "ug_udt"), (0, 1, 2), 2, 400


def first_words(ranked):
    """Sentences that come to the round's words exactly, or as near as they can."""
    chosen, room = [], WORDS_A_ROUND
    for sentence in ranked:
        if len(sentence) <= room:
            chosen.append(sentence)
            room -= len(sentence)
        if room < 3:
            break
    return chosen


def train(sentences: list[Sentence], treebank: str, seed: int, folder: Path) -> Path:
    out = Path(tempfile.mkdtemp(dir=folder))
    text = "".join(sentence.to_conllu() for sentence in sentences)
    (out / "target.conllu").write_text(text, encoding="utf-8")
    data = f"target={out / 'target.conllu'}", f"test={find(treebank).dev.files[0]}"
    main(
        [
            "train",
            *data,
            "supplements=none",
            "recipe=quick",
            f"seed={seed}",
            "threads=1",
            f"out={out}",
        ]
    )
    return out


def campaigns(treebank: str, seed: int, folder: Path) -> dict[str, float]:
    """Dev LAS after the last round of each way to choose, from the same first round."""
    pool = list(find(treebank).train)
    Random(seed).shuffle(pool)
    start = first_words(pool)
    runs, annotated = {"suggest": train(start, treebank, seed, folder)}, list(start)
    for _ in range(ROUNDS):
        rest = [sentence for sentence in pool if sentence not in annotated]
        annotated += first_words(by_usefulness(udparse.load(runs["suggest"]), rest))
        runs["suggest"] = train(annotated, treebank, seed, folder)
    for _ in range(ROUNDS):
        start += first_words(sentence for sentence in pool if sentence not in start)
    runs["random"] = train(start, treebank, seed, folder)
    return {
        k: json.loads((v / "results.json").read_bytes())["test"]["las"] for k, v in runs.items()
    }


if __name__ == "__main__":
    table = Table("campaign")
    for seed, treebank in product(SEEDS, TREEBANKS):
        if not table.rows(treebank=treebank, seed=seed):
            with tempfile.TemporaryDirectory() as scratch:
                table.add(treebank=treebank, seed=seed, **campaigns(treebank, seed, Path(scratch)))
    print_table(
        [
            {"treebank": name}
            | {
                way: mean(float(r[way]) for r in table.rows(treebank=name))
                for way in ("random", "suggest")
            }
            for name in TREEBANKS
        ]
    )
