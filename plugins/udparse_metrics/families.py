"""The nine n-gram families of Gokcen's Table 5.1, for a batch of sentences at once."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from anyascii import anyascii

from udparse import plugin
from udparse.plugin import BLANK, NO_HEAD, Sentence, single_rooted, universal
from udparse_metrics.hashing import (
    GAP,
    ORDERS,
    Ints,
    Keys,
    hash_sequences,
    hash_strings,
    intern,
    mix,
    ngrams,
    pair,
    places,
    spell,
    windows,
)

# The annotation that each family needs.
FAMILIES = {
    "chars": {"forms"},
    "words": {"forms"},
    "pos": {"tags"},
    "relations": {"labels"},
    "pos_relations": {"tags", "labels"},
    "governorships": {"trees", "labels"},
    "transitions": {"trees", "tags", "labels"},
    "char_arcs": {"trees", "tags", "labels", "forms"},
    "pos_arcs": {"trees", "tags", "labels"},
}
TRIGRAMS = "padded_pos_trigrams"  # for KLcpos3; no part of the aggregate
# For the gain scorer: a word's tag, relation and side of its head, with the head's tag (an arc) or
# the tag before it (a context); and romanised words and their 4-grams.
OVERLAPS = ("arcs", "contexts", "tagged_words", "tagged_spellings", "spellings")
BUFFER, DEPENDENT, GOVERNOR, BOUNDARY, UNLABELLED = np.split(mix(-np.arange(1, 6)), 5)


class Batch:
    """The columns of some sentences, one entry a word, with labels as keys and blanks as gaps."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        forms, self.forms = _intern(sentence.forms for sentence in sentences)
        spellings = [unicodedata.normalize("NFC", form) for form in forms]
        self.characters = int(np.array([*map(len, spellings)], np.int64)[self.forms].sum())
        self.letters = spell([spelling.lower() for spelling in spellings])
        latin = (anyascii(spelling).lower() for spelling in spellings)
        self.latin = spell([f"^{word}$" * any(map(str.isalpha, word)) for word in latin])
        self.words = hash_sequences(*self.letters)[self.forms]
        tags, indices = _intern(sentence.upos for sentence in sentences)
        self.tags = hash_strings(tags)[indices]
        labels, indices = _intern(sentence.deprels for sentence in sentences)
        self.labels = hash_strings([*map(universal, labels)])[indices]
        heads = chain.from_iterable(single_rooted(sentence.heads) for sentence in sentences)
        self.heads = np.fromiter(heads, np.int64)
        self.has_tree = np.array([sentence.has_tree for sentence in sentences], bool)

    def layers(self) -> set[str]:
        """The kinds of annotation that it has any of."""
        columns = self.words, self.tags, self.labels, self.heads != NO_HEAD, self.has_tree
        names = "forms", "tags", "labels", "heads", "trees"
        return {name for name, column in zip(names, columns, strict=True) if column.any()}

    def sentence_keys(self) -> Keys:
        units = mix(self.heads)
        for column in (self.words, self.tags, self.labels):
            units = mix(units ^ column)
        return hash_sequences(units, self.lengths)

    def keep(self, sentences: Sequence[bool]) -> None:
        kept = np.array(sentences, bool)
        words = np.repeat(kept, self.lengths)
        self.lengths, self.has_tree = self.lengths[kept], self.has_tree[kept]
        self.forms, self.words, self.heads = self.forms[words], self.words[words], self.heads[words]
        self.tags, self.labels = self.tags[words], self.labels[words]


def tokens(batch: Batch) -> Iterator[tuple[str, Keys]]:
    """Each family's tokens. Sentences without a whole tree are dropped from the batch."""
    subwords = _Subwords(*batch.letters)
    yield "chars", subwords.of(batch.forms)
    yield "words", batch.words.copy()
    yield "pos", ngrams(batch.tags, batch.lengths)
    yield "relations", ngrams(batch.labels, batch.lengths)
    yield "pos_relations", ngrams(pair(batch.tags, batch.labels), batch.lengths)
    yield TRIGRAMS, _padded_trigrams(batch)
    yield from _overlaps(batch)
    batch.keep(batch.has_tree.tolist())
    if len(batch.lengths):
        yield "governorships", _governorships(batch)
        yield from _transitions(batch, subwords)


def _intern(columns: Iterable[Sequence[str]]) -> tuple[list[str], Ints]:
    strings, indices = intern(chain.from_iterable(columns))
    return ["" if string == BLANK else string for string in strings], indices


class _Subwords:
    """The character n-grams of each distinct form."""

    def __init__(self, letters: Keys, lengths: Ints, orders: range = ORDERS) -> None:
        owners = np.repeat(np.arange(len(lengths)), lengths)
        found = list(windows(letters, lengths, orders))
        owners = np.concatenate([owners[: len(whole)][whole] for _, whole in found])
        keys = np.concatenate([keys[whole] for keys, whole in found])
        self.keys = keys[np.argsort(owners, kind="stable")]
        self.sizes = np.bincount(owners, minlength=len(lengths))
        self.starts = np.cumsum(self.sizes) - self.sizes

    def of(self, forms: Ints) -> Keys:
        sizes = self.sizes[forms]
        at = np.repeat(self.starts[forms] - (np.cumsum(sizes) - sizes), sizes)
        at += np.arange(len(at))
        return self.keys.take(at)


def _overlaps(batch: Batch) -> Iterator[tuple[str, Keys]]:
    subwords = _Subwords(*batch.latin, range(4, 5))
    spellings = subwords.of(batch.forms)
    yield "tagged_spellings", pair(spellings, batch.tags.repeat(subwords.sizes[batch.forms]))
    yield "spellings", spellings
    yield "tagged_words", pair(hash_sequences(*batch.latin)[batch.forms], batch.tags)
    words = np.flatnonzero(batch.heads != NO_HEAD)
    heads, place = batch.heads[words], places(batch.lengths)[words]
    steps = np.where(heads, heads - 1 - place, 0)  # a root stands in for its own head
    roles = pair(batch.tags[words], pair(batch.labels[words], mix(np.sign(steps))))
    yield "arcs", pair(batch.tags[words + steps], roles)
    yield "contexts", pair(np.where(place, batch.tags[words - 1], BOUNDARY), roles)


def _padded_trigrams(batch: Batch) -> Keys:
    """Two boundaries at each end of a sentence, which its neighbours share."""
    bounds = np.append(0, np.cumsum(batch.lengths))
    tags = np.insert(batch.tags, np.repeat(bounds, 2), BOUNDARY)
    return pair(pair(tags[:-2], tags[1:-1]), tags[2:])


def _governorships(batch: Batch) -> Keys:
    """Each word among its dependents, in their order, all known by their relations."""
    words = np.arange(len(batch.heads))
    attached = np.flatnonzero(batch.heads)
    heads = (words - places(batch.lengths) + batch.heads - 1)[attached]
    governors, members = np.append(words, heads), np.append(words, attached)
    units = np.append(pair(GOVERNOR, batch.labels), pair(DEPENDENT, batch.labels[attached]))
    order = np.argsort(governors * len(words) + members, kind="stable")
    return ngrams(units[order], np.bincount(governors))


def _transitions(batch: Batch, subwords: _Subwords) -> Iterator[tuple[str, Keys]]:
    """The static oracle's moves with their tags and labels, alone and with the words they move."""
    bounds = pairwise([0, *np.cumsum(batch.lengths).tolist()])
    derivations = [*map(plugin.static_oracle, (batch.heads[a:b] for a, b in bounds))]
    moves, lengths = np.concatenate(derivations), np.array([*map(len, derivations)])
    steps = plugin.replay(moves, len(batch.heads))  # as one, since each tree empties the stack
    moved, heads = steps[:, plugin.WORD], steps[:, plugin.HEAD]
    shifts, arcs = moves == plugin.MOVES.index("shift"), heads >= 0
    labels = np.select([shifts, arcs], [batch.tags[moved], batch.labels[moved]], UNLABELLED)
    units = pair(mix(moves), labels)
    yield "transitions", ngrams(units, lengths)

    roles = np.where(shifts, BUFFER, DEPENDENT)
    events = np.append(pair(roles, units), pair(GOVERNOR, units[arcs]))
    words = np.append(moved, heads[arcs])[events != GAP]
    events, forms = events[events != GAP], batch.forms[words]
    yield "pos_arcs", pair(batch.tags[words], events)
    char_arcs = subwords.of(forms)
    char_arcs ^= np.repeat(events, subwords.sizes[forms])
    yield "char_arcs", char_arcs
