"""A sentence with its words in another order, and everything that depends on the order mended."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

from udparse.plugin import BLANK, Sentence
from udparse_selection.forest import PUNCTUATION

NO_SPACE = "SpaceAfter=No"
TEXT = re.compile(r"#\s*text\s*=")
NODE = re.compile(r"([0-9]+)(?:\.([0-9]+))?")


def permuted(sentence: Sentence, order: Sequence[int], ids: Sequence[int]) -> Sentence:
    """`order` lists the old indices in their new order; `ids[i]` is the new id of the old id `i`.

    A multiword token whose words have parted is dropped, and they stand as tokens of their own.
    """
    pick = itemgetter(*order)
    forms, misc = list(sentence.forms), list(sentence.misc)  # of tokens, each at its last word
    glued = [NO_SPACE in cell for cell in misc]
    ranges, inner, inserts = {}, [], []
    for at, line in sentence.inserts:
        cells = line.split("\t")
        first, dash, last = cells[0].partition("-")
        if not dash:
            cells[0], cells[8] = _node(cells[0], ids)[1], _deps(cells[8], ids)
            inserts.append((ids[at], "\t".join(cells)))
        elif 0 < int(first) < int(last) <= len(order):
            *others, end = range(int(first) - 1, int(last))
            glued[end] = NO_SPACE in cells[9]
            if all(ids[word + 2] == ids[word + 1] + 1 for word in others):
                ranges[end] = [f"{ids[int(first)]}-{ids[int(last)]}", *cells[1:]]
                inner += others
                forms[end], misc[end] = cells[1], cells[9]
                for word in others:
                    forms[word], glued[word] = "", True
            else:
                misc[end] = _spaced(misc[end], not glued[end])

    spaces = _spaces(sentence.upos, glued, order)
    for word, space in zip(order, spaces, strict=True):
        if glued[word] == bool(space) or (space == "" and "SpacesAfter" in misc[word]):
            misc[word] = _spaced(misc[word], bool(space))
    for word in inner:
        misc[word] = sentence.misc[word]
    for end, cells in ranges.items():
        cells[9], misc[end] = misc[end], sentence.misc[end]
        inserts.append((int(cells[0].partition("-")[0]) - 1, "\t".join(cells)))

    text = "# text = " + "".join(map(str.__add__, pick(forms), spaces)).rstrip()
    enhanced = sentence.deps.count(BLANK) < len(order)
    return replace(
        sentence,
        forms=pick(sentence.forms),
        lemmas=pick(sentence.lemmas),
        upos=pick(sentence.upos),
        xpos=pick(sentence.xpos),
        feats=pick(sentence.feats),
        heads=itemgetter(*pick(sentence.heads))(ids),
        deprels=pick(sentence.deprels),
        deps=tuple(_deps(cell, ids) for cell in pick(sentence.deps)) if enhanced else sentence.deps,
        misc=pick(misc),
        comments=tuple(text if TEXT.match(line) else line for line in sentence.comments),
        inserts=tuple(sorted(inserts, key=itemgetter(0))),
    )


def _spaces(tags: Sequence[str], glued: list[bool], order: Sequence[int]) -> list[str]:
    """What follows each word in the new order.

    Old neighbours stay as they were, punctuation clings on the side that it did, and a script
    without spaces gets none.
    """
    end = "" if glued[-1] else " "
    if glued.count(True) > 0.8 * len(glued):
        spaced = (b == a + 1 and not glued[a] for a, b in pairwise(order))
        return [*(" " * space for space in spaced), end]
    return [
        ""
        if (glued[a] and (b == a + 1 or tags[a] in PUNCTUATION))
        or (b and glued[b - 1] and tags[b] in PUNCTUATION)
        else " "
        for a, b in pairwise(order)
    ] + [end]


@lru_cache(maxsize=4096)
def _spaced(misc: str, space: bool) -> str:
    kept = [item for item in misc.split("|") if not re.match(r"Spaces?After=|_$", item)]
    return "|".join(kept if space else [*kept, NO_SPACE]) or BLANK


def _node(node: str, ids: Sequence[int]) -> tuple[tuple[int, int], str]:
    """A word's or an empty node's new id, after the key that sorts it."""
    found = NODE.fullmatch(node)
    if not found or int(found[1]) >= len(ids):
        return (len(ids), 0), node
    word = ids[int(found[1])]
    return (word, int(found[2] or 0)), f"{word}.{found[2]}" if found[2] else str(word)


def _deps(cell: str, ids: Sequence[int]) -> str:
    head, colon, label = cell.partition(":")
    if "|" not in label and head.isdecimal() and int(head) < len(ids):
        return f"{ids[int(head)]}{colon}{label}"
    arcs = (arc.partition(":") for arc in cell.split("|"))
    moved = sorted((*_node(head, ids), colon + label) for head, colon, label in arcs)
    return "|".join(head + label for _, head, label in moved)
