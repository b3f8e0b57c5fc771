"""The target's own XPOS tags, features and lemmas. A supplement adds none."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

from udparse.corpus.columns import blanked
from udparse.corpus.labels import BLANK, FEATURES
from udparse.corpus.sentence import Sentence
from udparse.pipeline.lemmas import Lemmatiser, tidy_lemma
from udparse.pipeline.tables import FeatureTable, LabelTable, attribute

UNIVERSAL = {name.lower(): name for name in FEATURES}


def split_features(cell: str) -> list[str]:
    """Those that have both a name and a value."""
    return list(filter(None, map(_tidy, cell.split("|"))))


@lru_cache(maxsize=4096)
def _tidy(feature: str) -> str:
    """In UD's letter case, however it was typed."""
    name, _, values = (part.strip() for part in feature.partition("="))
    if not (name and values):
        return ""
    spelt = UNIVERSAL.get(name.lower(), name[0].upper() + name[1:])
    if spelt != name or values[0].islower():
        values = ",".join(value.strip().capitalize() for value in values.split(","))
    return f"{spelt}={values}"


@dataclass(frozen=True)
class Inventory:
    xpos: dict[str, list[str]] = field(default_factory=dict)  # each with the tags that it suits
    feats: dict[str, list[str]] = field(default_factory=dict)  # likewise
    lemma: dict[str, dict[str, str]] = field(default_factory=dict)  # of each word, by its tag

    @property
    def columns(self) -> set[str]:
        return {column for column in ("xpos", "feats", "lemma") if getattr(self, column)}

    @cached_property
    def xpos_table(self) -> LabelTable:
        return LabelTable(self.xpos)

    @cached_property
    def feature_table(self) -> FeatureTable:
        return FeatureTable(self.feats)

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
        )

    def _lemmas(self, target: Sequence[Sentence]) -> dict[str, dict[str, str]]:
        seen = Counter(w for s in target for w in zip(s.spellings, s.upos, s.lemmas, strict=True))
        if all(lemma == BLANK for _, _, lemma in seen):
            return {}
        known = {word: dict(lemmas) for word, lemmas in self.lemma.items()}
        for word, tag, lemma in sorted(seen, key=seen.__getitem__):  # the commonest stays
            if (tidy := tidy_lemma(lemma)) not in ("", BLANK):
                known.setdefault(word, {})[tag] = tidy
        return known

    def taught_by(self, sentences: Sequence[Sentence], own: bool) -> Sequence[Sentence]:
        """A corpus with only what it can teach, and with each absent feature spelt out.

        A supplement teaches features alone, and nothing about an attribute that it never uses.
        """
        if not self.columns:
            return sentences
        used = self.feats if own else [feature for feature, _ in _feature_pairs(sentences)]
        attributes = sorted(set(map(attribute, used)))

        @cache
        def spelt_out(cell: str) -> str:
            given = {attribute(feature): feature for feature in split_features(cell)}
            return "|".join(given.get(name, name) for name in attributes)

        def taught(sentence: Sentence) -> Sentence:
            whole = sentence.has_tree
            feats = (spelt_out(c) if whole or c != BLANK else c for c in sentence.feats)
            if not own:
                return replace(blanked(sentence, ["lemma", "xpos"]), feats=tuple(feats))
            lemmas = tuple(map(tidy_lemma, sentence.lemmas))
            return replace(sentence, feats=tuple(feats), lemmas=lemmas)

        return list(map(taught, sentences))


def _tagged(sentences: Iterable[Sentence], column: str) -> set[tuple[str, str]]:
    pairs = {pair for s in sentences for pair in zip(getattr(s, column), s.upos, strict=True)}
    return {(cell, tag) for cell, tag in pairs if cell != BLANK}


def _feature_pairs(sentences: Iterable[Sentence]) -> set[tuple[str, str]]:
    return {(f, tag) for cell, tag in _tagged(sentences, "feats") for f in split_features(cell)}


def _features(target: Sequence[Sentence], supplements: Sequence[Sentence]) -> set[tuple[str, str]]:
    """A supplement may show that one of the target's values suits a tag that has its attribute."""
    own = _feature_pairs(target)
    absences, values = {(attribute(f), tag) for f, tag in own}, {feature for feature, _ in own}
    others = _feature_pairs(supplements) if own else ()
    return (
        own
        | absences
        | {(f, t) for f, t in others if f in values and (attribute(f), t) in absences}
    )


def _joined(old: dict[str, list[str]], pairs: set[tuple[str, str]]) -> dict[str, list[str]]:
    joined = dict(old)
    for value, tag in sorted(pairs):
        joined[value] = sorted({*joined.get(value, ()), tag})
    return joined
