"""Phrases from records that have a line for each tier, as Toolbox files and tables do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from udparse.errors import UserError
from udparse.interlinear.alignment import Groups, align, bound_groups, gaps, items
from udparse.interlinear.opening import Field
from udparse.interlinear.phrases import BOUNDARIES, NOTHING, Phrase, Unit, add
from udparse.interlinear.tiers import SAMPLE, Tiers, columns, has_labels, resembles

Record = Sequence[Field]
Bundle = dict[str, Field]  # lines that stand under each other; a long record has several


@dataclass
class Layout:
    """Which lines are interlinear."""

    words: str
    morphs: str
    under: dict[str, str]  # for each line of annotation, the line whose items it annotates
    is_loose: bool  # whether the words are free text, which need not match the morphs

    @property
    def names(self) -> set[str]:
        return {self.words, self.morphs, *self.under}


def phrases_of(records: Sequence[Record], tiers: Tiers, is_loose: bool) -> list[Phrase]:
    """One phrase a record."""
    layout = _layout(records, tiers, is_loose)
    phrases = [_phrase(record, layout) for record in records]
    tiers.assign(phrases)
    return phrases


def _layout(records: Sequence[Record], tiers: Tiers, is_loose: bool) -> Layout:
    lines = [_whole_lines(record) for record in records]
    names = list(dict.fromkeys(name for row in lines for name in row))
    morphs = tiers.choose("morphs", names)
    words = tiers.choose("words", names) or _named_text(lines, names, morphs, tiers)
    if not words and not morphs:
        words = _unnamed_text(lines, names, tiers)
    if not morphs:
        segmented = [name for name in tiers.having("", names) if _segments(lines, words, name)]
        morphs = tiers.take("morphs", segmented[0]) if segmented else ""
    bundles = [
        {name: field.value for name, field in bundle.items()}
        for record in records
        for bundle in _bundles(record, (words, morphs))
    ]
    under = {}
    for name in names:
        role = tiers.role(name)
        if name in (words, morphs) or role not in ("gloss", "category", ""):
            continue
        shares = {above: _aligned(bundles, above, name) for above in (morphs, words) if above}
        above = max(shares, key=shares.__getitem__)
        if any(_has_affixes(a) and _has_affixes(b) for a, b in _pairs(bundles, morphs, name)):
            above = morphs
        if role or shares[above] > 0.8:
            under[name] = above
    rarely_match = len(records) >= 5 and _aligned(bundles, words, morphs) < 0.5
    is_loose = tiers.role(words) != "words" and (is_loose or rarely_match)
    if words:
        tiers.take("text" if is_loose else "words", words)
    return Layout(words, morphs, under, is_loose)


def _named_text(lines: list[dict[str, str]], names: list[str], morphs: str, tiers: Tiers) -> str:
    """Of several lines of text, the words are the one that the analysis stands under."""
    texts = tiers.having("text", names)
    if not texts:
        alike = (name for name in tiers.having("", names) if resembles(_pairs(lines, name, morphs)))
        texts = list(alike)[:1]
    below = morphs or next(iter(tiers.having("gloss", names)), "")
    shares = {name: _aligned(lines, name, below) for name in texts}
    best = [name for name in texts if shares[name] == max(shares.values())]
    return tiers.likeliest("text", best) if best[1:] else "".join(best)


def _unnamed_text(lines: list[dict[str, str]], names: list[str], tiers: Tiers) -> str:
    """The line of words, where only its place above the glosses shows it."""
    values = columns(lines)
    unnamed = [name for name in tiers.having("", names) if not "".join(values[name]).isdigit()]
    glosses = tiers.having("gloss", names) or [n for n in unnamed if has_labels(values[n])]
    above = unnamed
    if glosses:
        earlier = [name for name in unnamed if names.index(name) < names.index(glosses[0])]
        above = [name for name in earlier if _aligned(lines, name, glosses[0]) > 0.5]
    if len(above) == 1 or (len(above) == 2 and _segments(lines, *above)):
        return above[0]
    if not names:
        raise UserError(f"{tiers.path} has no text.")
    raise tiers.ambiguity("text", above or unnamed or names)


def _segments(lines: list[dict[str, str]], words: str, name: str) -> bool:
    """Whether a line is the words again, cut into morphs."""
    pairs = _pairs(lines, words, name)
    return sum(b.count("-") - a.count("-") for a, b in pairs) > 0 and resembles(pairs)


def _pairs(lines: Sequence[dict[str, str]], first: str, second: str) -> list[tuple[str, str]]:
    return [(row[first], row[second]) for row in lines if first in row and second in row][:SAMPLE]


def _aligned(lines: Sequence[dict[str, str]], above: str, below: str) -> float:
    """How well two tiers line up, from 0 to 1. It is best if each item has just one under it."""
    pairs = _pairs(lines, above, below)
    found = [groups for pair in pairs if (groups := align(*pair))]
    score = sum(1 if all(len(group) == 1 for group in groups) else 0.9 for groups in found)
    return score / max(len(pairs), 1)


def _has_affixes(line: str) -> bool:
    """Whether they stand apart, as in `dog -PL`."""
    return len(bound_groups(items(line))) < len(items(line))


def _whole_lines(record: Record) -> dict[str, str]:
    lines: dict[str, str] = {}
    for field in record:
        add(lines, field.marker, field.value)
    return lines


def _bundles(record: Record, leading: tuple[str, str]) -> Iterator[Bundle]:
    bundle: Bundle = {}
    for field in record:
        if field.marker in bundle and field.marker in leading:
            yield bundle
            bundle = {}
        if earlier := bundle.get(field.marker):
            field = earlier._replace(value=f"{earlier.value} {field.value}")
        if field.value.strip():
            bundle[field.marker] = field
    yield bundle


def _phrase(record: Record, layout: Layout) -> Phrase:
    interlinear = [field for field in record if field.marker in layout.names]
    phrase = Phrase((interlinear or record)[0].line)
    phrase.values = _whole_lines([field for field in record if field.marker not in layout.names])
    phrase.text = _whole_lines(interlinear).get(layout.words, "")
    for bundle in _bundles(interlinear, (layout.words, layout.morphs)):
        phrase.words += _words(bundle, layout, phrase)
    return phrase


def _words(bundle: Bundle, layout: Layout, phrase: Phrase) -> list[Unit]:
    if layout.morphs not in bundle or layout.words not in bundle:
        # The one line that is there takes all the annotation.
        present = layout.morphs if layout.morphs in bundle else layout.words
        layout = replace(layout, under=dict.fromkeys(layout.under, present))
    words = _annotated(bundle, layout.words, layout, phrase)
    morphs = _annotated(bundle, layout.morphs, layout, phrase)
    if not morphs:
        return words
    if words:
        above, below = bundle[layout.words], bundle[layout.morphs]
        is_loose = layout.is_loose and not any(word.values for word in words)
        groups = align(above.value, below.value) if is_loose else _groups(above, below, phrase)
        if groups:
            for word, group in zip(words, groups, strict=True):
                word.morphs = [morphs[index] for index in group]
            return words
        if not is_loose:
            lost = [name for name in bundle if layout.under.get(name) == layout.morphs]
            phrase.notes += [(name, bundle[name].value) for name in lost]
            return words
    words = []
    for group in bound_groups([morph.form for morph in morphs]):
        parts = [morphs[index] for index in group]
        form = re.sub(f"(?<=.)[{BOUNDARIES}]+(?=.)", "", "".join(part.form for part in parts))
        words.append(Unit(form, morphs=parts))
    return words


def _annotated(bundle: Bundle, name: str, layout: Layout, phrase: Phrase) -> list[Unit]:
    """The items of a line, each with what stands under it."""
    above = bundle.get(name)
    forms = items(above.value) if above else []
    units = [Unit("" if form == NOTHING and name == layout.morphs else form) for form in forms]
    for below in bundle.values():
        if layout.under.get(below.marker) != name:
            continue
        values = items(below.value)
        groups = _groups(above or Field(name, "", below.line), below, phrase)
        for unit, group in zip(units, groups, strict=False):
            add(unit.values, below.marker, _cell([values[index] for index in group]))
    return units


def _cell(values: list[str]) -> str:
    """`dog -PL` is one gloss, and so is `at first`."""
    groups = bound_groups(values)
    return " ".join("".join(values[index] for index in group) for group in groups)


def _groups(above: Field, below: Field, phrase: Phrase) -> Groups:
    """If two lines do not match, there are none: the lower one becomes a comment."""
    upper = items(above.value)
    groups = align(above.value, below.value)
    if not groups:
        counts = f"{len(items(below.value))} items, which do not line up with the {len(upper)}"
        phrase.faults.append((below.line, f"{below.marker} has {counts} of {above.marker}."))
        phrase.notes.append((below.marker, below.value))
        return []
    if missing := gaps(upper, groups):
        phrase.faults.append((below.line, f"{below.marker} has nothing under '{missing[0]}'."))
    return groups
