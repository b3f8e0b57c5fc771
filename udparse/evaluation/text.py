"""The text that two files share: where their sentences and tokens lie in it, and which agree."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise
from operator import eq

from udparse.corpus.bound import TEXT, with_bound_words
from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.evaluation.scores import Score

GOLD, SYSTEM = 0, 1
# Unicode's category Zs.
SPACES = re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# The last passage of every file. No form holds a line break, so it matches only another end.
END = Sentence.of(["\n"])
SHOWN = 20  # characters on either side of a difference
WAY_OUT = (
    "Both must hold the same text, spaces aside, in the same order. "
    "Give `udparse predict` the gold file itself, or all of its text."
)


class Passage:
    """A sentence at its place in the text, which has no spaces, and has accents decomposed."""

    def __init__(self, sentence: Sentence, start: int) -> None:
        self.sentence, self.start = sentence, start
        self.multiwords, self.tokens = sentence.multiwords, sentence.tokens
        bare = unicodedata.normalize("NFD", SPACES.sub("", "\t".join(self.tokens)))
        # A token of spaces alone keeps one, so that every token has a place of its own.
        self.pieces = [piece or " " for piece in bare.split("\t")]
        self.text = "".join(self.pieces)
        self.end = start + len(self.text)
        self.spans = list(pairwise(accumulate(map(len, self.pieces), initial=start)))
        self.span_set = set(self.spans)

    def show(self, offset: int) -> str:
        """The line and the token that hold a character of the text."""
        token = sum(end <= offset for _, end in self.spans)
        words, multiword = list(self.sentence.token_words())[token]
        place = replace(self.sentence, line=self.sentence.line - multiword).place(words[0])
        form, at = self.tokens[token], offset - self.spans[token][0]
        if len(form) > 2 * SHOWN:
            around = self.pieces[token][max(0, at - SHOWN) : at + SHOWN]
            form = f"…{unicodedata.normalize('NFC', around)}…"
        return f"{place} has {form!r}"


class Text:
    """Compares two files as they are read, and keeps only the passages that one is ahead by."""

    def __init__(self, gold: Corpus, system: Corpus) -> None:
        self._corpora = gold, system
        # A piped gold is kept, because a baseline reads it again.
        streams = iter(gold), system.stream() if system.files else iter(system)
        firsts = [list(islice(stream, 1)) for stream in streams]
        self._streams = [chain(*parts) for parts in zip(firsts, streams, strict=True)]
        # Only `# text` shows that `pal -eka` is written `paleka`, so both files must have it.
        self._binds_affixes = all(map(_has_text, chain(*firsts)))
        self._waiting: tuple[deque[Passage], deque[Passage]] = deque(), deque()
        self._tokens, self._sentences = [0, 0], [0, 0]
        self._same_tokens = self._same_sentences = 0

    @property
    def tokens(self) -> Score:
        return Score(self._same_tokens, *self._tokens)

    @property
    def sentences(self) -> Score:
        return Score(self._same_sentences, *self._sentences)

    def read(self, side: int) -> Iterator[Passage]:
        start = 0
        for sentence in self._streams[side]:
            passage = Passage(
                with_bound_words(sentence) if self._binds_affixes else sentence, start
            )
            self._tokens[side] += len(passage.tokens)
            self._sentences[side] += 1
            start = passage.end
            yield self._checked(side, passage)
        yield self._checked(side, Passage(END, start))

    def _checked(self, side: int, passage: Passage) -> Passage:
        self._waiting[side].append(passage)
        while all(self._waiting):
            gold, system = (waiting[0] for waiting in self._waiting)
            start, end = max(gold.start, system.start), min(gold.end, system.end)
            wanted, given = (p.text[start - p.start : end - p.start] for p in (gold, system))
            if wanted != given:
                raise self._difference(start + list(map(eq, wanted, given)).index(False))
            if gold.sentence is not END:
                self._same_tokens += len(gold.span_set & system.span_set)
                self._same_sentences += gold.start == system.start and gold.end == system.end
            for waiting in self._waiting:
                if waiting[0].end == end:
                    waiting.popleft()
        return passage

    def _difference(self, offset: int) -> UserError:
        gold, system = (
            has_no_more(corpus) if waiting[0].sentence is END else waiting[0].show(offset)
            for corpus, waiting in zip(self._corpora, self._waiting, strict=True)
        )
        return UserError(f"The texts differ:\n  {gold}\n  {system}\n{WAY_OUT}")


def _has_text(sentence: Sentence) -> bool:
    return any(map(TEXT.match, sentence.comments))


def has_no_more(corpus: Corpus) -> str:
    return f"{corpus.files[-1] if corpus.files else corpus.name} has no more sentences"
