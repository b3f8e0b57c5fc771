"""From characters to words in context. Every decoder shares it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from udparse.nn.layers import (
    BiLSTM,
    CharacterCNN,
    Dropout,
    WordDropout,
    rows,
    tensor,
    with_blank_row,
)
from udparse.nn.pretrained import PretrainedEncoder
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import Batch, Spellings
from udparse.pipeline.vocabulary import Vocabulary


class Encoded(NamedTuple):
    """One row a word."""

    words: Tensor
    context: Tensor
    tag_scores: Tensor | None  # unless the tags are given, or predicted on shift


class WordEncoder(nn.Module):
    """Figure 4.1a, with embeddings of the word's features beside the CNN."""

    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.cnn = CharacterCNN(
            len(vocabulary.characters), sizes.character_size, sizes.kernels, sizes.filters
        )
        self.features = nn.Embedding(1 + len(vocabulary.features), sizes.feature_size)
        found = len(sizes.kernels) * sizes.filters + sizes.feature_size
        self.hidden = nn.Linear(found, sizes.word_size)
        self.activation = nn.ReLU() if sizes.rectified else nn.Identity()

    def forward(self, spellings: Spellings) -> Tensor:
        """-> (distinct words, word_size)"""
        found = self.cnn(spellings.characters, spellings.lengths)
        features = rows(self.features.weight, spellings.features).sum(1)
        return self.activation(self.hidden(torch.cat([found, features], 1)))


class Encoder(nn.Module):
    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        tags, wide = len(vocabulary.tags), 2 * sizes.context_size
        inputs = [sizes.word_size] + [wide] * (sizes.context_layers - 1)
        self.spelling = None if sizes.delexicalized else WordEncoder(sizes, vocabulary)
        self.given_tags = nn.Embedding(1 + tags, sizes.word_size) if sizes.delexicalized else None
        self.sources = nn.Parameter(torch.zeros(len(vocabulary.sources), sizes.word_size))
        self.pretrained = (
            nn.Linear(sizes.pretrained_size, sizes.word_size) if sizes.pretrained else None
        )
        self.transformer = PretrainedEncoder(sizes.pretrained) if sizes.pretrained else None
        self.layers = nn.ModuleList(BiLSTM(size, sizes.context_size) for size in inputs)
        tagging = not sizes.delexicalized and not sizes.tags_on_shift
        self.tagger = nn.Linear(wide + sizes.word_size, tags) if tagging else None
        self.tags = nn.Embedding(tags, wide) if tagging else None
        self.dropout = Dropout()
        self.word_dropout = WordDropout()

    def spell(self, spellings: Spellings) -> Tensor:
        return self.spelling(spellings) if self.spelling else torch.empty(0)

    def forward(self, distinct: Tensor, batch: Batch) -> Encoded:
        if self.given_tags:
            words = rows(self.given_tags.weight, batch.tags + 1)
        else:
            words = rows(distinct, batch.words)
        if self.pretrained and self.transformer:
            words = words + self.pretrained(
                self.dropout(self.transformer.features(batch.sentences, words.device))
            )
        words = self.word_dropout(words)
        if batch.sources.any():  # the target is source 0, and adds nothing
            words = words + rows(with_blank_row(self.sources), batch.sources)
        context = words = self.dropout(words)
        tag_scores = None
        for number, layer in enumerate(self.layers):
            context = self.dropout(layer(context, batch))
            if self.tagger and self.tags and number == 0:
                tag_scores = self.tagger(torch.cat([context, words], 1))
                context = context + self._tag_chances(tag_scores, batch) @ self.tags.weight
        return Encoded(words, context, tag_scores)

    def _tag_chances(self, scores: Tensor, batch: Batch) -> Tensor:
        """Later layers learn from the tags as predicted, and use any that the user gives."""
        chances = scores.softmax(1)
        if self.training:
            return chances
        given = tensor(batch.tags, scores)[:, None]
        return torch.where(given < 0, chances, given == torch.arange(scores.shape[1]).to(given))
