"""Which atoms make up a token. `boundaries` says how to read the rules and the features."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.corpus.bound import MARKS
from udparse.segmentation.boundaries import Boundaries, Rule, bounded_ends, marked
from udparse.segmentation.characters import Stretch, outline

MOST_CHARACTERS = 1_000  # in a token of several atoms
LETTERS, WORD = "[aAIio]", "[aAIio9]"


@dataclass
class TokenEnds(Boundaries):
    spaces_in_tokens: bool = False

    RULES: ClassVar = [
        Rule(WORD, "~", WORD, -3),
        Rule(WORD, "~", f"[-'_]~{WORD}", -1),
        Rule(f"{WORD}~[-'_]", "~", WORD, -1),
        Rule(LETTERS, "~", r"[-=](?:[ \n]|~[,.…!)])", -1, since=2),  # a prefix, or a word cut short
        Rule(f"{WORD} [-=]", "~", "[aio]", -1, since=2),  # a suffix
        Rule(LETTERS, "~", "=~[aio]", -1, since=2),  # a clitic or a reduplication
        Rule(f"{LETTERS}~=", "~", "[aio]", -1, since=2),
        Rule("9", "~", "[.,:]~9", -3),
        Rule("9~[.,:]", "~", "9", -3),
        Rule(r"\.", "~", r"\.", -2),
        Rule("!", "~", "!", -1),
        Rule("-", "~", "-", -2),
        Rule("_", "~", "_", -2),
        Rule("[Ii]", "~", r"\.(?!~\.)", -1),
        # Without capitals, a lone stop between two words is likelier to end a sentence.
        Rule(r"(?<!\.~)o", "~", r"\.~o(?!~\.)", 1, since=2),
        Rule(r"(?<!\.~)o~\.", "~", r"o(?!~\.)", 1, since=2),
        Rule(LETTERS, "~", r"\.~[aio,]|\. a", -1),
        Rule(rf"{LETTERS}~\.", "~", r"[aio]|I~\.", -1),
        Rule("K", "~", "K", -2),
        Rule("[Hh]", "~", "h", -0.5),
        Rule("T", "~", "T", -0.5),
        Rule("[HKhT]", "~", "[HKhT]", 0.5),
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
        has_spaces = any(" " in token for token in atoms.joined(ends).units)
        rules = cls(spaces_in_tokens=has_spaces)
        truth = marked(ends, len(atoms.units))
        weights = rules._fit(atoms.units, rules._outline(atoms), rules._joinable(atoms), truth)
        return replace(rules, weights=weights)

    def ends(self, atoms: Stretch, by_line: bool) -> list[int]:
        asked = self._joinable(atoms)
        scores = np.ones(len(atoms.units))
        scores[asked] = self._scores(atoms.units, self._outline(atoms, by_line), asked)
        sizes = np.fromiter(map(len, atoms.units), int)
        return bounded_ends(scores > 0, scores, sizes, MOST_CHARACTERS)

    def _outline(self, atoms: Stretch, by_line: bool = False) -> str:
        """Here `=` is the class of the other symbols that can bind a word, as a hyphen does."""
        classes = regex.sub(
            r"\*", lambda at: "=" if atoms.units[at.start()] in MARKS else "*", atoms.classes()
        )
        return outline(classes, atoms.gaps(by_line))

    def _joinable(self, atoms: Stretch) -> NDArray:
        """The gaps that may be inside a token. A zero-width space is there to part words."""
        inside = {"", " ", "\xa0", "\u202f"} if self.spaces_in_tokens else {""}
        gaps = zip(atoms.units, atoms.blanks[:-1], strict=False)
        return np.flatnonzero([blanks in inside and atom[-1] != "\u200b" for atom, blanks in gaps])
