"""Lemmas, XPOS and features, as further outputs of the encoder."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence
from udparse.nn.arcs import IMPOSSIBLE
from udparse.nn.encoder import Encoded
from udparse.nn.layers import Dropout, best, rows
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import UNLABELLED, numbered
from udparse.pipeline.inventory import Inventory, attribute
from udparse.pipeline.lemmas import BUCKETS, CUES, Candidates, Lemmatiser, tidy_lemma
from udparse.transitions.system import Ints

CUE_SIZE = 32
Choice = tuple[Tensor, Ints]  # scores, and the right answer for each row of them


class Morphology(nn.Module):
    def __init__(self, sizes: Architecture, inventory: Inventory) -> None:
        super().__init__()
        size = sizes.morphology_size
        self.hidden = nn.Linear(2 * sizes.context_size + sizes.word_size, size)
        self.dropout = Dropout()
        kinds = {"lemma": Lemmas, "xpos": Xpos, "feats": Features}
        self.outputs = {
            name: kinds[name](size, getattr(inventory, name)) for name in sorted(inventory.columns)
        }
        for name, output in self.outputs.items():
            self.add_module(name, output)

    def forward(self, encoded: Encoded) -> Tensor:
        hidden = self.hidden(torch.cat([encoded.context, encoded.words], 1))
        return self.dropout(nn.functional.leaky_relu(hidden, 0.1))

    def choices(self, encoded: Encoded, sentences: Sequence[Sentence]) -> Iterator[Choice]:
        """For sentences that `Inventory.taught_by` has prepared."""
        hidden = self(encoded)
        for output in self.outputs.values():
            yield from output.choices(hidden, sentences)

    def predict(
        self, encoded: Encoded, words: list[str], tags: list[str], columns: Collection[str]
    ) -> dict[str, list[str]]:
        hidden = self(encoded)
        return {c: o.predict(hidden, words, tags) for c, o in self.outputs.items() if c in columns}


class Labels(nn.Module):
    """Scores for labels, each of which suits some universal tags."""

    def __init__(self, size: int, tags_of: dict[str, list[str]]) -> None:
        super().__init__()
        self.scores = nn.Linear(size, len(tags_of))
        self.tags_of, self.names = tags_of, list(tags_of)

    @cached_property
    def penalties(self) -> Callable[[str], np.ndarray]:
        @cache
        def for_tag(tag: str) -> np.ndarray:
            suits = [tag in tags or tags == [BLANK] for tags in self.tags_of.values()]
            return np.where(suits, 0, IMPOSSIBLE).astype(np.float32)

        return for_tag

    def suited(self, hidden: Tensor, tags: list[str]) -> np.ndarray:
        """Where no label of a kind suits the tag, all lose alike."""
        return self.scores(hidden).cpu().numpy() + np.array(list(map(self.penalties, tags)))


class Xpos(Labels):
    @cached_property
    def numbers(self) -> dict[str, int]:
        return numbered(self.names)

    def choices(self, hidden: Tensor, sentences: Sequence[Sentence]) -> Iterator[Choice]:
        gold = np.array([self.numbers.get(x, UNLABELLED) for s in sentences for x in s.xpos])
        (given,) = np.nonzero(gold != UNLABELLED)
        yield self.scores(rows(hidden, given)), gold[given]

    def predict(self, hidden: Tensor, words: list[str], tags: list[str]) -> list[str]:
        return [self.names[number] for number in self.suited(hidden, tags).argmax(1).tolist()]


class Features(Labels):
    """One choice for each attribute, among its absence and its values."""

    def __init__(self, size: int, tags_of: dict[str, list[str]]) -> None:
        super().__init__(size, tags_of)
        groups: dict[str, list[int]] = {}
        for number, name in enumerate(self.names):  # an absence comes before its values
            groups.setdefault(attribute(name), []).append(number)
        sizes = np.array(list(map(len, groups.values())))
        # (attributes, most values)
        self.table, self.real = _padded(np.concatenate(list(groups.values())), sizes)
        self.places = {
            self.names[self.table[at]]: at for at in zip(*self.real.nonzero(), strict=True)
        }

    @cached_property
    def gold(self) -> Callable[[str], Ints]:
        return cache(self._gold)

    @cached_property
    def cell(self) -> Callable[[tuple[int, ...]], str]:
        return lru_cache(maxsize=1 << 14)(self._cell)

    def choices(self, hidden: Tensor, sentences: Sequence[Sentence]) -> Iterator[Choice]:
        gold = np.concatenate([self.gold(cell) for s in sentences for cell in s.feats])
        scores = _masked(rows(self.scores(hidden).T, self.table).permute(2, 0, 1), self.real)
        yield scores.flatten(0, 1), gold

    def predict(self, hidden: Tensor, words: list[str], tags: list[str]) -> list[str]:
        scores = self.suited(hidden, tags)[:, self.table]
        values = np.where(self.real & (scores > IMPOSSIBLE / 2), scores, -np.inf).argmax(2)
        return list(map(self.cell, map(tuple, values.tolist())))

    def _gold(self, cell: str) -> Ints:
        values = np.full(len(self.table), UNLABELLED)
        for group, value in filter(None, map(self.places.get, cell.split("|"))):
            values[group] = value
        return values

    def _cell(self, values: tuple[int, ...]) -> str:
        present = [self.names[self.table[at]] for at in enumerate(values) if at[1]]
        return "|".join(sorted(present, key=str.lower)) or BLANK


class Lemmas(nn.Module):
    """A known word is looked up. For any other, the network chooses among edit scripts."""

    def __init__(self, size: int, known: dict[str, dict[str, str]]) -> None:
        super().__init__()
        self.query, self.known = nn.Linear(size, CUE_SIZE), known
        self.cues = nn.Parameter(torch.zeros(BUCKETS, CUE_SIZE))

    @cached_property
    def lemmatiser(self) -> Lemmatiser:
        return Lemmatiser(self.known)

    def forward(self, hidden: Tensor, words: list[int], offered: list[Candidates]) -> Tensor:
        """(words, most candidates)"""
        counts = np.array([len(each.lemmas) for each in offered])
        hashes = np.frombuffer(b"".join(each.cues for each in offered), np.uint32)
        buckets = torch.from_numpy(hashes.astype(np.int64) % BUCKETS).to(hidden.device)
        cues = nn.functional.embedding_bag(buckets.view(-1, CUES), self.cues, mode="sum")
        queries = rows(
            self.query(rows(hidden, np.array(words))), np.arange(len(words)).repeat(counts)
        )
        table, real = _padded(np.arange(len(cues)), counts)
        return _masked(rows((cues * queries).sum(1), table), real)

    def choices(self, hidden: Tensor, sentences: Sequence[Sentence]) -> Iterator[Choice]:
        pairs = chain.from_iterable(zip(s.spellings, s.lemmas, strict=True) for s in sentences)
        taught = [
            (place, offered, offered.lemmas.index(lemma))
            for (word, lemma), place in {pair: at for at, pair in enumerate(pairs)}.items()
            if lemma != BLANK and lemma in (offered := self.lemmatiser.candidates(word)).lemmas
        ]
        if taught:
            places, candidates, gold = map(list, zip(*taught, strict=True))
            yield self(hidden, places, candidates), np.array(gold)

    def predict(self, hidden: Tensor, words: list[str], tags: list[str]) -> list[str]:
        lemmas = list(map(self.lemmatiser.look_up, words, tags))
        if new := [place for place, lemma in enumerate(lemmas) if not lemma]:
            offered = [self.lemmatiser.candidates(words[place]) for place in new]
            for place, each, choice in zip(
                new, offered, best(self(hidden, new, offered)), strict=True
            ):
                lemmas[place] = tidy_lemma(each.lemmas[choice]) or words[place]
        return lemmas


def _padded(values: Ints, lengths: Ints) -> tuple[Ints, np.ndarray]:
    """The values as rows of these lengths, padded to the longest, and which cells are theirs."""
    real = np.arange(lengths.max()) < lengths[:, None]
    table = np.zeros(real.shape, np.int64)
    table[real] = values
    return table, real


def _masked(scores: Tensor, real: np.ndarray) -> Tensor:
    return scores.masked_fill(torch.from_numpy(~real).to(scores.device), IMPOSSIBLE)
