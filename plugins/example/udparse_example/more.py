from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from udparse.plugin import Corpus, Sentence, find


@dataclass
class SharedWords:
    """The share of the target's vocabulary that a candidate has."""

    threshold: float = 0.2

    def score(self, target: Corpus, candidate: Corpus) -> float:
        ours, theirs = ({form for s in c for form in s.forms} for c in (target, candidate))
        return len(ours & theirs) / len(ours)


class GlossedLines:
    """A sentence a line, with each word as `form/gloss`."""

    suffixes = (".glossed",)

    def read(self, path: Path) -> Iterator[Sentence]:
        for line in path.read_text(encoding="utf-8-sig").splitlines():
            if words := [word.partition("/") for word in line.split()]:
                forms, _, glosses = zip(*words, strict=True)
                yield Sentence.of(forms).with_layer("gloss", glosses)


def longest(corpus: str, count: int = 1) -> None:
    """Print the longest sentences of a corpus.

    Keys:
      corpus=  a UD code, a file or a folder
      count=   how many (1)

    Example:
      udparse longest corpus=kk_ktb count=3
    """
    for sentence in sorted(find(corpus).corpus, key=len, reverse=True)[:count]:
        print(*sentence.forms)
