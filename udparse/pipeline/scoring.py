"""What a network makes of some batches, stage by stage."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from udparse.pipeline.backend import Arrays, Backend
from udparse.pipeline.batch import LAYOUT, UNLABELLED, Batch, Spellings
from udparse.pipeline.confidence import Floats
from udparse.pipeline.lemmas import Offer
from udparse.pipeline.tables import IMPOSSIBLE, padded
from udparse.transitions.batched import Machine
from udparse.transitions.system import LEFT, NONE, RIGHT, ROOT, SHIFT, Ints

STACK_TABLES = "items", "projected", "untagged"
SPELT_TOGETHER = 256  # words, whose characters then fit the processor's cache


class Proposal(NamedTuple):
    """The stack's tree for a batch."""

    heads: Ints
    relation_scores: Floats


class Step(NamedTuple):
    """One move of each unfinished sentence. Words count through all the sentences from 1."""

    moves: Ints
    words: Ints
    heads: Ints
    relation_scores: Floats


class Scores:
    """Of one batch. Every array has one row a word, unless it says so."""

    def __init__(self, backend: Backend, batch: Batch, spelt: Arrays) -> None:
        self.backend, self.batch = backend, batch
        layout = {name: getattr(batch, name) for name in LAYOUT}
        self.encoded = backend.run(
            "encode", sentences=batch.sentences, **spelt, **layout, **batch.inputs
        )
        batch.inputs = {}  # they are large, and the batch must wait for the stack
        # Those of the batch where it gives them, and otherwise the best.
        self.tags: Ints = self.encoded.get("best_tags", batch.tags)
        self.tag_scores = self.encoded.get("tag_scores")  # unless given, or predicted on shift
        self.proposal: Proposal | None = None  # if there is a stack

    def heads(self) -> Floats:
        """The arc scorer's log probabilities: (words, 1 + longest)."""
        return self.encoded["head_scores"]

    def relations(self, heads: Ints) -> Floats:
        """The arc scorer's scores for the relation of each word to this head."""
        head_rows, bands = self.batch.arcs(heads)
        roles = self.encoded["roles"]
        return self.backend.run("relate", roles=roles, heads=head_rows, bands=bands)["scores"]

    def labels(self, column: str) -> Floats:
        """For `xpos` or `feats`: (words, the inventory's labels)."""
        return self.encoded[column]

    def lemmas(self, offer: Offer) -> Floats:
        """(the offer's words, most candidates)"""
        queries = self.encoded["lemma"]
        owners = offer.words.repeat(offer.counts)
        found = self.backend.run("lemmatise", queries=queries, owners=owners, cues=offer.cues)
        table, real = padded(np.arange(len(owners)), offer.counts)
        return np.where(real, found["scores"][table], IMPOSSIBLE)


def score(backend: Backend, spellings: Spellings, batches: Iterable[Batch]) -> Iterator[Scores]:
    sizes = backend.architecture
    spelt: Arrays = {}
    if not sizes.delexicalized:
        spelt["distinct"] = np.concatenate(list(_spell(backend, spellings)))
    scored = [Scores(backend, batch, spelt) for batch in batches]
    if sizes.stack:
        _propose(backend, scored)
    while scored:  # so that a batch's arrays are freed once it is decoded
        yield scored.pop(0)


def steps(backend: Backend, tables: Arrays, lengths: Ints, tags: Ints) -> Iterator[Step]:
    """Move greedily, filling in `tags` if they are predicted on shift.

    The tables and the tags have a blank row first.
    """
    items, projected = tables["items"], tables["projected"]
    slots = np.arange(projected.shape[1])
    memories = np.zeros((len(items), 2 * backend.architecture.stack_size), np.float32)
    machine = Machine(lengths)
    moves = np.full_like(lengths, NONE)
    moved = relations = np.zeros_like(lengths)
    new_tags = np.full_like(lengths, UNLABELLED)
    while len(machine.active):
        top, second = machine.window[:, 0], machine.window[:, 1]
        on_shift = {}
        if "untagged" in tables:
            on_shift = {"untagged": tables["untagged"][top], "tags": new_tags}
        found = backend.run(
            "step",
            item=items.take(top, 0),
            dependent=items.take(moved, 0),
            relations=relations,
            moves=moves,
            beneath=memories.take(second, 0),
            words=projected[machine.window[:, -len(slots) :], slots],
            **on_shift,
        )
        items[top], memories[top] = found["new_item"], found["memory"]
        moves, moved, heads = machine.advance(found["move_scores"])
        yield Step(moves, moved, heads, found["relation_scores"])

        going_on = moves != ROOT
        moves, moved = moves[going_on], moved[going_on]
        relations = found["relation_scores"].argmax(1)[going_on]
        if on_shift:
            new = (moves == SHIFT) & (tags[moved] == UNLABELLED)
            new_tags = np.where(new, found["tag_scores"].argmax(1)[going_on], UNLABELLED)
            tags[moved[new]] = new_tags[new]


def _spell(backend: Backend, spellings: Spellings) -> Iterator[Floats]:
    characters, lengths, features = spellings
    start = 0
    for first in range(0, len(lengths), SPELT_TOGETHER):
        words = slice(first, first + SPELT_TOGETHER)
        end = start + lengths[words].sum()
        part = Spellings(characters[start:end], lengths[words], features[words])
        windows, owners = part.windows(max(backend.architecture.kernels))
        found = backend.run("spell", windows=windows, owners=owners, features=part.features)
        yield found["distinct"]
        start = end


def _propose(backend: Backend, scored: list[Scores]) -> None:
    """The stack needs no padding, so all the batches step together."""
    tables = {
        name: _with_blank_row([each.encoded.pop(name) for each in scored])
        for name in STACK_TABLES
        if name in scored[0].encoded
    }
    lengths = np.concatenate([each.batch.lengths for each in scored])
    tags = _with_blank_row([each.tags for each in scored])
    taken = zip(*steps(backend, tables, lengths, tags), strict=True)
    moves, words, heads, relation_scores = map(np.concatenate, taken)
    (arcs,) = np.nonzero((moves == LEFT) | (moves == RIGHT) | (moves == ROOT))
    arcs = arcs[words[arcs].argsort()]  # each word's own
    start = 0
    for each in scored:
        own = slice(start, start + len(each.tags))
        each.tags = tags[1:][own]  # the stack may have predicted them
        own_heads = np.maximum(heads[arcs[own]] - start - each.batch.first, 0)
        each.proposal = Proposal(own_heads, relation_scores[arcs[own]])
        start = own.stop


def _with_blank_row(tables: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.zeros_like(tables[0][:1]), *tables])
