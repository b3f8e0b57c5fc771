"""Metrics of one fingerprint, and of a target's against those of another corpus."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from udparse_metrics.families import TRIGRAMS
from udparse_metrics.fingerprint import Fingerprint

AGGREGATE = "aggregate"
INTRA = ("ttr", "left_mass", "entropy", "types")
CROSS = ("cosine", "cross_entropy", "reverse_cross_entropy", "cosine_ttr", "cross_entropy_ttr")
UNSEEN_COUNT = 0.5

Pieces = Sequence[Fingerprint]  # a corpus, or several joined
# By family and digests: a study meets the same treebanks in many conditions and metrics.
_products: dict[tuple[str, ...], float] = {}
_entropies: dict[tuple[str, ...], tuple[float, float]] = {}


def intra(metric: str, family: str, corpus: Fingerprint) -> float:
    """One of `INTRA`. The aggregate is the mean over the families that the corpus has."""
    if family == AGGREGATE:
        return fmean(intra(metric, each, corpus) for each in corpus.families)
    return getattr(corpus.counts[family], metric)


def cross(metric: str, family: str, target: Fingerprint, other: Pieces) -> float:
    """One of `CROSS`. The aggregate is the mean over the families that the target has."""
    if metric.endswith("_ttr"):
        scale = intra("ttr", family, target)
        return cross(metric.removesuffix("_ttr"), family, target, other) * scale
    if family == AGGREGATE:
        return fmean(cross(metric, each, target, other) for each in target.families)
    if metric == "cosine":
        return _cosine(family, target, other)
    forward, reverse = _cross_entropies(family, target, other)
    return forward if metric == "cross_entropy" else reverse


def surface(corpus: Fingerprint) -> dict[str, float]:
    sentences, words = corpus.sizes["sentences"], corpus.sizes["words"]
    metrics = {"sentences": sentences, "words": words, "words_per_sentence": words / sentences}
    if "forms" in corpus.layers:
        metrics["characters"] = corpus.sizes["characters"]
        metrics["characters_per_word"] = corpus.sizes["characters"] / words
        metrics["word_types_per_word"] = corpus.counts["words"].types / words
        metrics["char_types_per_word"] = corpus.counts["chars"].types / words
    return metrics


def klcpos3(target: Fingerprint, source: Pieces) -> float:
    """KL(target ‖ source) over tag trigrams, in nats (Rosa and Žabokrtský 2015)."""
    own = target.counts[TRIGRAMS]
    counts, tokens = _counts_in(source, TRIGRAMS, target)
    tokens += UNSEEN_COUNT * np.count_nonzero(counts == 0)
    p, q = own.counts / own.tokens, np.maximum(counts, UNSEEN_COUNT) / tokens
    return float((p * np.log(p / q)).sum())


def overlap(vocabulary: str, target: Fingerprint, other: Pieces) -> float:
    """The probability mass that the two distributions share."""
    own = target.counts[vocabulary]
    counts, tokens = _counts_in(other, vocabulary, target)
    return float(np.minimum(own.counts / own.tokens, counts / max(tokens, 1)).sum())


def _cosine(family: str, target: Fingerprint, other: Pieces) -> float:
    squares = sum(piece.counts[family].squares for piece in other)
    squares += 2 * sum(_dot(family, *two) for two in combinations(other, 2))
    product = sum(_dot(family, target, piece) for piece in other)
    return product and product / math.sqrt(target.counts[family].squares * squares)


def _dot(family: str, first: Fingerprint, second: Fingerprint) -> float:
    key = family, *sorted((first.digest, second.digest))
    if key not in _products:
        _products[key] = first.counts[family].dot(second.counts[family])
    return _products[key]


def _cross_entropies(family: str, target: Fingerprint, other: Pieces) -> tuple[float, float]:
    """The target under the other's distribution, and the reverse: bits, over the shared types."""
    key = family, target.digest, *(piece.digest for piece in other)
    if key not in _entropies:
        own = target.counts[family]
        counts, tokens = _counts_in(other, family, target)
        shared = np.flatnonzero(counts)
        p, q = own.counts[shared] / own.tokens, counts[shared] / tokens
        _entropies[key] = float((p * np.log2(1 / q)).sum()), float((q * np.log2(1 / p)).sum())
    return _entropies[key]


def _counts_in(other: Pieces, family: str, target: Fingerprint) -> tuple[NDArray, float]:
    """How often the other corpus has each of the target's types, and all its tokens."""
    parts = [piece.counts[family] for piece in other]
    keys = target.counts[family].keys
    return np.sum([part.lookup(keys) for part in parts], axis=0), sum(p.tokens for p in parts)
