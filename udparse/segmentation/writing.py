"""Tokens as a CoNLL-U sentence from which their text can be rebuilt."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence
from udparse.segmentation.analyses import Split
from udparse.segmentation.characters import Stretch

ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
NO_SPACE = "SpaceAfter=No"


class Block(NamedTuple):
    """Some text, segmented."""

    before: str  # the blanks that start it
    tokens: Stretch
    splits: Mapping[int, Split]  # by the token's place
    ends: list[int]  # of its sentences, in tokens


def sentence_of(block: Block, start: int, end: int, heading: list[str]) -> Sentence:
    units, blanks = (column[start:end] for column in block.tokens)
    before, splits = "" if start else block.before, block.splits
    text = "".join([u + " " if b else u for u, b in zip(units, blanks, strict=True)]).rstrip(" ")
    forms: list[str] = []
    misc: list[str] = []
    inserts = []
    for place, unit, spacing in zip(range(start, end), units, map(_after, blanks), strict=True):
        if place not in splits:
            forms.append(unit)
            misc.append(spacing)
            continue
        words, multiword = splits[place]
        if multiword:
            ids = f"{len(forms) + 1}-{len(forms) + len(words)}"
            inserts.append((len(forms), "\t".join([ids, unit, *[BLANK] * 7, spacing])))
        forms += words
        misc += [BLANK] * len(words) if multiword else [*[NO_SPACE] * (len(words) - 1), spacing]
    if before and inserts and inserts[0][0] == 0:
        cells, _, spacing = inserts[0][1].rpartition("\t")
        inserts[0] = 0, f"{cells}\t{_with_before(spacing, before)}"
    elif before:
        misc[0] = _with_before(misc[0], before)
    comments = *heading, f"# text = {text}"
    return replace(Sentence.of(forms), misc=tuple(misc), comments=comments, inserts=tuple(inserts))


@lru_cache(maxsize=256)
def _after(blanks: str) -> str:
    return {"": NO_SPACE, " ": BLANK}.get(blanks) or f"SpacesAfter={_escaped(blanks)}"


def _with_before(misc: str, blanks: str) -> str:
    return f"{misc}|SpacesBefore={_escaped(blanks)}".removeprefix(f"{BLANK}|")


def _escaped(blanks: str) -> str:
    return "".join(ESCAPES.get(blank) or f"\\u{ord(blank):04X}" for blank in blanks)
