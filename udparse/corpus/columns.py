"""The CoNLL-U columns that a model can predict, and how predictions meet what is given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from udparse.corpus.labels import BLANK, ROOT, universal
from udparse.corpus.sentence import MULTIWORD, NO_HEAD, Sentence
from udparse.errors import unknown

FIELDS = {
    "lemma": "lemmas",
    "upos": "upos",
    "xpos": "xpos",
    "feats": "feats",
    "head": "heads",
    "deprel": "deprels",
}
TREE = frozenset({"head", "deprel"})
SYNONYMS = {"tree": TREE, "lemmas": {"lemma"}, "features": {"feats"}}


def named_columns(names: Iterable[str] | str) -> frozenset[str]:
    """The columns that a user means by these names, in any letter case."""
    found: set[str] = set()
    for name in map(str, [names] if isinstance(names, str | int | float) else names):
        if name.lower() not in FIELDS | SYNONYMS:
            raise unknown("column", name, [*FIELDS, "tree"])
        found |= SYNONYMS.get(name.lower(), {name.lower()})
    return frozenset(found)


def blanked(sentence: Sentence, columns: Iterable[str]) -> Sentence:
    blanks: dict[str, Any] = {FIELDS[name]: (_blank(name),) * len(sentence) for name in columns}
    return replace(sentence, **blanks)


def rooted(sentence: Sentence, ud: bool) -> Sentence:
    """The label `root` implies head 0. In UD, head 0 implies that label too."""
    heads = [0 if universal(relation) == ROOT else NO_HEAD for relation in sentence.deprels]
    deprels = [ROOT if head == 0 and ud else BLANK for head in sentence.heads]
    return filled(sentence, {"head": heads, "deprel": deprels}, keep=True)


def filled(sentence: Sentence, predicted: Mapping[str, Sequence[Any]], keep: bool) -> Sentence:
    """With `keep`, only the blanks change. Beside a whole tree, `_` in FEATS is no blank."""
    changes: dict[str, Any] = {}
    for name, cells in predicted.items():
        if not keep:
            changes[FIELDS[name]] = tuple(cells)
        elif name != "feats" or not sentence.has_tree:
            pairs, blank = zip(getattr(sentence, FIELDS[name]), cells, strict=True), _blank(name)
            changes[FIELDS[name]] = tuple(new if old == blank else old for old, new in pairs)
    arcs = zip(sentence.heads, sentence.deps, strict=True)
    is_outdated = any(deps != BLANK and (not keep or head == NO_HEAD) for head, deps in arcs)
    if is_outdated and not TREE.isdisjoint(predicted):
        # The enhanced graph, with its empty nodes, was built on the tree that has just gone.
        changes["deps"] = (BLANK,) * len(sentence)
        changes["inserts"] = tuple(each for each in sentence.inserts if MULTIWORD.match(each[1]))
    return replace(sentence, **changes)


def _blank(column: str) -> int | str:
    return NO_HEAD if column == "head" else BLANK
