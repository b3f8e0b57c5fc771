"""From the user's `selection` keys to a chain of strategies, and from a pool to what they chose."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Protocol

from udparse import registry
from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.trees import tree_problems
from udparse.errors import UserError, unknown
from udparse.options import flatten, parameters, split_list

COLUMNS = attrgetter("forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps", "misc")


class Selection(Protocol):
    """Chooses or rewrites sentences to train on. Entry point: `udparse.selection`."""

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> Sequence[Sentence]:
        """Sentences of the pool, or copies of them made with `dataclasses.replace`."""


@dataclass(kw_only=True)
class Budget:
    """A base for strategies that rank sentences. It gives them the options `count` and `words`."""

    count: int | None = None
    words: int | None = None

    def __post_init__(self) -> None:
        for option, limit in ("count", self.count), ("words", self.words):
            if limit is not None and limit < 1:
                raise UserError(f"{option} must be at least 1, not {limit}.")

    def take(self, ranked: Iterable[Sentence], default: int | None = 1000) -> list[Sentence]:
        """The first sentences that fit both limits, or the first `default` if neither is set."""
        count = self.count if self.count or self.words else default
        chosen: list[Sentence] = []
        words = 0
        for sentence in ranked:
            if self.words is None or words + len(sentence) <= self.words:
                chosen.append(sentence)
                words += len(sentence)
            elif chosen:  # filling the gap from further down would favour fragments
                break
            if len(chosen) == count:
                break
        return chosen


@dataclass(frozen=True)
class Step:
    """A strategy under the name that the user knows it by."""

    name: str
    strategy: Selection

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> Sequence[Sentence]:
        return self.strategy.select(target, pool)


def create_strategies(selection: Mapping[str, Any], seed: int) -> list[Step]:
    """The chain that `{"name": "[a,b]", "count": 9, "b.count": 5}` describes; `none` has no steps.

    A plain option goes to every step that accepts it, and `b.count` to the step `b` alone.
    """
    names = _names(selection.get("name"))
    given = {key: value for key, value in flatten(selection).items() if key != "name"}
    if given and not names:
        raise UserError(f"selection.{next(iter(given))} needs a strategy. Add selection=NAME.")
    accepted = {}
    for name in names:
        with registry.blaming(registry.SELECTION, name):
            accepted[name] = parameters(registry.load(registry.SELECTION, name))
    plain = {option for options in accepted.values() for option in options}
    for key in given:
        if key.partition(".")[0] not in plain and not key.startswith(tuple(f"{n}." for n in names)):
            raise unknown(f"{' or '.join(names)} option", key, plain)

    def step(name: str) -> Step:
        shared = {"seed": seed} | given
        options = {k: v for k, v in shared.items() if k.partition(".")[0] in accepted[name]}
        options |= {k.partition(".")[2]: v for k, v in given.items() if k.startswith(f"{name}.")}
        return Step(name, registry.create(registry.SELECTION, name, options))

    return [step(name) for name in names]


def run_strategies(
    strategies: Iterable[Selection], target: Corpus, pool: Sequence[Corpus]
) -> list[Corpus]:
    """What the last strategy chose, by source, in the pool's order. Unused sources are left out.

    Each strategy's choice is the next one's pool.
    """
    # Read everything now, so that no strategy is blamed for a malformed file.
    target = Corpus.of(target.name, target.sentences)
    pool = [Corpus.of(corpus.name, _stamped(corpus)) for corpus in pool]
    for strategy in strategies:
        name = strategy.name if isinstance(strategy, Step) else type(strategy).__name__
        with registry.blaming(registry.SELECTION, name):
            pool = _by_source(strategy.select(target, tuple(pool)), pool)
    return pool


def _names(value: Any) -> list[str]:
    names = split_list(value) if isinstance(value, str) else list(map(str, value or ()))
    return [name for name in names if name not in ("none", "null")]


def _stamped(corpus: Corpus) -> Iterator[Sentence]:
    for sentence in corpus.sentences:
        yield sentence if sentence.source == corpus.name else replace(sentence, source=corpus.name)


def _by_source(chosen: Any, pool: Sequence[Corpus]) -> list[Corpus]:
    if not isinstance(chosen, Iterable):
        raise UserError(f"select() returned {type(chosen).__name__}, not a list of sentences.")
    originals = {id(sentence) for corpus in pool for sentence in corpus.sentences}
    groups: dict[str, list[Sentence]] = {corpus.name: [] for corpus in pool}
    for sentence in chosen:
        if id(sentence) not in originals and (fault := _fault(sentence, groups)):
            raise UserError(f"select() returned {fault}")
        groups[sentence.source].append(sentence)
    return [Corpus.of(name, sentences) for name, sentences in groups.items() if sentences]


def _fault(sentence: Any, sources: Mapping[str, Any]) -> str | None:
    if not isinstance(sentence, Sentence):
        return f"a list of {type(sentence).__name__}, not of sentences."
    if sentence.source not in sources:
        return "a sentence that is not from the pool. Make copies with dataclasses.replace."
    lengths = set(map(len, COLUMNS(sentence)))
    if len(lengths) > 1 or 0 in lengths:
        return f"a sentence with empty or unequal columns: {sentence.place()}."
    if min(sentence.heads) < NO_HEAD or max(sentence.heads) > len(sentence):
        return f"a sentence with a head out of range: {sentence.place()}."
    return next((f"a broken tree: {problem}" for problem in tree_problems(sentence)), None)
