"""Ways to make a known language look like an unknown one."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

from udparse.corpus.columns import FIELDS
from udparse.corpus.labels import universal
from udparse.corpus.sentence import Sentence
from udparse.evidence.spelling import letters

VOWELS, CONSONANTS = "aeiou", "bcdfghjklmnpqrstvwxyz"
# Relations whose side of the head differs between languages. Those of a group change together.
MOVABLE = [
    ("obj", "iobj", "obl", "xcomp", "ccomp"),
    ("obl",),
    ("nsubj", "csubj"),
    ("case",),
    ("mark",),
    ("aux", "cop"),
    ("amod",),
    ("nmod", "acl"),
    ("det",),
    ("nummod",),
    ("advmod",),
]
OUTERMOST = frozenset({"punct", "conj", "cc", "parataxis", "discourse", "vocative", "appos"})


def cipher(share: float, lower: bool, random: Random) -> Callable[[str], str]:
    """Romanises a word, and exchanges this share of the vowels and of the consonants."""
    exchanges: dict[str, str] = {}
    for alphabet in VOWELS, CONSONANTS:
        chosen = [letter for letter in alphabet if random.random() < share]
        others = random.sample(chosen if share == 1 else alphabet, len(chosen))
        exchanges.update(zip(chosen, others, strict=True))
    exchanges |= {old.upper(): new.upper() for old, new in exchanges.items()}
    table = str.maketrans(exchanges)

    @cache
    def respelt(word: str) -> str:
        latin = letters(word, romanise=True).translate(table)
        return latin.lower() if lower or word == word.lower() else latin

    return respelt


def movable_relations(random: Random) -> set[str]:
    groups = random.sample(MOVABLE, random.randint(1, 5))
    return {relation for group in groups for relation in group}


def reordered(sentence: Sentence, relations: Collection[str]) -> Sentence:
    """The dependents with these relations go to the other side of their heads."""
    dependents: list[list[tuple[int, int]]] = [[] for _ in range(len(sentence) + 1)]
    for word, (head, label) in enumerate(zip(sentence.heads, sentence.deprels, strict=True), 1):
        relation, offset = universal(label), word - head
        if relation in relations:
            offset = -offset
        elif relation in OUTERMOST:
            offset *= len(sentence)
        dependents[head].append((offset, word))

    def subtree(head: int) -> list[int]:
        parts = sorted([(0, head), *dependents[head]])
        return [each for offset, word in parts for each in (subtree(word) if offset else [head])]

    order = [word for word in subtree(0) if word]
    new_ids = {0: 0} | {word: place for place, word in enumerate(order, 1)}
    columns: dict[str, Any] = {}
    for name in "forms", "misc", *FIELDS.values():
        cells = getattr(sentence, name)
        columns[name] = tuple(cells[word - 1] for word in order)
    columns["heads"] = tuple(new_ids[head] for head in columns["heads"])
    return replace(sentence, **columns)
