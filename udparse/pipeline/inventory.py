"""The target's own XPOS tags, features and lemmas. A supplement adds none."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from udparse.corpus.columns import blanked
from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence
from udparse.pipeline.features import attribute, own_features, split_features, typed_orders
from udparse.pipeline.lemmas import Lemmatiser, taught_lemmas
from udparse.pipeline.tables import FeatureTable, LabelTable


@dataclass(frozen=True)
class Inventory:
    xpos: dict[str, list[str]] = field(default_factory=dict)  # each with the tags that it suits
    feats: dict[str, list[str]] = field(default_factory=dict)  # likewise
    lemma: dict[str, dict[str, str]] = field(default_factory=dict)  # of each word, by its tag
    feature_orders: list[list[str]] = field(default_factory=list)  # where they are not UD's

    @property
    def columns(self) -> set[str]:
        return {column for column in ("xpos", "feats", "lemma") if getattr(self, column)}

    @cached_property
    def xpos_table(self) -> LabelTable:
        return LabelTable(self.xpos)

    @cached_property
    def feature_table(self) -> FeatureTable:
        return FeatureTable(self.feats, self.feature_orders)

    @cached_property
    def lemmatiser(self) -> Lemmatiser:
        return Lemmatiser(self.lemma)

    def extended(
        self, columns: Collection[str], target: Sequence[Sentence], supplements: Sequence[Sentence]
    ) -> "Inventory":
        """This inventory and what the target adds, for those of the columns that the target has."""
        xpos = _tagged(target, "xpos") if "xpos" in columns else set()
        feats = _features(target, supplements) if "feats" in columns else set()
        return Inventory(
            _joined(self.xpos, xpos) if xpos else {},
            _joined(self.feats, feats) if feats else {},
            self._lemmas(target) if "lemma" in columns else {},
            typed_orders(target) if feats else [],
        )

    def _lemmas(self, target: Sequence[Sentence]) -> dict[str, dict[str, str]]:
        """In alphabetical order, since the order of reading would give the target's text away."""
        seen = Counter(
            entry
            for sentence in target
            for entry in zip(
                sentence.spellings, sentence.upos, taught_lemmas(sentence), strict=True
            )
            if entry[2] != BLANK
        )
        if not seen:
            return {}
        known = {word: dict(lemmas) for word, lemmas in self.lemma.items()}
        for word, tag, lemma in sorted(sorted(seen), key=seen.__getitem__):  # the commonest stays
            known.setdefault(word, {})[tag] = lemma
        return {word: dict(sorted(known[word].items())) for word in sorted(known)}

    def taught_by(self, sentences: Sequence[Sentence], own: bool) -> Sequence[Sentence]:
        """A corpus with only what it can teach, and with each absent feature spelt out.

        A supplement teaches features alone, and nothing about an attribute that it never uses.
        """
        if not self.columns:
            return sentences
        used = self.feats if own else [feature for feature, _ in _feature_pairs(sentences)]
        attributes = sorted(set(map(attribute, used)))
        as_typed = own_features(sentences)

        @cache
        def spelt_out(cell: str) -> str:
            given = {attribute(feature): feature for feature in split_features(cell, as_typed)}
            return "|".join(given.get(name, name) for name in attributes)

        def taught(sentence: Sentence) -> Sentence:
            whole = sentence.has_tree
            feats = (spelt_out(c) if whole or c != BLANK else c for c in sentence.feats)
            if not own:
                return replace(blanked(sentence, ["lemma", "xpos"]), feats=tuple(feats))
            return replace(sentence, feats=tuple(feats), lemmas=taught_lemmas(sentence))

        return list(map(taught, sentences))


def _tagged(sentences: Iterable[Sentence], column: str) -> set[tuple[str, str]]:
    pairs = {pair for s in sentences for pair in zip(getattr(s, column), s.upos, strict=True)}
    return {(cell, tag) for cell, tag in pairs if cell != BLANK}


def _feature_pairs(sentences: Sequence[Sentence]) -> set[tuple[str, str]]:
    as_typed = own_features(sentences)
    cells = _tagged(sentences, "feats")
    return {(feature, tag) for cell, tag in cells for feature in split_features(cell, as_typed)}


def _features(target: Sequence[Sentence], supplements: Sequence[Sentence]) -> set[tuple[str, str]]:
    """A supplement may show that one of the target's values suits a tag that has its attribute."""
    own = _feature_pairs(target)
    absences = {(attribute(feature), tag) for feature, tag in own}
    values = {feature for feature, _ in own}
    shown = {
        (feature, tag)
        for feature, tag in (_feature_pairs(supplements) if own else ())
        if feature in values and (attribute(feature), tag) in absences
    }
    return own | absences | shown


def _joined(old: dict[str, list[str]], pairs: set[tuple[str, str]]) -> dict[str, list[str]]:
    joined = dict(old)
    for value, tag in sorted(pairs):
        joined[value] = sorted({*joined.get(value, ()), tag})
    return joined
