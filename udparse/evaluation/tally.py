"""A parsed corpus against its gold: the same words, then counts by sentence and by relation."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError
from udparse.evaluation.scores import Counts, add_up, count, labelled_arcs, percent

WAY_OUT = (
    "Both must hold the same sentences and words, in the same order. "
    "Give the gold file itself to `udparse predict` as its input."
)


class Tally:
    def __init__(self, gold: Corpus, system: Corpus) -> None:
        self.sentences: list[Counts] = []
        self.arcs: Counter[tuple[str, str, bool]] = Counter()
        self.headless = 0
        for wanted, given in paired(gold, system):
            self.sentences.append(count(wanted, given))
            self.arcs.update(labelled_arcs(wanted, given))
            self.headless += given.heads.count(NO_HEAD)
        self.total = add_up(self.sentences)

    @property
    def las_by_sentence(self) -> list[tuple[int, int]]:
        """What `bootstrap.compare` takes."""
        return [(counts.las_words, counts.las) for counts in self.sentences]

    def by_relation(self) -> dict[str, dict[str, Any]]:
        """How well each relation is found, with its head; the most frequent first."""
        gold, system, correct = (Counter[str]() for _ in range(3))
        for (wanted, given, right), words in self.arcs.items():
            gold[wanted] += words
            system[given] += words
            correct[wanted] += words * right
        return {
            relation: {
                "gold": gold[relation],
                "system": system[relation],
                "precision": percent(correct[relation], system[relation]),
                "recall": percent(correct[relation], gold[relation]),
                "f1": percent(2 * correct[relation], gold[relation] + system[relation]),
            }
            for relation in sorted(gold | system, key=lambda name: (-gold[name], name))
        }


def paired(gold: Corpus, system: Corpus) -> Iterable[tuple[Sentence, Sentence]]:
    for number, (wanted, given) in enumerate(zip_longest(gold, system), 1):
        ours, theirs = (s.spellings if s else () for s in (wanted, given))
        if ours != theirs:
            word = next(i for i, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)
            raise UserError(
                f"The words differ in sentence {number}:\n"
                f"  {_what_stands(gold, wanted, word)}\n"
                f"  {_what_stands(system, given, word)}\n{WAY_OUT}"
            )
        yield wanted, given


def _what_stands(corpus: Corpus, sentence: Sentence | None, word: int) -> str:
    if sentence is None:
        return f"{corpus.files[-1] if corpus.files else corpus.name} has no more sentences"
    if word == len(sentence):
        return f"{sentence.place(word - 1)} ends the sentence with {sentence.forms[-1]!r}"
    return f"{sentence.place(word)} has {sentence.forms[word]!r}"
