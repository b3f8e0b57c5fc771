"""Punctuation as words of its own, and the spaces between words."""

from collections.abc import Iterator, Sequence

import regex

from udparse.interlinear.phrases import Unit, has_letters

# Apostrophes are letters in many orthographies, and so is `!` at the start of a word.
OPENING = r"""[[\p{Ps}\p{Pi}"¿¡]--[‘‛]]"""
CLOSING = r"""[[\p{Pe}\p{Pf}\p{Terminal_Punctuation}"“…]--[’]]"""
EDGES = regex.compile(rf"({OPENING}*+)(.*?)((?<!{CLOSING}){CLOSING}*+)", regex.V1 | regex.DOTALL)
MARK = regex.compile(r"(.)\1*")
OPENS = regex.compile(rf"{OPENING}+", regex.V1)
CLOSES = regex.compile(rf"{CLOSING}+", regex.V1)
BRACKETS = {"(": ")", "[": "]", "{": "}"}


def with_punctuation_apart(word: Unit) -> Iterator[Unit]:
    edges = EDGES.fullmatch(word.form)
    if not edges or not has_letters(word.form):
        yield word
        return
    before, core, after = edges.groups()
    for opening, closing in BRACKETS.items():  # as in `(a)ip`
        if before.endswith(opening) and core.count(closing) > core.count(opening):
            before, core = before[:-1], opening + core
        if after.startswith(closing) and core.count(opening) > core.count(closing):
            core, after = core + closing, after[1:]
    is_long_vowel = word.morphs[-1].form.endswith(after) if word.morphs else bool(word.gloss)
    if after.startswith(":") and is_long_vowel:
        core, after = core + ":", after[1:]
    word.form = core
    for unit in word, *word.morphs[:1], *word.morphs[-1:]:
        unit.form = unit.form.removeprefix(before).removesuffix(after)
        unit.gloss = unit.gloss.removeprefix(before).removesuffix(after) or unit.gloss
    yield from (Unit(mark[0]) for mark in MARK.finditer(before))
    yield word
    yield from (Unit(mark[0]) for mark in MARK.finditer(after))


def spaces_after(forms: Sequence[str], text: str) -> list[bool]:
    """As the text has them if it has just these words, and otherwise as is usual."""
    if "".join("".join(forms).split()) != "".join(text.split()):
        return _usual_spaces(forms)
    ends, length = set(), 0
    for piece in text.split():
        length += len(piece)
        ends.add(length)
    spaces, length = [], 0
    for form in forms:
        length += len("".join(form.split()))
        spaces.append(length in ends)
    return spaces


def _usual_spaces(forms: Sequence[str]) -> list[bool]:
    spaces = [True] * len(forms)
    is_quoted = False
    for index, form in enumerate(forms):
        if OPENS.fullmatch(form) and not (form == '"' and is_quoted):
            spaces[index] = index == len(forms) - 1
        elif CLOSES.fullmatch(form) and index:
            spaces[index - 1] = False
        is_quoted ^= form.count('"') % 2 == 1
    return spaces
