"""Source trees in the target's word order."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from udparse.plugin import BLANK, Corpus, Sentence, UserError
from udparse_selection.forest import TIGHT, Forest
from udparse_selection.ngrams import numbering, renumbered, require_tags
from udparse_selection.permute import permuted
from udparse_selection.preferences import from_tags, from_trees

log = logging.getLogger("udparse.selection")
# Punctuation, and the relations whose direction the annotation scheme fixes, not the language.
STAYING = ("punct", "p", "conj", "appos", *TIGHT)
SIDES = ("before", "after")
ALWAYS = 0.9  # a side that the target takes this often gets every subtree
SAME = 0.15  # shares this close are no reason to move anything


@dataclass
class Reorder:
    """Moves subtrees to the side of their head that the target prefers. Keeps every sentence."""

    evidence: Literal["auto", "trees", "tags"] = "auto"
    rules: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        for rule in self.rules:
            parts = rule.split(":")
            if len(parts) != 4 or parts[3] not in SIDES or not all(parts):
                raise UserError(
                    f"the rule '{rule}' is not TAG:relation:HEAD_TAG:side, as in "
                    "ADJ:amod:NOUN:after. The side is before or after, and _ matches any label."
                )
            if parts[1] in STAYING:
                raise UserError(f"the rule '{rule}' would move {parts[1]}, which never moves.")

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> list[Sentence]:
        sentences = [sentence for corpus in pool for sentence in corpus.sentences]
        if not sentences:
            return []
        forest = Forest(sentences, numbering())
        moved = self._by_rules(forest) if self.rules else self._by_preference(target, forest)
        whole = np.array([sentence.has_tree for sentence in sentences])[forest.owner]
        moved &= whole & forest.attached & ~forest.has(forest.relation, STAYING)

        position = forest.positions(moved, mirror=not self.rules)
        start = forest.starts[forest.owner]
        order = np.empty_like(position)
        order[start + position] = forest.word - start
        orders, ids, starts = order.tolist(), (position + 1).tolist(), forest.starts.tolist()
        changed = np.unique(forest.owner[moved]).tolist()
        for index in changed:
            words = slice(starts[index], starts[index] + len(sentences[index]))
            sentences[index] = permuted(sentences[index], orders[words], [0, *ids[words]])
        log.info(f"Reordered {len(changed):,} of {len(sentences):,} sentences.")
        return sentences

    def _by_rules(self, forest: Forest) -> np.ndarray:
        after = forest.after.copy()
        for *labels, side in (rule.split(":") for rule in self.rules):
            matches = forest.attached.copy()
            columns = forest.tag, forest.relation, forest.head_tag
            for column, label in zip(columns, labels, strict=True):
                matches &= forest.has(column, [label]) | (label == BLANK)
            after[matches] = side == "after"
        return after != forest.after

    def _by_preference(self, target: Corpus, pool: Forest) -> np.ndarray:
        """Moves, at random, as many of each kind as bring the source's share to the target's."""
        columns = pool.source, pool.relation, pool.tag, pool.head_tag
        kind = renumbered(np.ravel_multi_index(columns, [column.max() + 1 for column in columns]))
        share = np.bincount(kind, pool.after) / np.bincount(kind)
        wanted = self._wanted(target, pool, kind, share)
        after = wanted > 0.5
        wanted, share = (np.where(after, x, 1 - x) for x in (wanted, share))
        chance = np.where(wanted >= ALWAYS, 1, (wanted - share) / np.maximum(1 - share, SAME))
        chance[wanted - share < SAME] = 0
        draws = np.random.default_rng(abs(self.seed)).random(len(kind))
        return (pool.after != after[kind]) & (draws < chance[kind])

    def _wanted(
        self, target: Corpus, pool: Forest, kind: np.ndarray, share: np.ndarray
    ) -> np.ndarray:
        """The share of each kind that the target would put after the head."""
        sample = np.empty(len(share), int)  # a word of each kind
        sample[kind] = pool.word
        own = Forest(target.sentences, pool.numbers)
        trees = self.evidence != "tags" and own.attached.any()
        if not trees and self.evidence == "trees":
            raise UserError(f"the target {target.name} has no trees. Use selection.evidence=tags.")
        if not trees:
            require_tags(target)
            return from_tags(own, pool, sample, share)
        if self.evidence == "auto" and 2 * own.attached.sum() < (own.tag > 0).sum():
            share = from_tags(own, pool, sample, share)
        return from_trees(own, pool, sample, share)
