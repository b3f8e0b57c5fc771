"""Every metric of a target beside another corpus, by name: `klcpos3`, `cosine.pos`..."""

from contextlib import suppress
from functools import cached_property

from udparse.plugin import Corpus, Entry, UserError
from udparse_metrics import languages, measures
from udparse_metrics.cache import fingerprint, pieces
from udparse_metrics.families import FAMILIES, OVERLAPS, TRIGRAMS
from udparse_metrics.fingerprint import Fingerprint
from udparse_metrics.measures import AGGREGATE, CROSS

BY_FAMILY = (*CROSS, "ttr")
SIZES = ("target_size", "supplement_size", "total_size", "size_ratio")
RELATEDNESS = (*languages.RELATIONS, "sameness")
LOWER_IS_BETTER = ("klcpos3", "target_size", "size_ratio")
NAMES = (
    *(f"{metric}.{family}" for metric in BY_FAMILY for family in (*FAMILIES, AGGREGATE)),
    *(f"overlap.{vocabulary}" for vocabulary in OVERLAPS),
    "klcpos3",
    *SIZES,
    *RELATEDNESS,
)


def expected_direction(name: str) -> int:
    return -1 if name in LOWER_IS_BETTER else 1


class Pair:
    """`language` stands in for the target's own, where the catalogue does not know that."""

    def __init__(self, target: Corpus, other: Corpus, language: Entry | None = None) -> None:
        self.target, self.other, self.language = target, other, language

    @cached_property
    def own(self) -> Fingerprint:
        return fingerprint(self.target)

    @cached_property
    def pieces(self) -> list[Fingerprint]:
        return pieces(self.other)

    def value(self, name: str) -> float:
        """One of `NAMES`, or an overlap's `ttr`. A `UserError` says why it cannot be measured."""
        metric, _, family = name.partition(".")
        words = sum(piece.sizes["words"] for piece in self.pieces)
        if not words:
            raise UserError(f"{self.other.name} has no sentences.")
        if metric in RELATEDNESS:
            own = [self.language] if self.language else languages.entries(self.target)
            return languages.relatedness(own, languages.entries(self.other))[metric]
        if metric in SIZES:
            size = self.own.sizes["words"]
            return (size, words, size + words, size / words)[SIZES.index(metric)]
        if metric == "klcpos3":
            require(self.target, TRIGRAMS)
            if not any(piece.counts[TRIGRAMS].tokens for piece in self.pieces):
                raise UserError(f"{self.other.name} has no tags.")
            return measures.klcpos3(self.own, self.pieces)
        if family not in OVERLAPS:
            require(self.target, family)
        elif not self.own.counts[family].tokens:
            raise UserError(f"{self.target.name} has no {family} to compare.")
        if metric == "overlap":
            return measures.overlap(family, self.own, self.pieces)
        if metric == "ttr":
            return measures.intra(metric, family, self.own)
        return measures.cross(metric, family, self.own, self.pieces)

    def require_trees(self) -> None:
        if not any("heads" in piece.layers for piece in self.pieces):
            raise UserError(f"{self.other.name} has no trees to learn from.")

    def values(self) -> dict[str, float]:
        """All that can be measured. A corpus that cannot be read is an error."""
        self.own, self.pieces  # noqa: B018
        found = {}
        for name in NAMES:
            with suppress(UserError):
                found[name] = self.value(name)
        return found


def require(target: Corpus, family: str) -> None:
    """Refuse a target that has no n-grams of the family."""
    own = fingerprint(target)
    if family == TRIGRAMS:
        if not own.counts[TRIGRAMS].tokens:
            raise UserError(f"{target.name} has no tags, which klcpos3 needs. Use another scorer.")
    elif not own.families:
        raise UserError(f"{target.name} has nothing to count. It needs word forms or tags.")
    elif family not in (*own.families, AGGREGATE):
        known = ", ".join(own.families)
        raise UserError(f"{target.name} has no n-grams of {family}. It has: {known}.")
