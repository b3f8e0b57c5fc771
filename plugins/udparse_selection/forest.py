"""Many trees as flat arrays, so that a million words are rearranged at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from udparse.plugin import Sentence, universal
from udparse_selection.ngrams import numbered, numbering

PUNCTUATION = ("PUNCT", ".")
# Parts of one name or word: nothing lands between them.
TIGHT = ("fixed", "flat", "goeswith", "mwe")


class Forest:
    """Arrays with one entry a word. `head` is an index into them, or -1 for a root or a blank."""

    def __init__(self, sentences: Sequence[Sentence], numbers: defaultdict[str, int]) -> None:
        self.numbers = numbers
        lengths = np.array([len(sentence) for sentence in sentences], int)
        self.starts = lengths.cumsum() - lengths
        self.owner = np.repeat(np.arange(len(sentences)), lengths)
        self.source = numbered([[s.source for s in sentences]], numbering())[self.owner]
        self.word = np.arange(len(self.owner))
        heads = np.fromiter(chain.from_iterable(s.heads for s in sentences), np.int64)
        self.head = np.where(heads > 0, self.starts[self.owner] + heads - 1, -1)
        self.attached = heads > 0
        self.after = self.word > self.head
        self.tag = numbered((sentence.upos for sentence in sentences), numbers)
        labels = numbered((sentence.deprels for sentence in sentences), numbers)
        self.relation = numbered([[universal(label) for label in numbers]], numbers)[labels]
        self.head_tag = self.tag[self.head]

    def has(self, column: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        return np.isin(column, [self.numbers.get(label, -1) for label in labels])

    def _ancestors(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """All words with themselves, then those with a head with it, and so on upwards."""
        words = above = self.word
        while len(words):
            yield words, above
            above = self.head[above]
            words, above = words[above >= 0], above[above >= 0]

    def _landing(self) -> np.ndarray:
        """The word that each subtree would land beside, on the other side of its head."""
        tight = self.attached & self.has(self.relation, TIGHT)
        first, last = self.word.copy(), self.word.copy()
        np.minimum.at(first, self.head[tight], self.word[tight])
        np.maximum.at(last, self.head[tight], self.word[tight])
        return np.where(self.after, first[self.head], last[self.head])

    def positions(self, moved: np.ndarray, mirror: bool) -> np.ndarray:
        """Each word's place in its sentence once the `moved` subtrees have crossed their heads.

        With `mirror`, what was nearest the head still is. Every subtree comes out in one piece.
        """
        count = len(self.word)
        size = np.zeros(count, int)
        for _, above in self._ancestors():
            np.add.at(size, above, 1)
        # A word's subtree is a part of its head's, and the word alone is a part of its own.
        whole = np.append(np.where(self.attached, self.head, count + self.owner), self.word)
        sizes = np.append(size, np.ones(count, int))
        place = np.where(moved, 2 * self._landing() + np.where(self.after, -1, 1), 2 * self.word)
        keys = whole * (2 * count + 2) + np.append(place, 2 * self.word) + 1
        if mirror:
            order = len(keys) - 1 - np.argsort(keys[::-1], kind="stable")
        else:
            order = np.argsort(keys, kind="stable")
        before = sizes[order].cumsum() - sizes[order]
        opens = np.diff(whole[order], prepend=-1) != 0
        offset = np.empty_like(before)
        offset[order] = before - np.maximum.accumulate(before * opens)
        position = offset[count:]
        for words, above in self._ancestors():
            position[words] += offset[above]
        return position
