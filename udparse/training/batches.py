"""Which sentences each step trains on: those of a mixture, or a base model's episodes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from random import Random
from typing import NamedTuple, Protocol

import numpy as np

from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import Sentence
from udparse.evidence.language import Language, usual_glosses
from udparse.evidence.lexicon import sample_to_count
from udparse.pipeline.vocabulary import Vocabulary
from udparse.runs.recipe import Recipe
from udparse.training import self_training
from udparse.training.episodes.sampler import Sampler
from udparse.training.schedule import Epoch, draw

FEWEST_COUNTED_WORDS = 300  # of a supplement


class Part(NamedTuple):
    """Sentences of a batch, and what the network is told of their language."""

    sentences: list[Sentence]
    language: Language
    counted: bool = False  # they are among the sentences of the language's lexicon


class Batches(Protocol):
    ends: list[int]  # the number of steps by the end of each epoch

    def parts(self, step: int, rank: int, ranks: int, random: np.random.Generator) -> list[Part]:
        """One process's share of a step, so that the schedule suits any number of them."""


class MixtureBatches:
    def __init__(
        self,
        mixture: Mixture,
        vocabulary: Vocabulary,
        recipe: Recipe,
        epochs: list[Epoch],
        seed: int,
    ) -> None:
        self.gloss_dropout = recipe.gloss_dropout
        self.kinds: list[tuple[Language, bool]] = []
        self.sentences: list[tuple[int, Sentence]] = []  # each with its kind
        places = {c: self._add(c, mixture.target, vocabulary) for c in mixture.corpora}
        self.batches: list[np.ndarray] = []
        self.ends = []
        lengths = np.array([len(sentence) for _, sentence in self.sentences])
        for number, epoch in enumerate(epochs):
            weighted = [(c, w) for c, w in epoch.mixture.weighted(recipe.target_share) if c.words]
            own = np.concatenate([places[corpus] for corpus, _ in weighted])
            weights = np.concatenate([np.full(len(places[c]), w) for c, w in weighted])
            random = np.random.default_rng([seed, number])
            self.batches += (own[batch] for batch in draw(epoch, lengths[own], weights, random))
            self.ends.append(len(self.batches))

    def parts(self, step: int, rank: int, ranks: int, random: np.random.Generator) -> list[Part]:
        batch = self.batches[step]
        chosen = [self.sentences[place] for place in batch[rank % len(batch) :: ranks]]
        parts = []
        for kind, group in groupby(sorted(chosen, key=_kind), _kind):
            language, counted = self.kinds[kind]
            sentences = [sentence for _, sentence in group]
            if language.gloss_words:
                hidden = random.random(len(sentences)) < self.gloss_dropout
                sentences = list(map(_unglossed, sentences, hidden))
            parts.append(Part(sentences, language, counted))
        return parts

    def _add(self, corpus: Corpus, target: Corpus, vocabulary: Vocabulary) -> np.ndarray:
        """Returns the places of its sentences."""
        language, counted = vocabulary.language, set()
        is_foreign = corpus is not target and corpus.name != self_training.NAME
        if is_foreign:
            language = Language(language.gloss_words, lexicon=language.lexicon)
        if language.lexicon and corpus is target:
            counted = set(map(id, sample_to_count(corpus.sentences)))
        elif language.lexicon and is_foreign:  # it is known about as well as the target is
            sample = sample_to_count(corpus.sentences, max(target.words, FEWEST_COUNTED_WORDS))
            language, counted = language.counting(sample), set(map(id, sample))
        if language.glossary:  # a word that is glossed once is unglossed without its own gloss
            once = usual_glosses(corpus).keys() - usual_glosses(corpus, least=2).keys()
            glossary = {
                word: gloss for word, gloss in language.glossary.items() if word not in once
            }
            language = replace(language, glossary=glossary)
        kind, start = len(self.kinds), len(self.sentences)
        self.kinds += [(language, False), (language, True)]
        taught = vocabulary.inventory.taught_by(corpus.sentences, own=corpus is target)
        for sentence, prepared in zip(corpus.sentences, taught, strict=True):
            self.sentences.append((kind + (id(sentence) in counted), prepared))
        return np.arange(start, len(self.sentences))


class EpisodeBatches:
    def __init__(self, sampler: Sampler, epochs: Sequence[Epoch]) -> None:
        self.sampler = sampler
        steps = [max(1, round(epoch.words / epoch.batch_size)) for epoch in epochs]
        self.ends = list(accumulate(steps))
        self.words = np.repeat([epoch.batch_size for epoch in epochs], steps)

    def parts(self, step: int, rank: int, ranks: int, random: np.random.Generator) -> list[Part]:
        episodes = self.sampler.batch(int(self.words[step]) // ranks, Random(random.bytes(8)))
        return [Part(*episode) for episode in episodes]


def _kind(entry: tuple[int, Sentence]) -> int:
    return entry[0]


def _unglossed(sentence: Sentence, hidden: bool) -> Sentence:
    return replace(sentence, misc=("_",) * len(sentence)) if hidden else sentence
