"""Where sentences begin and end in a file's text, however it was saved or joined."""

import re
from collections.abc import Iterator
from typing import TextIO

from udparse.errors import UserError

BOM = "\ufeff"
LONGEST_SENTENCE = 50_000_000  # characters
UP_TO_BLANK_LINE = re.compile(r"(?s:.*)\n[^\S\n]*(?=\n)")
# A file with no final newline, joined to another, leaves the other's first line in a MISC cell.
# It may be a word's line or a comment, but a `#` is only taken for one if a sentence follows it.
RUN_ON = re.compile(
    r"""((?:[^\t]*\t){9}[^\t]*?)
    ( \ufeff?(?:1|1-[0-9]+|0\.1)(?:(?:\t[^\t]+){9})+
    | (?P<comment> \ufeff(?:\#.*)?
                 | (?<=\t_)\#.*
                 | (?<![ ])\#(?:[ ]|\w+[ ]?=|newdoc|newpar).* ))""",
    re.VERBOSE,
)
FIRST_WORD = re.compile(r"(?:1|1-[0-9]+|0\.1)\t")
SECOND_WORD = re.compile(r"(?:2|2-[0-9]+|1\.1)\t")
WORD = re.compile(r"[0-9]+\t")


def paragraphs(stream: TextIO, path: str) -> Iterator[tuple[int, str]]:
    """The text between empty lines, with the number of its first line. Most are one sentence."""
    text, line = "", 1
    while more := stream.read(max(1 << 16, len(text))):
        text += more
        if whole := UP_TO_BLANK_LINE.match(text):
            for paragraph in whole[0].split("\n\n"):
                yield line, paragraph.rstrip("\n")
                line += paragraph.count("\n") + 2
            text, line = text[whole.end() + 1 :], line - 1
        elif len(text) > LONGEST_SENTENCE:
            raise UserError(f"{path}:{line}: no sentence ends here. Is this a CoNLL-U file?")
    yield line, text


def blocks(paragraph: str, first: int) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each sentence's comments and word lines, with the number of its first word line.

    Comments that no word follows come last, with no lines.
    """
    comments: list[str] = []
    rows: list[str] = []
    has_word = False
    for number, line, following in _lines(paragraph, first):
        is_row = line.lstrip()[:1] not in ("", "#")
        if rows and (not is_row or (has_word and _starts_sentence(line, following))):
            yield first, comments, rows
            comments, rows, has_word = [], [], False
        if is_row:
            first = first if rows else number
            rows.append(line)
            has_word = has_word or bool(WORD.match(line))
        elif line.strip():
            comments.append(line.lstrip().rstrip("\t"))  # spreadsheets pad lines with tabs
    yield first, comments, rows


def _lines(paragraph: str, first: int) -> Iterator[tuple[int, str, str]]:
    """Each line with its number and the next line. Lines that have run together are parted."""
    lines = [line.lstrip(BOM) for line in paragraph.split("\n")]
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), first):
        while found := _run_on(line, following):
            line = found[2].lstrip(BOM)
            yield number, found[1], line
        yield number, line, following


def _run_on(line: str, following: str) -> re.Match[str] | None:
    if line.startswith("#") or not ("#" in line or BOM in line or line.count("\t") > 17):
        return None
    found = RUN_ON.fullmatch(line)
    sentence_follows = following.startswith("#") or FIRST_WORD.match(following)
    return found if found and (sentence_follows or not found["comment"]) else None


def _starts_sentence(line: str, following: str) -> bool:
    """Whether the ids start again here, and this 1 is no slip for another number."""
    if not FIRST_WORD.match(line):
        return False
    return not following[:1].isdigit() or any(w.match(following) for w in (FIRST_WORD, SECOND_WORD))
