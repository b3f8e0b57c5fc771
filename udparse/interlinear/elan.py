"""ELAN's `.eaf` files. Each speaker's tree of tiers is read by itself, and merged by time."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from udparse.interlinear.alignment import INNER_SPACE
from udparse.interlinear.conventions import UNDETERMINED, Convention, language_of
from udparse.interlinear.eaf import Annotation, Tier, root_tiers
from udparse.interlinear.hierarchy import (
    adopt,
    convention_of,
    holds_glosses,
    parts_tier,
    sentence_tier,
    speech_roots,
)
from udparse.interlinear.opening import Field, file_name, line_of, read_xml
from udparse.interlinear.phrases import NOTHING, Phrase, Unit, add
from udparse.interlinear.reader import Interlinear
from udparse.interlinear.records import phrases_of
from udparse.interlinear.tiers import Tiers

Timed = tuple[int, Phrase]


class Elan(Interlinear):
    """ELAN's annotations (.eaf)."""

    suffixes = (".eaf",)

    @staticmethod
    def recognises(start: str) -> bool:
        return start.lstrip().startswith("<") and "<ANNOTATION_DOCUMENT" in start

    def phrases(self, path: Path, tiers: Tiers) -> list[Phrase]:
        document = read_xml(path, self.encoding, "ANNOTATION_DOCUMENT")
        roots = [root for root in root_tiers(document, path) if not root.is_empty]
        every = [tier for root in roots for tier in root.family()]
        tiers.check_keys(tier.name for tier in every)
        tiers.conventions = {tier.name: convention_of(tier) for tier in every}
        speech = speech_roots(roots, tiers)
        units = [sentence_tier(root, tiers) for root in speech]
        for root in roots:
            if root not in speech:
                adopt(root, units, tiers)
        _name_speakers(speech)
        _share_languages(every, tiers)
        media = [file_name(m.get("MEDIA_URL", "")) for m in document.iter("MEDIA_DESCRIPTOR")]
        recording = Path(media[0]).stem if media else "at"
        timed = [pair for unit in units for pair in _speaker(unit, recording, tiers)]
        for stray in (stray for tier in every for stray in tier.strays):
            values = {tier.name: stray.text(tier) for tier in stray.tier.family()}
            times = [("start", str(stray.start)), ("end", str(stray.end))]
            timed.append((stray.start, Phrase(line_of(stray.element), values, notes=times)))
        phrases = [phrase for _, phrase in sorted(timed, key=lambda pair: pair[0])]
        for phrase in [phrase for phrase in phrases if phrase.words or phrase.text][:1]:
            phrase.notes += [("media", name) for name in media]
        return phrases


def _name_speakers(speech: Sequence[Tier]) -> None:
    """In a conversation with no participants filled in, only the tiers' names say who speaks."""
    if speech[1:] and not any(tier.speaker for root in speech for tier in root.family()):
        for root in speech:
            root.participant = root.name


def _share_languages(every: Sequence[Tier], tiers: Tiers) -> None:
    """One who says little is translated into the language that the other speakers are."""
    translations = [tier for tier in every if tiers.role(tier.name) == "translation"]
    usual = {tier: tiers.conventions[tier.name] for tier in translations}
    for tier in translations:
        if usual[tier].language or language_of(tier.values) != UNDETERMINED:
            continue
        alike = [t for t in translations if usual[t] == usual[tier] and t.speaker != tier.speaker]
        language = language_of(value for other in alike for value in other.values)
        tiers.conventions[tier.name] = usual[tier]._replace(language=language)


def _speaker(unit: Tier, recording: str, tiers: Tiers) -> Iterator[Timed]:
    words = parts_tier(unit, ("words", "text", ""), tiers)
    inner = list(words.family()) if words else []
    outer = [tier for tier in unit.family() if tier not in inner]
    if not any(tiers.role(tier.name) == "text" and tier.values for tier in outer):
        holder = words.lineage[-2] if words and words.lineage[1:] else unit
        if not tiers.role(holder.name):
            tiers.conventions[holder.name] = Convention("text")
    analysis_apart = any(tiers.role(t.name) == "morphs" and t.values for t in outer) or (
        not inner[1:] and any(tiers.role(t.name) == "gloss" and t.values for t in outer)
    )
    sentences = list(_sentences(unit))
    if words and not analysis_apart:
        phrases = [Phrase(line_of(a.element), _values(a, outer) | above) for a, above in sentences]
        _add_words(phrases, [annotation for annotation, _ in sentences], words, tiers)
        tiers.assign(phrases)
    else:
        records = [_record(annotation, above, tiers) for annotation, above in sentences]
        phrases = phrases_of(records, tiers, is_loose=True)
    for (annotation, _), phrase in zip(sentences, phrases, strict=True):
        if not (phrase.id or phrase.text or phrase.notes or phrase.values or phrase.words):
            continue
        known = dict(phrase.notes)
        about = {"speaker": unit.speaker, "start": annotation.start, "end": annotation.end}
        phrase.notes += [(key, str(value)) for key, value in about.items() if key not in known]
        if not re.search(r"[^\W\d]|\d{6}", phrase.id):  # a bare number would recur in other files
            phrase.id = f"{recording}-{phrase.id or annotation.start}"
        yield annotation.start, phrase


def _sentences(unit: Tier) -> Iterator[tuple[Annotation, dict[str, str]]]:
    """Each sentence, with the values of the tiers above it, such as its paragraph's."""
    root = unit.lineage[0]
    inner = set(unit.family())
    above = [tier for tier in root.family() if tier not in inner]
    for top in root.annotations:
        sentences = list(top.below(unit))
        if not sentences:
            yield top, _values(top, above)
        for sentence in sentences:
            yield sentence, _values(top, above)


def _add_words(
    phrases: Sequence[Phrase], sentences: Sequence[Annotation], words: Tier, tiers: Tiers
) -> None:
    morphs = parts_tier(words, ("morphs", "", "gloss"), tiers)
    morph_tiers = list(morphs.family()) if morphs else []
    word_tiers = [tier for tier in words.family() if tier not in morph_tiers]
    word_form = _form_tier(words, "words", tiers)
    morph_form = _form_tier(morphs, "morphs", tiers) if morphs else ""
    if morphs and holds_glosses(morphs, words, tiers):
        tiers.conventions[morphs.name] = Convention("gloss")
        morph_form = ""
    elif morphs:
        tiers.take("morphs", morph_form)
    tiers.take("words", word_form)
    for phrase, sentence in zip(phrases, sentences, strict=True):
        for annotation in sentence.below(words):
            word = _unit(annotation, word_tiers, word_form)
            if annotation.is_timed:
                word.values |= {
                    "AlignBegin": str(annotation.start),
                    "AlignEnd": str(annotation.end),
                }
            if morphs:
                word.morphs = [_unit(a, morph_tiers, morph_form) for a in annotation.below(morphs)]
            if word.form or word.values or word.morphs:
                phrase.words.append(word)


def _form_tier(parts: Tier, role: str, tiers: Tiers) -> str:
    names = [tier.name for tier in parts.family(dividing=False) if tier.values]
    return next(iter(tiers.having(role, names)), parts.name)


def _unit(annotation: Annotation, family: Sequence[Tier], form: str) -> Unit:
    values = _values(annotation, family)
    return Unit(values.pop(form, ""), values)


def _values(annotation: Annotation, family: Sequence[Tier]) -> dict[str, str]:
    values: dict[str, str] = {}
    for tier in family:
        add(values, tier.name, annotation.text(tier))
    return values


def _record(sentence: Annotation, above: dict[str, str], tiers: Tiers) -> list[Field]:
    """Where no tier of words holds the analysis, each tier is a line, as in Toolbox."""
    lines = above | _values(sentence, list(sentence.tier.family()))
    for divider in sentence.tier.dividers:
        parts = list(sentence.below(divider))
        if not parts[1:] or tiers.role(divider.name) not in ("words", "morphs"):
            continue
        for tier in divider.family():
            cells = [INNER_SPACE.join(part.text(tier).split()) or NOTHING for part in parts]
            if tier.name in lines:
                lines[tier.name] = " ".join(cells)
    line = line_of(sentence.element)
    return [Field(name, value, line) for name, value in lines.items()] or [Field("-", "", line)]
