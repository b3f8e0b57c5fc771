"""Layers that know nothing of parsing."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import handle_torch_function, has_torch_function

from udparse.pipeline.batch import FIRST_CHARACTER, Batch
from udparse.transitions.system import Ints

Index = Ints | Tensor  # an array in training, and a tensor in prediction


def tensor(array: np.ndarray | Tensor, like: Tensor) -> Tensor:
    """The array on the device of `like`."""
    if isinstance(array, Tensor):
        return array
    return torch.as_tensor(array).to(like.device, non_blocking=True)


def rows(table: Tensor, index: Index) -> Tensor:
    """`table[index]`, whose gradient is summed in a fixed order, and faster."""
    if isinstance(index, Tensor):
        return nn.functional.embedding(index, table)
    flat = tensor(index.ravel(), table)
    return table.index_select(0, flat).view(*index.shape, *table.shape[1:])


def greatest(values: Tensor, owners: Tensor, like: Tensor) -> Tensor:
    """For each row of `like`, the maximum of zero and the rows of `values` that it owns."""
    if has_torch_function((values,)):  # so that an export sees one operation
        return handle_torch_function(greatest, (values,), values, owners, like)
    zeros = values.new_zeros(len(like), values.shape[1])
    return zeros.scatter_reduce(0, owners[:, None].expand_as(values), values, "amax")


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

    def forward(self, windows: Index, owners: Index, words: Tensor) -> Tensor:
        """From `Spellings.windows` to (words, kernels * filters). No word is padded."""
        responses = []
        for width, convolution in zip(self.kernels, self.convolutions, strict=True):
            start = max(self.kernels) // 2 - width // 2
            characters = rows(self.embedding.weight, windows[:, start : start + width])
            responses.append(convolution(characters.flatten(1)))
        # The maximum starts from zero, which is the ReLU.
        return greatest(torch.cat(responses, 1), tensor(owners, words), words)


class BiLSTM(nn.Module):
    """Each direction reads its own copy with the padding last, so padding changes nothing.

    That is several times faster on a CPU than packed sequences are.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(inputs, size) for _ in range(2))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        """(words, inputs) -> (words, 2 * size)"""
        outputs = []
        for direction, lstm in enumerate(self.directions):
            states, _ = lstm(rows(x, batch.grids[direction]))
            outputs.append(rows(states.flatten(0, 1), batch.cells[direction]))
        return torch.cat(outputs, 1)
