"""Which gaps end a token or a sentence: general rules, and learned weights that correct them.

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

from udparse.segmentation.characters import Run, class_of, folded
from udparse.segmentation.logistic import fit

BITS = 22
MIXER = np.uint64(0x9E3779B97F4A7C15)
REACH = 4  # the most units that a feature looks to either side
FAR = 50  # units
TRAITS = "wcsefpn"  # word, class, shape, ending, final letter, prefix, length
LETTERS, WORD = "[aAIio]", "[aAIio9]"
CLOSERS = r"""(?:~["')]| ["')](?= )){0,4}"""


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
    def learn(cls, run: Run, gaps: str, asked: NDArray, truth: NDArray) -> dict[int, float]:
        rules = cls._rules(run, gaps)
        features = cls._features(run, gaps, rules, asked)
        rows = np.tile(np.arange(len(asked)), len(features))
        return fit(rows, features.ravel(), cls._prior(rules[asked]), truth[asked], cls.PENALTY)

    def scores(self, run: Run, gaps: str, asked: NDArray) -> NDArray:
        rules = self._rules(run, gaps)
        scores = self._prior(rules[asked])
        if self.weights:
            scores += self._table[self._features(run, gaps, rules, asked)].sum(0)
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
    def _rules(cls, run: Run, gaps: str) -> NDArray:
        outline = "".join(map(str.__add__, map(class_of, run.units), gaps))
        rules = np.full(len(gaps), len(cls.RULES))
        for number, (before, gap, after, _) in reversed(list(enumerate(cls.RULES))):
            matches = regex.finditer(f"{gap}(?<=(?:{before}){gap})(?={after})", outline)
            rules[[match.start() // 2 for match in matches]] = number
        return rules

    @classmethod
    def _features(cls, run: Run, gaps: str, rules: NDArray, asked: NDArray) -> NDArray:
        """(features, asked gaps): places in the table of weights."""
        traits = np.frombuffer(b"".join(map(_traits, run.units)), "<u4").reshape(-1, len(TRAITS))
        kinds = np.frombuffer(gaps.encode(), np.uint8)
        columns = np.vstack([traits.T, kinds, rules, *cls._surroundings(traits, kinds)])
        padded = np.pad(columns.astype(np.uint64), [(0, 0), (REACH, REACH)])
        named = dict(zip(TRAITS + "grqQdD", padded, strict=False))
        parts = {p: named[p[0]][asked + REACH + int(p[1:])] for p in _parts(cls.FEATURES)}
        features = []
        for feature in cls.FEATURES.split():
            mixed = np.full(len(asked), crc32(feature.encode()) << 32, np.uint64)
            for part in feature.split(","):
                mixed = (mixed ^ parts[part]) * MIXER
            features.append(mixed >> np.uint64(64 - BITS))
        return np.array(features, np.int32)

    @staticmethod
    def _surroundings(traits: NDArray, gaps: NDArray) -> list[NDArray]:
        return []


def _parts(features: str) -> set[str]:
    return set(features.replace(",", " ").split())


class TokenEnds(Boundaries):
    RULES: ClassVar = [
        (WORD, "~", WORD, -3),
        (WORD, "~", f"[-'_]~{WORD}", -1),
        (f"{WORD}~[-'_]", "~", WORD, -1),
        ("9", "~", "[.,:]~9", -3),
        ("9~[.,:]", "~", "9", -3),
        (r"\.", "~", r"\.", -2),
        ("!", "~", "!", -1),
        ("-", "~", "-", -2),
        ("_", "~", "_", -2),
        ("[Ii]", "~", r"\.(?!~\.)", -1),
        (LETTERS, "~", r"\.~[aio,]|\. a", -1),
        (rf"{LETTERS}~\.", "~", r"[aio]|I~\.", -1),
        ("K", "~", "K", -2),
        ("[Hh]", "~", "h", -0.5),
        ("T", "~", "T", -0.5),
        ("[HKhT]", "~", "[HKhT]", 0.5),
    ]
    OTHERWISE = 3
    FEATURES = """
        r0,g0 g0,w0 g0,w1 g0,w0,w1 g0,s0,s1 g0,c0,c1 g0,s0,w1 g0,w0,s1 g0,n0,w1 g0,w0,n1 g0,f0,w1
        g0,w-1,g-1,w0 g0,w1,g1,w2 g0,w-1,w0,w1 g0,w0,w1,w2 g0,w-1,c0 g0,c1,w2
        g0,c-1,g-1,w0,c1 g0,c0,w1,g1,c2 g0,n-1,g-1,w0,c1 g0,n0,w1,g1,c2 g0,c0,w1,g1
        g0,c-1,g-1,c0,c1,g1,c2 g0,s-1,g-1,n0,w1 g0,w0,n1,g1,s2 g0,f-1,w0,p1 g0,f0,w1,p2
    """
    PENALTY = 0.1


class SentenceEnds(Boundaries):
    RULES: ClassVar = [
        (".", "~", "", -6),
        (".", " ", r"""[.!。,:)]|["'][ \n]|["']~[.,]""", -5),
        (r"(?:^|\n|[.:] )9~\.", " ", "", -2),  # the number of an item in a list
        (f"[.!…]{CLOSERS}", " ", "a", -1),
        (f"[.。]{CLOSERS}", " ", "", 3),
        (f"!{CLOSERS}", " ", "", 2),
        (f"…{CLOSERS}", " ", "", 1),
        (":", " ", "", -2),
    ]
    OTHERWISE = -5
    FEATURES = """
        r0 r0,c1 g0,w0 g0,s0,c1 g0,s0,s1 g0,w0,w1 r0,w1 r0,e0 g0,s0,w-1 g0,s0,e-1 g0,s0,f-1
        g0,s0,n-1,c1 g0,s-1,g-1,s0,c1 g0,s0,s1,g1,c2 g0,s0,w2 g0,s0,c1,c2,c3 g0,s0,c-1,c-2,c-3
        g0,s0,p1 g0,s0,e1 g0,s0,q0 g0,s0,Q0 g0,s0,c1,q0 g0,s0,c1,Q1 g0,s0,d-1 g0,s0,D0
    """
    PENALTY = 0.2

    @staticmethod
    def _surroundings(traits: NDArray, gaps: NDArray) -> list[NDArray]:
        """The last and next quotation mark or bracket (q, Q), and how far the stops are (d, D)."""
        words, classes, places = traits[:, 0], traits[:, 1], np.arange(len(gaps))
        marks = words.astype(np.int64) * 4 + (gaps == ord("~")) * 2 + (np.roll(gaps, 1) == ord("~"))
        quotes = [
            np.where(abs(at - places) < FAR, marks[at % len(marks)], 0)
            for at in _nearest(classes, '"()')
        ]
        stops = [
            np.log2(abs(at - places).clip(1, FAR)).astype(int) for at in _nearest(classes, ".!。")
        ]
        return [*quotes, *stops]


def _nearest(classes: NDArray, wanted: str) -> tuple[NDArray, NDArray]:
    """For each unit, the place of the last wanted one up to it, and of the next one after it."""
    found = np.isin(classes, [crc32(name.encode()) for name in wanted])
    places, count = np.array([-FAR, *np.flatnonzero(found), len(found) + FAR]), found.cumsum()
    return places[count], places[count + 1]
