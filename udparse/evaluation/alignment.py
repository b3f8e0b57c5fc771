"""Which of a system's words is which of the gold's, when the two are tokenised differently.

Words match if they cover the same characters. Those of multiword tokens have no characters of
their own, so in each stretch of text that such tokens cover, words are matched by their forms.
"""

import unicodedata
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import NO_HEAD, sentence_id
from udparse.evaluation.columns import Columns
from udparse.evaluation.scores import Pair, Score
from udparse.evaluation.subsequence import common
from udparse.evaluation.text import END, GOLD, SYSTEM, Passage, Text

LABEL = Columns._fields.index("labels")
ABSENT = (None,) * len(Columns._fields)


class Word(NamedTuple):
    # Where its token lies in the text.
    start: int
    end: int
    multiword: bool
    form: str
    # The start of its sentence, and its id there.
    sentence: int
    id: int
    # Its row of the sentence's `Columns`.
    cells: tuple[Any, ...]

    def within(self, end: int) -> bool:
        """Whether it belongs to a stretch of multiword tokens that has reached `end`."""
        return self.start < end if self.multiword else self.end <= end


class Cursor:
    """The next word of a file."""

    def __init__(self, passages: Iterator[Passage]) -> None:
        self._passages = passages
        self.words = self.headless = 0
        self.passage, self.index = next(passages), 0

    @cached_property
    def _rows(self) -> list[Word]:
        passage, sentence = self.passage, self.passage.sentence
        cells = list(zip(*Columns.of(sentence), strict=True))
        words = []
        tokens = zip(passage.spans, passage.pieces, passage.sentence.token_words(), strict=True)
        for (start, end), piece, (indices, multiword) in tokens:
            for i in indices:
                form = unicodedata.normalize("NFD", sentence.forms[i]) if multiword else piece
                words.append(Word(start, end, multiword, form, passage.start, i + 1, cells[i]))
        return words

    @property
    def word(self) -> Word:
        return self._rows[self.index]

    def take(self) -> Word:
        word = self._rows[self.index]
        self.index += 1
        if self.index == len(self._rows):
            self.next_sentence()
        return word

    def next_sentence(self) -> None:
        self.words += len(self.passage.sentence)
        self.headless += self.passage.sentence.heads.count(NO_HEAD)
        self.passage, self.index = next(self._passages), 0
        vars(self).pop("_rows", None)


class Alignment:
    """One pass over both files, which yields a `Pair` for each gold sentence."""

    def __init__(self, gold: Corpus, system: Corpus) -> None:
        self.text = Text(gold, system)
        self._unscored: deque[Passage] = deque()
        self.gold, self.system = Cursor(self._read_gold()), Cursor(self.text.read(SYSTEM))
        # For each gold word that has been passed but not yielded, the system's word, if any.
        self._partners: deque[Word | None] = deque()
        self._unaligned: deque[Word] = deque()
        self._aligned = 0
        # Whether the system may have had the gold file as its input: a parse of raw text has
        # sentences or ids of its own.
        self.may_be_from_gold = True

    @property
    def words(self) -> Score:
        return Score(self._aligned, self.gold.words, self.system.words)

    def __iter__(self) -> Iterator[Pair]:
        gold, system = self.gold, self.system
        while (passage := self._unscored.popleft()).sentence is not END:
            if passage is gold.passage and self._same_sentence():
                own_id = sentence_id(system.passage.sentence.comments)
                self.may_be_from_gold &= own_id in (None, sentence_id(passage.sentence.comments))
                yield Pair.of(passage.sentence, system.passage.sentence)
                self._aligned += len(passage.sentence)
                gold.next_sentence()
                system.next_sentence()
                continue
            self.may_be_from_gold = False
            while min((wanted := gold.word).start, (given := system.word).start) < passage.end:
                self._step(wanted, given)
            yield self._pair(passage)

    def _read_gold(self) -> Iterator[Passage]:
        for passage in self.text.read(GOLD):
            self._unscored.append(passage)
            yield passage

    def _same_sentence(self) -> bool:
        """Whether both are at the start of the same words, which then need no aligning."""
        wanted, given = self.gold.passage, self.system.passage
        return (
            self.gold.index == self.system.index == 0
            and wanted.start == given.start
            and wanted.sentence.forms == given.sentence.forms
            and wanted.multiwords == given.multiwords
        )

    def _step(self, wanted: Word, given: Word) -> None:
        if wanted.multiword or given.multiword:
            self._match_forms(*self._stretch(wanted, given))
        elif wanted.start == given.start and wanted.end == given.end:
            self.gold.take()
            self._partners.append(self.system.take())
        elif wanted.start <= given.start:
            self._skip(self.gold)
        else:
            self._skip(self.system)

    def _skip(self, cursor: Cursor) -> None:
        word = cursor.take()
        if cursor is self.gold:
            self._partners.append(None)
        else:
            self._unaligned.append(word)

    def _stretch(self, wanted: Word, given: Word) -> tuple[list[Word], list[Word]]:
        """Both files' words under a multiword token, and under all that overlap it in a chain."""
        gold, system = self.gold, self.system
        opening, other = (wanted, system) if wanted.multiword else (given, gold)
        if not other.word.multiword and other.word.start < opening.start:
            self._skip(other)
        end = opening.end
        taken: dict[Cursor, list[Word]] = {gold: [], system: []}
        while gold.word.within(end) or system.word.within(end):
            cursor = gold if gold.word.start <= system.word.start else system
            taken[cursor].append(word := cursor.take())
            if word.multiword:
                end = max(end, word.end)
        return taken[gold], taken[system]

    def _match_forms(self, wanted: list[Word], given: list[Word]) -> None:
        matches = dict(common(*([word.form.lower() for word in side] for side in (wanted, given))))
        self._partners += (given[matches[i]] if i in matches else None for i in range(len(wanted)))
        matched = set(matches.values())
        self._unaligned += (word for i, word in enumerate(given) if i not in matched)

    def _pair(self, passage: Passage) -> Pair:
        """The system's columns laid over the gold's words, with its heads as the gold's ids."""
        sentence = passage.sentence
        partners = [self._partners.popleft() for _ in range(len(sentence))]
        ids = {(word.sentence, word.id): i for i, word in enumerate(partners, 1) if word}
        self._aligned += len(ids)
        system = Columns(*zip(*(word.cells if word else ABSENT for word in partners), strict=True))
        heads = [
            ids.get((word.sentence, head)) if word and head else head
            for word, head in zip(partners, system.heads, strict=True)
        ]
        unaligned = []
        while self._unaligned and self._unaligned[0].start < passage.end:
            unaligned.append(self._unaligned.popleft().cells[LABEL])
        return Pair(sentence, Columns.of(sentence), system._replace(heads=heads), unaligned)
