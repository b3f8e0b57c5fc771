"""The affixes of known multiword tokens, by which an unknown token may be split."""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from udparse.segmentation.analyses import words_of

SHORTEST_STEM, LONGEST_TOKEN = 2, 60


class Rule(NamedTuple):
    """`prefix + stem + suffix` has the analysis `before + stem + after`."""

    prefix: str
    suffix: str
    before: str
    after: str


class Affixes:
    """What known tokens have around their stems, each taken as a whole."""

    def __init__(self, known: Mapping[str, list[str]]) -> None:
        self.by_token = {key: rules_of(key, analyses) for key, analyses in known.items()}
        # In how many known tokens each rule is at work.
        self.support = Counter(rule for rules in self.by_token.values() for rule in rules)
        # Rules by suffix and by their prefix's first letter. Each end of a suffix is a key too.
        ends = (rule.suffix[cut:] for rule in self.support for cut in range(len(rule.suffix) + 1))
        self._by_suffix: dict[str, dict[str, list[Rule]]] = {end: {} for end in ends}
        for rule in self.support:
            self._by_suffix[rule.suffix].setdefault(rule.prefix[:1], []).append(rule)

    def matches(self, key: str) -> Iterator[tuple[Rule, str]]:
        """The rules that fit, each with the stem that it leaves."""
        if len(key) > LONGEST_TOKEN:
            return
        for cut in range(len(key), SHORTEST_STEM - 1, -1):
            by_initial = self._by_suffix.get(key[cut:])
            if by_initial is None:
                return
            for rule in by_initial.get("", []) + by_initial.get(key[0], []):
                if key.startswith(rule.prefix, 0, cut - SHORTEST_STEM):
                    yield rule, key[len(rule.prefix) : cut]


def rules_of(key: str, analyses: list[str]) -> list[Rule]:
    """A rule for each word that could be the one to which the others are attached."""
    rules = []
    for analysis in analyses:
        if analysis == key or len(key) > LONGEST_TOKEN:
            continue
        matcher, start = SequenceMatcher(None, key, analysis), 0
        for word in words_of(analysis):
            here, there, size = matcher.find_longest_match(0, len(key), start, start + len(word))
            if size >= SHORTEST_STEM:
                prefix, suffix = key[:here], key[here + size :]
                rules.append(Rule(prefix, suffix, analysis[:there], analysis[there + size :]))
            start += len(word) + 1
    return [rule for rule in dict.fromkeys(rules) if rule.prefix or rule.suffix]
