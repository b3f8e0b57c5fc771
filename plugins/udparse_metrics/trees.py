"""The shapes of a corpus's trees (Gokcen 5.4). A set of words is an integer's bits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, permutations

import numpy as np

from udparse import plugin
from udparse.plugin import Sentence, single_rooted

# Each metric is a total over all the trees, divided by another total.
DIVISORS = {
    "swaps_per_sentence": "sentences",
    "non_projective": "sentences",
    "non_planar": "sentences",
    "ill_nested": "sentences",
    "gap_degree": "sentences",
    "depth": "words",
    "dependents_per_governor": "governors",
    "neighbour_distance": "arcs",
    "relative_governor_distance": "arcs",
    "absolute_governor_distance": "arcs",
}


def tree_metrics(sentences: Iterable[Sentence]) -> dict[str, float]:
    """Averages over the sentences that have a whole tree."""
    totals: Counter[str] = Counter()
    for sentence in sentences:
        if sentence.has_tree and len(sentence):
            totals.update(_totals(single_rooted(sentence.heads)))
    return {name: totals[name] / totals[over] for name, over in DIVISORS.items() if totals[over]}


def _totals(heads: Sequence[int]) -> dict[str, int]:
    arcs = [(head, word) for word, head in enumerate(heads, 1) if head]
    paths, yields = _paths_and_yields(heads)
    gaps = [(words & ~(words << 1)).bit_count() - 1 for words in yields]
    totals = {
        "sentences": 1,
        "words": len(heads),
        "arcs": len(arcs),  # as many as there are pairs of neighbours
        "governors": len(set(heads)) - 1,
        "dependents_per_governor": len(arcs),
        "depth": sum(path.bit_count() - 1 for path in paths),
        "neighbour_distance": sum((a ^ b).bit_count() for a, b in pairwise(paths)),
        "relative_governor_distance": sum(head - word for head, word in arcs),
        "absolute_governor_distance": sum(abs(head - word) for head, word in arcs),
    }
    if not any(gaps):
        return totals
    spans = sorted(map(sorted, arcs))
    gapped = [words for words, count in zip(yields, gaps, strict=True) if count]
    moves = plugin.static_oracle(np.array(heads))
    return totals | {
        "swaps_per_sentence": int((moves == plugin.MOVES.index("swap")).sum()),
        "non_projective": 1,
        "non_planar": any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2)),
        "ill_nested": any(_interleave(*two) for two in combinations(gapped, 2)),
        "gap_degree": max(gaps),
    }


def _paths_and_yields(heads: Sequence[int]) -> tuple[list[int], list[int]]:
    """For each word, the words from it up to the root, and the words of its subtree."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        dependents[head].append(word)
    paths, yields = [0] * len(dependents), [0] * len(dependents)
    top_down = dependents[0]
    for word in top_down:
        paths[word] = paths[heads[word - 1]] | 1 << word
        top_down.extend(dependents[word])
    for word in reversed(top_down):
        yields[word] |= 1 << word
        yields[heads[word - 1]] |= yields[word]
    return paths[1:], yields[1:]


def _interleave(first: int, second: int) -> bool:
    """Whether the sets are disjoint, and each has a word between the other's first and last."""
    return not first & second and all(
        words & ((1 << other.bit_length()) - (other & -other))
        for words, other in permutations((first, second))
    )
