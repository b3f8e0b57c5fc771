"""All that a model knows of its language beside its weights, and the inputs that this gives."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from udparse.corpus.sentence import Sentence
from udparse.evidence import lexicon
from udparse.evidence.dictionary import Dictionary
from udparse.evidence.glosses import (
    FIRST_WORD,
    LAST_WORD,
    GlossWords,
    category_keys,
    gloss_keys,
    glosses_of,
)
from udparse.evidence.keys import Keys
from udparse.evidence.lexicon import Lexicon
from udparse.evidence.spelling import spelling_keys
from udparse.evidence.vectors import Vectors

Inputs = dict[str, np.ndarray]  # by the embedder's name, one row a word


@dataclass(frozen=True)
class Language:
    gloss_words: GlossWords | None = None  # without them, glosses are not read
    glossary: dict[str, str] = field(default_factory=dict)  # each word's usual gloss
    lexicon: Lexicon | None = None
    dictionary: Dictionary | None = None
    vectors: Vectors | None = None

    def counting(
        self, sentences: Sequence[Sentence], relatives: Sequence[np.ndarray] = ()
    ) -> "Language":
        """A copy with the lexicon of these sentences."""
        words = [word for sentence in sentences for word in sentence.spellings]
        keys = _lexicon_keys(words, self.gloss_keys(sentences))
        return replace(self, lexicon=Lexicon.count(sentences, keys, relatives))

    def inputs(self, sentences: Sequence[Sentence], counted: bool = False) -> Inputs:
        """`counted` says that the sentences are among those of the lexicon."""
        inputs: Inputs = {}
        if not (self.gloss_words or self.lexicon or self.dictionary or self.vectors):
            return inputs
        words = [word for sentence in sentences for word in sentence.spellings]
        glossed = self.gloss_keys(sentences)
        if self.gloss_words and glossed.any():
            inputs["gloss_features"] = glossed
            tags = self.gloss_words.tags(glossed[:, [FIRST_WORD, LAST_WORD]])
            inputs["gloss_tags"] = tags.reshape(len(words), -1)
        if self.lexicon:
            keys = _lexicon_keys(words, glossed)
            if counted:
                inputs["lexicon"] = self.lexicon.look_up_without(sentences, keys)
            else:
                inputs["lexicon"] = self.lexicon.look_up(keys)
            inputs["typology"] = np.tile(self.lexicon.typology, (len(words), 1))
        if self.dictionary:
            inputs["dictionary"] = self.dictionary.look_up(words)
        if self.vectors:
            inputs["vectors"] = self.vectors.look_up(spelling_keys(words))
        return inputs

    def gloss_keys(self, sentences: Sequence[Sentence]) -> Keys:
        """The features of each word's gloss, or else of its usual one, and then its category."""
        glosses: list[str] = []
        categories: list[str] = []
        for sentence in sentences:
            own = self._glosses(sentence) if self.gloss_words else ("",) * len(sentence)
            glosses += own
            categories += sentence.layer("category") if self.gloss_words else own
        return np.concatenate([gloss_keys(glosses), category_keys(categories)], 1)

    def _glosses(self, sentence: Sentence) -> Sequence[str]:
        glosses = glosses_of(sentence)
        if not self.glossary:
            return glosses
        pairs = zip(sentence.spellings, glosses, strict=True)
        return [gloss or self.glossary.get(word.lower(), "") for word, gloss in pairs]


def usual_glosses(sentences: Iterable[Sentence], least: int = 1) -> dict[str, str]:
    """The commonest gloss of each word that is glossed at `least` so often, in sorted order."""
    seen: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        pairs = zip(sentence.spellings, glosses_of(sentence), strict=True)
        seen.update((word.lower(), gloss) for word, gloss in pairs if gloss)
    uses: Counter[str] = Counter()
    usual = {}
    for word, gloss in sorted(seen, key=lambda pair: (pair[0], seen[pair], pair[1])):
        uses[word] += seen[word, gloss]
        usual[word] = gloss
    return {word: gloss for word, gloss in usual.items() if uses[word] >= least}


def _lexicon_keys(words: Sequence[str], glossed: Keys) -> Keys:
    spelt = spelling_keys(words)[:, lexicon.OF_SPELLING]
    return np.concatenate([spelt, glossed[:, [*lexicon.OF_GLOSS, -1]]], 1)
