"""What the CoNLL 2018 measures see of a sentence. The lists are the shared task's."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from udparse.corpus.labels import FEATURES, RELATIONS, universal
from udparse.corpus.sentence import Sentence

FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
CONTENT_RELATIONS = RELATIONS - FUNCTION_RELATIONS - {"punct"}


class Columns(NamedTuple):
    """One entry a word. Laid over the gold's words, a system's have None where it has no word."""

    lemmas: Sequence[str | None]
    upos: Sequence[str | None]
    xpos: Sequence[str | None]
    # The universal features alone, sorted.
    feats: Sequence[str | None]
    # Without subtypes.
    relations: Sequence[str | None]
    # The relations whole, as `comp:obj`.
    labels: Sequence[str | None]
    # How many function words depend on the word.
    function_words: Sequence[int | None]
    heads: Sequence[int | None]

    @classmethod
    def of(cls, sentence: Sentence) -> "Columns":
        relations = list(map(_relation, sentence.deprels))
        function_words = [0] * len(sentence)
        for head, relation in zip(sentence.heads, relations, strict=True):
            if relation in FUNCTION_RELATIONS and head > 0:
                function_words[head - 1] += 1
        return cls(
            lemmas=sentence.lemmas,
            upos=sentence.upos,
            xpos=sentence.xpos,
            feats=list(map(_features, sentence.feats)),
            relations=relations,
            labels=sentence.deprels,
            function_words=function_words,
            heads=sentence.heads,
        )


_relation = lru_cache(maxsize=4096)(universal)


@lru_cache(maxsize=8192)
def _features(cell: str) -> str:
    return "|".join(sorted(pair for pair in cell.split("|") if pair.partition("=")[0] in FEATURES))
