"""Which sentences a model was trained on. Its provenance holds their hashes, and no text.

A base model has seen too many for a list, so it keeps a Bloom filter, as do its descendants.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from udparse.corpus.identity import fingerprint
from udparse.corpus.sentence import Sentence

LISTS = ("target_sentences", "supplement_sentences")  # of fingerprints, in a provenance
BITS_A_SENTENCE, PROBES = 28, 19  # about one sentence in a million is wrongly taken for seen
SHORTEST = 5  # words: the filter leaves out shorter sentences, which any text may have
SUBSTANTIAL = 0.05


class Seen:
    def __init__(self, provenance: Mapping[str, Any]) -> None:
        self._listed = {each for key in LISTS for each in provenance.get(key, ())}
        self._filter = b64decode(provenance.get("filter", ""))

    def __contains__(self, sentence: Sentence) -> bool:
        return fingerprint(sentence) in self._listed or self._in_filter(sentence)

    def substantially(self, sentences: Sequence[Sentence]) -> bool:
        """Whether enough of them were seen to flatter a score."""
        long = [sentence for sentence in sentences if len(sentence) >= SHORTEST]
        return sum(sentence in self for sentence in long) > SUBSTANTIAL * len(long)

    def by_base(self, sentences: Sequence[Sentence]) -> bool:
        """As `substantially`, but only what the base model saw counts."""
        long = [sentence for sentence in sentences if len(sentence) >= SHORTEST]
        return sum(map(self._in_filter, long)) > SUBSTANTIAL * len(long)

    def _in_filter(self, sentence: Sentence) -> bool:
        if not self._filter or len(sentence) < SHORTEST:
            return False
        bits = _bits(fingerprint(sentence), 8 * len(self._filter))
        return all(self._filter[bit // 8] >> bit % 8 & 1 for bit in bits)


def is_base(provenance: Mapping[str, Any]) -> bool:
    return "languages" in provenance


def make_filter(sentences: Iterable[Sentence]) -> str:
    fingerprints = {fingerprint(sentence) for sentence in sentences if len(sentence) >= SHORTEST}
    # A small filter's probes would fall on each other.
    table = bytearray(max(len(fingerprints) * BITS_A_SENTENCE // 8, 1 << 12))
    for each in fingerprints:
        for bit in _bits(each, 8 * len(table)):
            table[bit // 8] |= 1 << bit % 8
    return b64encode(table).decode()


def _bits(fingerprint: str, size: int) -> Iterator[int]:
    """Enhanced double hashing (Dillinger and Manolios 2004)."""
    step, first = divmod(int(fingerprint, 16), size)
    return ((first + probe * step + probe**3) % size for probe in range(PROBES))
