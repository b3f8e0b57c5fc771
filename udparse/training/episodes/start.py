"""A new base model's vocabulary, and the episodes that will train it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import FEATURES
from udparse.corpus.sentence import Sentence
from udparse.evidence.keys import Index
from udparse.evidence.language import Language
from udparse.evidence.lexicon import word_order
from udparse.pipeline.features import split_features
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.vocabulary import Vocabulary
from udparse.runs.recipe import Recipe
from udparse.training.episodes.sampler import Sampler, Source

COMMON_FEATURE = 0.05  # the share of the treebanks that must give it to words of a tag
WORDS_A_SAMPLED_EPISODE = 2500  # of the treebanks, for the sample that gloss features come from
FEWEST_SIGHTINGS = 2  # episodes that must have a gloss feature


def prepare(recipe: Recipe, corpora: Sequence[Corpus], seed: int) -> tuple[Vocabulary, Sampler]:
    assert recipe.episodes
    inventory = _common_features(corpora)
    sources = [Source.of(c, inventory.taught_by(c.sentences, own=False)) for c in corpora]
    sampler = Sampler(recipe.episodes, sources)
    sentences = [sentence for source in sampler.sources for sentence in source.sentences]
    vocabulary = Vocabulary().extended(recipe.network, (), sentences, subtypes=False)
    vocabulary = replace(
        vocabulary,
        inventory=inventory,
        gloss_features=_gloss_features(sampler, Random(seed)),
        language=Language(sampler.gloss_languages.words),
        word_orders={name: word_order(own) for name, own in sampler.by_language.items()},
    )
    return vocabulary, sampler


def _common_features(corpora: Sequence[Corpus]) -> Inventory:
    treebanks: Counter[tuple[str, str]] = Counter()
    for corpus in corpora:
        cells = {pair for s in corpus.sentences for pair in zip(s.feats, s.upos, strict=True)}
        treebanks.update({(f, tag) for cell, tag in cells for f in split_features(cell)})
    examples = [
        replace(Sentence.of(["word"], [tag]), feats=(feature,))
        for (feature, tag), count in treebanks.items()
        if count >= COMMON_FEATURE * len(corpora) and feature.partition("=")[0] in FEATURES
    ]
    return Inventory().extended(["feats"], examples, ())


def _gloss_features(sampler: Sampler, random: Random) -> Index:
    """Those that recur in a sample of episodes."""
    episodes = 1 + sum(source.words for source in sampler.sources) // WORDS_A_SAMPLED_EPISODE
    seen = []
    for _ in range(episodes):
        for sentences, language in sampler.batch(sampler.options.words, random):
            seen.append(np.unique(language.gloss_keys(sentences)))
    keys, counts = np.unique(np.concatenate(seen), return_counts=True)
    return Index().extended(keys[counts >= FEWEST_SIGHTINGS])
