"""The encoder and its decoders as one module: a loss to train, and a prediction."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from udparse.corpus.sentence import NO_HEAD
from udparse.corpus.trees import single_rooted
from udparse.model.architecture import Architecture
from udparse.model.arcs import ArcScorer
from udparse.model.batch import UNLABELLED, Batch, Spellings
from udparse.model.confidence import Floats, evidence
from udparse.model.encoder import Encoded, Encoder
from udparse.model.layers import Dropout, rows
from udparse.model.spanning import spanning_trees
from udparse.model.stack import StackLSTM, best
from udparse.model.vocabulary import Vocabulary
from udparse.transitions.batched import trace
from udparse.transitions.oracle import exploratory_oracle, static_oracle
from udparse.transitions.system import LEFT, RIGHT, SHIFT, Ints

FORBIDDEN = -1e5


class Prediction(NamedTuple):
    """One entry a word."""

    tags: Ints
    heads: Ints
    relations: Ints
    evidence: Floats  # no columns without an arc scorer


class Network(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = Encoder(architecture, vocabulary)
        self.stack = StackLSTM(architecture, vocabulary) if architecture.stack else None
        self.arcs = ArcScorer(architecture, vocabulary) if architecture.has_arc_scorer else None

    def initialise(self) -> None:
        """Xavier for products. Embeddings of unit variance let a tiny treebank's few steps count."""
        x = self.architecture.x
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.LSTM):
                for weights in module.parameters():
                    (nn.init.zeros_ if weights.dim() == 1 else nn.init.xavier_uniform_)(weights)
        for name, module in self.named_modules():
            if x.get("kaiming") and name.endswith(("hidden", "both_sides", "state.stack", "state.words", "cell.project")) or (x.get("kaiming") and "convolutions." in name):
                nn.init.kaiming_uniform_(module.weight, nonlinearity="relu")
                module.weight.data *= x["kaiming"]
            if x.get("zero") and name.endswith(("stack.moves", "stack.relations", "tagger", "arcs.relations")):
                nn.init.zeros_(module.weight)
        # These are sums, or are added to one, and should start with little to say.
        for name, weights in self.named_parameters():
            if name.endswith(("features.weight", "encoder.tags.weight", "distances.weight")):
                nn.init.normal_(weights, std=x.get("fstd", 0.05) if "feat" in name else 0.1)
            if name.endswith("cnn.embedding.weight") and x.get("cstd"):
                nn.init.normal_(weights, std=x["cstd"])

    def set_dropout(self, rate: float, variational: bool) -> None:
        for module in self.modules():
            if isinstance(module, Dropout):
                module.rate, module.variational = rate, variational

    def forward(self, spellings: Spellings, batch: Batch, explore: bool) -> Tensor:
        """The summed loss on whatever annotation the batch has."""
        encoded = self.encoder(self.encoder.spell(spellings), batch)
        labelled = np.where(batch.heads > 0, batch.relations, UNLABELLED)
        choices = []
        if encoded.tag_scores is not None:
            choices.append((encoded.tag_scores, batch.tags))
        if self.arcs:
            head_scores, roles = self.arcs(encoded.context, batch)
            choices.append((head_scores, batch.heads))
            choices.append((self.arcs.label(roles, batch, batch.heads), labelled))
        if self.stack:
            choices += self._stack_choices(self.stack, encoded, batch, labelled, explore)
        losses = [
            nn.functional.cross_entropy(
                scores, batch.tensor(gold), ignore_index=UNLABELLED, reduction="sum"
            )
            for scores, gold in choices
        ]
        return torch.stack(losses).sum()

    def _stack_choices(
        self, stack: StackLSTM, encoded: Encoded, batch: Batch, labelled: Ints, explore: bool
    ) -> list[tuple[Tensor, Ints]]:
        """Only a whole tree has an oracle: the other sentences are left to the arc scorer."""
        whole = np.array([NO_HEAD not in heads for heads in batch.split(batch.heads)])
        if not whole.any():
            return []
        (kept,) = np.nonzero(whole[batch.sentence])
        tags, gold_tags, relations = _tags(encoded, batch)[kept], batch.tags[kept], labelled[kept]
        if not whole.all():
            encoded = Encoded(rows(encoded.words, kept), rows(encoded.context, kept), None)
        trees = [
            np.array(single_rooted(h.tolist())) for h in batch.split(batch.heads) if h.min() >= 0
        ]
        if explore:
            chances = torch.rand(len(trees)).tolist()
            followed, learned = zip(*map(exploratory_oracle, trees, chances), strict=True)
        else:
            followed = learned = tuple(map(static_oracle, trees))
        graph = trace(followed, batch.lengths[whole])
        states = stack(encoded, graph, tags, relations)
        (arcs,) = np.nonzero((graph.moves == LEFT) | (graph.moves == RIGHT))
        choices = [
            (stack.moves(states), np.concatenate(learned)),
            (stack.relations(rows(states, arcs)), relations[graph.word[arcs] - 1]),
        ]
        if stack.tagger:
            (shifts,) = np.nonzero(graph.moves == SHIFT)
            _, first = np.unique(graph.word[shifts], return_index=True)
            choices.append((stack.tagger(rows(states, shifts[first])), gold_tags))
        return choices

    def predict(self, distinct: Tensor, batch: Batch) -> Prediction:
        """The best tree that has the batch's heads and tags, where it has any."""
        encoded = self.encoder(distinct, batch)
        tags = _tags(encoded, batch)
        heads, relations = np.full_like(tags, NO_HEAD), np.full_like(tags, UNLABELLED)
        if self.stack:
            states, moves, words, governors = zip(
                *self.stack.steps(encoded, batch, tags, relations), strict=True
            )
            # A word's last move attaches it.
            last = np.empty_like(tags)
            last[np.concatenate(words) - 1] = np.arange(sum(map(len, moves)))
            heads = np.maximum(np.concatenate(governors)[last] - batch.first, 0)
        if not self.arcs:
            return Prediction(tags, heads, relations, np.empty((len(tags), 0)))

        head_scores, roles = self.arcs(encoded.context, batch)
        chances, each = head_scores.cpu().numpy(), np.arange(len(tags))
        scores = chances.copy()
        if self.stack:
            scores[each, heads] += self.architecture.vote
        (given,) = np.nonzero(batch.heads != NO_HEAD)
        scores[given], scores[given, batch.heads[given]] = FORBIDDEN, 0
        scores[batch.dependents, 0] = FORBIDDEN
        tree = spanning_trees(scores, batch.lengths)

        agreed = tree == heads
        relation_scores = self.arcs.label(roles, batch, tree)
        if self.stack:
            second_opinion = self.stack.relations(rows(torch.cat(states), last))
            relation_scores = relation_scores.lerp(
                second_opinion, batch.tensor(agreed)[:, None] / 2
            )
        sure = np.ones(len(tags), np.float32)
        found = evidence(
            np.exp(chances[each, tree]),
            np.where(tree > 0, _best_chance(relation_scores), sure),
            sure if encoded.tag_scores is None else _best_chance(encoded.tag_scores),
            agreed,
        )
        return Prediction(tags, tree, best(relation_scores), found)


def _tags(encoded: Encoded, batch: Batch) -> Ints:
    """The tags that the stack composes: the encoder's if it has a tagger, else the batch's."""
    if encoded.tag_scores is None:
        return batch.tags.copy()
    predicted = best(encoded.tag_scores.detach())
    learning = encoded.tag_scores.requires_grad
    return predicted if learning else np.where(batch.tags == UNLABELLED, predicted, batch.tags)


def _best_chance(scores: Tensor) -> Floats:
    return scores.softmax(1).amax(1).cpu().numpy()
