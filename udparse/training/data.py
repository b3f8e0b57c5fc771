"""Lightning's view of the data. A step's batch depends only on the seed and the step's number."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader, Dataset

from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import Sentence
from udparse.evidence.language import Inputs
from udparse.pipeline.batch import FIRST_CHARACTER, UNKNOWN, Batch, Batcher, Spellings
from udparse.pipeline.vocabulary import count_features, count_words
from udparse.runs.recipe import Recipe
from udparse.training.batches import Batches, Part
from udparse.transitions.derivation import Derivation, derive

MONITORED_WORDS = 3_000  # of the dev set, scored after each epoch


class Example(NamedTuple):
    spellings: Spellings
    batch: Batch
    derivation: Derivation | None


class Examples(Dataset[Example]):
    rank, ranks = 0, 1

    def __init__(
        self, batches: Batches, batcher: Batcher, recipe: Recipe, mixture: Mixture, seed: int
    ) -> None:
        self.batches, self.batcher, self.recipe, self.seed = batches, batcher, recipe, seed
        features = batcher.vocabulary.features
        keys, counts = count_features(count_words(s for corpus in mixture.corpora for s in corpus))
        seen = np.ones(1 + len(features))
        seen[features.rows(keys)] = counts
        self.forgetting = recipe.feature_dropout / (recipe.feature_dropout + seen)

    def __getitem__(self, step: int) -> Example:
        random = np.random.default_rng([self.seed, step, self.rank])
        parts = self.batches.parts(step, self.rank, self.ranks, random)
        sentences = [sentence for part in parts for sentence in part.sentences]
        spellings, rows = self.batcher.spell(sentences)
        batch = self.batcher.batch(sentences, rows, gold=True, inputs=_inputs(parts))
        derivation = None
        if self.batcher.architecture.stack:
            derivation = derive(sentences, random if self.recipe.exploratory_oracle else None)
        return Example(self._with_noise(spellings, random), batch, derivation)

    def _with_noise(self, spellings: Spellings, random: np.random.Generator) -> Spellings:
        """Rare features, and some characters, are made unknown, as they will be in new text."""
        characters, lengths, features = spellings
        lost = random.random(len(characters)) < self.recipe.character_dropout
        characters = np.where(lost & (characters >= FIRST_CHARACTER), UNKNOWN, characters)
        forgotten = random.random(features.shape) < self.forgetting[features]
        return Spellings(characters, lengths, np.where(forgotten, 0, features))


def _inputs(parts: Sequence[Part]) -> Inputs:
    """Those of all the parts, with zeros where a part has no such evidence."""
    words = sum(len(sentence) for part in parts for sentence in part.sentences)
    joined: Inputs = {}
    start = 0
    for sentences, language, counted in parts:
        for name, array in language.inputs(sentences, counted).items():
            if name not in joined:
                joined[name] = np.zeros((words, array.shape[1]), array.dtype)
            joined[name][start : start + len(array)] = array
        start += sum(map(len, sentences))
    return joined


@dataclass
class Steps:
    """An epoch's steps. Of one that is resumed, only the rest are taken."""

    epoch: range
    done: int

    def __len__(self) -> int:
        return len(self.epoch)

    def __iter__(self) -> Iterator[int]:
        return iter(range(max(self.epoch.start, self.done), self.epoch.stop))


class TrainingData(pl.LightningDataModule):
    def __init__(self, examples: Examples, dev: Sequence[Sentence], workers: int) -> None:
        super().__init__()
        self.examples, self.workers = examples, workers
        self.dev = dev[:: 1 + sum(map(len, dev)) // MONITORED_WORDS]

    def train_dataloader(self) -> Iterable[Example]:
        assert self.trainer
        trainer, ends = self.trainer, self.examples.batches.ends
        self.examples.rank, self.examples.ranks = trainer.global_rank, trainer.world_size
        epoch = min(trainer.current_epoch, len(ends) - 1)
        steps = Steps(range([0, *ends][epoch], ends[epoch]), trainer.global_step)
        return DataLoader(
            self.examples,
            batch_size=None,
            sampler=steps,
            num_workers=self.workers,
            collate_fn=_in_shared_memory if self.workers else Example._make,  # type: ignore[arg-type]
        )

    def val_dataloader(self) -> Iterable[Sequence[Sentence]]:
        return DataLoader([self.dev], batch_size=None, collate_fn=list)  # type: ignore[arg-type]

    def transfer_batch_to_device(self, batch: object, device: torch.device, index: int) -> object:
        return batch  # the network moves its indices as it uses them


def _in_shared_memory(example: Example) -> Example:
    """A worker hands a tensor over without copying it, but an array goes through a pipe."""
    inputs: dict = example.batch.inputs
    inputs |= {name: torch.from_numpy(array) for name, array in inputs.items()}
    return example
