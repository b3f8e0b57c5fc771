"""Known affixes in new combinations, for languages whose tokens often have several."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from udparse.corpus.bound import bare
from udparse.segmentation.affixes import LONGEST_TOKEN, SHORTEST_STEM, Rule
from udparse.segmentation.analyses import WORDS, words_of

MOST_AFFIXES = 4
BEAM = 3  # the most chains of one length


class Affix(NamedTuple):
    word: str
    is_prefix: bool


class Chains:
    def __init__(self, known: Mapping[str, list[str]]) -> None:
        split = [words_of(analysis) for analyses in known.values() for analysis in analyses]
        counts = Counter(word for words in split if len(words) > 1 for word in words)
        self._by_token = {key: _affixes(analyses, counts) for key, analyses in known.items()}
        self._support = Counter(affix for found in self._by_token.values() for affix in found)
        self._prefixes: dict[str, list[Affix]] = {}
        self._suffixes: dict[str, list[Affix]] = {}
        for affix in sorted(self._support):
            by_spelling = self._prefixes if affix.is_prefix else self._suffixes
            by_spelling.setdefault(bare(affix.word), []).append(affix)
        self._prefix_sizes = sorted(set(map(len, self._prefixes)))
        self._suffix_sizes = sorted(set(map(len, self._suffixes)))

    def are_affixes(self, prefixes: list[str], suffixes: list[str]) -> bool:
        are_prefixes = all(Affix(word, True) in self._support for word in prefixes)
        return are_prefixes and all(Affix(word, False) in self._support for word in suffixes)

    def matches(self, key: str) -> Iterator[tuple[Rule, str]]:
        """The chains of other tokens' affixes that fit, each with the stem that it leaves."""
        if len(key) > LONGEST_TOKEN:
            return
        own = self._by_token.get(key, set())
        chains = [(Rule("", "", "", ""), key)]
        for _ in range(MOST_AFFIXES):
            longer = [
                _with_affix(rule, stem, affix)
                for rule, stem in chains
                # Suffixes are taken off before prefixes, so that each chain is found once.
                for affix in self._at_edges(stem, suffixes=not rule.prefix)
                if self._support[affix] > (affix in own)
            ]
            chains = sorted(longer, key=lambda chain: len(chain[1]))[:BEAM]
            yield from chains

    def _at_edges(self, stem: str, suffixes: bool) -> Iterator[Affix]:
        room = len(stem) - SHORTEST_STEM
        for size in self._suffix_sizes if suffixes else ():
            if size <= room:
                yield from self._suffixes.get(stem[-size:], ())
        for size in self._prefix_sizes:
            if size <= room:
                yield from self._prefixes.get(stem[:size], ())


def _with_affix(rule: Rule, stem: str, affix: Affix) -> tuple[Rule, str]:
    prefix, suffix, before, after = rule
    letters = bare(affix.word)
    if affix.is_prefix:
        longer = Rule(prefix + letters, suffix, before + affix.word + WORDS, after)
        return longer, stem.removeprefix(letters)
    longer = Rule(prefix, letters + suffix, before, WORDS + affix.word + after)
    return longer, stem.removesuffix(letters)


def _affixes(analyses: list[str], counts: Counter[str]) -> set[Affix]:
    """Every word but the host, which is taken to be the rarest that has no mark, or the longest."""
    affixes = set()
    for words in map(words_of, analyses):
        ranks = [(bare(word) != word, counts[word], -len(word)) for word in words]
        host = ranks.index(min(ranks))
        affixes |= {Affix(word, is_prefix=True) for word in words[:host]}
        affixes |= {Affix(word, is_prefix=False) for word in words[host + 1 :]}
    return {affix for affix in affixes if affix.word}
