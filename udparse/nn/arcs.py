"""Scores for every possible arc and its label, after Dozat and Manning (2017), with distance."""

import numpy as np
import torch
from torch import Tensor, nn

from udparse.nn.layers import Dropout, rows, tensor
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import Batch
from udparse.pipeline.tables import IMPOSSIBLE
from udparse.pipeline.vocabulary import Vocabulary
from udparse.transitions.system import Ints

DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25])  # where each band begins
BANDS = 2 * len(DISTANCES) + 1


def bands(words: Ints, heads: Ints) -> Ints:
    """The band of each signed distance. The middle one, for no distance, serves the root."""
    offset = np.where(heads == 0, 0, heads - words)
    return len(DISTANCES) + np.sign(offset) * np.searchsorted(DISTANCES, abs(offset), "right")


class ArcScorer(nn.Module):
    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.size = size = sizes.arc_size
        self.roles = nn.Linear(2 * sizes.context_size, 4 * size)
        self.root = nn.Parameter(torch.zeros(1, size))
        self.query = nn.Linear(size, size + BANDS)
        self.distances = nn.Embedding(BANDS, size)
        self.relations = nn.Linear(2 * size, len(vocabulary.relations))
        self.dropout = Dropout()

    def forward(self, context: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Log probabilities of heads, (words, 1 + longest), and the roles that `label` needs."""
        arc_roles, label_roles = self.roles(context).chunk(2, 1)
        return self.heads(arc_roles, batch), label_roles

    def heads(self, roles: Tensor, batch: Batch) -> Tensor:
        dependent, head = self.dropout(nn.functional.leaky_relu(roles, 0.1)).chunk(2, 1)
        query, by_distance = self.query(dependent).split([self.size, BANDS], 1)

        longest = batch.lengths.max()
        ids = np.arange(longest + 1)
        grid = np.zeros((len(batch.lengths), longest + 1), np.int64)
        grid[batch.sentence, batch.position + 1] = 1 + np.arange(len(roles))
        keys = rows(torch.cat([self.root, head]), grid)  # (sentences, 1 + longest, size)
        queries = rows(query, np.maximum(grid[:, 1:] - 1, 0))
        scores = rows((queries @ keys.mT).flatten(0, 1), batch.sentence * longest + batch.position)
        band = rows(tensor(bands(ids[1:, None], ids), scores), batch.position)
        scores = scores * self.size**-0.5 + by_distance.gather(1, band)
        absent = (ids > batch.lengths[batch.sentence, None]) | (ids == batch.position[:, None] + 1)
        return scores.masked_fill(tensor(absent, scores), IMPOSSIBLE).log_softmax(1)

    def label(self, roles: Tensor, batch: Batch, heads: Ints, words: Ints | None = None) -> Tensor:
        """Scores of the relation of each word, or each of `words`, to the given head."""
        dependent, head = roles.chunk(2, 1)
        first, ids = batch.first, batch.position + 1
        if words is not None:
            dependent, first, ids = rows(dependent, words), first[words], ids[words]
        head = rows(head, first + np.maximum(heads - 1, 0))
        head = head + rows(self.distances.weight, bands(ids, heads))
        pair = torch.cat([(dependent + head).relu(), dependent * head.sigmoid()], 1)
        return self.relations(self.dropout(pair))
