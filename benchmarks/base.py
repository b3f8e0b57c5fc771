"""Trials of the base model, scored on the panel's dev sets. No test set is read.

python -m benchmarks.base BASE_FOLDER "what differs in it" ["recipe.from_base.passes=1" ...]

Each further argument is a variant of the fine-tuning. `WORDS=3000` takes that many training words,
from `panel-rest`, in place of the panel's 300.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean

import udparse
from benchmarks.measure import Table, commit
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture, subsample
from udparse.corpus.treebank import Treebank, find_treebanks
from udparse.evaluation.scores import add_up, count, percentages
from udparse.pipeline.parser import Parser
from udparse.runs.recipe import Training
from udparse.runs.settings import compose_settings
from udparse.training.fit import fit
from udparse.training.resources import Resources

FIELD = Path(os.environ["FIELD_DATA"])
GLOSSED = ("bej_autogramm", "bm_crb", "ckt_hse", "sab_chibergis", "say_autogramm")
WORDS = int(os.environ.get("WORDS", 300))


def training(base: str | None, variant: str) -> Training:
    settings = compose_settings(*variant.split())
    recipe = replace(settings.recipe, columns=["upos", "feats", "head", "deprel"])
    return Training(recipe, settings.seed, True, None, "cpu", 1, 1, base=base)


def target_of(treebank: Treebank) -> Corpus:
    rest = FIELD / "panel-rest" / f"{treebank.name}.conllu"
    sentences = treebank.train.sentences
    if rest.exists() and WORDS > 300:
        sentences += Corpus(treebank.name, [rest]).sentences
    target = Corpus.of(treebank.name, sentences)
    return target if WORDS == 300 else subsample(target, 0, None, WORDS)


def dev_scores(parser: Parser, treebank: Treebank) -> dict[str, float]:
    gold = treebank.dev.sentences
    parsed = [analysis.sentence for analysis in parser.analyse(gold)]
    return percentages(add_up(map(count, gold, parsed)))


def trained(settings: Training, mixture: Mixture, resources: Resources | None = None) -> Parser:
    with tempfile.TemporaryDirectory() as folder:
        parser, _ = fit(settings, mixture, (), Path(folder, "last.ckpt"), None, resources)
    return parser


def fine_tuned(settings: Training, treebank: Treebank) -> dict[str, float]:
    return dev_scores(trained(settings, Mixture(target_of(treebank))), treebank)


def trial(base: str, variant: str) -> dict[str, object]:
    panel = find_treebanks([str(FIELD / "panel")])
    glossed = [treebank for treebank in panel if treebank.name in GLOSSED]
    settings = training(None if base == "none" else base, variant)
    start = time.process_time()
    plain = [fine_tuned(replace(settings, glosses=False), treebank) for treebank in panel]
    seconds = (time.process_time() - start) / len(panel)
    with_glosses = [fine_tuned(settings, treebank)["las"] for treebank in glossed]
    untrained = [0.0]
    if base != "none":
        parser = udparse.load(base, "cpu")
        untrained = [dev_scores(parser, treebank)["las"] for treebank in glossed]
    return {
        "words": WORDS,
        "las": mean(scores["las"] for scores in plain),
        "upos": mean(scores["upos"] for scores in plain),
        "glossed_las": mean(with_glosses),
        "untrained_las": mean(untrained),
        "cpu_seconds": seconds,
        "las_of_each": " ".join(f"{scores['las']:.1f}" for scores in plain),
    }


if __name__ == "__main__":
    base, name, *variants = sys.argv[1:]
    table = Table("base-trials")
    for variant in variants or [""]:
        if not table.rows(commit=commit(), base=name, fine_tuning=variant, words=WORDS):
            table.add(commit=commit(), base=name, fine_tuning=variant, **trial(base, variant))
