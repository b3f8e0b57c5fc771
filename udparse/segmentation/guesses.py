"""The ways to split an unknown token, each with the features by which it is judged."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from udparse.segmentation.affixes import LONGEST_TOKEN, Affixes, Rule
from udparse.segmentation.analyses import words_of
from udparse.segmentation.chains import Chains

Option = tuple[str, list[str]]  # an analysis, and its features


class Parts(NamedTuple):
    """A rule's words before and after its host, and what the host has around the stem."""

    prefixes: list[str]
    head: str
    tail: str
    suffixes: list[str]
    names: tuple[str, ...]  # for any rule, for this one, and for any with the same words


class Guesser:
    """It asks only the other known tokens, so a known one can stand in for an unknown one."""

    PENALTY = 0.5  # on the weights of its features

    def __init__(self, known: Mapping[str, list[str]]) -> None:
        self._known = known
        self._affixes = Affixes(known)
        # In how many known tokens each word is.
        self._lexicon = Counter(word for analyses in known.values() for word in _words(analyses))

    def can_split(self, key: str) -> bool:
        return any(self._affixes.matches(key))

    def options(self, key: str, case: str, following: str) -> Iterator[Option]:
        """`case` and `following` are the classes of the token and of the next one."""
        for rule, stem in self._matches(key):
            features = self._features(key, rule, stem, [f"c{case}", f">{following}"])
            yield rule.before + stem + rule.after, features

    def _matches(self, key: str) -> list[tuple[Rule, str]]:
        matches = self._affixes.matches(key)
        return [(rule, stem) for rule, stem in matches if self._support(key, rule)]

    def _support(self, key: str, rule: Rule) -> int:
        is_own = rule in self._affixes.by_token.get(key, ())
        return self._affixes.support.get(rule, 0) - is_own

    def _is_in_others(self, key: str, word: str, counts: Counter[str]) -> bool:
        is_own = key in self._known and word in _words(self._known[key])
        return counts.get(word, 0) > is_own

    def _features(self, key: str, rule: Rule, stem: str, context: list[str]) -> list[str]:
        parts = _parts(rule)
        host = parts.head + stem + parts.tail
        is_word = self._is_in_others(key, host, self._lexicon)
        size = min(len(rule.prefix + rule.suffix), 6)
        endings = f"-{stem[-1:]}", f"-{stem[-2:]}", f"-{stem[-3:]}", f"-{stem[-4:]}"
        traits = ["", f"w{is_word}", f"n{min(len(stem), 5)}", *context, *endings]
        features = [name + trait for name in parts.names for trait in traits]
        frequency = self._support(key, rule).bit_length()
        return [*features, f"{frequency} {size}", f"{is_word} {size}", f"={host}"]


class MorphGuesser(Guesser):
    """For a treebank that splits many tokens. It also chains affixes, and weighs each one."""

    PENALTY = 1.0

    def can_split(self, key: str) -> bool:
        return super().can_split(key) or any(self._chains.matches(key))

    def _matches(self, key: str) -> list[tuple[Rule, str]]:
        matches = [
            (rule, stem)
            for rule, stem in super()._matches(key)
            # Else the `pal` of `pal -eka` would pass for a prefix.
            if self._chains.are_affixes(_parts(rule).prefixes, _parts(rule).suffixes)
        ]
        return list(dict.fromkeys([*matches, *self._chains.matches(key)]))

    def _features(self, key: str, rule: Rule, stem: str, context: list[str]) -> list[str]:
        prefixes, head, tail, suffixes, _ = _parts(rule)
        host, is_known = head + stem + tail, key in self._known
        is_word = self._is_in_others(key, host, self._lexicon)
        is_host = self._is_in_others(key, host, self._hosts)
        edges = self._endings if rule.prefix else self._beginnings
        stem_recurs = edges.get(stem, 0) > is_known
        # In fifths: how many of the tokens that the rule fits are split by it.
        support, fits = self._support(key, rule), self._fits.get(rule, 0) - is_known
        reliability = round(5 * support / (fits + 1)) if support else ""
        features = super()._features(key, rule, stem, context)
        features += f"r{reliability}", f"h{is_host}{is_word}", f"k{len(prefixes)}{len(suffixes)}"
        features.append(f"s{stem_recurs}{min(len(stem), 5)}{is_word}")
        features += f"^{stem[:1]}", f"^{stem[:2]}", f"^{stem[:3]}"
        if prefixes:
            features += [f"p{word}" for word in prefixes]
            features.append(f"i{stem[0]} {prefixes[-1]}")
        if suffixes:
            features += [f"m{word}" for word in suffixes]
            features += f"j{stem[-1]} {suffixes[0]}", f"z{suffixes[-1]}"
        return features

    @cached_property
    def _chains(self) -> Chains:
        return Chains(self._known)

    @cached_property
    def _fits(self) -> Counter[Rule]:
        return Counter(rule for key in self._known for rule, _ in self._affixes.matches(key))

    @cached_property
    def _hosts(self) -> Counter[str]:
        """In how many known multiword tokens each word is."""
        split = [analyses for key, analyses in self._known.items() if analyses != [key]]
        return Counter(word for analyses in split for word in _words(analyses))

    @cached_property
    def _beginnings(self) -> Counter[str]:
        return Counter(key[:size] for key in self._known for size in _sizes(key))

    @cached_property
    def _endings(self) -> Counter[str]:
        return Counter(key[-size:] for key in self._known for size in _sizes(key))


@lru_cache(maxsize=1 << 14)
def _parts(rule: Rule) -> Parts:
    *prefixes, head = words_of(rule.before)
    tail, *suffixes = words_of(rule.after)
    names = "", " ".join([*rule, ""]), " ".join([*prefixes, "*", *suffixes, ""])
    return Parts(prefixes, head, tail, suffixes, names)


def _words(analyses: list[str]) -> set[str]:
    return {word for analysis in analyses for word in words_of(analysis)}


def _sizes(key: str) -> range:
    return range(1, min(len(key), LONGEST_TOKEN) + 1)
