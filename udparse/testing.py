"""Contract tests for plugins. Inherit one in a pytest file, and name your installed plugin:

class TestMine(SelectionContract):
    name = "mine"
"""

import math
import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar
from unittest import SkipTest

from udparse import registry
from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.mixing.selection import create_strategies, run_strategies
from udparse.options import parameters

# The dependents that each tag may have: tag, relation, and whether it comes first in English.
GRAMMAR = {
    "VERB": [("NOUN", "nsubj", True), ("NOUN", "obj", False), ("ADV", "advmod", False)],
    "NOUN": [("ADJ", "amod", True), ("DET", "det", True), ("PROPN", "nmod", False)],
    "PROPN": [("ADP", "case", True)],
}


def invented(name: str, sentences: int = 40, mirrored: bool = False) -> Corpus:
    """A made-up treebank, in English word order or its mirror image. The name is its seed."""
    draw = random.Random(name)

    def phrase(tag: str, relation: str, head: Any) -> list[dict[str, Any]]:
        word = {"tag": tag, "relation": relation, "head": head}
        words = [word]
        for dependent, label, first in GRAMMAR.get(tag, []):
            if draw.random() < 0.7:
                part = phrase(dependent, label, word)
                words = part + words if first else words + part
        return words

    def sentence() -> Sentence:
        words = phrase("VERB", "root", None)[:: -1 if mirrored else 1]
        ids = {id(word): number for number, word in enumerate(words, 1)}
        return Sentence.of(
            [f"{word['tag'].lower()}{draw.randrange(20)}" for word in words],
            [word["tag"] for word in words],
            [ids.get(id(word["head"]), 0) for word in words],
            [word["relation"] for word in words],
        )

    return Corpus.of(name, (replace(sentence(), source=name) for _ in range(sentences)))


def without_trees(corpus: Corpus, tags: bool = True) -> Corpus:
    """The corpus with its forms and tags only, or with its forms only."""
    sentences = (Sentence.of(s.forms, s.upos if tags else ()) for s in corpus.sentences)
    return Corpus.of(corpus.name, sentences)


class Contract:
    name: ClassVar[str]
    options: ClassVar[Mapping[str, Any]] = {}

    def target(self) -> Corpus:
        """Override this and `pool` if your plugin needs other data."""
        return invented("target")

    def pool(self) -> list[Corpus]:
        return [invented("near"), invented("far", mirrored=True)]

    def result(self, target: Corpus, pool: Sequence[Corpus]) -> Any:
        """What a new instance of the plugin itself returns."""
        raise NotImplementedError

    def test_is_deterministic(self) -> None:
        first, second = (self.result(self.target(), self.pool()) for _ in range(2))
        assert first == second, "two runs differ; draw from random.Random(self.seed)"

    def test_leaves_its_inputs_untouched(self) -> None:
        def state() -> list[tuple[str, list[str]]]:
            return [(c.name, [s.to_conllu() for s in c.sentences]) for c in (target, *pool)]

        target, pool = self.target(), self.pool()
        before = state()
        self.result(target, pool)
        assert state() == before, "the target or the pool was changed"

    def test_works_or_explains_without_annotation(self) -> None:
        """Any exception but a `UserError` fails this."""
        for tags in True, False:
            with suppress(UserError):
                assert self.result(without_trees(self.target(), tags), self.pool()) is not None


class SelectionContract(Contract):
    """What every selection strategy must do."""

    def result(self, target: Corpus, pool: Sequence[Corpus], **budget: int) -> list[Sentence]:
        [strategy] = create_strategies({**self.options, **budget, "name": self.name}, seed=1)
        return list(strategy.select(target, pool))

    def test_returns_valid_sentences_of_the_pool(self) -> None:
        strategies = create_strategies({**self.options, "name": self.name}, seed=1)
        assert run_strategies(strategies, self.target(), self.pool()), "nothing was chosen"

    def test_chooses_nothing_from_an_empty_pool(self) -> None:
        for pool in [], [Corpus.of("empty", [])]:
            assert not self.result(self.target(), pool), "sentences came from an empty pool"

    def test_keeps_within_a_count(self) -> None:
        for limit, chosen in self._budgeted("count", 1, 7, 10_000).items():
            assert len(chosen) <= limit, f"count={limit} gave {len(chosen)} sentences"

    def test_keeps_within_words(self) -> None:
        for limit, chosen in self._budgeted("words", 1, 50, 100_000).items():
            assert (words := sum(map(len, chosen))) <= limit, f"words={limit} gave {words} words"

    def _budgeted(self, option: str, *limits: int) -> dict[int, list[Sentence]]:
        if option not in parameters(registry.load(registry.SELECTION, self.name)):
            raise SkipTest(f"{self.name} has no option {option}")
        return {n: self.result(self.target(), self.pool(), **{option: n}) for n in limits}


class ScorerContract(Contract):
    """What every scorer must do."""

    def result(self, target: Corpus, pool: Sequence[Corpus]) -> list[float]:
        scorer = registry.create(registry.SCORERS, self.name, self.options)
        if hasattr(scorer, "prepare"):
            scorer.prepare(target, pool, 1)
        return [scorer.score(target, candidate) for candidate in pool]

    def test_gives_finite_scores(self) -> None:
        scores = self.result(self.target(), self.pool())
        assert all(map(math.isfinite, scores)), f"the scores are {scores}"

    def test_has_a_threshold(self) -> None:
        scorer = registry.create(registry.SCORERS, self.name, self.options)
        assert not math.isnan(scorer.threshold), "the threshold is not a number"

    def test_ignores_the_order_of_the_pool(self) -> None:
        forwards, backwards = (self.result(self.target(), self.pool()[::way]) for way in (1, -1))
        assert all(map(math.isclose, forwards, backwards[::-1])), "the order changed the scores"

    def test_scores_or_explains_an_empty_candidate(self) -> None:
        with suppress(UserError):
            [score] = self.result(self.target(), [Corpus.of("empty", [])])
            assert math.isfinite(score), f"an empty candidate scores {score}"
