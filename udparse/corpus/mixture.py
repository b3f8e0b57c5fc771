"""The target and its supplements, as one weighted set of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import NO_HEAD, Sentence


@dataclass(frozen=True)
class Mixture:
    target: Corpus
    supplements: Sequence[Corpus] = ()
    weights: Sequence[float] = ()  # how often a pass draws each supplement's sentences

    @property
    def corpora(self) -> list[Corpus]:
        return [self.target, *self.supplements]

    @property
    def words(self) -> float:
        """Those that a pass draws."""
        weighted = zip(self.corpora, [1, *self.weights], strict=True)
        return sum(corpus.words * weight for corpus, weight in weighted)

    def weighted(self, target_share: float) -> list[tuple[Corpus, float]]:
        """Each corpus and its weight, the target's raised until it has its share of the words."""
        supplements = list(zip(self.supplements, self.weights, strict=True))
        wanted = (self.words - self.target.words) * target_share / (1 - target_share)
        return [(self.target, max(1, wanted / max(self.target.words, 1))), *supplements]


def has_arcs(sentences: Sequence[Sentence]) -> bool:
    return any(head != NO_HEAD for sentence in sentences for head in sentence.heads)


def subsample(corpus: Corpus, seed: int, sentences: int | None, words: int | None) -> Corpus:
    """Random sentences, in their order, until either limit is reached."""
    if sentences is None and words is None:
        return corpus
    places = list(range(len(corpus.sentences)))
    Random(seed).shuffle(places)
    chosen, total = [], 0
    for place in places[:sentences]:
        if words is not None and total >= words:
            break
        chosen.append(place)
        total += len(corpus.sentences[place])
    return Corpus.of(corpus.name, (corpus.sentences[place] for place in sorted(chosen)))
