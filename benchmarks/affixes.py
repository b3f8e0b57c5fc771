"""Words F1 by the official scorer on a treebank whose affixes are words, from its raw text.

python -m benchmarks.affixes mSUD_Bokota-ChibErgIS        # a folder of CoNLL-U files

Each seed draws 100 sentences to learn from. The others are scored, if their text matches their
forms. `spaces` splits at spaces alone, and `lookup` also splits the tokens that it has seen.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import WORK, Table
from benchmarks.segmentation import conllu, scores
from udparse.corpus.bound import bare, with_bound_words
from udparse.corpus.reader import read
from udparse.corpus.sentence import Sentence
from udparse.segmentation.examples import examples
from udparse.segmentation.multiwords import Multiwords
from udparse.segmentation.segmenter import Segmenter

SIZE, SEEDS = 100, range(10)


def text_of(sentence: Sentence) -> str:
    return sentence.metadata.get("text") or ""


def matches_its_text(sentence: Sentence) -> bool:
    letters = "".join(text_of(sentence).split())
    is_spelt = letters == "".join(map(bare, sentence.forms))
    return is_spelt and letters == "".join(with_bound_words(sentence).tokens)


def as_gold(sentence: Sentence) -> Sentence:
    """With a tree, which the scorer wants and a working file may lack."""
    return replace(with_bound_words(sentence), heads=tuple(range(len(sentence))))


def lookup(train: Sequence[Sentence]) -> Segmenter:
    """Each known token's commonest analysis. Its one weight rules out every guess."""
    atoms, token_ends, analyses, _ = examples(train)
    counts = defaultdict(Counter)
    for token, analysis in zip(atoms.joined(token_ends).units, analyses, strict=True):
        counts[token.lower()][analysis] += 1
    known = {token: [found.most_common(1)[0][0]] for token, found in counts.items()}
    return Segmenter(multiwords=Multiwords(known, {"": -99.0}))


def segmented(system: str, train: Sequence[Sentence], texts: list[str]) -> list[Sentence]:
    if system == "spaces":
        return [Sentence.of(text.split()) for text in texts]
    segmenter = lookup(train) if system == "lookup" else Segmenter.learn(train, seed=0)
    return list(segmenter.split([" ".join(texts)]))


def main(folder: Path) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    table, gold = Table("affixes"), WORK / "affixes.gold"
    files = sorted(folder.glob("*.conllu"))
    sentences = [sentence for file in files for sentence in read(file)]
    for seed in SEEDS:
        shuffled = random.Random(seed).sample(sentences, len(sentences))
        train, test = shuffled[:SIZE], list(filter(matches_its_text, shuffled[SIZE:]))
        gold.write_text(conllu(map(as_gold, test)), encoding="utf-8")
        for system in "spaces", "lookup", "udparse":
            row = {"treebank": folder.name, "system": system, "seed": seed}
            if not table.rows(**row):
                found = conllu(segmented(system, train, list(map(text_of, test))))
                table.add(**row, sentences=len(test), words=scores(gold, found)["words"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
