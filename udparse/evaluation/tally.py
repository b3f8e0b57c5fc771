"""A parsed corpus against its gold: counts in all, by sentence and by relation."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.evaluation.alignment import Alignment
from udparse.evaluation.scores import MEASURES, Score, add_up, count_pair, labelled_arcs
from udparse.evaluation.text import has_no_more

WAY_OUT = (
    "Both must hold the same sentences and words, in the same order. "
    "Give the gold file itself to `udparse predict` as its input."
)


class Tally:
    def __init__(self, gold: Corpus, system: Corpus) -> None:
        self.total = add_up([])
        # What `bootstrap.compare` takes.
        self.las_by_sentence: list[tuple[int, int, int]] = []
        self.arcs: Counter[tuple[str | None, str | None, bool]] = Counter()
        alignment = Alignment(gold, system)
        for pair in alignment:
            counts = count_pair(pair)
            self.total = add_up([self.total, counts])
            self.las_by_sentence.append((counts.las_words, counts.las_system, counts.las))
            self.arcs.update(labelled_arcs(pair))
        self.headless = alignment.system.headless
        self.measures = {
            "tokens": alignment.text.tokens,
            "sentences": alignment.text.sentences,
            "words": alignment.words,
            **{name: self.total.score(name) for name in MEASURES},
        }

    def by_relation(self) -> dict[str, Score]:
        """How well each relation is found, with its head; the most frequent first."""
        gold, system, correct = (Counter[str | None]() for _ in range(3))
        for (wanted, given, right), words in self.arcs.items():
            gold[wanted] += words
            system[given] += words
            correct[wanted] += words * right
        names = sorted(filter(None, gold | system), key=lambda name: (-gold[name], name))
        return {name: Score(correct[name], gold[name], system[name]) for name in names}


def paired(gold: Corpus, system: Corpus) -> Iterable[tuple[Sentence, Sentence]]:
    """The sentences side by side, for uses that need the very same words."""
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
        return has_no_more(corpus)
    if word == len(sentence):
        return f"{sentence.place(word - 1)} ends the sentence with {sentence.forms[-1]!r}"
    return f"{sentence.place(word)} has {sentence.forms[word]!r}"
