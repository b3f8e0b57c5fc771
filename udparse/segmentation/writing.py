"""Tokens as CoNLL-U sentences from which their text can be rebuilt."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from hashlib import blake2s
from itertools import pairwise
from typing import NamedTuple

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import NO_HEAD, NO_SPACE, Sentence
from udparse.segmentation.analyses import Split
from udparse.segmentation.characters import Stretch, line_ends

ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "\\": r"\\", "|": r"\p"}
PASSAGE = 50_000  # characters of text whose sentences' ids start alike


class Block(NamedTuple):
    """Some text, segmented."""

    before: str  # the blanks that start it
    tokens: Stretch
    typed: Stretch  # the same tokens, with the line breaks that stand for no space
    splits: Mapping[int, Split]  # by the token's place
    ends: list[int]  # of its sentences, in tokens


class Span(NamedTuple):
    """A sentence's tokens in a block, and their text."""

    block: Block
    start: int
    end: int
    text: str


def sentences_of(blocks: Iterable[Block], first_id: int) -> Iterator[Sentence]:
    """An id is a hash of the text up to the end of the passage, and a number.

    So different texts have different ids, although a stream is never held whole.
    """
    digest = blake2s(digest_size=5)
    number, starts_paragraph = first_id, True
    for passage in _passages(blocks):
        text = " ".join(span.text for span in passage)
        digest.update(unicodedata.normalize("NFD", text).encode(errors="replace"))
        name = digest.hexdigest()
        for span in passage:
            comments = f"# sent_id = {name}-{number}", f"# text = {span.text}"
            yield _sentence(span, ("# newpar", *comments) if starts_paragraph else comments)
            number += 1
            starts_paragraph = line_ends(span.block.tokens.blanks[span.end - 1]) > 1


def multiword_line(words_before: int, token: str, words: int, misc: str) -> tuple[int, str]:
    ids = f"{words_before + 1}-{words_before + words}"
    return words_before, "\t".join([ids, token, *[BLANK] * 7, misc])


def misc_of_words(split: Split, misc: str) -> list[str]:
    """A token's MISC goes on its own line, or else on its last word."""
    if split.multiword:
        return [BLANK] * len(split.words)
    return [NO_SPACE] * (len(split.words) - 1) + [misc]


def _passages(blocks: Iterable[Block]) -> Iterator[list[Span]]:
    passage: list[Span] = []
    size = 0
    for block in blocks:
        tokens = zip(*block.tokens, strict=True)
        spaced = [unit + " " if blanks else unit for unit, blanks in tokens]
        for start, end in pairwise([0, *block.ends]):
            text = "".join(spaced[start:end]).rstrip(" ")
            passage.append(Span(block, start, end, text))
            size += len(unicodedata.normalize("NFD", text))
            if size >= PASSAGE:
                yield passage
                passage, size = [], 0
    yield passage


def _sentence(span: Span, comments: tuple[str, ...]) -> Sentence:
    block, start, end, _ = span
    forms: list[str] = []
    misc: list[str] = []
    inserts = []
    tokens = zip(range(start, end), block.tokens.units[start:end], _spacing(span), strict=True)
    for place, token, spacing in tokens:
        if place not in block.splits:
            forms.append(token)
            misc.append(spacing)
            continue
        split = block.splits[place]
        if block.typed.units[place] != token:  # its `SpacesInToken` needs the whole token
            split = Split(split.words, multiword=True)
        if split.multiword:
            inserts.append(multiword_line(len(forms), token, len(split.words), spacing))
        forms += split.words
        misc += misc_of_words(split, spacing)
    if block.before and not start:
        _add_before(block.before, misc, inserts)
    blank, no_heads = (BLANK,) * len(forms), (NO_HEAD,) * len(forms)
    columns = tuple(forms), blank, blank, blank, blank, no_heads, blank, blank, tuple(misc)
    return Sentence(*columns, comments=comments, inserts=tuple(inserts))


def _spacing(span: Span) -> list[str]:
    """Each token's MISC."""
    block, start, end, _ = span
    spacing = list(map(_after, block.typed.blanks[start:end]))
    if block.typed is block.tokens:
        return spacing
    for index, place in enumerate(range(start, end)):
        if block.typed.blanks[place] != block.tokens.blanks[place]:
            spacing[index] = _both(NO_SPACE, spacing[index])
        if block.typed.units[place] != block.tokens.units[place]:
            inner = _escaped(block.typed.units[place])
            spacing[index] = _both(spacing[index], f"SpacesInToken={inner}")
    return spacing


@lru_cache(maxsize=256)
def _after(blanks: str) -> str:
    if blanks == " ":
        return BLANK
    return f"SpacesAfter={_escaped(blanks)}" if blanks else NO_SPACE


def _add_before(blanks: str, misc: list[str], inserts: list[tuple[int, str]]) -> None:
    """Note the blanks that start the text on its first token."""
    note = f"SpacesBefore={_escaped(blanks)}"
    if inserts and inserts[0][0] == 0:
        cells, _, spacing = inserts[0][1].rpartition("\t")
        inserts[0] = 0, f"{cells}\t{_both(spacing, note)}"
    else:
        misc[0] = _both(misc[0], note)


def _both(misc: str, item: str) -> str:
    return item if misc == BLANK else f"{misc}|{item}"


def _escaped(text: str) -> str:
    def escape(character: str) -> str:
        is_blank = character.isspace() or character == "\ufeff"
        return ESCAPES.get(character) or (f"\\u{ord(character):04X}" if is_blank else character)

    return "".join(map(escape, text))
