"""Which atoms make up a token. `boundaries` says how to read the rules and the features."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from udparse.segmentation.boundaries import Boundaries, bounded_ends
from udparse.segmentation.characters import Stretch

MOST_CHARACTERS = 1_000  # in a token of several atoms
LETTERS, WORD = "[aAIio]", "[aAIio9]"


@dataclass
class TokenEnds(Boundaries):
    spaces_in_tokens: bool = False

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

    @classmethod
    def learn(cls, atoms: Stretch, ends: list[int]) -> "TokenEnds":
        spaces = any(" " in token for token in atoms.joined(ends).units)
        return cls(cls._fit(atoms, atoms.gaps(), _joinable(atoms, spaces), ends), spaces)

    def tokens(self, atoms: Stretch, by_line: bool) -> Stretch:
        asked = _joinable(atoms, self.spaces_in_tokens)
        scores = np.ones(len(atoms.units))
        scores[asked] = self._scores(atoms, atoms.gaps(by_line), asked)
        sizes = np.fromiter(map(len, atoms.units), int)
        return atoms.joined(bounded_ends(scores > 0, scores, sizes, MOST_CHARACTERS))


def _joinable(atoms: Stretch, spaces: bool) -> NDArray:
    """The gaps that may be inside a token. A zero-width space is there to part words."""
    inside = {"", " ", "\xa0", "\u202f"} if spaces else {""}
    gaps = zip(atoms.units, atoms.blanks[:-1], strict=False)
    return np.flatnonzero([blanks in inside and atom[-1] != "\u200b" for atom, blanks in gaps])
