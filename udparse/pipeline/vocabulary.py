"""What a model knows by name or by hash: characters, features, labels, and its language."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from udparse.corpus.labels import BLANK, ROOT, universal
from udparse.corpus.sentence import Sentence
from udparse.evidence.keys import Index, Keys
from udparse.evidence.language import Language
from udparse.evidence.spelling import FEATURES, clip, letters, spelling_keys
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.scheme import Scheme

UNSPECIFIED = "dep"


def count_words(sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in sentence.spellings)


def count_features(words: Counter[str]) -> tuple[Keys, np.ndarray]:
    """The distinct features of the words, and how often each is used."""
    keys, places = np.unique(spelling_keys(words).ravel(), return_inverse=True)
    return keys, np.bincount(places, np.repeat(list(words.values()), len(FEATURES)), len(keys))


@dataclass(frozen=True)
class Vocabulary:
    characters: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)  # all but `root`, which the tree decides
    inventory: Inventory = field(default_factory=Inventory)
    scheme: Scheme = field(default_factory=Scheme)
    features: Index = field(default_factory=Index)
    gloss_features: Index = field(default_factory=Index)
    language: Language = field(default_factory=Language)
    # Only a base model has these: the word order of each of its languages.
    word_orders: dict[str, np.ndarray] = field(default_factory=dict)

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
        keys, counts = count_features(words + own if architecture.feature_size else Counter())
        commonest = np.argsort(-counts, kind="stable")[: architecture.most_features]
        common = keys[commonest[counts[commonest] > 1]]
        relations = {r if subtypes else universal(r) for s in target for r in s.deprels}
        relations |= {universal(r) for s in supplements for r in s.deprels}
        relations = {r for r in relations if universal(r).lower() not in (ROOT, BLANK)}
        scheme = Scheme.learned(self.scheme if self.tags else None, target, supplements)
        if not scheme.universal:
            relations = {*scheme.relations, *scheme.roots}
        tags = set(scheme.tags) or {tag for s in sentences for tag in s.upos} - {BLANK}
        characters = {c for word in words for c in letters(clip(word), architecture.romanise)}
        columns = () if architecture.delexicalized else columns
        return replace(
            self,
            characters=_joined(self.characters, characters),
            tags=_labels(self.tags, tags, BLANK),
            relations=_labels(self.relations, relations, UNSPECIFIED),
            inventory=self.inventory.extended(columns, target, supplements),
            scheme=scheme,
            features=self.features.extended(common),
        )


def _labels(old: list[str], new: set[str], placeholder: str) -> list[str]:
    """A network needs one label to give, even if it has seen none."""
    return _joined([] if old == [placeholder] else old, new) or [placeholder]


def _joined(old: list[str], new: set[str]) -> list[str]:
    return old + sorted(new.difference(old))
