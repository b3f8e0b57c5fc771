"""All that the pipeline knows of a network. NumPy arrays go in, and NumPy arrays come out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import Batch, Spellings
from udparse.pipeline.confidence import Floats
from udparse.pipeline.lemmas import Offer
from udparse.transitions.system import Ints


class Proposal(NamedTuple):
    """The stack's tree for a batch."""

    heads: Ints
    relation_scores: Floats


class Scores(Protocol):
    """What a network makes of one batch. Every array has one row a word, unless it says so."""

    tags: Ints  # those of the batch where it gives them, and otherwise the best
    tag_scores: Floats | None  # unless the tags are given, or predicted on shift
    proposal: Proposal | None  # if there is a stack

    def heads(self) -> Floats:
        """The arc scorer's log probabilities: (words, 1 + longest)."""

    def relations(self, words: Ints, heads: Ints) -> Floats:
        """The arc scorer's scores for these rows of the batch and heads: (arcs, relations)."""

    def labels(self, column: str) -> Floats:
        """For `xpos` or `feats`: (words, the inventory's labels)."""

    def lemmas(self, offer: Offer) -> Floats:
        """(the offer's words, most candidates)"""


class Backend(Protocol):
    architecture: Architecture

    def score(self, spellings: Spellings, batches: Sequence[Batch]) -> Iterator[Scores]:
        """The scores of each batch. Several threads may call this at once."""
