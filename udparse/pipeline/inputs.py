"""Text to parse or to learn from: which files a name means, and their sentences."""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from udparse.corpus import formats
from udparse.corpus.formats import CONLLU, WORD_LINE, corpus_files, format_of
from udparse.corpus.reader import SUFFIXES, suffix
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import files_in, find
from udparse.errors import UserError, unknown
from udparse.files import is_unedited_output, user_path
from udparse.segmentation.reading import TEXT_SUFFIX, read_text

if TYPE_CHECKING:
    from udparse.segmentation.segmenter import Kind

log = logging.getLogger(__name__)

RAW: dict[str | None, "Kind"] = {"text": "text", "lines": "lines", "tokens": "tokens"}
# What lies beside a released treebank: its papers, and its own sentences as text.
NOT_A_STORY = re.compile(r"^(?:readme|licen[cs]e|contributing)|-ud-", re.IGNORECASE)

# Takes a text in pieces, its kind, and the number of its first sentence.
Splitter = Callable[[Iterator[str], "Kind", int], Iterator[Sentence]]


def known_format(input_format: str | None) -> str | None:
    if input_format is None:
        return None
    name = input_format.lower()
    if name not in RAW and name not in formats.names():
        raise unknown("value of input_format", input_format, [*RAW.values(), *formats.names()])
    return name


def input_files(input: str, input_format: str | None, output: str | None) -> list[Path]:
    """Of a folder or a glob, the files of one kind. None of another is passed over in silence."""
    files = files_in(input)
    treebank = [file for file in files if suffix(file) in SUFFIXES]
    others = [file for file in files if suffix(file) not in SUFFIXES]
    if input_format in RAW:
        return [file for file in others if suffix(file) == TEXT_SUFFIX] or find(input).files
    if input_format:
        return [file for file in files if format_of(file) == input_format] or find(input).files

    interlinear = set(corpus_files(others))
    texts = [file for file in others if file in interlinear or suffix(file) == TEXT_SUFFIX]
    stories = [file for file in texts if not NOT_A_STORY.search(file.name)]
    if not texts or (treebank and not stories):
        return find(input).files
    if annotated := [file for file in treebank if not _is_earlier_parse(file, output)]:
        raise UserError(
            f"{input} holds both a text, {stories[0].name}, and CoNLL-U, {annotated[0].name}. Say "
            f"which to read, with input_format={format_of(stories[0]) or 'text'} or "
            f"input_format={CONLLU}."
        )
    return texts


def read_input(files: list[Path], input_format: str | None, split: Splitter) -> Iterator[Sentence]:
    number = 1  # raw text's sentences count on through all the files
    ids: set[str | None] = set()
    for place, file in enumerate(files, 1):
        kind = _format(file, input_format)
        if kind not in RAW:
            found = formats.read(file, format=kind) if kind else _presumed(file)
            yield from found if kind in (None, CONLLU) else formats.with_new_ids(found, file, ids)
            continue
        pieces = _text(file, ended=place < len(files))
        first_piece = next(pieces, "")
        if not first_piece:
            continue
        if WORD_LINE.search(first_piece):
            log.warning("Reading %s as raw text. If it is CoNLL-U, add input_format=conllu.", file)
        heading = (f"# newdoc id = {_document_id(file)}",) if len(files) > 1 else ()
        for sentence in split(chain([first_piece], pieces), RAW[kind], number):
            yield replace(sentence, comments=heading + sentence.comments) if heading else sentence
            heading = ()
            number += 1


def _is_earlier_parse(file: Path, output: str | None) -> bool:
    is_output = output is not None and user_path(output).resolve() == file.resolve()
    return is_output or not file.stat().st_size or is_unedited_output(file, "predict", "suggest")


def _format(file: Path, input_format: str | None) -> str | None:
    """Interlinear text is never taken for prose, whatever it is called."""
    if input_format and input_format not in RAW:
        return input_format
    found = format_of(file)
    if found not in (None, CONLLU):
        return found
    return input_format or ("text" if suffix(file) == TEXT_SUFFIX else found)


def _presumed(file: Path) -> Iterator[Sentence]:
    """A file that does not show what it holds, or standard input, is CoNLL-U."""
    try:
        yield from formats.read(file, format=CONLLU)
    except UserError as error:
        advice = "If this is not CoNLL-U, add input_format=text, lines or tokens."
        raise UserError(f"{error}\n{advice}") from None


def _text(file: Path, ended: bool) -> Iterator[str]:
    """`ended` makes sure of a final blank: UD lets no document start after `SpaceAfter=No`."""
    piece = ""
    for piece in read_text(file):
        yield piece
    if ended and piece and not piece[-1].isspace():
        yield "\n"


def _document_id(file: Path) -> str:
    return "".join(c if c.isprintable() and c != " " else "_" for c in file.name)
