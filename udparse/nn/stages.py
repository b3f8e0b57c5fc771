"""A network's prediction in stages, from tensors to tensors. `pipeline.scoring` calls them.

Each is also exported as a graph, so none may branch on a tensor's values or read its length.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from udparse.corpus.sentence import Sentence
from udparse.nn.network import Network
from udparse.transitions.system import LEFT, NONE, RIGHT

Tensors = dict[str, Tensor]


class Stages:
    def __init__(self, network: Network) -> None:
        self.network = network

    def spell(self, windows: Tensor, owners: Tensor, features: Tensor) -> Tensors:
        """A vector for each distinct word."""
        spelling: Any = self.network.encoder.embedders["spelling"]
        return {"distinct": spelling.embed(windows, owners, features)}

    def encode(self, sentences: Sequence[Sentence], **inputs: Tensor) -> Tensors:
        """All that can be computed of a batch's words before any choice is made."""
        network = self.network
        batch: Any = SimpleNamespace(sentences=sentences, inputs=inputs, **inputs)
        encoded = network.encoder(inputs.get("distinct"), batch)
        found: Tensors = {}
        tags = batch.tags
        if encoded.tag_scores is not None:
            tags = torch.where(tags < 0, encoded.tag_scores.argmax(1), tags)
            found |= {"tag_scores": encoded.tag_scores, "best_tags": tags}
        if network.arcs:
            found["head_scores"], found["roles"] = network.arcs(encoded.context, batch)
        if stack := network.stack:
            items, projected, untagged = stack.prepare(encoded, tags)
            found |= {"items": items, "projected": projected.unflatten(1, (stack.state.slots, -1))}
            if untagged is not None:
                found["untagged"] = untagged
        if network.morphology:
            found |= network.morphology.predict(encoded)
        return found

    def relate(self, roles: Tensor, heads: Tensor, bands: Tensor) -> Tensors:
        assert self.network.arcs
        return {"scores": self.network.arcs.relate(roles, heads, bands)}

    def lemmatise(self, queries: Tensor, owners: Tensor, cues: Tensor) -> Tensors:
        lemmas: Any = self.network.get_submodule("morphology.lemma")
        return {"scores": lemmas.score(queries, owners, cues)}

    def step(
        self,
        item: Tensor,
        dependent: Tensor,
        relations: Tensor,
        moves: Tensor,
        beneath: Tensor,
        words: Tensor,
        untagged: Tensor | None = None,
        tags: Tensor | None = None,
    ) -> Tensors:
        """Finish each sentence's last move by pushing its top `item`, and score the next move."""
        stack = self.network.stack
        assert stack
        composed = stack.reduce(torch.cat([item, dependent], 1), relations, moves)
        move = moves.unsqueeze(1)
        item = torch.where((move == LEFT) | (move == RIGHT), composed, item)
        if untagged is not None and tags is not None:
            item = torch.where(tags.unsqueeze(1) < 0, item, stack.shift(untagged, tags))
        memory = stack.cell(stack.cell.project(item), beneath).masked_fill(move == NONE, 0)
        top_two = torch.cat([each.chunk(2, 1)[0] for each in (memory, beneath)], 1)
        state = stack.state.combine(words, top_two)
        found = {"move_scores": stack.moves(state), "relation_scores": stack.relations(state)}
        if stack.tagger:
            found["tag_scores"] = stack.tagger(state)
        return found | {"new_item": item, "memory": memory}
