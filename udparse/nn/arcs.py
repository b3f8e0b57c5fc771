"""Scores for every possible arc and its label, after Dozat and Manning (2017), with distance."""

import torch
from torch import Tensor, nn

from udparse.nn.layers import Dropout, Index, rows, tensor
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import BANDS, Batch
from udparse.pipeline.tables import IMPOSSIBLE
from udparse.pipeline.vocabulary import Vocabulary
from udparse.transitions.system import Ints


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
        keys = rows(
            torch.cat([self.root, head]), batch.candidates
        )  # (sentences, 1 + longest, size)
        queries = rows(query, batch.grids[0].T)
        scores = rows((queries @ keys.mT).flatten(0, 1), batch.cells[2])
        band = rows(tensor(batch.bands, scores), batch.position)
        scores = scores * self.size**-0.5 + by_distance.gather(1, band)
        return scores.masked_fill(tensor(batch.absent, scores), IMPOSSIBLE).log_softmax(1)

    def label(self, roles: Tensor, batch: Batch, heads: Ints) -> Tensor:
        """Scores of the relation of each word to the given head."""
        return self.relate(roles, *batch.arcs(heads))

    def relate(self, roles: Tensor, head_rows: Index, bands: Index) -> Tensor:
        dependent, head = roles.chunk(2, 1)
        head = rows(head, head_rows) + rows(self.distances.weight, bands)
        pair = torch.cat([(dependent + head).relu(), dependent * head.sigmoid()], 1)
        return self.relations(self.dropout(pair))
