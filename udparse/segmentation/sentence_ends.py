"""Which tokens end a sentence. `boundaries` says how to read the rules and the features."""

from typing import ClassVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from udparse.segmentation.boundaries import Boundaries, Rule, bounded_ends, codes, marked
from udparse.segmentation.characters import BREAK, GLUED, Stretch
from udparse.segmentation.stops import regularised

MOST_WORDS, MOST_WORDS_IN_A_LINE = 250, 1_000
FAR = 50  # tokens
CLOSERS = r"""(?:~["')]| ["')](?= )){0,4}"""


class SentenceEnds(Boundaries):
    RULES: ClassVar = [
        Rule(".", "~", "", -6),
        Rule(".", " ", r"""[.!。,:)]|["'][ \n]|["']~[.,]""", -5),
        Rule(r"(?:^|\n|[.:] )9~\.", " ", "", -2),  # the number of an item in a list
        Rule(r"[!。] 9~\.", " ", "", -2, since=2),
        Rule(f"[.!…]{CLOSERS}", " ", "a", -1),
        Rule(f"[.。]{CLOSERS}", " ", "", 3),
        Rule(f"!{CLOSERS}", " ", "", 2),
        Rule(f"…{CLOSERS}", " ", "", 1),
        Rule(":", " ", "", -2),
    ]
    OTHERWISE = -5
    FEATURES = """
        r0 r0,c1 g0,w0 g0,s0,c1 g0,s0,s1 g0,w0,w1 r0,w1 r0,e0 g0,s0,w-1 g0,s0,e-1 g0,s0,f-1
        g0,s0,n-1,c1 g0,s-1,g-1,s0,c1 g0,s0,s1,g1,c2 g0,s0,w2 g0,s0,c1,c2,c3 g0,s0,c-1,c-2,c-3
        g0,s0,p1 g0,s0,e1 g0,s0,q0 g0,s0,Q0 g0,s0,c1,q0 g0,s0,c1,Q1 g0,s0,d-1 g0,s0,D0
    """
    PENALTY = 0.2

    @classmethod
    def learn(cls, tokens: Stretch, ends: list[int]) -> "SentenceEnds":
        rules = cls()
        units, outline, places = regularised(tokens, False, rules.version)
        truth = marked(np.searchsorted(places, np.array(ends) - 1) + 1, len(units))
        return cls(rules._fit(units, outline, np.arange(len(units) - 1), truth))

    def ends(self, tokens: Stretch, words: NDArray, by_line: bool) -> list[int]:
        """`words` counts those of each token. `by_line`, only a line that is too long is cut."""
        units, outline, places = regularised(tokens, by_line, self.version)
        scores = np.full(len(words), -np.inf)
        scores[places] = self._scores(units, outline, np.arange(len(units)))
        breaks = np.zeros(len(words), bool)
        breaks[places] = codes(outline[1::2]) == ord(BREAK)
        if by_line:
            return bounded_ends(breaks, scores, words, MOST_WORDS_IN_A_LINE)
        return bounded_ends(breaks | (scores > 0), scores, words, MOST_WORDS)

    @staticmethod
    def _surroundings(columns: dict[str, NDArray]) -> dict[str, NDArray]:
        """The last and next quotation mark or bracket (q, Q), and how far the stops are (d, D)."""
        places = np.arange(len(columns["g"]))
        glued_after = columns["g"] == ord(GLUED)
        glued_before = np.roll(glued_after, 1)
        marks = columns["w"].astype(np.int64) * 4 + glued_after * 2 + glued_before
        quotes = [
            np.where(abs(at - places) < FAR, marks[at % len(marks)], 0)
            for at in _nearest(columns["c"], '"()')
        ]
        stops = [
            np.log2(abs(at - places).clip(1, FAR)).astype(int)
            for at in _nearest(columns["c"], ".!。")
        ]
        return dict(zip("qQdD", [*quotes, *stops], strict=True))


def _nearest(classes: NDArray, wanted: str) -> tuple[NDArray, NDArray]:
    """For each unit, the place of the last wanted one up to it, and of the next one after it."""
    is_wanted = np.isin(classes, [crc32(name.encode()) for name in wanted])
    places = np.array([-FAR, *np.flatnonzero(is_wanted), len(classes) + FAR])
    passed = is_wanted.cumsum()
    return places[passed], places[passed + 1]
