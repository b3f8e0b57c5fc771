"""The measures of words, as the CoNLL 2018 shared task defines them."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from operator import eq, ne
from typing import Any, NamedTuple

from udparse.corpus.labels import BLANK, universal
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.evaluation.columns import CONTENT_RELATIONS, FUNCTION_RELATIONS, Columns

MEASURES = ("upos", "xpos", "feats", "lemmas", "uas", "las", "full_las", "clas", "mlas", "blex")
# The columns that a finished treebank may do without.
OPTIONAL = ("lemmas", "feats", "xpos")


class Score(NamedTuple):
    correct: int
    gold: int
    system: int

    @property
    def precision(self) -> float | None:
        return percent(self.correct, self.system)

    @property
    def recall(self) -> float | None:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float | None:
        return percent(2 * self.correct, self.gold + self.system)


class Counts(NamedTuple):
    """Numbers of words. The counts of a corpus are the sums of its sentences' counts."""

    words: int
    # For each of MEASURES, the words that the system has right, the gold's words that are
    # annotated enough to be scored, and the system's words that are scored.
    upos: int
    upos_words: int
    upos_system: int
    xpos: int
    xpos_words: int
    xpos_system: int
    feats: int
    feats_words: int
    feats_system: int
    lemmas: int
    lemmas_words: int
    lemmas_system: int
    uas: int
    uas_words: int
    uas_system: int
    las: int
    las_words: int
    las_system: int
    full_las: int
    full_las_words: int
    full_las_system: int
    clas: int
    clas_words: int
    clas_system: int
    mlas: int
    mlas_words: int
    mlas_system: int
    blex: int
    blex_words: int
    blex_system: int
    # For each of OPTIONAL, the gold's cells that are not blank.
    lemmas_filled: int
    feats_filled: int
    xpos_filled: int

    def score(self, measure: str) -> Score:
        return Score(*(getattr(self, measure + part) for part in ("", "_words", "_system")))

    def lacks(self, measure: str) -> bool:
        """Whether this is an optional column, and the gold has none of it."""
        return measure in OPTIONAL and not getattr(self, f"{measure}_filled")


class Pair(NamedTuple):
    """A gold sentence, and what the system made of its words."""

    sentence: Sentence
    gold: Columns
    system: Columns
    # The labels of the system's words that start in this sentence and match no gold word.
    unaligned: Sequence[str] = ()

    @classmethod
    def of(cls, gold: Sentence, system: Sentence) -> "Pair":
        """Two analyses of the same words."""
        if len(gold) != len(system):
            raise ValueError("The sentences have different words, and must be aligned first.")
        return cls(gold, Columns.of(gold), Columns.of(system))


def count(gold: Sentence, system: Sentence) -> Counts:
    """Compare two analyses of the same words."""
    return count_pair(Pair.of(gold, system))


def count_pair(pair: Pair) -> Counts:
    """Works on sets of the gold's words (see `_where`): `heads` are those with the right head."""
    sentence, gold, system, unaligned = pair
    every = _where(repeat(True, len(sentence)))
    aligned = _other_than(None, system.relations)
    lemmas, upos, xpos, feats, relations, labels, function_words, heads = (
        _where(map(eq, wanted, given)) for wanted, given in zip(gold, system, strict=True)
    )
    has_lemma, has_feats, has_xpos, has_tag, has_relation = (
        _other_than(BLANK, column)
        for column in (gold.lemmas, sentence.feats, gold.xpos, gold.upos, gold.relations)
    )
    has_head = _other_than(NO_HEAD, gold.heads)
    has_arc = has_head & has_relation
    # With a tree, `_` is a value in FEATS and XPOS, and stands for any lemma.
    finished = every if has_head == every else 0
    lemmas |= aligned & ~has_lemma
    arcs = heads & relations
    # A word's function words are known only once all of the sentence is annotated.
    has_all = every if has_arc & has_tag == every else 0
    inflected = arcs & upos & feats
    spoiled = _heads_of_function_words(sentence, gold, among=every & ~inflected)
    phrases = inflected & function_words & ~spoiled

    all_words = every, aligned, len(unaligned)
    content_words = (
        _where(map(CONTENT_RELATIONS.__contains__, gold.relations)),
        _where(map(CONTENT_RELATIONS.__contains__, system.relations)),
        sum(universal(label) in CONTENT_RELATIONS for label in unaligned),
    )
    return Counts(
        len(sentence),
        *_score(upos, has_tag, *all_words),
        *_score(xpos, has_xpos | finished, *all_words),
        *_score(feats, has_feats | finished, *all_words),
        *_score(lemmas, has_lemma | finished, *all_words),
        *_score(heads, has_head, *all_words),
        *_score(arcs, has_arc, *all_words),
        *_score(heads & labels, has_arc, *all_words),
        *_score(arcs, has_arc, *content_words),
        *_score(phrases, has_all, *content_words),
        *_score(arcs & lemmas, has_arc & (has_lemma | finished), *content_words),
        has_lemma.bit_count(),
        has_feats.bit_count(),
        has_xpos.bit_count(),
    )


def labelled_arcs(pair: Pair) -> list[tuple[str | None, str | None, bool]]:
    """For each word that LAS counts: the gold label, the system's, and if its head is right."""
    _, gold, system, unaligned = pair
    arcs = [
        (wanted, given, wanted_head == given_head)
        for wanted, given, wanted_head, given_head in zip(
            gold.labels, system.labels, gold.heads, system.heads, strict=True
        )
        if wanted != BLANK and wanted_head != NO_HEAD
    ]
    return [*arcs, *((None, given, False) for given in unaligned if arcs)]


def add_up(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip([0] * len(Counts._fields), *counts, strict=True)))


def percent(part: int, whole: int) -> float | None:
    # Dividing first, as the official scorer does, makes the two round alike.
    return 100 * (part / whole) if whole else None


def percentages(total: Counts) -> dict[str, Any]:
    """A run's scores, and `words`. A score is None if the gold has nothing to check it by."""
    names = "las", "full_las", "uas", "upos", *OPTIONAL
    scores = {name: None if total.lacks(name) else total.score(name).f1 for name in names}
    return {**scores, "words": total.words}


def _where(flags: Iterable[bool]) -> int:
    """A set of words as an integer with a byte for each, so that `&` and `|` need no loop."""
    return int.from_bytes(bytes(flags))


def _other_than(value: object, column: Iterable[object]) -> int:
    return _where(map(ne, column, repeat(value)))


def _heads_of_function_words(sentence: Sentence, gold: Columns, among: int) -> int:
    found = bytearray(len(sentence))
    flags = among.to_bytes(len(sentence))
    for head, relation in compress(zip(sentence.heads, gold.relations, strict=True), flags):
        if relation in FUNCTION_RELATIONS and head > 0:
            found[head - 1] = True
    return int.from_bytes(found)


def _score(
    right: int, annotated: int, gold: int, system: int, unaligned: int
) -> tuple[int, int, int]:
    """The fields of a `Score`. Unaligned words count unless none of the sentence is annotated."""
    if not annotated:
        return 0, 0, 0
    gold &= annotated
    return (
        (right & gold).bit_count(),
        gold.bit_count(),
        (system & annotated).bit_count() + unaligned,
    )
