"""Which gaps are boundaries: general rules, and learned weights that correct them.

Rules read an outline of the text, with one character for each unit's class and one for each gap:
the atoms of `Dr. Li's 3.5` are `I~. A~'~a 9~.~9`.
"""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import ClassVar
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.logistic import fit_binary
from udparse.segmentation.characters import Stretch, class_of, folded

BITS = 22
MIXER = np.uint64(0x9E3779B97F4A7C15)
REACH = 4  # the most units that a feature looks to either side
TRAITS = "wcsefpn"  # word, class, shape, ending, final letter, prefix, length


@lru_cache(maxsize=1 << 15)
def _traits(unit: str) -> bytes:
    word, kind = folded(unit), class_of(unit)
    shape = f"{kind}{unit.isupper()}{class_of(word[-1])}" if word[0].isalnum() else word
    traits = word, kind, shape, word[-3:], word[-1], word[:2], f"{kind}{min(len(word), 5)}"
    return b"".join(crc32(t.encode(errors="replace")).to_bytes(4, "little") for t in traits)


@dataclass
class Boundaries:
    """A score for each gap, which is positive where it is a boundary."""

    weights: dict[int, float] = field(default_factory=dict)

    # What comes before a gap, the gap, what comes after it, and its score. The first match counts.
    RULES: ClassVar[list[tuple[str, str, str, float]]]
    OTHERWISE: ClassVar[float]
    # Each feature joins some traits, or gaps (g), of the units at these offsets. The gap in
    # question follows unit 0, and r is the rule that matched there.
    FEATURES: ClassVar[str]
    PENALTY: ClassVar[float]

    @classmethod
    def _fit(cls, stretch: Stretch, gaps: str, asked: NDArray, ends: list[int]) -> dict[int, float]:
        """Weights from the gaps at the places `asked`. The boundaries come before `ends`."""
        truth = np.bincount(ends)[1:]
        rules = cls._rules(stretch, gaps)
        features = cls._features(stretch, gaps, rules, asked)
        rows = np.tile(np.arange(len(asked)), len(features))
        prior = cls._prior(rules[asked])
        return fit_binary(rows, features.ravel(), truth[asked], prior, cls.PENALTY)

    def _scores(self, stretch: Stretch, gaps: str, asked: NDArray) -> NDArray:
        rules = self._rules(stretch, gaps)
        scores = self._prior(rules[asked])
        if self.weights:
            scores += self._table[self._features(stretch, gaps, rules, asked)].sum(0)
        return scores

    @cached_property
    def _table(self) -> NDArray:
        table = np.zeros(1 << BITS, np.float32)
        table[list(self.weights)] = list(self.weights.values())
        return table

    @classmethod
    def _prior(cls, rules: NDArray) -> NDArray:
        return np.array([*(rule[-1] for rule in cls.RULES), cls.OTHERWISE], float)[rules]

    @classmethod
    def _rules(cls, stretch: Stretch, gaps: str) -> NDArray:
        outline = "".join(map(str.__add__, map(class_of, stretch.units), gaps))
        rules = np.full(len(gaps), len(cls.RULES))
        for number, (before, gap, after, _) in reversed(list(enumerate(cls.RULES))):
            matches = regex.finditer(f"{gap}(?<=(?:{before}){gap})(?={after})", outline)
            rules[[match.start() // 2 for match in matches]] = number
        return rules

    @classmethod
    def _features(cls, stretch: Stretch, gaps: str, rules: NDArray, asked: NDArray) -> NDArray:
        """(features, asked gaps): places in the table of weights."""
        traits = np.frombuffer(b"".join(map(_traits, stretch.units)), "<u4").reshape(
            -1, len(TRAITS)
        )
        columns = dict(zip(TRAITS, traits.T, strict=True), g=codes(gaps), r=rules)
        columns |= cls._surroundings(columns)
        padded = np.pad(np.array([*columns.values()], np.uint64), [(0, 0), (REACH, REACH)])
        named = dict(zip(columns, padded, strict=True))
        used = set(cls.FEATURES.replace(",", " ").split())
        parts = {part: named[part[0]][asked + REACH + int(part[1:])] for part in used}
        features = []
        for feature in cls.FEATURES.split():
            mixed = np.full(len(asked), crc32(feature.encode()) << 32, np.uint64)
            for part in feature.split(","):
                mixed = (mixed ^ parts[part]) * MIXER
            features.append(mixed >> np.uint64(64 - BITS))
        return np.array(features, np.int32)

    @staticmethod
    def _surroundings(columns: dict[str, NDArray]) -> dict[str, NDArray]:
        """More values for each unit, under the letters that features call them by."""
        return {}


def codes(gaps: str) -> NDArray:
    return np.frombuffer(gaps.encode(), np.uint8)


def bounded_ends(is_last: NDArray, scores: NDArray, sizes: NDArray, most: int) -> list[int]:
    """Where groups of units end. One whose sizes add up to over `most` is cut where likeliest."""
    ends, totals = np.flatnonzero(is_last) + 1, np.append(0, sizes.cumsum())
    starts, cuts = np.append(0, ends[:-1]), []
    long = totals[ends] - totals[starts] > most
    for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
        while totals[end] - totals[start] > most and end - start > 1:
            last = max(start + 1, int(np.searchsorted(totals, totals[start] + most, "right")) - 1)
            likeliest = scores[(start + last) // 2 : last][::-1].argmax()  # the latest, in a tie
            cuts.append(start := last - int(likeliest))
    return sorted([*ends.tolist(), *cuts])
