"""What every format comes to: phrases of words of morphs, each with the values of its tiers."""

import re
from dataclasses import dataclass, field

BOUNDARIES = "-‐‑=~"  # of affixes, clitics and reduplication
BOUNDARY = re.compile(f"(?<=[^{BOUNDARIES}])([{BOUNDARIES}])(?=[^{BOUNDARIES}])")
LABEL = re.compile(r"(?<![^\W\d_])[A-Z]{2,}(?![^\W\d_])|[123]\.?(?i:sg|pl|du)")  # ERG, 3sg
NOTHING = "***"  # Toolbox's and FLEx's mark of a gap


@dataclass(slots=True)
class Unit:
    """A word or a morph."""

    form: str
    values: dict[str, str] = field(default_factory=dict)  # by tier, while they have no role
    morphs: list["Unit"] = field(default_factory=list)
    gloss: str = ""
    category: str = ""


@dataclass(slots=True)
class Phrase:
    """A sentence to be. One with neither words nor text leaves its values to the next."""

    line: int
    values: dict[str, str] = field(default_factory=dict)  # by tier, while they have no role
    words: list[Unit] = field(default_factory=list)
    id: str = ""
    text: str = ""
    document: str = ""  # the name of the text that it is part of
    starts_paragraph: bool = False
    is_tokenised: bool = False  # whether its punctuation stands apart already
    notes: list[tuple[str, str]] = field(default_factory=list)  # comments, as keys and values
    faults: list[tuple[int, str]] = field(default_factory=list)  # misaligned tiers, by line


def add(values: dict[str, str], tier: str, value: str, separator: str = " ") -> None:
    """A tier's second value follows its first."""
    if value.strip() not in ("", NOTHING):
        values[tier] = values[tier] + separator + value if tier in values else value


def has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def is_bound(left: str, right: str) -> bool:
    """Whether two morphs are marked as parts of one word."""
    return left.endswith(tuple(BOUNDARIES)) or right.startswith(tuple(BOUNDARIES))


def joined(morphs: list[Unit], values: list[str]) -> str:
    """One value a morph, with the morphs' own boundaries between them, and `_` for a gap."""
    if not any(values):
        return ""
    text = values[0].rstrip(BOUNDARIES) if morphs[1:] else values[0]
    parts = [text or "_"]
    for left, right, value in zip(morphs, morphs[1:], values[1:], strict=False):
        marks = left.form[-1:] + right.form[:1] + left.gloss[-1:] + right.gloss[:1]
        boundary = next((mark for mark in marks if mark in BOUNDARIES), "-")
        parts += boundary, value.strip(BOUNDARIES) or "_"
    return "".join(parts)


def single_morphs(word: Unit) -> list[Unit]:
    """A word's morphs one by one, however they were typed: `a-b`, `a -b` or `a - b`."""
    morphs = word.morphs
    if not morphs:
        pieces = _pieces(Unit(word.form, gloss=word.gloss))
        return pieces if word.gloss and pieces[1:] else []
    forms = BOUNDARY.split(word.form)[::2]
    if not any(morph.form for morph in morphs) and len(forms) == len(morphs):
        for morph, form in zip(morphs, forms, strict=True):
            morph.form = form
    single: list[Unit] = []
    for morph in morphs:
        is_hyphen = morph.form and not (morph.form + morph.gloss).strip(BOUNDARIES)
        if is_hyphen and single:
            single[-1].form += morph.form
        else:
            single += _pieces(morph)
    return single


def _pieces(morph: Unit) -> list[Unit]:
    """`dog-s`, glossed `dog-PL`, as `dog` and `-s`. It stays whole if its gloss has other parts."""
    parts = BOUNDARY.split(morph.form)
    forms, marks = parts[::2], parts[1::2]
    if not marks:
        return [morph]

    def split(value: str) -> list[str] | None:
        values = BOUNDARY.split(value)[::2] if value else [""] * len(forms)
        return values if len(values) == len(forms) else None

    glosses = split(morph.gloss)
    if glosses is None:
        return [morph]
    stem = max(range(len(forms)), key=lambda i: (glosses[i][:1].islower(), len(forms[i])))
    for index, mark in enumerate(marks):
        if index < stem:
            forms[index] += mark
        else:
            forms[index + 1] = mark + forms[index + 1]

    def spread(value: str) -> list[str]:
        return split(value) or [value if index == stem else "" for index in range(len(forms))]

    others = {tier: spread(value) for tier, value in morph.values.items()}
    categories = spread(morph.category)
    return [
        Unit(
            form,
            {tier: values[i] for tier, values in others.items()},
            [],
            glosses[i],
            categories[i],
        )
        for i, form in enumerate(forms)
    ]
