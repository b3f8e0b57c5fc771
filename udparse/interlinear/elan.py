"""ELAN's `.eaf` files. Each speaker's tree of tiers is read by itself, and merged by time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from udparse.errors import UserError
from udparse.interlinear.alignment import INNER_SPACE
from udparse.interlinear.conventions import Convention, convention
from udparse.interlinear.eaf import Annotation, Tier, root_tiers
from udparse.interlinear.opening import Field, file_name, read_xml
from udparse.interlinear.phrases import NOTHING, Phrase, Unit, add
from udparse.interlinear.reader import Interlinear
from udparse.interlinear.records import phrases_of
from udparse.interlinear.tiers import Tiers, resembles

SPEECH = "text", "words", "morphs"
Timed = tuple[int, Phrase]


class Elan(Interlinear):
    """ELAN's annotations (.eaf)."""

    suffixes = (".eaf",)

    @staticmethod
    def recognises(start: str) -> bool:
        return start.lstrip().startswith("<") and "<ANNOTATION_DOCUMENT" in start

    def phrases(self, path: Path, tiers: Tiers) -> list[Phrase]:
        document = read_xml(path, self.encoding, "ANNOTATION_DOCUMENT")
        roots = [r for r in root_tiers(document, path) if any(t.values for t in r.family())]
        every = [tier for root in roots for tier in root.family()]
        tiers.check_keys(tier.name for tier in every)
        tiers.conventions = {tier.name: _convention(tier) for tier in every}
        speech = _speech(roots, tiers)
        units = [_sentence_tier(root, tiers) for root in speech]
        for root in roots:
            if root not in speech:
                _adopt(root, units, tiers)
        media = [file_name(m.get("MEDIA_URL", "")) for m in document.iter("MEDIA_DESCRIPTOR")]
        recording = Path(media[0]).stem if media else "at"
        timed = [pair for unit in units for pair in _speaker(unit, recording, tiers)]
        for stray in (stray for tier in every for stray in tier.strays):
            values = {tier.name: stray.text(tier) for tier in stray.tier.family()}
            times = [("start", str(stray.start)), ("end", str(stray.end))]
            timed.append((stray.start, Phrase(stray.element.line, values, notes=times)))
        phrases = [phrase for _, phrase in sorted(timed, key=lambda pair: pair[0])]
        for phrase in [phrase for phrase in phrases if phrase.words or phrase.text][:1]:
            phrase.notes += [("media", name) for name in media]
        return phrases


def _convention(tier: Tier) -> Convention:
    """By its name without the speaker's, or else by its type's, or else by holding numbers."""
    name = tier.name
    if tier.participant:
        name = re.sub(rf"(?<![^\W_]){re.escape(tier.participant)}(?![^\W_])", "", name)
    found = convention(name)
    if not found.role:
        found = convention(tier.kind)._replace(rank=(9, 0), language=found.language)
        found = found._replace(role="") if found.role == "text" and tier.lineage[1:] else found
    if tier.values and all(re.fullmatch(r"\S*\d\d\w?|\d", value) for value in tier.values):
        found = found._replace(role="id") if found.role in ("", "text") else found
    return found._replace(language=found.language or tier.language.replace("und", ""))


def _speech(roots: Sequence[Tier], tiers: Tiers) -> list[Tier]:
    """The roots of the trees that hold what was said. Others hold notes, gestures and such."""
    if not roots:
        raise UserError(f"{tiers.path} has no annotations.")

    def having(*roles: str) -> list[Tier]:
        return [
            r for r in roots if any(tiers.role(t.name) in roles for t in r.family() if t.values)
        ]

    named = having("text")
    if not tiers.keys["text"]:
        named += [root for root in having(*SPEECH) if root.children and root not in named]
    unnamed = [root for root in roots if tiers.role(root.name) in ("", "id")]
    found = named or having(*SPEECH) or [root for root in unnamed if root.children] or unnamed
    if not found:
        raise tiers.ambiguity("text", [tier.name for root in roots for tier in root.family()])
    if not tiers.keys["text"]:  # a speaker whose words were not analysed
        kinds = {root.kind for root in found}
        people = {root.participant for root in found} | {""}
        found += [r for r in unnamed if r.kind in kinds and r.participant not in people]
    speakers = {_speaker_name(root) for root in found}
    if len(speakers - {""}) < len(found) and _coincide(found):
        if best := tiers.choose("text", [root.name for root in found]):
            return [root for root in found if root.name == best]
        raise tiers.ambiguity("text", [root.name for root in found])
    return found


def _coincide(roots: Sequence[Tier]) -> bool:
    """Whether these tiers annotate the same stretches, as two speakers' do not."""
    spans = sorted((a.start, a.end) for root in roots for a in root.annotations)
    shared = sum(
        min(end, after) - start > 0.8 * (after - first)
        for (first, end), (start, after) in pairwise(spans)
    )
    return shared > len(spans) / 4


def _speaker_name(tier: Tier) -> str:
    names = (t.participant or t.name.partition("@")[2] for t in reversed(tier.lineage))
    return next(filter(None, names), "")


def _sentence_tier(tier: Tier, tiers: Tiers) -> Tier:
    """The root, unless it is divided into phrases, as a paragraph is."""
    for child in _dividers(tier):
        role = tiers.role(child.name)
        has_spaces = sum(" " in value for value in child.values) > len(child.values) / 3
        has_words = any(tiers.role(part.name) == "words" for part in _dividers(child))
        if role in ("text", "id", "") and (has_spaces or has_words or role == "id"):
            is_commentary = not role and tiers.role(tier.name) == "text" and not has_words
            if not is_commentary:
                return _sentence_tier(child, tiers)
    return tier


def _dividers(tier: Tier) -> list[Tier]:
    """The tiers that cut this one's annotations into parts."""
    children = (child for member in tier.family(dividing=False) for child in member.children)
    return [child for child in children if child.divides and any(t.values for t in child.family())]


def _adopt(root: Tier, units: Sequence[Tier], tiers: Tiers) -> None:
    """Put an independent tier's annotations under the sentences that they overlap the most."""
    own = [unit for unit in units if _speaker_name(unit) == _speaker_name(root)] or units
    sentences = sorted((a for unit in own for a in unit.annotations), key=lambda a: a.start)
    starts = [sentence.start for sentence in sentences]
    for annotation in root.annotations:

        def overlap(sentence: Annotation, annotation: Annotation = annotation) -> int:
            return min(sentence.end, annotation.end) - max(sentence.start, annotation.start)

        index = bisect_right(starts, annotation.start)
        best = max(
            sentences[max(index - len(own), 0) : index + len(own)], key=overlap, default=None
        )
        (best.children if best and overlap(best) > 0 else root.strays).append(annotation)
    root.divides = tiers.role(root.name) in ("words", "morphs")
    for unit in own:
        unit.children.append(root)


def _speaker(unit: Tier, recording: str, tiers: Tiers) -> Iterator[Timed]:
    words = _parts_tier(unit, ("words", "text", ""), "words", tiers)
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
        phrases = [Phrase(a.element.line, _values(a, outer) | above) for a, above in sentences]
        _add_words(phrases, [annotation for annotation, _ in sentences], words, tiers)
        tiers.assign(phrases)
    else:
        records = [_record(annotation, above, tiers) for annotation, above in sentences]
        phrases = phrases_of(records, tiers, is_loose=True)
    for (annotation, _), phrase in zip(sentences, phrases, strict=True):
        known = dict(phrase.notes)
        about = {"speaker": _speaker_name(unit), "start": annotation.start, "end": annotation.end}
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


def _parts_tier(whole: Tier, roles: Sequence[str], role: str, tiers: Tiers) -> Tier | None:
    """The tier that cuts sentences into words, or words into morphs."""
    dividers = {tier.name: tier for tier in _dividers(whole)}
    for usual in roles:
        found = tiers.having(usual, dividers)
        if not usual and found[1:]:
            found = [name for name in found if dividers[name].children] or found
        if not usual and found[1:]:
            raise tiers.ambiguity(role, found)
        if found:
            return dividers[found[0]]
    return None


def _add_words(
    phrases: Sequence[Phrase], sentences: Sequence[Annotation], words: Tier, tiers: Tiers
) -> None:
    morphs = _parts_tier(words, ("morphs", "", "gloss"), "morphs", tiers)
    morph_tiers = list(morphs.family()) if morphs else []
    word_tiers = [tier for tier in words.family() if tier not in morph_tiers]
    word_form = _form_tier(words, "words", tiers)
    morph_form = _form_tier(morphs, "morphs", tiers) if morphs else ""
    if morphs and _holds_glosses(morphs, words, tiers):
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
            phrase.words.append(word)


def _form_tier(parts: Tier, role: str, tiers: Tiers) -> str:
    names = [tier.name for tier in parts.family(dividing=False) if tier.values]
    return next(iter(tiers.having(role, names)), parts.name)


def _holds_glosses(morphs: Tier, words: Tier, tiers: Tiers) -> bool:
    """Some projects cut the word itself with hyphens, and divide it into glosses at once."""
    if tiers.role(morphs.name) == "gloss":
        return True
    others = [tier for tier in words.family() if tier not in (words, morphs) and tier.values]
    if tiers.keys["morphs"] or any(tiers.role(tier.name) in ("gloss", "") for tier in others):
        return False
    pairs = [(word.value, word.text(morphs)) for word in words.annotations]
    return not resembles([pair for pair in pairs if pair[1]])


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
    for divider in _dividers(sentence.tier):
        parts = list(sentence.below(divider))
        if not parts[1:] or tiers.role(divider.name) not in ("words", "morphs"):
            continue
        for tier in divider.family():
            cells = [INNER_SPACE.join(part.text(tier).split()) or NOTHING for part in parts]
            if tier.name in lines:
                lines[tier.name] = " ".join(cells)
    line = sentence.element.line
    return [Field(name, value, line) for name, value in lines.items()] or [Field("-", "", line)]
