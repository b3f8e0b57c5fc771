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
ARC = re.compile(r"([0-9]{1,9})((?:\.([0-9]{1,9}))?(?::.*)?)")


def permuted(sentence: Sentence, order: Sequence[int], ids: Sequence[int]) -> Sentence:
    """`order` lists the old indices in their new order; `ids[i]` is the new id of the old id `i`.

    A multiword token whose words have parted is dropped, and they stand as tokens of their own.
    """
    pick = itemgetter(*order)
    # A multiword token's form and spacing stand at its last word while the text is made.
    forms, misc = list(sentence.forms), list(sentence.misc)
    glued = [NO_SPACE in cell for cell in misc]
    tokens, inserts = [], []
    for at, line in sentence.inserts:
        cells = line.split("\t")
        first, dash, last = cells[0].partition("-")
        if not dash:  # an empty node, which follows the word that it followed
            cells[0], cells[8] = _renumbered((cells[0], cells[8]), ids)
            inserts.append((ids[at], "\t".join(cells)))
        elif 0 < int(first) < int(last) <= len(order):
            *others, end = words = range(int(first) - 1, int(last))
            glued[end] = NO_SPACE in cells[9]
            if all(ids[word + 2] == ids[word + 1] + 1 for word in others):
                tokens.append((words, cells))
                forms[end], misc[end] = cells[1], cells[9]
                for word in others:
                    forms[word], glued[word] = "", True
            else:
                misc[end] = _spaced(misc[end], not glued[end])

    spaces = _spaces(sentence.upos, glued, order)
    for word, space in zip(order, spaces, strict=True):
        if glued[word] == (space == " "):
            misc[word] = _spaced(misc[word], glued[word])
    for words, cells in tokens:
        start = ids[words.start + 1]
        cells[0], cells[9] = f"{start}-{ids[words.stop]}", misc[words[-1]]
        misc[words.start : words.stop] = sentence.misc[words.start : words.stop]
        inserts.append((start - 1, "\t".join(cells)))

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
        deps=_renumbered(pick(sentence.deps), ids) if enhanced else sentence.deps,
        misc=pick(misc),
        comments=tuple([text if TEXT.match(line) else line for line in sentence.comments]),
        inserts=tuple(sorted(inserts, key=itemgetter(0))),
    )


def _spaces(tags: Sequence[str], glued: list[bool], order: Sequence[int]) -> list[str]:
    """What follows each word in the new order.

    Old neighbours stay as they were, punctuation clings on the side that it did, and a script
    without spaces gets none.
    """
    end = "" if glued[-1] else " "
    if glued.count(True) > 0.8 * len(glued):
        return [" " if b == a + 1 and not glued[a] else "" for a, b in pairwise(order)] + [end]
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


def _renumbered(cells: Sequence[str], ids: Sequence[int]) -> tuple[str, ...]:
    """Cells of DEPS, or ids, with the new ids, sorted. Arcs from no word are dropped."""
    renumbered = []
    for arcs in map(_arcs, cells):
        if len(arcs) == 1 and arcs[0][0] < len(ids):
            renumbered.append(f"{ids[arcs[0][0]]}{arcs[0][2]}")
        else:
            moved = sorted((ids[word], node, rest) for word, node, rest in arcs if word < len(ids))
            renumbered.append("|".join([f"{word}{rest}" for word, _, rest in moved]) or BLANK)
    return tuple(renumbered)


@lru_cache(maxsize=1 << 16)
def _arcs(cell: str) -> tuple[tuple[int, int, str], ...]:
    """`8.1:nsubj` is `(8, 1, ".1:nsubj")`."""
    found = map(ARC.fullmatch, cell.split("|"))
    return tuple((int(arc[1]), int(arc[3] or 0), arc[2]) for arc in found if arc)
