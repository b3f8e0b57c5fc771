"""A parsed corpus against its gold: counts in all, by sentence and by relation."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import foreign, universal
from udparse.corpus.marks import is_guessed
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.evaluation.alignment import Alignment
from udparse.evaluation.scores import MEASURES, OPTIONAL, Score, add_up, count_pair, labelled_arcs
from udparse.evaluation.text import has_no_more

WAY_OUT = (
    "Both must hold the same sentences and words, in the same order. "
    "Give the gold file itself to `udparse predict` as its input."
)
SURELY_NOT_PERFECT = 50  # words: with fewer, a parser may well have every tag or arc right
# For a column that may be passed through, the measures that rest on it.
RESTING_ON = {
    "upos": ("upos", "mlas"),
    "xpos": ("xpos",),
    "feats": ("feats", "mlas"),
    "lemmas": ("lemmas", "blex"),
    "tree": ("uas", "las", "full_las", "clas", "mlas", "blex"),
}


class Tally:
    def __init__(self, gold: Corpus, system: Corpus) -> None:
        self.total = add_up([])
        # What `bootstrap.compare` takes.
        self.las_by_sentence: list[tuple[int, int, int]] = []
        self.full_las_by_sentence: list[tuple[int, int, int]] = []
        self.guessed = 0  # gold sentences that are a parser's uncorrected output
        self.arcs: Counter[tuple[str | None, str | None, bool]] = Counter()
        alignment = Alignment(gold, system)
        for pair in alignment:
            counts = count_pair(pair)
            self.total = add_up([self.total, counts])
            scored = counts.las_words, counts.las_system
            self.las_by_sentence.append((*scored, counts.las))
            self.full_las_by_sentence.append((*scored, counts.full_las))
            self.guessed += is_guessed(pair.sentence)
            self.arcs.update(labelled_arcs(pair))
        self.headless = alignment.system.headless
        self._may_be_from_gold = alignment.may_be_from_gold
        self.measures = {
            "tokens": alignment.text.tokens,
            "sentences": alignment.text.sentences,
            "words": alignment.words,
            **{name: self.total.score(name) for name in MEASURES},
        }

    @property
    def other_scheme(self) -> bool:
        """Whether the gold's relations are not UD's, so that what follows a colon counts too."""
        labels: Counter[str] = Counter()
        for (wanted, _, _), words in self.arcs.items():
            if wanted is not None:
                labels[wanted] += words
        return foreign(labels)

    @property
    def passed_through(self) -> list[str]:
        """The columns that are the gold's in every word, and so were copied and not predicted."""
        if not self._may_be_from_gold:
            return []
        scored = {
            name for name in MEASURES if self.measures[name].gold and not self.total.lacks(name)
        }
        perfect = {name for name in scored if self.measures[name].f1 == 100}
        copied = perfect.intersection(OPTIONAL)
        # A file that is scored against itself keeps its 100s.
        if perfect != scored and self.total.words >= SURELY_NOT_PERFECT:
            copied |= perfect & {"upos"}
            copied |= {"tree"} if "full_las" in perfect else set()
        return [column for column in RESTING_ON if column in copied]

    def by_relation(self) -> dict[str, Score]:
        """How well each relation is found, with its head; the most frequent first."""
        gold, system, correct = (Counter[str | None]() for _ in range(3))
        whole_labels = self.other_scheme
        for (wanted, given, head_is_right), words in self.arcs.items():
            if not whole_labels:
                wanted, given = wanted and universal(wanted), given and universal(given)
            gold[wanted] += words
            system[given] += words
            correct[wanted] += words * (head_is_right and wanted == given)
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
