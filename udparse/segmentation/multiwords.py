"""The words of a token: looked up if it is known, and else by the affixes of known ones.

An analysis is a token's folded words in one string. `WORDS` parts those of a multiword token, and
`TOKENS` parts tokens whose boundary is inside an atom, as in `do` and `n't`.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

import numpy as np

from udparse.segmentation.characters import class_of, folded
from udparse.segmentation.logistic import fit

WORDS, TOKENS = "\t", "\n"
SHORTEST_STEM, LONGEST_TOKEN = 2, 60
PRIOR, PENALTY = -1.0, 0.5
# In log odds. Once it knows many tokens, the classifier misses more splits than it invents.
EAGERNESS, MANY_TOKENS = 0.5, 500
REMEMBERED = 1 << 15  # tokens


class Rule(NamedTuple):
    """`prefix + stem + suffix` has the analysis `before + stem + after`."""

    prefix: str
    suffix: str
    before: str
    after: str


class Split(NamedTuple):
    words: list[str]
    multiword: bool  # or else each word is a token


Option = tuple[str, list[str]]  # an analysis, and its features


@dataclass
class Multiwords:
    known: dict[str, list[str]] = field(default_factory=dict)  # each token's analyses
    weights: dict[str, float] = field(default_factory=dict)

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
        weights = fit(rows, columns, np.full(len(truth), PRIOR), truth, PENALTY)
        return cls(known, {name: weights[n] for name, n in ids.items() if n in weights})

    def splits(self, tokens: Sequence[str]) -> dict[int, Split]:
        """The tokens that have several words, by their places."""
        if not self.known:
            return {}
        keys = {token: key for token in set(tokens) if (key := self._if_divisible(token))}
        splits = {}
        for place, token in enumerate(tokens):
            if token in keys and (analysis := self._choose(tokens, place)) != keys[token]:
                splits[place] = _spelled(token, analysis)
        return splits

    @cached_property
    def _if_divisible(self) -> Callable[[str], str | None]:
        @lru_cache(REMEMBERED)
        def key_of(token: str) -> str | None:
            key = folded(token)
            divisible = self.known[key] != [key] if key in self.known else any(self._matches(key))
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
        own = _rules(key, self.known.get(key, []))
        own_words = {word for analysis in self.known.get(key, []) for word in _words(analysis)}
        for rule, stem in self._matches(key):
            if not (support := self._support[rule] - (rule in own)):
                continue
            (*firsts, head), (tail, *lasts) = _words(rule.before), _words(rule.after)
            host = head + stem + tail
            is_word = self._lexicon[host] > (host in own_words)
            size = min(len(rule.prefix + rule.suffix), 6)
            shared = ["", f"w{is_word}", f"n{min(len(stem), 5)}", f"c{case}", f">{following}"]
            shared += [f"-{stem[-n:]}" for n in (1, 2, 3, 4)]
            general = [f"{support.bit_length()} {size}", f"{is_word} {size}", f"={host}"]
            names = "", " ".join([*rule, ""]), " ".join([*firsts, "*", *lasts, ""])
            features = [name + feature for name in names for feature in shared]
            yield rule.before + stem + rule.after, features + general

    def _matches(self, key: str) -> Iterator[tuple[Rule, str]]:
        """The rules that fit, each with the stem that it leaves."""
        if len(key) > LONGEST_TOKEN:
            return
        for cut in range(len(key), SHORTEST_STEM - 1, -1):
            if (by_initial := self._by_affixes.get(key[cut:])) is None:
                return
            for rule in by_initial.get("", []) + by_initial.get(key[0], []):
                if key.startswith(rule.prefix, 0, cut - SHORTEST_STEM):
                    yield rule, key[len(rule.prefix) : cut]

    @cached_property
    def _support(self) -> Counter[Rule]:
        """In how many known tokens each rule is at work."""
        return Counter(rule for key, found in self.known.items() for rule in _rules(key, found))

    @cached_property
    def _by_affixes(self) -> dict[str, dict[str, list[Rule]]]:
        """Rules by suffix and by their prefix's first letter. Each end of a suffix is a key too."""
        ends = (rule.suffix[cut:] for rule in self._support for cut in range(len(rule.suffix) + 1))
        rules: dict[str, dict[str, list[Rule]]] = {end: {} for end in ends}
        for rule in self._support:
            rules[rule.suffix].setdefault(rule.prefix[:1], []).append(rule)
        return rules

    @cached_property
    def _lexicon(self) -> Counter[str]:
        """In how many known tokens each word is."""
        each = (
            {w for analysis in found for w in _words(analysis)} for found in self.known.values()
        )
        return Counter(word for words in each for word in words)


def _rules(key: str, analyses: list[str]) -> list[Rule]:
    """A rule for each word that could be the one to which the others are attached."""
    rules = []
    for analysis in analyses:
        if analysis == key or len(key) > LONGEST_TOKEN:
            continue
        matcher, start = SequenceMatcher(None, key, analysis), 0
        for word in _words(analysis):
            here, there, size = matcher.find_longest_match(0, len(key), start, start + len(word))
            if size >= SHORTEST_STEM:
                affixes = key[:here], key[here + size :]
                rules.append(Rule(*affixes, analysis[:there], analysis[there + size :]))
            start += len(word) + 1
    return [rule for rule in dict.fromkeys(rules) if rule.prefix or rule.suffix]


def _words(analysis: str) -> list[str]:
    return analysis.replace(TOKENS, WORDS).split(WORDS)


def _classes(tokens: Sequence[str], place: int) -> tuple[str, str]:
    """Those of a token and of the next."""
    return class_of(tokens[place]), class_of("".join(tokens[place + 1 : place + 2]))


def _spelled(token: str, analysis: str) -> Split:
    """An analysis in the token's own letters, or at least in its case."""
    words, composed = _words(analysis), unicodedata.normalize("NFC", token)
    if "".join(words) == folded(token) and sum(map(len, words)) == len(composed):
        words = [composed[a:b] for a, b in pairwise([0, *accumulate(map(len, words))])]
    elif token.isupper() and len(composed) > 1:
        words = [word.upper() for word in words]
    elif token[0].isupper():
        words[0] = words[0].capitalize()
    if composed != token:
        words = [unicodedata.normalize("NFD", word) for word in words]
    return Split(words, WORDS in analysis or "".join(words) != token)
