"""Attachment scores as the CoNLL 2018 scorer counts them: punctuation in, subtypes out."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from udparse.corpus.labels import BLANK, universal
from udparse.corpus.sentence import NO_HEAD, Sentence


class Counts(NamedTuple):
    """Numbers of words. The counts of a corpus are the sums of its sentences' counts."""

    words: int
    # The words that the system has right.
    upos: int
    uas: int
    las: int
    # The words that each score is out of: those whose gold cells are not blank.
    upos_words: int
    uas_words: int
    las_words: int


def count(gold: Sentence, system: Sentence) -> Counts:
    """Compare two analyses of the same words. A blank in the system's is wrong."""
    tags = [g == s for g, s in zip(gold.upos, system.upos, strict=True) if g != BLANK]
    heads = [g == s for g, s in zip(gold.heads, system.heads, strict=True) if g != NO_HEAD]
    arcs = [right for _, _, right in labelled_arcs(gold, system)]
    return Counts(len(gold), sum(tags), sum(heads), sum(arcs), len(tags), len(heads), len(arcs))


def labelled_arcs(gold: Sentence, system: Sentence) -> list[tuple[str, str, bool]]:
    """For each word that LAS counts: the gold relation, the system's, and whether it is right."""
    relations = map(universal, gold.deprels), map(universal, system.deprels)
    return [
        (wanted, given, wanted == given and wanted_head == given_head)
        for wanted, given, wanted_head, given_head in zip(
            *relations, gold.heads, system.heads, strict=True
        )
        if wanted != BLANK and wanted_head != NO_HEAD
    ]


def add_up(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip([0] * len(Counts._fields), *counts, strict=True)))


def percent(part: int, whole: int) -> float | None:
    # Dividing first, as the official scorer does, makes the two round alike.
    return 100 * (part / whole) if whole else None


def percentages(total: Counts) -> dict[str, Any]:
    """`las`, `uas`, `upos` and `words`. A score is None if the gold has nothing to check it by."""
    return {
        "las": percent(total.las, total.las_words),
        "uas": percent(total.uas, total.uas_words),
        "upos": percent(total.upos, total.upos_words),
        "words": total.words,
    }
