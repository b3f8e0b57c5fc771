"""The annotation scheme that a parser writes in, which is its target's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from udparse.corpus.checks import labels
from udparse.corpus.labels import BLANK, ROOT
from udparse.corpus.sentence import NO_HEAD, Sentence


@dataclass(frozen=True)
class Scheme:
    """The defaults are those of a model that recorded none. An empty list sets no limit."""

    trees: bool = True  # whether it can write any
    rules: bool = False  # whether its trees obey UD's universal rules
    tags: list[str] = field(default_factory=list)  # another scheme's
    relations: list[str] = field(default_factory=list)  # another scheme's, for dependents
    roots: list[str] = field(default_factory=lambda: [ROOT])  # the root's, the commonest first

    @property
    def universal(self) -> bool:
        """Whether the relations are UD's."""
        return not self.relations

    @classmethod
    def learned(
        cls, earlier: "Scheme | None", target: Sequence[Sentence], supplements: Sequence[Sentence]
    ) -> "Scheme":
        """In each column the target's, or failing that the supplements', or an earlier model's."""
        scheme = earlier or cls(trees=False)
        tagged = target if _has(target, "upos") else supplements
        tags, _ = labels(tagged)
        if any(max(s.heads) != NO_HEAD for corpus in (target, supplements) for s in corpus):
            scheme = replace(scheme, trees=True)
        elif tags.other_scheme and not scheme.tags:
            scheme = replace(scheme, trees=False)  # the earlier trees were built on UD's tags
        if tags.counts:
            own = [] if tags.universal else sorted({*scheme.tags, *tags.counts})
            scheme = replace(scheme, tags=own)
        labelled = target if _has(target, "deprels") else supplements
        _, relations = labels(labelled)
        if relations.other_scheme:
            return scheme._with_relations(labelled)
        if relations.counts:
            return replace(scheme, rules=True, relations=[], roots=[ROOT])
        return scheme

    def _with_relations(self, sentences: Sequence[Sentence]) -> "Scheme":
        arcs = [arc for s in sentences for arc in zip(s.heads, s.deprels, strict=True)]
        roots = Counter(label for head, label in arcs if head == 0 and label != BLANK)
        others = {label for head, label in arcs if head > 0}
        others |= {label for head, label in arcs if head == NO_HEAD and label not in roots}
        commonest = sorted(roots, key=lambda label: (-roots[label], label))
        earlier = [] if self.universal else self.roots
        return replace(
            self,
            rules=False,
            relations=sorted(others.union(self.relations) - {BLANK, ROOT}) or commonest,
            roots=list(dict.fromkeys(commonest + earlier)) or [ROOT],
        )


def _has(sentences: Sequence[Sentence], column: str) -> bool:
    return any(label != BLANK for sentence in sentences for label in getattr(sentence, column))
