"""Trials of `text=` and `dictionary=`, on dev sets of languages that the base has not seen.

python -m benchmarks.evidence BASE_FOLDER "what differs in it" text ["recipe.KEY=VALUE" ...]
python -m benchmarks.evidence BASE_FOLDER "what differs in it" dictionary

Polish and Italian get 300 words of a treebank, and the forms of another one as their text.
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.base import FIELD, dev_scores, trained, training
from benchmarks.measure import Table, commit
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture, subsample
from udparse.corpus.treebank import Treebank, find, find_treebanks
from udparse.interlinear.dictionary import read_dictionary
from udparse.segmentation.reading import read_text
from udparse.segmentation.segmenter import Segmenter
from udparse.training.resources import Resources

PANEL = {treebank.name: treebank for treebank in find_treebanks([str(FIELD / "panel")])}
UD = Path(os.environ["UD_ALL"])


def small_treebank(treebank: Treebank) -> Treebank:
    """300 words to train on and 4,000 to score, both from its training set."""
    whole = treebank.train
    train, dev = (Corpus.of(whole.name, whole.sentences[start::2]) for start in (0, 1))
    return Treebank(whole.name, subsample(train, 0, None, 300), subsample(dev, 0, None, 4000))


def with_text() -> Iterator[tuple[Treebank, Resources]]:
    sentences = Segmenter().split(read_text(FIELD / "text/mdf.txt"), "text")
    yield PANEL["mdf_jr"], Resources(text=[sentence.spellings for sentence in sentences])
    for trees, text in ("Polish-LFG", "Polish-PDB"), ("Italian-ISDT", "Italian-ParTUT"):
        forms = [sentence.spellings for sentence in find(str(UD / f"UD_{text}")).train]
        yield small_treebank(find(str(UD / f"UD_{trees}"))), Resources(text=forms)


def with_dictionary() -> Iterator[tuple[Treebank, Resources]]:
    for name in "br_keb", "kpv_lattice", "mdf_jr":
        path = FIELD / "dictionaries" / f"{name.partition('_')[0]}-wiktionary.tsv"
        yield PANEL[name], Resources(entries=read_dictionary(path))


def las(base: str, variant: str, treebank: Treebank, resources: Resources) -> float:
    parser = trained(training(base, variant), Mixture(treebank.train), resources)
    return dev_scores(parser, treebank)["las"]


if __name__ == "__main__":
    base, name, kind, *variants = sys.argv[1:]
    cases = list({"text": with_text, "dictionary": with_dictionary}[kind]())
    table = Table("evidence-trials")
    for variant in ["without", *(variants or [""])]:
        if not table.rows(commit=commit(), base=name, evidence=kind, variant=variant):
            start = time.process_time()
            if variant == "without":
                scores = [las(base, "", treebank, Resources()) for treebank, _ in cases]
            else:
                scores = [las(base, variant, *case) for case in cases]
            seconds = (time.process_time() - start) / len(cases)
            each = " ".join(f"{score:.1f}" for score in scores)
            row = {"las": mean(scores), "cpu_seconds": seconds, "las_of_each": each}
            table.add(commit=commit(), base=name, evidence=kind, variant=variant, **row)
