"""What a model knows by name: characters, word features, labels and sources."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from anyascii import anyascii

from udparse.corpus.labels import BLANK, ROOT, universal
from udparse.corpus.sentence import Sentence
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.inventory import Inventory

LONGEST_WORD = 32  # of a longer word, the network reads the two ends
MOST_FEATURES = 30_000
UNSPECIFIED = "dep"


def clip(word: str) -> str:
    half = LONGEST_WORD // 2
    return word if len(word) <= LONGEST_WORD else word[:half] + word[-half:]


def letters(word: str, romanise: bool) -> str:
    """What the character CNN reads."""
    return clip(anyascii(word) or word) if romanise else word


def features(word: str) -> tuple[str, ...]:
    """The word and its endings as they are spelt, its romanised affixes, and its shape."""
    lower = word.lower()
    latin = anyascii(lower).lower() or lower
    return (
        f"={lower}",
        f"~{latin}",
        f"#{_shape(''.join(map(_kind, word)))}",
        f"${lower[-1:]}",
        f"2{latin[-2:]}",
        f"3{latin[-3:]}",
        f"4{latin[-4:]}",
        f"<{latin[:2]}",
        f"^{latin[:4]}",
    )


@cache
def _kind(c: str) -> str:
    return "A" if c.isupper() else "9" if c.isdigit() else "a" if c.isalpha() else c


@lru_cache(maxsize=4096)
def _shape(kinds: str) -> str:
    return re.sub(r"(.)\1+", r"\1\1", kinds)


def count_words(sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(clip(word) for sentence in sentences for word in sentence.spellings)


def count_features(words: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for feature in features(word):
            counts[feature] += count
    return counts


@dataclass(frozen=True)
class Vocabulary:
    characters: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)  # all but `root`, which the tree decides
    sources: list[str] = field(default_factory=list)  # the supplements
    inventory: Inventory = field(default_factory=Inventory)

    def extended(
        self,
        architecture: Architecture,
        target: Sequence[Sentence],
        supplements: Sequence[Sentence],
        subtypes: bool,
        columns: Collection[str] = (),
    ) -> "Vocabulary":
        """This vocabulary, and after it what the sentences add. Only the target has subtypes."""
        sentences = [*target, *supplements]
        own, words = count_words(target), count_words(sentences)
        if architecture.delexicalized:
            own = words = Counter()
        # The target's features count double: they come first, and one sighting is enough.
        counts = count_features(words + own) if architecture.feature_size else Counter()
        common = {feature for feature, count in counts.most_common(MOST_FEATURES) if count > 1}
        relations = {r if subtypes else universal(r) for s in target for r in s.deprels}
        relations |= {universal(r) for s in supplements for r in s.deprels}
        relations = {r for r in relations if universal(r).lower() not in (ROOT, BLANK)}
        characters = {c for word in words for c in letters(word, architecture.romanise)}
        # Zero-shot, there is no target for a supplement to differ from.
        sources = {s.source for s in supplements if architecture.feature_size and target}
        return Vocabulary(
            _joined(self.characters, characters),
            _joined(self.features, common),
            _labels(self.tags, {tag for s in sentences for tag in s.upos} - {BLANK}, BLANK),
            _labels(self.relations, relations, UNSPECIFIED),
            _joined(self.sources, sources),
            self.inventory.extended(
                () if architecture.delexicalized else columns, target, supplements
            ),
        )


def _labels(old: list[str], new: set[str], placeholder: str) -> list[str]:
    """A network needs one label to give, even if it has seen none."""
    return _joined([] if old == [placeholder] else old, new) or [placeholder]


def _joined(old: list[str], new: set[str]) -> list[str]:
    return old + sorted(new.difference(old))
