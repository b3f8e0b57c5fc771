"""The encoder and its decoders as one module, and the loss that trains them."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from udparse.nn.arcs import ArcScorer
from udparse.nn.encoder import Encoded, Encoder
from udparse.nn.layers import Dropout, best, rows, tensor
from udparse.nn.morphology import Morphology
from udparse.nn.stack import Prepared, StackLSTM
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import UNLABELLED, Batch, Spellings
from udparse.pipeline.vocabulary import Vocabulary
from udparse.transitions.derivation import Derivation
from udparse.transitions.system import LEFT, RIGHT, SHIFT, Ints

INITIAL_SCALES = {
    # Terms of a sum, which should not drown the others.
    "encoder.embedders.spelling.features.weight": 0.6,
    "encoder.embedders.glosses.features.weight": 0.3,
    "encoder.tags.weight": 0.1,
    "arcs.distances.weight": 0.1,
    # Their inputs are mostly zeros.
    "encoder.embedders.lexicon.project.weight": 3.0,
    "encoder.embedders.typology.project.weight": 2.0,
    "encoder.embedders.dictionary.project.weight": 2.0,
    # Two gates shrink what goes in, and the stack would start nearly silent.
    "stack.cell.project.weight": 3.0,
}


class Network(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = Encoder(architecture, vocabulary)
        self.stack = StackLSTM(architecture, vocabulary) if architecture.stack else None
        self.arcs = ArcScorer(architecture, vocabulary) if architecture.has_arc_scorer else None
        inventory = vocabulary.inventory
        self.morphology = Morphology(architecture, inventory) if inventory.columns else None
        self.dropouts = [module for module in self.modules() if isinstance(module, Dropout)]

    def initialise(self) -> None:
        """Xavier for products. Embeddings keep unit variance, so that a few steps count."""
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.LSTM):
                for weights in module.parameters():
                    (nn.init.zeros_ if weights.dim() == 1 else nn.init.xavier_uniform_)(weights)
        for name, weights in self.named_parameters():
            weights.data *= INITIAL_SCALES.get(name, 1)

    def set_dropout(self, rate: float, variational: bool, of_words: float) -> None:
        self.encoder.word_dropout.rate = of_words
        for dropout in self.dropouts:
            dropout.rate, dropout.variational = rate, variational

    def forward(self, spellings: Spellings, batch: Batch, derivation: Derivation | None) -> Tensor:
        """The summed loss on whatever annotation the batch has."""
        encoded = self.encoder(self.encoder.spell(spellings), batch)
        labelled = np.where(batch.heads >= 0, batch.relations, UNLABELLED)
        choices = []
        if encoded.tag_scores is not None:
            choices.append((encoded.tag_scores, batch.tags))
        if self.arcs:
            head_scores, roles = self.arcs(encoded.context, batch)
            choices.append((head_scores, batch.heads))
            choices.append((self.arcs.label(roles, batch, batch.heads), labelled))
        if self.stack and derivation:
            choices += self._stack_choices(self.stack, encoded, batch, labelled, derivation)
        if self.morphology:
            choices += self.morphology.choices(encoded, batch.sentences)
        loss = partial(nn.functional.cross_entropy, ignore_index=UNLABELLED, reduction="sum")
        return torch.stack([loss(scores, tensor(gold, scores)) for scores, gold in choices]).sum()

    def _stack_choices(
        self,
        stack: StackLSTM,
        encoded: Encoded,
        batch: Batch,
        labelled: Ints,
        derivation: Derivation,
    ) -> list[tuple[Tensor, Ints]]:
        kept, graph, learned = derivation
        # The stack composes the encoder's tags as predicted, and its own as they should be.
        tags = batch.tags if encoded.tag_scores is None else best(encoded.tag_scores.detach())
        tags, gold_tags, relations = tags[kept], batch.tags[kept], labelled[kept]
        if len(kept) < len(batch.words):
            encoded = Encoded(rows(encoded.words, kept), rows(encoded.context, kept), None)
        states = stack(Prepared.table([stack.prepare(encoded, tags)]), graph, relations)
        (arcs,) = np.nonzero((graph.moves == LEFT) | (graph.moves == RIGHT))
        choices = [
            (stack.moves(states), learned),
            (stack.relations(rows(states, arcs)), relations[graph.word[arcs] - 1]),
        ]
        if stack.tagger:
            (shifts,) = np.nonzero(graph.moves == SHIFT)
            _, first = np.unique(graph.word[shifts], return_index=True)
            choices.append((stack.tagger(rows(states, shifts[first])), gold_tags))
        return choices
