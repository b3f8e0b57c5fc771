"""The words of a token: looked up if it is known, and else guessed from the known ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from udparse.logistic import fit_binary
from udparse.segmentation import FORMAT_VERSION
from udparse.segmentation.analyses import Split, spelled
from udparse.segmentation.characters import class_of, folded
from udparse.segmentation.guesses import Guesser, MorphGuesser, Option

PRIOR = -1.0
SOME_TOKENS, MANY_TOKENS = 50, 500
MANY_SPLIT = 0.18  # of the distinct tokens
# In log odds. With many tokens or many splits, the classifier misses more splits than it invents.
EAGERNESS, MORPH_EAGERNESS = 0.5, 1.1
REMEMBERED = 1 << 15  # tokens


@dataclass
class Multiwords:
    known: dict[str, list[str]] = field(default_factory=dict)  # analyses by key: the folded token
    weights: dict[str, float] = field(default_factory=dict)
    version: int = FORMAT_VERSION

    @classmethod
    def learn(cls, tokens: Sequence[str], analyses: Sequence[str]) -> "Multiwords":
        keys = list(map(folded, tokens))
        if keys == list(analyses):
            return cls()
        known: dict[str, list[str]] = {}
        for key, analysis in sorted(set(zip(keys, analyses, strict=True))):
            known.setdefault(key, []).append(analysis)
        unweighted, seen = cls(known), set()
        examples: list[tuple[bool, list[str]]] = []
        for place, key in enumerate(keys):
            options = list(unweighted._known_options(tokens, place)) if len(known[key]) > 1 else []
            if key not in seen:  # each token stands in once for those that are unknown
                seen.add(key)
                options += unweighted._guesser.options(key, *_classes(tokens, place))
            examples += [(analysis == analyses[place], features) for analysis, features in options]
        return cls(known, _fit(examples, unweighted._guesser.PENALTY))

    def splits(self, tokens: Sequence[str]) -> dict[int, Split]:
        """The tokens that have several words, by their places."""
        if not self.known:
            return {}
        keys = {token: key for token in set(tokens) if (key := self._key_if_divisible(token))}
        splits = {}
        for place, token in enumerate(tokens):
            if token not in keys:
                continue
            analysis = self._choose(keys[token], tokens, place)
            if analysis != keys[token]:
                splits[place] = spelled(token, analysis)
        return splits

    @cached_property
    def _key_if_divisible(self) -> Callable[[str], str | None]:
        @lru_cache(REMEMBERED)
        def key_of(token: str) -> str | None:
            key = folded(token)
            if len(token.split()) > 1:  # UD allows no space in a multiword token
                return None
            if key in self.known:
                return key if self.known[key] != [key] else None
            return key if self._guesser.can_split(key) else None

        return key_of

    def _choose(self, key: str, tokens: Sequence[str], place: int) -> str:
        analyses = self.known.get(key)
        if not analyses:
            return self._guess(key, *_classes(tokens, place))
        if len(analyses) == 1:
            return analyses[0]
        return self._best(self._known_options(tokens, place), key if key in analyses else None)

    @cached_property
    def _guess(self) -> Callable[[str, str, str], str]:
        @lru_cache(REMEMBERED)
        def guess(key: str, case: str, following: str) -> str:
            return self._best(self._guesser.options(key, case, following), key)

        return guess

    def _best(self, options: Iterable[Option], whole: str | None) -> str:
        """The analysis with the highest score. `whole` is the token, if it may stay one word."""
        scored = [(-self._eagerness, whole)] if whole else []
        for analysis, features in options:
            weights = map(self.weights.get, features, repeat(0))
            scored.append((sum(weights, PRIOR), analysis))
        return max(scored)[1]

    def _known_options(self, tokens: Sequence[str], place: int) -> Iterator[Option]:
        key = folded(tokens[place])
        before, after = folded(_token_at(tokens, place - 1)), folded(_token_at(tokens, place + 1))
        context = ["", f"<{before}", f">{after}", f"<<{before[-2:]}", f">>{after[-2:]}"]
        context += [f"<c{class_of(before)}", f">c{class_of(after)}", class_of(tokens[place])]
        for analysis in self.known[key]:
            if analysis != key:
                yield analysis, [f"{key} {analysis} {feature}" for feature in context]

    @cached_property
    def _guesser(self) -> Guesser:
        split = sum(analyses != [key] for key, analyses in self.known.items())
        splits_many = self.version > 1 and split >= MANY_SPLIT * len(self.known)
        return MorphGuesser(self.known) if splits_many else Guesser(self.known)

    @cached_property
    def _eagerness(self) -> float:
        if isinstance(self._guesser, MorphGuesser):
            return MORPH_EAGERNESS if len(self.known) >= SOME_TOKENS else EAGERNESS
        return EAGERNESS if len(self.known) >= MANY_TOKENS else 0


def _fit(examples: list[tuple[bool, list[str]]], penalty: float) -> dict[str, float]:
    """Weights by feature, from whether each option was right and its features."""
    truth = np.array([is_right for is_right, _ in examples])
    rows = np.repeat(np.arange(len(examples)), [len(features) for _, features in examples])
    names = [name for _, features in examples for name in features]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    columns = np.array([numbers[name] for name in names])
    weights = fit_binary(rows, columns, truth, np.full(len(truth), PRIOR), penalty)
    return {name: weights[number] for name, number in numbers.items() if number in weights}


def _token_at(tokens: Sequence[str], place: int) -> str:
    return tokens[place] if 0 <= place < len(tokens) else ""


def _classes(tokens: Sequence[str], place: int) -> tuple[str, str]:
    """Those of a token and of the next."""
    return class_of(tokens[place]), class_of(_token_at(tokens, place + 1))
