"""Which gaps are boundaries: general rules, and learned weights that correct them.

Rules read an outline of the text, with one character for each unit's class and one for each gap:
the atoms of `Dr. Li's 3.5` are `I~. A~'~a 9~.~9`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.logistic import fit_binary
from udparse.segmentation import FORMAT_VERSION
from udparse.segmentation.characters import class_of, folded

BITS = 22
MIXER = np.uint64(0x9E3779B97F4A7C15)
REACH = 4  # the most units that a feature looks to either side
TRAITS = "wcsefpn"  # word, class, shape, ending, final letter, prefix, length


class Rule(NamedTuple):
    """Patterns for a gap and what is around it in the outline, and the score that it then has."""

    before: str
    gap: str
    after: str
    score: float
    since: int = 1  # the first format version that has it


@lru_cache(maxsize=1 << 15)
def _traits(unit: str) -> bytes:
    """A hash of each of `TRAITS`."""
    word, kind = folded(unit), class_of(unit)
    shape = f"{kind}{unit.isupper()}{class_of(word[-1])}" if word[0].isalnum() else word
    traits = word, kind, shape, word[-3:], word[-1], word[:2], f"{kind}{min(len(word), 5)}"
    hashes = [crc32(trait.encode(errors="replace")) for trait in traits]
    return b"".join(number.to_bytes(4, "little") for number in hashes)


@dataclass
class Boundaries:
    """A score for each gap, which is positive where it is a boundary."""

    weights: dict[int, float] = field(default_factory=dict)
    version: int = FORMAT_VERSION

    RULES: ClassVar[list[Rule]]  # the first match counts
    OTHERWISE: ClassVar[float]
    # Each feature joins some traits, or gaps (g), of the units at these offsets. The gap in
    # question follows unit 0, and r is the rule that matched there.
    FEATURES: ClassVar[str]
    PENALTY: ClassVar[float]

    def _fit(
        self, units: list[str], outline: str, asked: NDArray, truth: NDArray
    ) -> dict[int, float]:
        """Weights from the gaps at the places `asked`. `truth` marks every boundary."""
        rules = self._matching_rules(outline)
        features = self._features(units, outline, rules, asked)
        rows = np.tile(np.arange(len(asked)), len(features))
        prior = self._prior(rules[asked])
        return fit_binary(rows, features.ravel(), truth[asked], prior, self.PENALTY)

    def _scores(self, units: list[str], outline: str, asked: NDArray) -> NDArray:
        rules = self._matching_rules(outline)
        scores = self._prior(rules[asked])
        if self.weights:
            scores += self._table[self._features(units, outline, rules, asked)].sum(0)
        return scores

    @cached_property
    def _table(self) -> NDArray:
        table = np.zeros(1 << BITS, np.float32)
        table[list(self.weights)] = list(self.weights.values())
        return table

    @cached_property
    def _rules(self) -> list[Rule]:
        return [rule for rule in self.RULES if rule.since <= self.version]

    @cached_property
    def _patterns(self) -> list[regex.Pattern]:
        """Searching for the gap, and only then looking behind it, is the quickest order."""
        patterns = (f"{r.gap}(?<=(?:{r.before}){r.gap})(?={r.after})" for r in self._rules)
        return list(map(regex.compile, patterns))

    def _prior(self, rules: NDArray) -> NDArray:
        scores = [rule.score for rule in self._rules]
        return np.array([*scores, self.OTHERWISE], float)[rules]

    def _matching_rules(self, outline: str) -> NDArray:
        """The number of each gap's rule."""
        numbers = np.full(len(outline) // 2, len(self._rules))
        for number, pattern in reversed(list(enumerate(self._patterns))):
            if places := [match.start() // 2 for match in pattern.finditer(outline)]:
                numbers[places] = number
        return numbers

    def _features(self, units: list[str], outline: str, rules: NDArray, asked: NDArray) -> NDArray:
        """(features, asked gaps): places in the table of weights."""
        traits = np.frombuffer(b"".join(map(_traits, units)), "<u4").reshape(-1, len(TRAITS))
        columns = dict(zip(TRAITS, traits.T, strict=True), g=codes(outline[1::2]), r=rules)
        columns |= self._surroundings(columns)
        table = np.pad(np.array([*columns.values()], np.uint64), [(0, 0), (REACH, REACH)])
        padded = dict(zip(columns, table, strict=True))
        values = {}
        for part in set(self.FEATURES.replace(",", " ").split()):
            letter, offset = part[0], int(part[1:])
            values[part] = padded[letter][REACH + offset :][asked]
        features = np.empty((len(self.FEATURES.split()), len(asked)), np.uint64)
        for row, feature in enumerate(self.FEATURES.split()):
            hashes = crc32(feature.encode()) << 32
            for part in feature.split(","):
                hashes = (values[part] ^ hashes) * MIXER
            features[row] = hashes
        return (features >> np.uint64(64 - BITS)).astype(np.int32)

    @staticmethod
    def _surroundings(columns: dict[str, NDArray]) -> dict[str, NDArray]:
        """More values for each unit, under the letters that features call them by."""
        return {}


def codes(gaps: str) -> NDArray:
    return np.frombuffer(gaps.encode(), np.uint8)


def bounded_ends(is_last: NDArray, scores: NDArray, sizes: NDArray, most: int) -> list[int]:
    """Where groups of units end. One whose sizes add up to over `most` is cut where likeliest."""
    ends = np.flatnonzero(is_last) + 1
    starts = np.append(0, ends[:-1])
    totals = np.append(0, sizes.cumsum())
    is_long = totals[ends] - totals[starts] > most
    cuts = []
    for start, end in zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True):
        while totals[end] - totals[start] > most and end - start > 1:
            fitting = int(np.searchsorted(totals, totals[start] + most, "right")) - 1
            latest = max(start + 1, fitting)
            second_half = scores[(start + latest) // 2 : latest]
            start = latest - int(second_half[::-1].argmax())  # the later place, in a tie
            cuts.append(start)
    return sorted([*ends.tolist(), *cuts])


def marked(ends: Iterable[int] | NDArray, count: int) -> NDArray:
    """Whether each of `count` units is the last of a group."""
    is_last = np.zeros(count)
    is_last[np.fromiter(ends, int) - 1] = 1
    return is_last
