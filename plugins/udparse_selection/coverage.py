"""Selection for coverage, which Jaja (2014, chapter 7) left as future work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from udparse.plugin import Budget, Corpus, Sentence, UserError
from udparse_selection.ngrams import Ngrams, renumbered

# Scoring the whole pool after each choice is too slow, so a round chooses among the most promising.
SHORTLIST, ROUND = 500, 50
BLEND = 0.5, 0.4, 0.1  # of the three measures of likeness


@dataclass
class Coverage(Budget):
    """Sentences that together cover the target's tag n-grams, from the sources most like it."""

    threshold: float | None = None
    focus: float = 10.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is not None and not 0 < self.threshold <= 1:
            raise UserError("threshold is the share of n-grams to cover: above 0, and at most 1.")
        if not 0 <= self.focus <= 50:
            raise UserError(f"focus must be from 0 to 50, not {self.focus}.")

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> list[Sentence]:
        ngrams = Ngrams(target, pool)
        if not ngrams.candidates:
            return []
        holds, demand = _incidence(ngrams)
        weights = self._likeness(ngrams)
        if self.words and not self.count:
            weights /= ngrams.lengths[ngrams.first_candidate :]
        order = _greedy(holds, demand, weights)
        if self.threshold is None:
            return self.take(ngrams.candidates[i] for i in order)
        enough = _until_covered(order, holds, demand, self.threshold)
        return self.take((ngrams.candidates[i] for i in enough), default=None)

    def _likeness(self, ngrams: Ngrams) -> np.ndarray:
        """Without this, a long sentence of any language would cover the most.

        The source counts most, since the same tags have other trees in an unlike language. It is
        judged both ways: the difference alone favours any source that is odd in the pool.
        """
        source = renumbered(np.array([sentence.source for sentence in ngrams.candidates]))
        of_token = np.append(np.full(ngrams.first_candidate, -1), source)[ngrams.owner]
        wanted = ngrams.grams[3][ngrams.in_target & ngrams.known[3]]
        sources = [
            ngrams.model(of_token == number)[wanted].sum() / max(len(wanted), 1)
            for number in range(source.max() + 1)
        ]
        own = ngrams.cross_entropy_difference()
        means = np.bincount(source, own) / np.bincount(source)
        bits = np.dot(BLEND, [np.array(sources)[source], means[source], own])
        return 2 ** (self.focus * (bits.min() - bits))


def _incidence(ngrams: Ngrams) -> tuple[csr_array, np.ndarray]:
    """Which n-grams each candidate holds, and how many of the target's sentences hold each."""
    columns, width = [], 0
    for grams in ngrams.grams.values():
        columns.append(width + grams)
        width += grams.max() + 1
    known = np.stack(list(ngrams.known.values()), axis=1).ravel()
    rows = np.append(0, ngrams.lengths.cumsum()) * len(columns)
    holds = csr_array((known, np.stack(columns, axis=1).ravel(), rows))
    holds.sum_duplicates()
    holds.eliminate_zeros()
    demand = holds[: ngrams.first_candidate].sum(axis=0)
    wanted = np.flatnonzero(demand)
    return holds[ngrams.first_candidate :][:, wanted].astype(float), demand[wanted]


def _row(matrix: csr_array, row: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def _greedy(holds: csr_array, demand: np.ndarray, weights: np.ndarray) -> Iterator[int]:
    """Every candidate, most useful first. An n-gram's k-th example is worth 1/k of its first."""
    supply = np.ones(len(demand))
    left = np.arange(len(weights))
    while len(left):
        gains = (weights * (holds @ (demand / supply)))[left]
        best = np.sort(np.argpartition(-gains, min(SHORTLIST, len(left) - 1))[:SHORTLIST])
        rows, weight, taken = holds[left[best]], weights[left[best]], np.zeros(len(best), bool)
        for _ in range(min(ROUND, len(best))):
            choice = int(np.where(taken, -1, weight * (rows @ (demand / supply))).argmax())
            taken[choice] = True
            supply[_row(rows, choice)] += 1
            yield left[best[choice]]
        left = np.delete(left, best[taken])


def _until_covered(
    order: Iterator[int], holds: csr_array, demand: np.ndarray, share: float
) -> Iterator[int]:
    """Stops once `share` is covered of the demand that the pool can meet."""
    missing = demand * (holds.sum(axis=0) > 0)
    allowed = (1 - share) * missing.sum()
    for candidate in order:
        if missing.sum() <= allowed:
            return
        missing[_row(holds, candidate)] = 0
        yield candidate
