"""The words of a token: looked up if it is known, and else by the affixes of known ones.

An analysis is a token's folded words in one string. `WORDS` parts those of a multiword token, and
`TOKENS` parts tokens whose boundary is inside an atom, as in `do` and `n't`.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from udparse.segmentation.characters import class_of, folded
from udparse.segmentation.logistic import fit

WORDS, TOKENS = "\t", "\n"
SHORTEST_STEM, LONGEST_TOKEN = 2, 60
PRIOR, PENALTY = -1.0, 0.5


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
    weights: dict[int, float] = field(default_factory=dict)

    @classmethod
    def learn(cls, tokens: Sequence[str], analyses: Sequence[str]) -> "Multiwords":
        keys = list(map(folded, tokens))
        if keys == list(analyses):
            return cls()
        known: dict[str, list[str]] = {}
        for key, analysis in dict.fromkeys(zip(keys, analyses, strict=True)):
            known.setdefault(key, []).append(analysis)
        model, seen = cls(known), set()
        examples: list[tuple[bool, list[str]]] = []
        for place, key in enumerate(keys):
            options = list(model._ambiguous(tokens, place)) if len(known[key]) > 1 else []
            if key not in seen:  # each token stands in once for those that are unknown
                seen.add(key)
                options += model._guesses(tokens, place)
            examples += [(analysis == analyses[place], found) for analysis, found in options]
        rows = np.repeat(np.arange(len(examples)), [len(found) for _, found in examples])
        features = np.array([_hashed(feature) for _, found in examples for feature in found])
        truth = np.array([right for right, _ in examples])
        return cls(known, fit(rows, features, np.full(len(truth), PRIOR), truth, PENALTY))

    def splits(self, tokens: Sequence[str]) -> dict[int, Split]:
        """The tokens that have several words, by their places."""
        if not self.known:
            return {}
        doubtful = {token for token in set(tokens) if self._may_split(token)}
        splits = {}
        for place, token in enumerate(tokens):
            if token in doubtful and (analysis := self._choose(tokens, place)) != folded(token):
                splits[place] = _spelled(token, analysis)
        return splits

    def _may_split(self, token: str) -> bool:
        key = folded(token)
        if len(token.split()) > 1:  # UD allows no space in a multiword token
            return False
        return self.known[key] != [key] if key in self.known else any(self._matches(key))

    def _choose(self, tokens: Sequence[str], place: int) -> str:
        key = folded(tokens[place])
        known = self.known.get(key, [])
        if len(known) == 1:
            return known[0]
        scored = [(0.0, key)] if key in known or not known else []
        for analysis, features in (self._ambiguous if known else self._guesses)(tokens, place):
            score = PRIOR + sum(self.weights.get(_hashed(feature), 0) for feature in features)
            scored.append((score, analysis))
        return max(scored)[1]

    def _ambiguous(self, tokens: Sequence[str], place: int) -> Iterator[Option]:
        key = folded(tokens[place])
        before, after = _neighbours(tokens, place)
        context = ["", f"<{before}", f">{after}", f"<<{before[-2:]}", f">>{after[-2:]}"]
        context += [f"<c{class_of(before)}", f">c{class_of(after)}", class_of(tokens[place])]
        for analysis in self.known[key]:
            if analysis != key:
                yield analysis, [f"{key} {analysis} {feature}" for feature in context]

    def _guesses(self, tokens: Sequence[str], place: int) -> Iterator[Option]:
        """What the other known tokens say of this one."""
        key = folded(tokens[place])
        own = _rules(key, self.known.get(key, []))
        own_words = {word for analysis in self.known.get(key, []) for word in _words(analysis)}
        after = _neighbours(tokens, place)[1]
        for rule, stem in self._matches(key):
            if not (support := self._support[rule] - (rule in own)):
                continue
            analysis = rule.before + stem + rule.after
            host = _words(rule.before)[-1] + stem + _words(rule.after)[0]
            is_word = self._lexicon[host] > (host in own_words)
            size = min(len(rule.prefix + rule.suffix), 6)
            case, following = class_of(tokens[place]), class_of(after)
            shared = ["", f"w{is_word}", f"n{min(len(stem), 5)}", f"c{case}", f">{following}"]
            shared += [f"-{stem[-n:]}" for n in (1, 2, 3, 4)]
            general = [f"{support.bit_length()} {size}", f"{is_word} {size}", f"={host}"]
            specific = [*shared, f"+{stem[:2]}", f">>{after}"]
            name = " ".join(rule)
            yield analysis, [*shared, *general, *(f"{name} {feature}" for feature in specific)]

    def _matches(self, key: str) -> Iterator[tuple[Rule, str]]:
        if len(key) > LONGEST_TOKEN:
            return
        for cut in range(SHORTEST_STEM, len(key) + 1):
            if by_prefix := self._by_affixes.get(key[cut:]):
                for start in range(cut - SHORTEST_STEM + 1):
                    for rule in by_prefix.get(key[:start], ()):
                        yield rule, key[start:cut]

    @cached_property
    def _support(self) -> Counter[Rule]:
        """In how many known tokens each rule is at work."""
        return Counter(rule for key, found in self.known.items() for rule in _rules(key, found))

    @cached_property
    def _by_affixes(self) -> dict[str, dict[str, list[Rule]]]:
        rules: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
        for rule in self._support:
            rules[rule.suffix][rule.prefix].append(rule)
        return dict(rules)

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


def _neighbours(tokens: Sequence[str], place: int) -> tuple[str, str]:
    return folded("".join(tokens[place - 1 : place])), folded(
        "".join(tokens[place + 1 : place + 2])
    )


def _hashed(feature: str) -> int:
    return crc32(feature.encode(errors="replace"))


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
