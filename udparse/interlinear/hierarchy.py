"""Which of an ELAN file's tiers hold the speech, its sentences, its words and its morphs."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from udparse.errors import UserError
from udparse.interlinear.conventions import UNDETERMINED, Convention, convention
from udparse.interlinear.eaf import Annotation, Tier
from udparse.interlinear.tiers import Tiers, resembles

SPEECH = "text", "words", "morphs"
NUMBERED = re.compile(r"(\S*?)\d+[a-z]?")
LAST = 9, 0  # the rank of what only a tier's type suggests


def convention_of(tier: Tier) -> Convention:
    """By its name without the speaker's, or else by its type's, or by holding numbers."""
    is_root = not tier.lineage[1:]
    name = tier.name
    if tier.participant:
        name = re.sub(rf"(?<![^\W_]){re.escape(tier.participant)}(?![^\W_])", "", name)
    role, rank, language = convention(name)
    if not role or (role == "speaker" and is_root):
        role, rank = convention(tier.kind).role, LAST
        if role == "speaker" or (role == "text" and not is_root):  # `text` is a type of anything
            role = ""
    stems = {found[1] if (found := NUMBERED.fullmatch(value)) else None for value in tier.values}
    if role in ("", "text") and len(stems) == 1 and None not in stems:
        role = "id"
    declared = "" if tier.language == UNDETERMINED else tier.language
    return Convention(role, rank, language or declared)


def speech_roots(roots: Sequence[Tier], tiers: Tiers) -> list[Tier]:
    """The roots of the trees that hold what was said. Others hold notes, gestures and such."""
    if not roots:
        raise UserError(f"{tiers.path} has no annotations.")
    transcribed = [root for root in roots if _has_role(root, ["text"], tiers)]
    if tiers.keys["text"]:
        return transcribed
    named = [root for root in roots if _has_role(root, SPEECH, tiers)]
    unnamed = [root for root in roots if root not in named and tiers.role(root.name) in ("", "id")]
    found = [root for root in named if root in transcribed or root.children] or named
    found = found or [root for root in unnamed if root.children] or unnamed
    if not found:
        raise tiers.ambiguity("text", [tier.name for root in roots for tier in root.family()])
    kinds, speakers = {root.kind for root in found}, {root.speaker for root in found}
    # Often only the main speaker's words are analysed.
    found += [
        root for root in unnamed if root.kind in kinds and root.speaker not in {"", *speakers}
    ]
    for speaker in sorted(speakers):
        rivals = [root for root in found if root.speaker in (speaker, "")]
        if _coincide(rivals):
            best = _likeliest(rivals, tiers)
            found = [root for root in found if root is best or root not in rivals]
    return found


def sentence_tier(tier: Tier, tiers: Tiers) -> Tier:
    """The root, unless it is divided into phrases, as a paragraph is."""
    for child in tier.dividers:
        role = tiers.role(child.name)
        has_spaces = sum(" " in value for value in child.values) > len(child.values) / 3
        has_words = any(tiers.role(part.name) == "words" for part in child.dividers)
        may_be_text = role == "text" or (not role and tiers.role(tier.name) != "text")
        if role == "id" or (may_be_text and has_spaces) or (role in ("text", "") and has_words):
            return sentence_tier(child, tiers)
    return tier


def parts_tier(whole: Tier, roles: Sequence[str], tiers: Tiers) -> Tier | None:
    """The tier that cuts sentences into words, or words into morphs: the first of these roles."""
    dividers = {tier.name: tier for tier in whole.dividers}
    for role in roles:
        found = tiers.having(role, dividers)
        if not role:
            found = [name for name in found if dividers[name].children] or found
        if not role and found[1:]:
            raise tiers.ambiguity(roles[0], found)
        if found:
            return dividers[found[0]]
    return None


def holds_glosses(morphs: Tier, words: Tier, tiers: Tiers) -> bool:
    """Some projects cut the word itself with hyphens, and divide it into glosses at once."""
    if tiers.role(morphs.name) == "gloss":
        return True
    others = [tier for tier in words.family() if tier not in (words, morphs) and tier.values]
    if tiers.keys["morphs"] or any(tiers.role(tier.name) in ("gloss", "") for tier in others):
        return False
    pairs = [(word.value, word.text(morphs)) for word in words.annotations]
    return not resembles([pair for pair in pairs if pair[1]])


def adopt(root: Tier, units: Sequence[Tier], tiers: Tiers) -> None:
    """Put an independent tier's annotations under the sentences that they overlap the most."""
    own = [unit for unit in units if unit.speaker == root.speaker] or units
    sentences = sorted((a for unit in own for a in unit.annotations), key=lambda a: a.start)
    starts = [sentence.start for sentence in sentences]
    for annotation in root.annotations:
        index = bisect_right(starts, annotation.start)
        nearby = sentences[max(index - 2 * len(own), 0) : index + len(own)]
        best = max(nearby, key=partial(_overlap, annotation), default=None)
        if best and _overlap(annotation, best) > 0:
            best.children.append(annotation)
        else:
            root.strays.append(annotation)
    root.divides = tiers.role(root.name) in ("words", "morphs")
    for unit in own:
        unit.children.append(root)


def _has_role(root: Tier, roles: Sequence[str], tiers: Tiers) -> bool:
    return any(tiers.role(tier.name) in roles and tier.values for tier in root.family())


def _coincide(roots: Sequence[Tier]) -> bool:
    """Whether these tiers annotate the same stretches, as two speakers' do not."""
    annotations = sorted((a for root in roots for a in root.annotations), key=lambda a: a.start)
    shared = sum(_overlap(a, b) > 0.8 * (b.end - a.start) for a, b in pairwise(annotations))
    return shared > len(annotations) / 4


def _likeliest(rivals: Sequence[Tier], tiers: Tiers) -> Tier:
    """The one that was analysed further, or else the one with the most usual name."""
    analysed = [root for root in rivals if root.dividers]
    if len(analysed) == 1:
        return analysed[0]
    names = [root.name for root in rivals]
    if name := tiers.likeliest("text", names):
        return rivals[names.index(name)]
    raise tiers.ambiguity("text", names)


def _overlap(first: Annotation, second: Annotation) -> int:
    return min(first.end, second.end) - max(first.start, second.start)
