from collections.abc import Sequence
from dataclasses import dataclass

from udparse.plugin import Budget, Corpus, Sentence


@dataclass
class KnownWords(Budget):
    """The sentences with the largest share of the target's words."""

    shortest: int = 3

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> list[Sentence]:
        known = {form for sentence in target.sentences for form in sentence.forms}

        def share(sentence: Sentence) -> float:
            return sum(form in known for form in sentence.forms) / len(sentence)

        candidates = [s for corpus in pool for s in corpus.sentences if len(s) >= self.shortest]
        return self.take(sorted(candidates, key=share, reverse=True))
