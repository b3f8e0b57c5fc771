"""Tokens as the rules for sentences read them: with each stop plain, and a space after it."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.segmentation.characters import GLUED, SPACE, Stretch, class_of, outline

# The stop that a mark stands for after a word of a certain script.
LOOK_ALIKES = {
    ";": (regex.compile(r"\p{Greek}{2}"), "?"),
    "\u037e": (regex.compile(r""), "?"),
    ":": (regex.compile(r"\p{Armenian}"), "\u0589"),
    "|": (regex.compile(r"\p{Script_Extensions=Devanagari}|\p{Bengali}|\p{Gurmukhi}"), "।"),
}
NEAR = 3  # the tokens before a mark that show its script

# References to notes: [3], [a], [note 1], (3), (a), ³, * and †.
NOTE = r"\[[\w ,?–-]{1,24}\]|\((?:\d{1,3}|[a-z])\)|[\p{No}*†‡]"
NOTES = regex.compile(rf"(?:{NOTE})(?:(?:, ?)?(?:{NOTE})){{0,8}}")
# A bare number is one only after a whole word, which the `p` of `p.3` is not.
BARE_NOTES = regex.compile(r"\d{1,3}(?:[,–-]\d{1,3}){0,5}(?=\s)")
WHOLE_WORD = regex.compile(r"\p{Ll}{4}|\p{Lo}{4}|[\p{Pe}\p{Pf}]")
LONGEST_NOTES = 30  # tokens

# Patterns for the stops in an outline that may end a sentence with no space after them.
WIDE_STOP = r"""。(?:[~ \n][。)"'])*+"""
OPENING = r"(?:[—(]~)?"
OTHER_STOP = rf"""!(?<=~!)(?:~["')]){{0,4}}+(?=~{OPENING}[AIioHKhT])"""
FULL_STOP = rf"""\.(?<=[aAo9HKh"')]~\.)(?:~["')]){{0,4}}+(?=~{OPENING}[AIoHKh])"""
OPENING_QUOTES = "“‘«‹„‚"  # between a stop and a word, these go with the word
EXTENSION = regex.compile(r"\p{Lu}{2,4}")  # as in NOTES.TXT and ASP.NET


class Regularised(NamedTuple):
    units: list[str]
    outline: str
    places: NDArray  # the token that each gap follows


def regularised(tokens: Stretch, by_line: bool, version: int) -> Regularised:
    """Note marks are left out, so that the gap after them is the gap after their stop."""
    classes = tokens.classes()
    places = np.arange(len(classes))
    if version > 1:
        tokens, classes = _with_plain_stops(tokens, classes)
        notes = _notes(tokens, classes)
        if notes:
            kept = np.delete(places, notes)
            places = np.append(kept[1:], len(classes)) - 1
            tokens = Stretch(
                [tokens.units[at] for at in kept], [tokens.blanks[at] for at in places]
            )
            classes = tokens.classes()
    gaps = tokens.gaps(by_line)
    stops = [WIDE_STOP, OTHER_STOP, FULL_STOP] if version > 1 else [WIDE_STOP]
    gaps = _spaced_after(stops, tokens.units, outline(classes, gaps))
    return Regularised(tokens.units, outline(classes, gaps), places)


def _with_plain_stops(tokens: Stretch, classes: str) -> tuple[Stretch, str]:
    units, letters = list(tokens.units), list(classes)
    for mark in regex.finditer("[:*]", classes):
        place = mark.start()
        if units[place] not in LOOK_ALIKES:
            continue
        script, stop = LOOK_ALIKES[units[place]]
        if script.search(tokens.text(max(0, place - NEAR), place)):
            units[place], letters[place] = stop, class_of(stop)
    return Stretch(units, tokens.blanks), "".join(letters)


def _notes(tokens: Stretch, classes: str) -> list[int]:
    """The places of the tokens that refer to a note, straight after a stop."""
    places: list[int] = []
    for stop in regex.finditer(r"""[.!。…]["')]{0,4}(?=[(9*])""", classes):
        start = stop.end()
        if tokens.blanks[start - 1] or (places and start <= places[-1]):
            continue
        near = slice(start, start + LONGEST_NOTES)
        following = Stretch(tokens.units[near], tokens.blanks[near])
        notes = NOTES.match(following.text())
        if not notes and WHOLE_WORD.search(tokens.units[max(0, stop.start() - 1)]):
            notes = BARE_NOTES.match(following.text())
        if notes:
            places += range(start, start + _count_within(following, notes.end()))
    return places


def _count_within(tokens: Stretch, characters: int) -> int:
    """How many tokens end within so many characters."""
    blanks_before = ["", *tokens.blanks[:-1]]
    ends = accumulate(map(len, map(str.__add__, blanks_before, tokens.units)))
    return bisect_right(list(ends), characters)


def _spaced_after(stops: list[str], units: list[str], outline: str) -> str:
    """The gaps, with a space after each stop and its closing marks."""
    gaps = list(outline[1::2])
    for pattern in stops:
        for stop in regex.finditer(pattern, outline):
            last = (stop.end() - 1) // 2
            if units[last] in OPENING_QUOTES:
                last -= 1
            is_extension = pattern == FULL_STOP and EXTENSION.fullmatch(units[last + 1])
            if gaps[last] == GLUED and not is_extension:
                gaps[last] = SPACE
    return "".join(gaps)
