"""The words of a token: looked up if it is known, and else by the affixes of known ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from udparse.logistic import fit_binary
from udparse.segmentation import FORMAT_VERSION
from udparse.segmentation.affixes import Affixes, rules_of
from udparse.segmentation.analyses import Split, spelled, words_of
from udparse.segmentation.characters import class_of, folded

PRIOR, PENALTY = -1.0, 0.5
# In log odds. Once it knows many tokens, the classifier misses more splits than it invents.
EAGERNESS, MANY_TOKENS = 0.5, 500
REMEMBERED = 1 << 15  # tokens

Option = tuple[str, list[str]]  # an analysis, and its features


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
        model, seen = cls(known), set()
        examples: list[tuple[bool, list[str]]] = []
        for place, key in enumerate(keys):
            options = list(model._ambiguous(tokens, place)) if len(known[key]) > 1 else []
            if key not in seen:  # each token stands in once for those that are unknown
                seen.add(key)
                options += model._guesses(key, *_classes(tokens, place))
            examples += [(analysis == analyses[place], found) for analysis, found in options]
        rows = np.repeat(np.arange(len(examples)), [len(found) for _, found in examples])
        features = [feature for _, found in examples for feature in found]
        ids = {feature: number for number, feature in enumerate(dict.fromkeys(features))}
        truth = np.array([right for right, _ in examples])
        columns = np.array([ids[feature] for feature in features])
        weights = fit_binary(rows, columns, truth, np.full(len(truth), PRIOR), PENALTY)
        return cls(known, {name: weights[n] for name, n in ids.items() if n in weights})

    def splits(self, tokens: Sequence[str]) -> dict[int, Split]:
        """The tokens that have several words, by their places."""
        if not self.known:
            return {}
        keys = {token: key for token in set(tokens) if (key := self._key_if_divisible(token))}
        splits = {}
        for place, token in enumerate(tokens):
            if token in keys and (analysis := self._choose(tokens, place)) != keys[token]:
                splits[place] = spelled(token, analysis)
        return splits

    @cached_property
    def _key_if_divisible(self) -> Callable[[str], str | None]:
        @lru_cache(REMEMBERED)
        def key_of(token: str) -> str | None:
            known = self.known.get(key := folded(token))
            divisible = known != [key] if known else any(self._affixes.matches(key))
            # UD allows no space in a multiword token.
            return key if divisible and len(token.split()) == 1 else None

        return key_of

    def _choose(self, tokens: Sequence[str], place: int) -> str:
        key = folded(tokens[place])
        if not (known := self.known.get(key)):
            return self._guess(key, *_classes(tokens, place))
        if len(known) == 1:
            return known[0]
        return self._best(self._ambiguous(tokens, place), key if key in known else None)

    @cached_property
    def _guess(self) -> Callable[[str, str, str], str]:
        return lru_cache(REMEMBERED)(lambda key, *at: self._best(self._guesses(key, *at), key))

    def _best(self, options: Iterable[Option], whole: str | None) -> str:
        eagerness = EAGERNESS if len(self.known) >= MANY_TOKENS else 0
        scored = [(-eagerness, whole)] if whole else []
        for analysis, features in options:
            scored.append((sum(map(self.weights.get, features, repeat(0)), PRIOR), analysis))
        return max(scored)[1]

    def _ambiguous(self, tokens: Sequence[str], place: int) -> Iterator[Option]:
        key = folded(tokens[place])
        before, after = (folded("".join(tokens[at : at + 1])) for at in (place - 1, place + 1))
        context = ["", f"<{before}", f">{after}", f"<<{before[-2:]}", f">>{after[-2:]}"]
        context += [f"<c{class_of(before)}", f">c{class_of(after)}", class_of(tokens[place])]
        for analysis in self.known[key]:
            if analysis != key:
                yield analysis, [f"{key} {analysis} {feature}" for feature in context]

    def _guesses(self, key: str, case: str, following: str) -> Iterator[Option]:
        """What the other known tokens say of this one."""
        own = self.known.get(key, [])
        own_rules, own_words = rules_of(key, own), _all_words(own)
        for rule, stem in self._affixes.matches(key):
            if not (support := self._affixes.support[rule] - (rule in own_rules)):
                continue
            (*firsts, head), (tail, *lasts) = words_of(rule.before), words_of(rule.after)
            host = head + stem + tail
            is_word = self._lexicon[host] > (host in own_words)
            size = min(len(rule.prefix + rule.suffix), 6)
            shared = ["", f"w{is_word}", f"n{min(len(stem), 5)}", f"c{case}", f">{following}"]
            shared += [f"-{stem[-n:]}" for n in (1, 2, 3, 4)]
            general = [f"{support.bit_length()} {size}", f"{is_word} {size}", f"={host}"]
            names = "", " ".join([*rule, ""]), " ".join([*firsts, "*", *lasts, ""])
            features = [name + feature for name in names for feature in shared]
            yield rule.before + stem + rule.after, features + general

    @cached_property
    def _affixes(self) -> Affixes:
        return Affixes(self.known)

    @cached_property
    def _lexicon(self) -> Counter[str]:
        """In how many known tokens each word is."""
        return Counter(word for analyses in self.known.values() for word in _all_words(analyses))


def _all_words(analyses: list[str]) -> set[str]:
    return {word for analysis in analyses for word in words_of(analysis)}


def _classes(tokens: Sequence[str], place: int) -> tuple[str, str]:
    """Those of a token and of the next."""
    return class_of(tokens[place]), class_of("".join(tokens[place + 1 : place + 2]))
