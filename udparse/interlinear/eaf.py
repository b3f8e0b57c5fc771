"""An ELAN file as it is built: trees of tiers, and trees of annotations on them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from udparse.errors import UserError
from udparse.interlinear.opening import line_of

MOST_DEPTH = 50
EMPTY = re.compile(r"\*{3,}|<p:>|%ignore%")  # a gap, a pause, or what SayMore skips


@dataclass(eq=False, slots=True)
class Annotation:
    tier: "Tier"
    value: str
    element: Element
    start: int = 0  # in milliseconds; that of the annotation before it if it has none
    end: int = 0
    is_timed: bool = False
    children: list["Annotation"] = field(default_factory=list)

    def below(self, tier: "Tier") -> Iterator["Annotation"]:
        """Its descendants on a tier, or itself."""
        if self.tier is tier:
            yield self
        for child in self.children:
            if child.tier in tier.lineage:
                yield from child.below(tier)

    def text(self, tier: "Tier") -> str:
        return " ".join(found.value for found in self.below(tier) if found.value)


@dataclass(eq=False)
class Tier:
    name: str
    kind: str  # its linguistic type
    participant: str
    language: str
    divides: bool  # whether it may have several annotations under one of its parent's
    lineage: list["Tier"] = field(default_factory=list)  # from the root down to itself
    children: list["Tier"] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    strays: list[Annotation] = field(default_factory=list)  # those that have no parent

    @property
    def values(self) -> list[str]:
        return [annotation.value for annotation in self.annotations if annotation.value]

    @property
    def speaker(self) -> str:
        names = (tier.participant or tier.name.partition("@")[2] for tier in reversed(self.lineage))
        return next(filter(None, names), "")

    @property
    def is_empty(self) -> bool:
        return not any(
            annotation.value for tier in self.family() for annotation in tier.annotations
        )

    @property
    def dividers(self) -> list["Tier"]:
        """The tiers that cut this one's annotations into parts."""
        children = (child for member in self.family(dividing=False) for child in member.children)
        return [child for child in children if child.divides and not child.is_empty]

    def family(self, dividing: bool = True) -> Iterator["Tier"]:
        """Itself and its descendants; without `dividing`, only those that match it one to one."""
        yield self
        for child in self.children:
            if dividing or not child.divides:
                yield from child.family(dividing)


def root_tiers(document: Element, path: Path) -> list[Tier]:
    constraints = {
        kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS")
        for kind in document.iter("LINGUISTIC_TYPE")
    }
    try:
        slots = [slot for slot in document.iter("TIME_SLOT") if slot.get("TIME_VALUE")]
        times = {slot.get("TIME_SLOT_ID"): int(slot.attrib["TIME_VALUE"]) for slot in slots}
    except ValueError as error:
        raise UserError(f"{path} has a time that is no whole number: {error}") from None
    under = defaultdict(list)
    for element in document.iter("TIER"):
        under[element.get("PARENT_REF") or None].append(element)

    def read(element: Element, parent: Tier | None) -> Tier:
        name, kind = element.get("TIER_ID", ""), element.get("LINGUISTIC_TYPE_REF", "")
        divides = constraints.get(kind) != "Symbolic_Association"
        tier = Tier(
            name, kind, element.get("PARTICIPANT", ""), element.get("LANG_REF", ""), divides
        )
        tier.lineage = [*parent.lineage, tier] if parent else [tier]
        if len(tier.lineage) > MOST_DEPTH:
            raise UserError(f"{path}:{line_of(element)}: tiers are nested over {MOST_DEPTH} deep.")
        tier.annotations = _annotations(element, tier, times)
        if parent:
            _attach(tier, parent)
        tier.children = [read(child, tier) for child in under.pop(name, [])]
        return tier

    roots = [read(element, None) for element in under.pop(None, [])]
    for parent, (orphan, *_) in under.items():
        cause = f"{parent}, the parent of tier {orphan.get('TIER_ID')}, is missing."
        raise UserError(f"{path}:{line_of(orphan)}: {cause}")
    return roots


def _annotations(element: Element, tier: Tier, times: dict[str | None, int]) -> list[Annotation]:
    annotations = []
    time = 0
    for inner in element.iterfind("ANNOTATION/*"):
        value = inner.findtext("ANNOTATION_VALUE", "").strip()
        first, last = inner.get("TIME_SLOT_REF1"), inner.get("TIME_SLOT_REF2")
        time = times.get(first, time)
        annotation = Annotation(tier, "" if EMPTY.fullmatch(value) else value, inner, time)
        annotation.end = times.get(last, time)
        annotation.is_timed = first in times and last in times
        annotations.append(annotation)
    return sorted(annotations, key=lambda annotation: annotation.start)


def _attach(tier: Tier, parent: Tier) -> None:
    """By reference, or else by a shared time slot, or else by time."""
    by_id = {above.element.get("ANNOTATION_ID"): above for above in parent.annotations}
    by_slot = {above.element.get("TIME_SLOT_REF1"): above for above in parent.annotations}
    starts = [above.start for above in parent.annotations]
    for annotation in _in_order(tier.annotations):
        element = annotation.element
        if reference := element.get("ANNOTATION_REF"):
            above = by_id.get(reference)
        else:
            above = by_slot.get(element.get("TIME_SLOT_REF1"))
            if not above and (index := bisect_right(starts, annotation.start)):
                above = parent.annotations[index - 1]
            if above and not annotation.is_timed:  # the next one starts where this one ends
                by_slot.setdefault(element.get("TIME_SLOT_REF2"), above)
        if above and reference:
            annotation.start, annotation.end = above.start, above.end
        (above.children if above else tier.strays).append(annotation)


def _in_order(annotations: Sequence[Annotation]) -> Iterator[Annotation]:
    """Each one after the annotation that it names as the previous one."""
    following = {a.element.get("PREVIOUS_ANNOTATION"): a for a in annotations}
    firsts = [a for a in annotations if not a.element.get("PREVIOUS_ANNOTATION")]
    seen = set()
    for first in *firsts, *annotations:
        annotation: Annotation | None = first
        while annotation and annotation not in seen:
            seen.add(annotation)
            yield annotation
            annotation = following.get(annotation.element.get("ANNOTATION_ID", ""))
