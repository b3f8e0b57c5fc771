"""UD's universal rules for trees, from its guidelines. `check` reports them; decoding obeys them.

The compiled functions take a sentence as arrays, in which row 0 stands for the root's head.
"""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from udparse.corpus.checks import labels
from udparse.corpus.columns import blanked
from udparse.corpus.labels import BLANK, RELATIONS, TAGS, universal
from udparse.corpus.reader import Problem
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.trees import cycles

Ints = NDArray[np.int64]
compiled = njit(cache=True, nogil=True)

# The tags that a relation's dependent may have, the most typical first.
ONLY_TAGS = {
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "aux": "AUX",
    "case": "ADP ADV CCONJ INTJ NOUN PART SCONJ SYM VERB X",
    "cc": "CCONJ ADP ADV PART SCONJ SYM X",
    "cop": "AUX DET PRON SYM",
    "det": "DET PRON",
    "expl": "PRON DET PART",
    "mark": "SCONJ ADP ADV CCONJ PART SYM VERB X",
    "nummod": "NUM NOUN SYM",
    "punct": "PUNCT",
}
# Function words have no dependents, but for those of any word, and a few modifiers.
OF_ANY_WORD = "conj fixed goeswith punct reparandum"
MODIFIERS = f"{OF_ANY_WORD} cc advmod negation obl"
OF_DETERMINERS = f"{MODIFIERS} case clf compound det possessive discourse flat parataxis"
ONLY_DEPENDENTS = {
    "aux": f"{OF_ANY_WORD} cc negation",
    "cop": f"{OF_ANY_WORD} cc negation",
    "cc": f"{OF_ANY_WORD} negation",
    "case": MODIFIERS,
    "mark": MODIFIERS,
    "clf": MODIFIERS,
    "det": OF_DETERMINERS,
    "possessive": f"{OF_DETERMINERS} acl appos nmod",
    "fixed": "conj goeswith punct reparandum",
    "goeswith": "",
    "punct": "punct",
}
HEAD_FIRST = "appos conj fixed flat goeswith"
NOMINAL_TAGS = "NOUN PRON PROPN"
NOMINAL_RELATIONS = "dislocated expl iobj nmod nsubj outer obj obl vocative"

# A kind is a universal relation, or one of three uses that the rules treat apart.
APART = {"negation": "advmod", "possessive": "det", "outer": "nsubj"}
KINDS = [*sorted(RELATIONS), *APART, "unknown"]
TAG_NAMES = [*sorted(TAGS), "unknown"]
COP, CSUBJ, FIXED, GOESWITH, NSUBJ, OBJ, OBL, OUTER, PUNCT = map(
    KINDS.index, ["cop", "csubj", "fixed", "goeswith", "nsubj", "obj", "obl", "outer", "punct"]
)
UNKNOWN_KIND, UNKNOWN_TAG = len(KINDS) - 1, len(TAG_NAMES) - 1

SOUND, TAG, PARENT, DIRECTION, GAP, SUBJECT, OBJECT, OBLIQUE, CROSSING = range(9)
CAUSES = {
    TAG: "a word tagged {tag} cannot be {relation}.",
    PARENT: "its head, word {head}, is {parent}, which takes no {relation}.",
    DIRECTION: "{relation} must come after its head, word {head}.",
    GAP: "goeswith must come right after the rest of its word.",
    SUBJECT: "its head, word {head}, has a subject already.",
    OBJECT: "its head, word {head}, has an obj already.",
    OBLIQUE: "its head, word {head}, is a nominal, which takes nmod and not obl.",
    CROSSING: "the arc of a punctuation mark cannot cross another.",
}
EXTERNAL_TAG = re.compile(r"(?<![^|])ExtPos=([^|]*)")


def _suits(kind: str, tag: str) -> bool:
    if "unknown" in (kind, tag) or kind == "root":
        return True
    if tag == "PUNCT":
        return kind == "punct"
    if (relation := APART.get(kind, kind)) in ONLY_TAGS:
        return tag in ONLY_TAGS[relation].split()
    return (kind, tag) != ("fixed", "PROPN")


def _takes(parent: str, kind: str) -> bool:
    return parent not in ONLY_DEPENDENTS or kind in ("unknown", *ONLY_DEPENDENTS[parent].split())


SUITS = np.array([[_suits(kind, tag) for tag in TAG_NAMES] for kind in KINDS])
TAKES = np.array([[_takes(parent, kind) for kind in KINDS] for parent in KINDS])
FOLLOWS_ITS_HEAD = np.isin(KINDS, HEAD_FIRST.split())
NOMINAL = np.outer(
    np.isin(KINDS, NOMINAL_RELATIONS.split()), np.isin(TAG_NAMES, NOMINAL_TAGS.split())
)
PUNCT_TAG = TAG_NAMES.index("PUNCT")


def kind_of(label: str) -> int:
    name = universal(label)
    if name in ("nsubj", "csubj") and label.endswith(":outer"):
        return OUTER
    return KINDS.index(name) if name in RELATIONS else UNKNOWN_KIND


def tag_of(tag: str) -> int:
    return TAG_NAMES.index(tag) if tag in TAGS else UNKNOWN_TAG


@lru_cache(maxsize=1 << 14)
def kind_and_tag(label: str, tag: str, feats: str) -> tuple[int, int]:
    """With what the features add. A fixed expression's tag is its first word's ExtPos."""
    kind = kind_of(label)
    if KINDS[kind] == "advmod" and "Polarity=Neg" in feats and tag in ("ADV", "PART"):
        kind = KINDS.index("negation")
    if KINDS[kind] == "det" and "Poss=Yes" in feats:
        kind = KINDS.index("possessive")
    if universal(label) in ONLY_TAGS and (external := EXTERNAL_TAG.search(feats)):
        tag = external[1]
    return kind, tag_of(tag)


@lru_cache(maxsize=1 << 14)
def with_external_tag(feats: str, tag: str, label: str) -> str:
    """Features whose ExtPos, if they need one, lets a word with this tag have this relation."""
    if universal(label) not in ONLY_TAGS or SUITS[kind_and_tag(label, tag, feats)]:
        return feats
    others = [part for part in feats.split("|") if part != BLANK and not EXTERNAL_TAG.match(part)]
    if not SUITS[kind_of(label), tag_of(tag)]:
        insort(others, "ExtPos=" + ONLY_TAGS[universal(label)].split()[0], key=str.lower)
    return "|".join(others) or BLANK


def rule_problems(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """Each word that breaks a rule. Blanks, unknown labels and another scheme's break none."""
    own_tags, own_relations = labels(sentences)
    if own_relations.other_scheme:
        return
    if not own_tags.universal:
        sentences = [blanked(sentence, ["upos"]) for sentence in sentences]
    for sentence in sentences:
        if any(cycles(sentence.heads)):
            continue
        heads = np.array([NO_HEAD, *sentence.heads])
        words = map(kind_and_tag, sentence.deprels, sentence.upos, sentence.feats)
        kinds, tags = map(np.array, zip((UNKNOWN_KIND, UNKNOWN_TAG), *words, strict=True))
        for word, head in enumerate(sentence.heads):
            suits = SUITS[kinds[word + 1], tags[word + 1]]
            fault = arc_fault(heads, kinds, tags, word + 1) if suits else TAG
            if not fault and kinds[word + 1] == PUNCT and sentence.has_tree:
                fault = CROSSING if misplaced(heads, word + 1) else SOUND
            if fault:
                tag, relation = TAG_NAMES[tags[word + 1]], sentence.deprels[word]
                parent = sentence.deprels[head - 1]
                cause = CAUSES[fault].format(tag=tag, relation=relation, head=head, parent=parent)
                yield Problem.at(sentence.place(word), sentence.comments, f"in UD, {cause}")


@compiled
def arc_fault(heads: Ints, kinds: Ints, tags: Ints, word: int) -> int:
    """What is wrong with a word's arc, apart from its own tag and from crossings."""
    head, kind = heads[word], kinds[word]
    if head <= 0:
        return SOUND
    if not TAKES[kinds[head], kind]:
        return PARENT
    if FOLLOWS_ITS_HEAD[kind] and head > word:
        return DIRECTION
    if kind == GOESWITH and head != word - 1:
        return SOUND if kinds[word - 1] == GOESWITH and heads[word - 1] == head else GAP
    if kind == OBL and NOMINAL[kinds[head], tags[head]] and not _predicate(heads, kinds, head):
        return OBLIQUE
    if rival(heads, kinds, word):
        return OBJECT if kind == OBJ else SUBJECT
    return SOUND


@compiled
def _predicate(heads: Ints, kinds: Ints, head: int) -> bool:
    for word in range(1, len(heads)):
        if heads[word] == head and kinds[word] in (COP, NSUBJ, CSUBJ, OUTER):
            return True
    return False


@compiled
def rival(heads: Ints, kinds: Ints, word: int) -> int:
    """For a subject or an object, an earlier one of the same head. Otherwise 0."""
    subject = kinds[word] == NSUBJ or kinds[word] == CSUBJ
    if subject or kinds[word] == OBJ:
        for other in range(word - 1, 0, -1):
            if heads[other] == heads[word]:
                other_subject = kinds[other] == NSUBJ or kinds[other] == CSUBJ
                if other_subject if subject else kinds[other] == OBJ:
                    return other
    return 0


@compiled
def opens_fixed(heads: Ints, kinds: Ints, tags: Ints, word: int) -> bool:
    """Whether it is the first word of a fixed expression, which an ExtPos can make suit."""
    if word + 1 == len(heads) or kinds[word] == PUNCT or tags[word] == PUNCT_TAG:
        return False
    return heads[word + 1] == word and kinds[word + 1] == FIXED and kinds[word] != FIXED


@compiled
def misplaced(heads: Ints, mark: int) -> bool:
    """Whether a punctuation mark's arc is non-projective, or makes another arc so."""
    head = heads[mark]
    for word in range(1, len(heads)):
        if crossing(mark, head, word, heads[word]):
            if between(word, mark, head) and not dominates(heads, head, word):
                return True
            if between(mark, word, heads[word]) and not dominates(heads, heads[word], mark):
                return True
    return False


@compiled
def crossing(word: int, head: int, other: int, other_head: int) -> bool:
    if word in (other, other_head) or head in (other, other_head):
        return False
    return between(other, word, head) != between(other_head, word, head)


@compiled
def between(word: int, one: int, other: int) -> bool:
    return min(one, other) < word < max(one, other)


@compiled
def dominates(heads: Ints, ancestor: int, word: int) -> bool:
    while word > 0 and word != ancestor:
        word = heads[word]
    return word == ancestor
