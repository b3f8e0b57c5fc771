"""A model knows a word's features by their hashes, so its tables hold no text."""

from collections.abc import Iterable
from struct import pack

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.uint64]
Rows = NDArray[np.int64]
ABSENT = 0  # the key of a feature that a word does not have


def key(feature: str) -> int:
    return xxh3_64_intdigest(feature.encode(errors="replace")) if feature else ABSENT


def packed(features: tuple[str, ...]) -> bytes:
    """The keys of one word, in a form that is quick to cache and to join."""
    return pack(f"{len(features)}Q", *map(key, features))


def unpacked(words: Iterable[bytes], width: int) -> Keys:
    """-> (words, width)"""
    return np.frombuffer(b"".join(words), np.uint64).reshape(-1, width)


class Index:
    """The rows of a table. They count from 1, since row 0 stands for every unknown key."""

    def __init__(self, keys: Iterable[int] | Keys = ()) -> None:
        self.keys = keys if isinstance(keys, np.ndarray) else np.fromiter(keys, np.uint64)
        order = np.argsort(self.keys)
        self._sorted = np.append(self.keys[order], np.iinfo(np.uint64).max)
        self._rows = np.append(order + 1, 0)

    def __len__(self) -> int:
        return len(self.keys)

    def rows(self, keys: Keys) -> Rows:
        places = np.searchsorted(self._sorted, keys)
        return np.where(self._sorted[places] == keys, self._rows[places], 0)

    def extended(self, keys: Keys) -> "Index":
        """The new keys come last, in an order that says nothing of the text."""
        new = np.setdiff1d(keys[keys != ABSENT], self.keys)
        return Index(np.concatenate([self.keys, new]))
