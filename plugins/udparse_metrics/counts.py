"""A vocabulary with its frequencies, and the formulas of Gokcen's Table 5.2."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from udparse_metrics.hashing import GAP, Ints, Keys


@dataclass(frozen=True)
class Counts:
    keys: Keys  # the types, in order
    counts: NDArray[np.uint32]
    tokens: int
    squares: float  # the sum of the squared counts, kept so that a cosine reads few of them

    @classmethod
    def of_types(cls, keys: Keys, counts: NDArray[np.integer]) -> "Counts":
        squares = np.square(counts, dtype=float).sum()
        return cls(keys, counts.astype(np.uint32), int(counts.sum()), float(squares))

    @classmethod
    def of(cls, tokens: Keys) -> "Counts":
        """Sorts the tokens in place. Gaps are not counted."""
        tokens.sort()
        tokens = tokens[tokens.searchsorted(GAP, "right") :]
        bounds = _runs(tokens)
        return cls.of_types(tokens[bounds[:-1]], np.diff(bounds))

    @classmethod
    def merge(cls, parts: Sequence["Counts"]) -> "Counts":
        if len(parts) == 1:
            return parts[0]
        keys = np.concatenate([part.keys for part in parts])
        order = np.argsort(keys, kind="stable")  # which only has to merge sorted runs
        keys, counts = keys[order], np.concatenate([part.counts for part in parts])[order]
        del order
        starts = _runs(keys)[:-1]
        return cls.of_types(keys[starts], np.add.reduceat(counts, starts, dtype=np.uint32))

    def lookup(self, keys: Keys) -> NDArray[np.uint32]:
        """The count of each key, which is 0 for those not here."""
        if not self.types:
            return np.zeros(len(keys), np.uint32)
        at = self.keys[:-1].searchsorted(keys)
        return self.counts[at] * (self.keys[at] == keys)

    def dot(self, other: "Counts") -> float:
        few, many = sorted((self, other), key=lambda counts: counts.types)
        return float(np.multiply(few.counts, many.lookup(few.keys), dtype=float).sum())

    @property
    def types(self) -> int:
        return len(self.keys)

    @property
    def ttr(self) -> float:
        return self.types / self.tokens

    @property
    def left_mass(self) -> float:
        """The share of tokens whose types are more frequent than the mean."""
        return int(self.counts[self.counts > self.tokens / self.types].sum()) / self.tokens

    @property
    def entropy(self) -> float:
        return float((self.counts * np.log2(self.tokens / self.counts)).sum() / self.tokens)


def _runs(keys: Keys) -> Ints:
    """Where each run of equal keys starts, and where the last ends."""
    changes = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)
