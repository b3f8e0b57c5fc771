"""Lightning's view of the data: each epoch's batches, drawn anew from the seed and the epoch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader

from udparse.corpus.sentence import Sentence
from udparse.pipeline.batch import FIRST_CHARACTER, UNKNOWN, Batch, Spellings
from udparse.pipeline.parser import Parser
from udparse.pipeline.vocabulary import count_features, count_words
from udparse.runs.recipe import Recipe
from udparse.training.schedule import Epoch, draw
from udparse.transitions.system import Ints

MONITORED_WORDS = 3_000  # of the dev set, scored after each epoch


class Lesson(NamedTuple):
    spellings: Spellings
    batch: Batch
    learning_rate: float


@dataclass
class Lessons:
    """One epoch's batches, made as they are needed."""

    module: "MixtureData"
    epoch: Epoch
    sentences: list[Sentence]
    sources: Ints
    batches: list[Ints]
    random: np.random.Generator

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Lesson]:
        parser = self.module.parser
        for number, places in enumerate(self.batches):
            sentences = [self.sentences[place] for place in places]
            spellings, rows = parser.batcher.spell(sentences)
            batch = parser.batcher.batch(sentences, rows, gold=True)
            batch.sources = self.sources[places][batch.sentence]
            rate = self.epoch.learning_rate((number + 0.5) / len(self))
            yield Lesson(self.module.blurred(spellings, self.random), batch, rate)


class MixtureData(pl.LightningDataModule):
    def __init__(
        self,
        parser: Parser,
        recipe: Recipe,
        epochs: list[Epoch],
        dev: Sequence[Sentence],
        seed: int,
    ) -> None:
        super().__init__()
        self.parser, self.recipe, self.epochs, self.seed = parser, recipe, epochs, seed
        self.dev = dev[:: 1 + sum(map(len, dev)) // MONITORED_WORDS]
        corpora = {corpus for epoch in epochs for corpus in epoch.mixture.corpora}
        inventory, target = parser.vocabulary.inventory, epochs[0].mixture.target
        self.taught = {c: inventory.taught_by(c.sentences, own=c is target) for c in corpora}
        counts = count_features(count_words(s for corpus in corpora for s in corpus.sentences))
        seen = np.array([1] + [counts[feature] or 1 for feature in parser.vocabulary.features])
        self.forgetting = recipe.feature_dropout / (recipe.feature_dropout + seen)

    def train_dataloader(self) -> Lessons:
        assert self.trainer
        epoch = self.epochs[min(self.trainer.current_epoch, len(self.epochs) - 1)]
        # A checkpoint holds no random state, so each epoch starts from a seed of its own.
        random = np.random.default_rng([self.seed, self.trainer.current_epoch])
        corpora, weights = zip(*epoch.mixture.weighted(self.recipe.target_share), strict=True)
        sizes = [len(corpus.sentences) for corpus in corpora]
        sentences = [sentence for corpus in corpora for sentence in self.taught[corpus]]
        sources = [0] + [self.parser.batcher.sources.get(c.name, 0) for c in corpora[1:]]
        lengths = np.array(list(map(len, sentences)))
        batches = draw(epoch, lengths, np.repeat(weights, sizes), random)
        # Processes share each batch, so that the schedule is the same for any number of them.
        rank, ranks = self.trainer.global_rank, self.trainer.world_size
        batches = [batch[rank % len(batch) :: ranks] for batch in batches]
        return Lessons(self, epoch, sentences, np.repeat(sources, sizes), batches, random)

    def val_dataloader(self) -> Iterable[Sequence[Sentence]]:
        return DataLoader([self.dev], batch_size=None, collate_fn=list)  # type: ignore[arg-type]

    def transfer_batch_to_device(self, batch: object, device: torch.device, index: int) -> object:
        return batch  # the network moves its indices as it uses them

    def blurred(self, spellings: Spellings, random: np.random.Generator) -> Spellings:
        """Rare features, and some characters, are made unknown, as they will be in new text."""
        characters, lengths, features = spellings
        lost = random.random(len(characters)) < self.recipe.character_dropout
        forgotten = random.random(features.shape) < self.forgetting[features]
        return Spellings(
            np.where(lost & (characters >= FIRST_CHARACTER), UNKNOWN, characters),
            lengths,
            np.where(forgotten, 0, features),
        )
