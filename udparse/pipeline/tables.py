"""Between the cells of XPOS and FEATS and the columns of a network's scores."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK
from udparse.pipeline.features import attribute, join_features

IMPOSSIBLE = -1e4
NO_LABEL = -1


def padded(values: NDArray, lengths: NDArray) -> tuple[NDArray, NDArray[np.bool_]]:
    """The values as rows of these lengths, padded to the longest, and which cells are theirs."""
    real = np.arange(lengths.max()) < lengths[:, None]
    table = np.zeros(real.shape, np.int64)
    table[real] = values
    return table, real


class LabelTable:
    """Labels, each of which suits some universal tags. A word has one of them."""

    def __init__(self, tags_of: dict[str, list[str]]) -> None:
        self.tags_of, self.names = tags_of, list(tags_of)
        self.penalties = cache(self._penalties)
        self.gold: Callable[[str], NDArray] = cache(self._gold)

    def cells(self, scores: NDArray, tags: Sequence[str]) -> list[str]:
        return [self.names[number] for number in self._suited(scores, tags).argmax(1).tolist()]

    def _gold(self, cell: str) -> NDArray:
        return np.array([self.names.index(cell) if cell in self.tags_of else NO_LABEL])

    def _suited(self, scores: NDArray, tags: Sequence[str]) -> NDArray:
        """Where no label of a kind suits the tag, all lose alike."""
        return scores + np.array(list(map(self.penalties, tags)))

    def _penalties(self, tag: str) -> NDArray:
        suits = [tag in tags or tags == [BLANK] for tags in self.tags_of.values()]
        return np.where(suits, 0, IMPOSSIBLE).astype(np.float32)


class FeatureTable(LabelTable):
    """One choice for each attribute, among its absence and its values."""

    def __init__(self, tags_of: dict[str, list[str]], orders: list[list[str]]) -> None:
        super().__init__(tags_of)
        self.orders = orders
        groups: dict[str, list[int]] = {}
        for number, name in enumerate(self.names):  # an absence comes before its values
            groups.setdefault(attribute(name), []).append(number)
        sizes = np.array(list(map(len, groups.values())))
        # (attributes, most values)
        self.table, self.real = padded(np.concatenate(list(groups.values())), sizes)
        places = zip(*self.real.nonzero(), strict=True)
        self.places = {self.names[self.table[place]]: place for place in places}
        self.cell = lru_cache(maxsize=1 << 14)(self._cell)

    def cells(self, scores: NDArray, tags: Sequence[str]) -> list[str]:
        scores = self._suited(scores, tags)[:, self.table]
        possible = self.real & (scores > IMPOSSIBLE / 2)
        values = np.where(possible, scores, -np.inf).argmax(2)
        return list(map(self.cell, map(tuple, values.tolist())))

    def _gold(self, cell: str) -> NDArray:
        values = np.full(len(self.table), NO_LABEL)
        for group, value in filter(None, map(self.places.get, cell.split("|"))):
            values[group] = value
        return values

    def _cell(self, values: tuple[int, ...]) -> str:
        present = [self.names[self.table[place]] for place in enumerate(values) if place[1]]
        return join_features(present, self.orders)
