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
    glued = {word for word, cell in enumerate(misc) if NO_SPACE in cell}
    tokens, inserts = [], []
    for at, line in sentence.inserts:
        cells = line.split("\t")
        first, dash, last = cells[0].partition("-")
        if not dash:  # an empty node, which follows the word that it followed
            cells[0], cells[8] = _renumbered((cells[0], cells[8]), ids)
            inserts.append((ids[at], "\t".join(cells)))
        elif 0 < int(first) < int(last) <= len(order):
            *others, end = words = range(int(first) - 1, int(last))
            (glued.add if NO_SPACE in cells[9] else glued.discard)(end)
            if all(ids[word + 2] == ids[word + 1] + 1 for word in others):
                tokens.append((words, cells))
                forms[end], misc[end] = cells[1], cells[9]
                forms[words.start : end] = [""] * len(others)
                glued.update(others)
            else:
                misc[end] = _spaced(misc[end], end not in glued)

    clinging = _clinging(sentence.upos, glued, order, ids)
    for word in glued ^ clinging:
        misc[word] = _spaced(misc[word], word in glued)
    for words, cells in tokens:
        start = ids[words.start + 1]
        cells[0], cells[9] = f"{start}-{ids[words.stop]}", misc[words[-1]]
        misc[words.start : words.stop] = sentence.misc[words.start : words.stop]
        inserts.append((start - 1, "\t".join(cells)))

    pieces = [" "] * (2 * len(order))  # each form, and what follows it
    pieces[::2] = pick(forms)
    for word in clinging:
        pieces[2 * ids[word + 1] - 1] = ""
    text = "# text = " + "".join(pieces).rstrip()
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


def _clinging(
    tags: Sequence[str], glued: set[int], order: Sequence[int], ids: Sequence[int]
) -> set[int]:
    """The words that no space follows in the new order, from those `glued` in the old.

    Old neighbours stay as they were, punctuation clings on the side that it did, and a script
    without spaces gets none.
    """
    last = len(order) - 1
    if len(glued) > 0.8 * len(order):
        clinging = {a for a, b in pairwise(order) if b != a + 1 or a in glued}
    else:
        clinging = set()
        for word in glued:
            if tags[word] in PUNCTUATION or (word < last and ids[word + 2] == ids[word + 1] + 1):
                clinging.add(word)
            if word < last and tags[word + 1] in PUNCTUATION and ids[word + 2] > 1:
                clinging.add(order[ids[word + 2] - 2])
    (clinging.add if last in glued else clinging.discard)(order[last])
    return clinging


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
