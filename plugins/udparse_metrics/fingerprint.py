"""All that the n-gram metrics need to know of a corpus, and its form on disk."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from udparse.plugin import Sentence, whole
from udparse_metrics.counts import Counts
from udparse_metrics.families import FAMILIES, OVERLAPS, TRIGRAMS, Batch, tokens

FORMAT_VERSION = 3  # raise it when a family, a hash or the static oracle changes
BATCH_WORDS = 100_000
SENTENCES = "distinct_sentences"
VOCABULARIES = (*FAMILIES, *OVERLAPS, TRIGRAMS, SENTENCES)
SIZES = ("sentences", "words", "characters")
FIELDS = ("keys", "counts", "tokens", "squares")


@dataclass(frozen=True, eq=False)
class Fingerprint:
    sizes: dict[str, int]
    layers: frozenset[str]
    counts: dict[str, Counts]

    @cached_property
    def digest(self) -> str:
        """Of its distinct sentences, which settle every count."""
        return hashlib.sha256(self.counts[SENTENCES].keys.tobytes()).hexdigest()

    @property
    def families(self) -> list[str]:
        """Those that the corpus has the annotation for, and at least one n-gram of."""
        return [f for f in FAMILIES if FAMILIES[f] <= self.layers and self.counts[f].tokens]

    @classmethod
    def count(cls, sentences: Iterable[Sentence]) -> "Fingerprint":
        """Sizes are of all the sentences; n-grams are of each distinct sentence once."""
        sizes = Counter(dict.fromkeys(SIZES, 0))
        layers: set[str] = set()
        seen: set[int] = set()
        parts: dict[str, list[Counts]] = {name: [] for name in VOCABULARIES}
        for batch in _batches(sentences):
            sizes.update(
                sentences=len(batch.lengths), words=len(batch.words), characters=batch.characters
            )
            layers |= batch.layers()
            new = []
            for key in batch.sentence_keys().tolist():
                new.append(key not in seen)
                seen.add(key)
            batch.keep(new)
            for name, keys in tokens(batch):
                _push(parts[name], Counts.of(keys))
        parts[SENTENCES] = [Counts.of(np.fromiter(seen, np.uint64))]
        none = [Counts.of(np.empty(0, np.uint64))]
        counts = {name: Counts.merge(parts.pop(name) or none) for name in VOCABULARIES}
        return cls(dict(sizes), frozenset(layers), counts)

    def save(self, path: Path) -> None:
        """As one NumPy record, which can be mapped into memory without being read."""
        values: dict[str, object] = {**self.sizes, "layers": " ".join(sorted(self.layers))}
        values |= {f"{n} {f}": getattr(c, f) for n, c in self.counts.items() for f in FIELDS}
        arrays = {name: np.asarray(value) for name, value in values.items()}
        layout = np.dtype([(name, a.dtype, a.shape) for name, a in arrays.items()], align=True)
        record = np.zeros((), layout)
        for name, array in arrays.items():
            record[name] = array
        with whole(path) as scratch, scratch.open("wb") as stream:
            np.save(stream, record)

    @classmethod
    def load(cls, path: Path) -> "Fingerprint":
        record = np.asarray(np.load(path, mmap_mode="r"))
        counts = {}
        for name in VOCABULARIES:
            keys, frequencies, total, squares = (record[f"{name} {field}"] for field in FIELDS)
            counts[name] = Counts(keys, frequencies, int(total), float(squares))
        sizes = {name: int(record[name]) for name in SIZES}
        return cls(sizes, frozenset(str(record["layers"]).split()), counts)


def _batches(sentences: Iterable[Sentence]) -> Iterator[Batch]:
    pending, words = [], 0
    for sentence in sentences:
        pending.append(sentence)
        words += len(sentence)
        if words >= BATCH_WORDS:
            yield Batch(pending)
            pending, words = [], 0
    if words:
        yield Batch(pending)


def _push(stack: list[Counts], counts: Counts) -> None:
    """Merge parts of like size only, so that no type is copied more than log n times."""
    stack.append(counts)
    while len(stack) > 1 and stack[-2].tokens < 1.5 * stack[-1].tokens:
        stack[-2:] = [Counts.merge(stack[-2:])]
