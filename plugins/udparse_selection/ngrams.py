"""The tag n-grams of a target and a pool, numbered alike, and language models over them."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np

from udparse.plugin import BLANK, Corpus, Sentence, UserError

log = logging.getLogger("udparse.selection")
UNTAGGED, BOUNDARY = 0, 1


def numbering() -> defaultdict[str, int]:
    """Gives each new label the next number. Labels hold no tab, so one can mark a boundary."""
    return defaultdict(count(2).__next__, {BLANK: UNTAGGED, "\t": BOUNDARY})


def numbered(columns: Iterable[Sequence[str]], numbers: defaultdict[str, int]) -> np.ndarray:
    return np.fromiter(map(numbers.__getitem__, chain.from_iterable(columns)), np.int64)


def require_tags(target: Corpus) -> None:
    if all(tag == BLANK for sentence in target.sentences for tag in sentence.upos):
        raise UserError(
            f"the target {target.name} has no tags, and this strategy needs some. Fill in the UPOS "
            "column, by hand or with `udparse predict`, or use selection=random."
        )


class Ngrams:
    """Arrays with one entry a token: each tag, and each sentence's end. The target's come first.

    `grams[n]` numbers the n-gram that ends at each token, and `known[n]` says that none of its
    tags is blank.
    """

    def __init__(self, target: Corpus, pool: Sequence[Corpus]) -> None:
        require_tags(target)
        self.candidates: list[Sentence] = [s for c in pool for s in c.sentences if s.has_tags]
        if left_out := sum(len(corpus.sentences) for corpus in pool) - len(self.candidates):
            log.warning(f"Left out {left_out} sentences of the pool that lack tags.")
        sentences = [*target.sentences, *self.candidates]
        tags = numbered(((*sentence.upos, "\t") for sentence in sentences), numbering())
        if self.candidates:
            self._warn_of_other_tags(tags, target.words + len(target.sentences))
        self.lengths = np.array([len(sentence) + 1 for sentence in sentences])
        self.owner = np.repeat(np.arange(len(sentences)), self.lengths)
        self.first_candidate = len(target.sentences)
        self.in_target = self.owner < self.first_candidate
        starts = np.roll(tags, 1) == BOUNDARY
        self.grams, self.known = {1: tags}, {1: tags != UNTAGGED}
        self._tagset = np.count_nonzero(np.bincount(tags)[BOUNDARY:])
        # For each distinct n-gram, the numbers of its first n - 1 tags and of its last n - 1.
        self._parts = {1: np.zeros((2, tags.max() + 1), int)}
        for n in 2, 3:
            contexts = np.where(starts, 0, np.roll(self.grams[n - 1], 1) + 1)
            self.grams[n] = renumbered(contexts * (tags.max() + 1) + tags)
            self.known[n] = self.known[1] & (starts | np.roll(self.known[n - 1], 1))
            self._parts[n] = np.zeros((2, self.grams[n].max() + 1), int)
            self._parts[n][:, self.grams[n]] = contexts, self.grams[n - 1]

    def model(self, training: np.ndarray) -> np.ndarray:
        """The bits of each distinct trigram, under a Witten-Bell model of the masked tokens."""
        probability = np.array([1 / self._tagset])
        for n, (context, shorter) in self._parts.items():
            counts = np.bincount(self.grams[n][training & self.known[n]], minlength=len(context))
            total, kinds = (np.bincount(context, w)[context] for w in (counts, counts > 0))
            kinds = np.maximum(kinds, 1)  # so an unseen context backs off wholly
            probability = (counts + kinds * probability[shorter]) / (total + kinds)
        return -np.log2(probability)

    def cross_entropy(self, training: np.ndarray) -> np.ndarray:
        """Each candidate's bits a token, under a model of the masked tokens."""
        bits = np.bincount(self.owner, self.model(training)[self.grams[3]]) / self.lengths
        return bits[self.first_candidate :]

    def cross_entropy_difference(self) -> np.ndarray:
        """Below 0 where the target's model predicts a candidate better than the pool's does."""
        return self.cross_entropy(self.in_target) - self.cross_entropy(~self.in_target)

    @staticmethod
    def _warn_of_other_tags(tags: np.ndarray, split: int) -> None:
        own = tags[:split][tags[:split] > BOUNDARY]
        if (foreign := 1 - np.isin(own, tags[split:]).mean()) > 0.5:
            log.warning(f"The pool lacks the tags of {foreign:.0%} of the target's words.")


def renumbered(keys: np.ndarray) -> np.ndarray:
    """Equal keys get equal numbers, from 0 without gaps."""
    return np.unique(keys, return_inverse=True)[1]
