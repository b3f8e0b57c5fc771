"""Word vectors from unannotated text: the principal components of each word's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from udparse.evidence import spelling
from udparse.evidence.keys import Index, Keys, Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

COMPONENTS = 32
# A word has a vector of its own, one of its ending and one of its start.
PARTS = [[spelling.WORD], [spelling.LAST_2, spelling.LAST_3, spelling.LAST_4], [spelling.FIRST_4]]
SIZE = len(PARTS) * COMPONENTS
# A neighbour is known as one of the commonest words, or else by one of the commonest endings.
NEIGHBOURS, ENDINGS = 300, 200
OFFSETS = {-2: 0.5, -1: 1.0, 1: 1.0, 2: 0.5}  # and their weights
FEWEST_USES = 2
MOST_ROWS = 100_000  # of each feature
ROWS_FITTED = 5000
SHRINKAGE = 3  # a vector of this many uses is halved


@dataclass(frozen=True)
class Vectors:
    index: Index
    table: NDArray[np.float16]  # (1 + features, COMPONENTS)

    @classmethod
    def learn(cls, text: Sequence[Sequence[str]]) -> "Vectors":
        from scipy.sparse import csr_array, vstack

        words = sorted(set(chain.from_iterable(text)))
        numbers = {word: number for number, word in enumerate(words, 1)}
        ended = chain.from_iterable((*sentence, None) for sentence in text)
        tokens = np.fromiter((numbers.get(word, 0) for word in ended), np.int32)  # type: ignore[arg-type]
        keys = spelling.spelling_keys(words)
        uses = np.bincount(tokens)[1:]
        neighbours = _neighbours(tokens, keys, uses)
        all_keys, counts, totals = [], [], []
        for feature in chain.from_iterable(PARTS):
            # An affix stands for new words, so its common ones must not drown the rare.
            weights = np.ones(len(words)) if feature == spelling.WORD else uses**-0.7
            distinct, groups = np.unique(keys[:, feature], return_inverse=True)
            total = np.bincount(groups, weights * uses)
            kept = np.argsort(-total, kind="stable")[:MOST_ROWS]
            kept = np.sort(kept[total[kept] >= FEWEST_USES])
            members = csr_array((weights, (groups, np.arange(len(words)))))
            all_keys.append(distinct[kept])
            counts.append(members[kept] @ neighbours)
            totals.append(total[kept])
        table = _components(vstack(counts).tocsr(), np.concatenate(totals))
        table = np.pad(table, ((1, 0), (0, 0))).astype(np.float16)
        return cls(Index(np.concatenate(all_keys)), table)

    def look_up(self, keys: Keys) -> NDArray[np.float32]:
        """(words, spelling.FEATURES) -> (words, SIZE)"""
        parts = [self.table[self.index.rows(keys[:, part])].mean(1, np.float32) for part in PARTS]
        return np.concatenate(parts, 1)


def _neighbours(tokens: NDArray[np.int32], keys: Keys, uses: np.ndarray) -> "csr_array":
    """(words, kinds of neighbour): how often each stands at each offset. Token 0 is a boundary."""
    from scipy.sparse import csr_array, hstack

    common = _ranks(keys[:, spelling.WORD], uses, NEIGHBOURS)
    endings = _ranks(keys[:, spelling.LAST_2], uses * (common == NEIGHBOURS), ENDINGS)
    kinds = np.append(0, 1 + np.where(common < NEIGHBOURS, common, NEIGHBOURS + endings))
    shape = len(kinds), 2 + NEIGHBOURS + ENDINGS
    blocks = [
        csr_array((np.full(len(tokens), weight), (tokens, kinds[np.roll(tokens, -offset)])), shape)
        for offset, weight in OFFSETS.items()
    ]
    return hstack(blocks).tocsr()[1:]


def _ranks(keys: Keys, uses: np.ndarray, most: int) -> Rows:
    """Each key's place among the commonest, or `most` if it is not one of them."""
    _, groups = np.unique(keys, return_inverse=True)
    order = np.argsort(-np.bincount(groups, uses), kind="stable")
    return np.minimum(np.argsort(order), most)[groups]


def _components(counts: "csr_array", uses: np.ndarray) -> np.ndarray:
    """Rows of about unit length, and shorter for what was rarely seen."""
    if not len(uses):
        return np.zeros((0, COMPONENTS))
    shares = counts.multiply(1 / counts.sum(1)[:, None]).tocsr().sqrt()
    fitted = shares[np.argsort(-uses, kind="stable")[:ROWS_FITTED]].toarray()
    mean = fitted.mean(0)
    variances, axes = np.linalg.eigh((fitted - mean).T @ (fitted - mean))
    axes = axes[:, -COMPONENTS:] * (variances[-COMPONENTS:].clip(0) + 1e-3) ** -0.15
    # A rare word has met few kinds of neighbour, so less of the mean is in it.
    found = shares @ axes - np.outer(shares @ mean / (mean @ mean), mean @ axes)
    found /= np.linalg.norm(found, axis=1, keepdims=True) + 1e-6
    return found * (uses / (uses + SHRINKAGE))[:, None]
