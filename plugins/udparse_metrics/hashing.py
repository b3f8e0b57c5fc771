"""Strings and n-grams as 64-bit integers that are the same in every process."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Ints = NDArray[np.int64]

ORDERS = range(3, 7)
GAP = np.uint64(0)  # a blank, or the end of a sequence: no n-gram spans it
ODD = np.uint64(0x9E3779B97F4A7C15)


def mix(values: NDArray[np.integer]) -> Keys:
    """SplitMix64, which spreads small or similar numbers over all the bits."""
    keys: NDArray = values.astype(np.uint64) + ODD
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        keys ^= keys >> shift
        keys *= factor
    keys ^= keys >> 31
    return keys


def pair(first: Keys, second: Keys) -> Keys:
    """A key for each pair of keys, which is a gap where either is one."""
    return np.where((first == GAP) | (second == GAP), GAP, mix(first * ODD + second))


def places(lengths: Ints) -> Ints:
    """For sequences laid end to end, each item's place in its own."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def hash_sequences(units: Keys, lengths: Ints) -> Keys:
    """A key for each sequence. An empty one is a gap."""
    sums = np.zeros(len(units) + 1, np.uint64)
    np.cumsum(mix(units + places(lengths).astype(np.uint64)), out=sums[1:])
    ends = np.cumsum(lengths)
    return sums[ends] - sums[ends - lengths]


def spell(strings: Sequence[str]) -> tuple[Keys, Ints]:
    """The characters of all the strings, and the length of each string."""
    codes = np.frombuffer("".join(strings).encode("utf-32-le"), np.uint32)
    return mix(codes), np.fromiter(map(len, strings), np.int64, len(strings))


def hash_strings(strings: Sequence[str]) -> Keys:
    return hash_sequences(*spell(strings))


def intern(strings: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct strings, and each string's index among them."""
    index: dict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(index.__getitem__, strings), np.int64)
    return list(index), indices


def windows(
    units: Keys, lengths: Ints, orders: range = ORDERS
) -> Iterator[tuple[Keys, NDArray[np.bool_]]]:
    """For each order, the n-gram that starts at each unit, and whether it is one that counts."""
    present = units != GAP
    continues = present & (places(lengths) > 0)
    keys, whole = units, present
    for order in range(2, orders.stop):
        keys = keys[:-1] * ODD + units[order - 1 :]
        whole = whole[:-1] & continues[order - 1 :]
        if order in orders:
            yield keys, whole


def ngrams(units: Keys, lengths: Ints) -> Keys:
    """The n-grams of all orders within each of some sequences laid end to end."""
    return np.concatenate([keys[whole] for keys, whole in windows(units, lengths)])
