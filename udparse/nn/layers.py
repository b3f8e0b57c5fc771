"""Layers that know nothing of parsing."""

import numpy as np
import torch
from torch import Tensor, nn

from udparse.pipeline.batch import FIRST_CHARACTER, PADDING, Batch
from udparse.transitions.system import Ints


def tensor(array: np.ndarray, like: Tensor) -> Tensor:
    """The array on the device of `like`."""
    return torch.as_tensor(array).to(like.device, non_blocking=True)


def rows(table: Tensor, index: Ints) -> Tensor:
    """`table[index]`, whose gradient is summed in a fixed order, and faster."""
    flat = tensor(index.ravel(), table)
    return table.index_select(0, flat).view(*index.shape, *table.shape[1:])


def put(table: Tensor, index: Ints, values: Tensor) -> None:
    """`table[index] = values`"""
    table.index_put_((tensor(index, table),), values)


def best(scores: Tensor) -> Ints:
    return scores.float().cpu().numpy().argmax(1)


def with_blank_row(*tables: Tensor) -> Tensor:
    """The tables, one under another, below a row of zeros that stands for "none"."""
    return torch.cat([tables[0].new_zeros(1, tables[0].shape[1]), *tables])


class Dropout(nn.Module):
    """The schedule sets `rate`. A `variational` mask serves a whole training step."""

    rate = 0.0
    variational = False

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        shape = x.shape[-1:] if self.variational else x.shape
        # Random numbers are slow on a CPU, so each one is cut into eight bytes.
        bits = torch.empty(shape.numel() // 8 + 1, dtype=torch.int64, device=x.device)
        chance = bits.random_(-(2**63), None).view(torch.uint8)[: shape.numel()].view(shape)
        cut = round(256 * self.rate)
        return x * (chance.to(x.dtype).ge_(cut).mul_(256 / (256 - cut)))


class WordDropout(nn.Module):
    """Blanks whole words, so that their neighbours must speak for them."""

    rate = 0.0

    def forward(self, words: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return words
        return words * (torch.rand(len(words), 1, device=words.device) >= self.rate)


class CharacterCNN(nn.Module):
    """Figure 4.1a: convolutions over a word's characters, and the maximum over time."""

    def __init__(self, characters: int, size: int, kernels: list[int], filters: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(FIRST_CHARACTER + characters, size)
        self.convolutions = nn.ModuleList(nn.Linear(width * size, filters) for width in kernels)
        self.kernels = kernels

    def forward(self, characters: Ints, lengths: Ints) -> Tensor:
        """(all characters,), (words,) -> (words, kernels * filters). No word is padded."""
        word = np.repeat(np.arange(len(lengths)), lengths)
        gap = max(self.kernels)
        places = np.arange(len(characters)) + gap * (word + 1)
        spaced = np.full(places[-1] + gap, PADDING)
        spaced[places] = characters
        responses = []
        for width, convolution in zip(self.kernels, self.convolutions, strict=True):
            windows = spaced[places[:, None] + np.arange(width) - width // 2]
            responses.append(convolution(rows(self.embedding.weight, windows).flatten(1)))
        found = torch.cat(responses, 1)
        owner = tensor(word, found)[:, None].expand_as(found)
        # The maximum starts from zero, which is the ReLU.
        return found.new_zeros(len(lengths), found.shape[1]).scatter_reduce(0, owner, found, "amax")


class BiLSTM(nn.Module):
    """Each direction reads its own copy with the padding last, so padding changes nothing.

    That is several times faster on a CPU than packed sequences are.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(inputs, size) for _ in range(2))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        """(words, inputs) -> (words, 2 * size)"""
        backwards = batch.lengths[batch.sentence] - 1 - batch.position
        outputs = []
        for lstm, time in zip(self.directions, (batch.position, backwards), strict=True):
            grid = np.zeros((batch.lengths.max(), len(batch.lengths)), np.int64)
            grid[time, batch.sentence] = np.arange(len(x))
            states, _ = lstm(rows(x, grid))
            outputs.append(rows(states.flatten(0, 1), time * len(batch.lengths) + batch.sentence))
        return torch.cat(outputs, 1)
