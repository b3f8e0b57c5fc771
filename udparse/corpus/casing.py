"""Slips of letter case in UD's tags and relations are forgiven. Other schemes stay as typed."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from udparse.corpus.labels import (
    CONLLX_TAGS,
    RELATIONS,
    ROOT,
    TAGS,
    foreign,
    tidy_relation,
    tidy_tag,
)
from udparse.corpus.sentence import Sentence

NEIGHBOURS = 50  # sentences on each side of the first slip, which show the file's scheme


def forgiven(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """One file's sentences, as they were typed, with UD's labels in UD's letter case."""
    sentences = map(_conllx_root, sentences)
    return _column(_column(sentences, "upos"), "deprels")


def _conllx_root(sentence: Sentence) -> Sentence:
    if not sentence.conllx:
        return sentence
    return replace(sentence, deprels=tuple(ROOT if r == "ROOT" else r for r in sentence.deprels))


def _column(sentences: Iterator[Sentence], column: str) -> Iterator[Sentence]:
    tidy, known = (tidy_tag, TAGS | CONLLX_TAGS) if column == "upos" else (tidy_relation, RELATIONS)
    before: deque[Sentence] = deque(maxlen=NEIGHBOURS)
    sound = set(known)
    for sentence in sentences:
        typed = getattr(sentence, column)
        if not sound.issuperset(typed):
            if tuple(map(tidy, typed)) != typed:
                break
            sound.update(typed)
        before.append(sentence)
        yield sentence
    else:
        return
    ahead = [sentence, *islice(sentences, NEIGHBOURS)]
    counts = Counter(tidy(label) for s in (*before, *ahead) for label in getattr(s, column))
    if foreign(counts, known):
        yield from chain(ahead, sentences)
        return
    for sentence in chain(ahead, sentences):
        yield replace(sentence, **{column: tuple(map(tidy, getattr(sentence, column)))})  # type: ignore[arg-type]
