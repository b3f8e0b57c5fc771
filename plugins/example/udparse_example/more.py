from dataclasses import dataclass

from udparse.plugin import Corpus, find


@dataclass
class SharedWords:
    """The share of the target's vocabulary that a candidate has."""

    threshold: float = 0.2

    def score(self, target: Corpus, candidate: Corpus) -> float:
        ours, theirs = ({form for s in c for form in s.forms} for c in (target, candidate))
        return len(ours & theirs) / len(ours)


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
