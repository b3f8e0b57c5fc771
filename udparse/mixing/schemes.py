"""Whether one corpus's trees can teach another's: they must follow the same annotation scheme."""

from collections import Counter
from collections.abc import Iterable

from udparse.corpus.labels import BLANK, foreign, universal
from udparse.corpus.sentence import Sentence


def count_relations(sentences: Iterable[Sentence]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for sentence in sentences:
        counts.update(sentence.deprels)
    del counts[BLANK]
    return counts


def same_scheme(one: Counter[str], other: Counter[str]) -> bool:
    """By their relations: both are UD, or neither is and most labels are shared."""
    if not one or not other:
        return True
    if foreign(one) and foreign(other):
        return max(_share_known(one, other), _share_known(other, one)) > 1 / 2
    return foreign(one) == foreign(other)


def _share_known(counts: Counter[str], others: Counter[str]) -> float:
    known = set(map(universal, others))
    return sum(n for label, n in counts.items() if universal(label) in known) / counts.total()
