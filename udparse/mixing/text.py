"""The unannotated text of `text=`, less what the parser will be scored on."""

import logging
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from udparse.corpus.formats import CONLLU, format_of
from udparse.corpus.identity import sentence_key
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.evidence.glosses import glosses_of
from udparse.evidence.language import usual_glosses
from udparse.pipeline.inputs import read_input
from udparse.segmentation.reading import read_text
from udparse.segmentation.segmenter import Segmenter

log = logging.getLogger(__name__)

MOST_WORDS = 10_000_000
TOO_LONG = f"text= has over {MOST_WORDS:,} words, which is the limit. Give a part of it."
# In characters, without spaces and punctuation:
PASSAGE, STRIDE = 24, 6  # a passage of 29 that two sentences share is sure to be found
EDGE = 12  # the least that a sentence cut short, or run on, is known by


def require_within_limit(files: Sequence[Path]) -> None:
    """By spaces and tabs, which is far quicker than splitting the text into its real words."""
    words = 0.0
    for file in files:
        format = format_of(file)
        for piece in read_text(file) if format in (None, CONLLU) else ():
            words += piece.count("\t") / 9 if format else len(piece.split()) - 1
            if words > MOST_WORDS:
                raise UserError(TOO_LONG)


def read(
    files: Sequence[Path],
    segmenter: Segmenter,
    held_out: Iterable[Sentence],
    own: Iterable[Sentence],
) -> tuple[list[tuple[str, ...]], dict[str, str]]:
    """The words of each sentence, and the usual glosses of the text and of the target's `own`."""
    text: list[tuple[str, ...]] = []
    scored = HeldOut(held_out)

    def glossed() -> Iterator[Sentence]:
        yield from (sentence for sentence in own if not scored.overlaps(sentence))
        words = left_out = 0
        for sentence in _sentences(files, segmenter):
            if scored.overlaps(sentence):
                left_out += 1
                continue
            text.append(tuple(map(sys.intern, sentence.spellings)))
            words += sum(map(str.isalpha, sentence.forms))
            if words > MOST_WORDS:
                raise UserError(TOO_LONG)
            if sentence.path and any(glosses_of(sentence)):
                yield sentence
        if left_out:
            log.info("Left out %d of the text's sentences, which are scored on.", left_out)

    glossary = usual_glosses(glossed())
    return text, glossary


def _sentences(files: Sequence[Path], segmenter: Segmenter) -> Iterator[Sentence]:
    for file in files:  # what no reader claims is raw text, whatever its name
        yield from read_input([file], None if format_of(file) else "text", segmenter.split)


class HeldOut:
    """Knows its sentences in a text that may be divided into other sentences and words."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._keys = {str(sentence_key(sentence)) for sentence in sentences}
        self._passages = {passage for key in self._keys for passage in _passages(key, 1)}
        self._by_start, self._by_end = defaultdict(list), defaultdict(list)
        for key in self._keys:
            self._by_start[key[:EDGE]].append(key)
            self._by_end[key[-EDGE:]].append(key)

    def overlaps(self, sentence: Sentence) -> bool:
        if not self._keys:
            return False
        key = str(sentence_key(sentence))
        alike = [*self._by_start.get(key[:EDGE], ()), *self._by_end.get(key[-EDGE:], ())]
        if any(key in other or other in key for other in alike):
            return True
        return not self._passages.isdisjoint(_passages(key, STRIDE))


def _passages(key: str, stride: int) -> Iterator[str]:
    return (key[start : start + PASSAGE] for start in range(0, len(key) - PASSAGE + 1, stride))
