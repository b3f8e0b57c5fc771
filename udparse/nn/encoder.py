"""From the evidence for each word to words in context. Every decoder shares it."""

from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor, nn

from udparse.nn.embedders import embedders
from udparse.nn.layers import (
    BiLSTM,
    Dropout,
    WordDropout,
    tensor,
)
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import Batch, Spellings
from udparse.pipeline.vocabulary import Vocabulary


class Encoded(NamedTuple):
    """One row a word."""

    words: Tensor
    context: Tensor
    tag_scores: Tensor | None  # unless the tags are given, or predicted on shift


class Encoder(nn.Module):
    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        tags, wide = len(vocabulary.tags), 2 * sizes.context_size
        inputs = [sizes.word_size] + [wide] * (sizes.context_layers - 1)
        self.embedders = embedders(sizes, vocabulary)
        self.layers = nn.ModuleList(BiLSTM(size, sizes.context_size) for size in inputs)
        self.residual = sizes.residual
        tagging = not sizes.delexicalized and not sizes.tags_on_shift
        self.tagger = nn.Linear(wide + sizes.word_size, tags) if tagging else None
        self.tags = nn.Embedding(tags, wide) if tagging else None
        self.dropout = Dropout()
        self.word_dropout = WordDropout()

    def spell(self, spellings: Spellings) -> Tensor:
        spelling = getattr(self.embedders, "spelling", None)
        return spelling.spell(spellings) if spelling else torch.empty(0)

    def forward(self, distinct: Tensor, batch: Batch) -> Encoded:
        vectors = (embedder(batch, distinct) for embedder in self.embedders.values())
        words = reduce(torch.add, (each for each in vectors if each is not None))
        words = self.dropout(self.word_dropout(words))
        first, *later = self.layers
        context = self.dropout(first(words, batch))
        tag_scores = None
        if self.tagger and self.tags:
            tag_scores = self.tagger(torch.cat([context, words], 1))
            context = context + self._tag_chances(tag_scores, batch) @ self.tags.weight
        for layer in later:
            output = self.dropout(layer(context, batch))
            context = context + output if self.residual else output
        return Encoded(words, context, tag_scores)

    def _tag_chances(self, scores: Tensor, batch: Batch) -> Tensor:
        """Later layers learn from the tags as predicted, and use any that the user gives."""
        chances = scores.softmax(1)
        if self.training:
            return chances
        given = tensor(batch.tags, scores).unsqueeze(1)
        numbers = torch.arange(scores.shape[1], device=scores.device)
        return torch.where(given < 0, chances, (given == numbers).float())
