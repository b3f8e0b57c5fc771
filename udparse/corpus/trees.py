"""Whether a sentence's heads are, or could be completed to, a tree."""

from collections.abc import Iterator, Sequence

from udparse.corpus.reader import Problem
from udparse.corpus.sentence import Sentence

ALL_ROOT = bytes(256)


def cycles(heads: Sequence[int]) -> Iterator[list[int]]:
    """The ids of the words on each cycle."""
    if _all_reach_the_root(heads):
        return
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word = start
        while word > 0 and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if word > 0 and reached_from[word] == start:
            cycle = [word]
            while heads[cycle[-1] - 1] != word:
                cycle.append(heads[cycle[-1] - 1])
            yield sorted(cycle)


def tree_problems(sentence: Sentence) -> Iterator[Problem]:
    for cycle in cycles(sentence.heads):
        words = ", ".join(map(str, cycle))
        cause = f"the heads of words {words} form a cycle."
        own = f"word {words} is its own head, a cycle."
        yield _problem(sentence, cycle[0], cause if cycle[1:] else own)
    if sentence.heads.count(0) > 1 and not sentence.conllx:
        roots = [word for word, head in enumerate(sentence.heads, 1) if head == 0]
        words = ", ".join(map(str, roots))
        cause = f"several roots: words {words} have head 0, and only one may."
        yield _problem(sentence, roots[1], cause)


def single_rooted(heads: Sequence[int]) -> Sequence[int]:
    """The heads with CoNLL-X's further roots attached to the first."""
    if heads.count(0) < 2:
        return heads
    first = heads.index(0) + 1
    return [first if head == 0 and word != first else head for word, head in enumerate(heads, 1)]


def _all_reach_the_root(heads: Sequence[int]) -> bool:
    """A quick yes for most sentences: each `translate` doubles how far up the words have gone."""
    try:
        ancestors = bytes((0, *heads)).ljust(len(ALL_ROOT), b"\0")
        for _ in range(len(heads).bit_length()):
            if (ancestors := ancestors.translate(ancestors)) == ALL_ROOT:
                return True
    except ValueError:  # a blank head, or more words than a byte can count
        pass
    return False


def _problem(sentence: Sentence, word: int, cause: str) -> Problem:
    return Problem.at(sentence.place(word - 1), sentence.comments, cause)
