"""Which tokens end a sentence. `boundaries` says how to read the rules and the features."""

from typing import ClassVar
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.segmentation.boundaries import Boundaries, bounded_ends, codes
from udparse.segmentation.characters import BREAK, GLUED, SPACE, Stretch, class_of

MOST_WORDS, MOST_WORDS_IN_A_LINE = 250, 1_000
FAR = 50  # tokens
CLOSERS = r"""(?:~["')]| ["')](?= )){0,4}"""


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

    @classmethod
    def learn(cls, tokens: Stretch, ends: list[int]) -> "SentenceEnds":
        return cls(cls._fit(tokens, _gaps(tokens), np.arange(len(tokens.units) - 1), ends))

    def ends(self, tokens: Stretch, words: NDArray, by_line: bool) -> list[int]:
        """`words` counts those of each token. `by_line`, only a line that is too long is cut."""
        gaps = _gaps(tokens, by_line)
        scores = self._scores(tokens, gaps, np.arange(len(gaps)))
        breaks = codes(gaps) == ord(BREAK)
        if by_line:
            return bounded_ends(breaks, scores, words, MOST_WORDS_IN_A_LINE)
        return bounded_ends(breaks | (scores > 0), scores, words, MOST_WORDS)

    @staticmethod
    def _surroundings(columns: dict[str, NDArray]) -> dict[str, NDArray]:
        """The last and next quotation mark or bracket (q, Q), and how far the stops are (d, D)."""
        glued, places = columns["g"] == ord(GLUED), np.arange(len(columns["g"]))
        marks = columns["w"].astype(np.int64) * 4 + glued * 2 + np.roll(glued, 1)
        quotes = [
            np.where(abs(at - places) < FAR, marks[at % len(marks)], 0)
            for at in _nearest(columns["c"], '"()')
        ]
        stops = [
            np.log2(abs(at - places).clip(1, FAR)).astype(int)
            for at in _nearest(columns["c"], ".!。")
        ]
        return dict(zip("qQdD", [*quotes, *stops], strict=True))


def _gaps(tokens: Stretch, by_line: bool = False) -> str:
    """A full-width stop brings its own space, after any closing marks."""
    gaps = list(tokens.gaps(by_line))
    classes = "".join(map(class_of, tokens.units))
    for stop in regex.finditer(r"""。[。)"']*""", classes):
        last = stop.end() - 1
        last -= tokens.units[last] in "“‘"
        gaps[last] = gaps[last].replace(GLUED, SPACE)
    return "".join(gaps)


def _nearest(classes: NDArray, wanted: str) -> tuple[NDArray, NDArray]:
    """For each unit, the place of the last wanted one up to it, and of the next one after it."""
    found = np.isin(classes, [crc32(name.encode()) for name in wanted])
    places, count = np.array([-FAR, *np.flatnonzero(found), len(found) + FAR]), found.cumsum()
    return places[count], places[count + 1]
