"""The maximum spanning tree with one root: Chu-Liu-Edmonds, in quadratic time."""

import numpy as np
from numpy.typing import NDArray

from udparse.transitions.system import Ints, compiled

ROOT_COST = 1e9  # more than any tree can gain from a second root


@compiled
def spanning_trees(scores: NDArray[np.float32], lengths: Ints) -> Ints:
    """The head of each word of a batch, from the score of each: (words, 1 + longest)."""
    heads = np.empty(len(scores), np.int64)
    first = 0
    for length in lengths:
        _span(scores, first, length + 1, heads)
        first += length
    return heads


@compiled
def _span(scores: NDArray[np.float32], first: int, size: int, heads: Ints) -> None:
    # A node is a word, or a contracted cycle. It keeps its best arc from each word outside it.
    gain = np.empty((2 * size, size))
    entry = np.empty((2 * size, size), np.int32)  # the word inside that this arc reaches
    for word in range(1, size):
        for head in range(size):
            gain[word, head] = scores[first + word - 1, head] - ROOT_COST * (head == 0)
            entry[word, head] = word
    node_of = np.arange(size)
    chosen, parent, walk = np.zeros((3, 2 * size), np.int64)
    walk[0], nodes = size, size

    for start in range(1, size):
        node = node_of[start]
        while not walk[node]:
            walk[node] = start
            for head in range(size):
                if node_of[head] != node and gain[node, head] > gain[node, chosen[node]]:
                    chosen[node] = head
            node = node_of[chosen[node]]
            if walk[node] == start:  # a cycle: contract it, and walk on from there
                for head in range(size):
                    gain[nodes, head] = -np.inf
                while not parent[node]:
                    parent[node] = nodes
                    for head in range(size):
                        change = gain[node, head] - gain[node, chosen[node]]
                        if not change <= gain[nodes, head]:
                            gain[nodes, head], entry[nodes, head] = change, entry[node, head]
                    node = node_of[chosen[node]]
                for word in range(size):
                    node_of[word] = parent[node_of[word]] or node_of[word]
                node, nodes = nodes, nodes + 1

    # From the outside in, a node's arc replaces those of the nodes that it passes into.
    for node in range(nodes - 1, 0, -1):
        if walk[node]:
            inside = np.int64(entry[node, chosen[node]])
            heads[first + inside - 1] = chosen[node]
            while inside != node:
                walk[inside], inside = 0, parent[inside]
