"""Which tier is what: by the user's keys, else by its name, else by what it holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from udparse.errors import UserError
from udparse.interlinear.categories import universal_tags
from udparse.interlinear.conventions import (
    CODES,
    UNDETERMINED,
    Convention,
    convention,
    language_of,
)
from udparse.interlinear.opening import NeedsKey
from udparse.interlinear.phrases import LABEL, Phrase, Unit

SAMPLE = 200  # the values that a tier is judged by
DECISIVE = "text", "words", "morphs", "gloss"  # a wrong choice for these gives a wrong parse

Columns = Mapping[str, Sequence[str]]  # each tier's values


class Tiers:
    """The roles of one file's tiers. Markers and columns are tiers too."""

    def __init__(self, path: Path, keys: Mapping[str, Sequence[str]], language: str | None) -> None:
        self.path = path
        self.keys = keys
        self.language = language
        self.conventions: dict[str, Convention] = {}  # what the file's structure shows
        self.taken: dict[str, dict[str, None]] = defaultdict(dict)

    def check_keys(self, names: Iterable[str]) -> None:
        names = list(dict.fromkeys(names))
        for role, typed in self.keys.items():
            for key in typed:
                if not any(_means(key, name) for name in names):
                    raise UserError(f"{role}={key} is not in {self.path}. It has {listed(names)}.")

    def convention(self, name: str) -> Convention:
        usual = self.conventions.get(name) or convention(name)
        for role, typed in self.keys.items():
            if any(_means(key, name) for key in typed):
                return Convention(role, language=usual.language)
        return usual._replace(role="other") if self.keys.get(usual.role) else usual

    def role(self, name: str) -> str:
        return self.convention(name).role

    def having(self, role: str, names: Iterable[str]) -> list[str]:
        """The likeliest first."""
        found = [name for name in names if self.role(name) == role]
        return sorted(found, key=lambda name: self.convention(name).rank)

    def choose(self, role: str, names: Iterable[str]) -> str:
        name = self.likeliest(role, names)
        return name and self.take(role, name)

    def likeliest(self, role: str, names: Iterable[str]) -> str:
        """The tier with this role, or an empty name. Of one in several languages, the first."""
        found = self.having(role, names)
        rivals = [name for name in found if self.convention(name) == self.convention(found[0])]
        if rivals[1:] and role in DECISIVE:
            raise self.ambiguity(role, rivals)
        return found[0] if found else ""

    def take(self, role: str, name: str) -> str:
        self.taken[role][name] = None
        return name

    def ambiguity(self, role: str, names: Sequence[str]) -> UserError:
        return NeedsKey(
            f"{self.path}: it is not clear what holds the {role}. The candidates are "
            f"{listed(names)}. Name one with {role}=.",
            f"{role}={_typed(names[0])}",
        )

    def summary(self) -> str:
        """What was taken for what, in the form of the keys that would say so."""
        roles = [role for role in self.keys if self.taken[role]]
        typed = {role: dict.fromkeys(map(_typed, self.taken[role])) for role in roles}
        return " ".join(f"{role}={','.join(names)}" for role, names in typed.items())

    def assign(self, phrases: Sequence[Phrase]) -> None:
        """Move the values of the tiers that have a role to their places."""
        words = [word for phrase in phrases for word in phrase.words]
        self._assign_units(words)
        self._assign_units([morph for word in words for morph in word.morphs])
        self._assign_phrases(phrases)

    def _assign_units(self, units: Sequence[Unit]) -> None:
        found = columns(unit.values for unit in units)
        category = self.choose("category", found) or self._guess_category(found)
        found.pop(category, None)
        gloss = self.choose("gloss", found) or self._guess_gloss(found, units)
        for unit in units:
            unit.gloss = unit.values.pop(gloss, "").strip()
            unit.category = unit.values.pop(category, "").strip()

    def _guess_category(self, found: Columns) -> str:
        for name in [] if self.keys["category"] else self.having("", found):
            values = found[name][:SAMPLE]
            if sum(bool(universal_tags(value)) for value in values) > 0.6 * len(values):
                return self.take("category", name)
        return ""

    def _guess_gloss(self, found: Columns, units: Sequence[Unit]) -> str:
        """A tier that is no other spelling of the forms, and at best has grammatical labels."""
        candidates = []
        for name in [] if self.keys["gloss"] else self.having("", found):
            pairs = [(unit.form, unit.values[name]) for unit in units if name in unit.values]
            if not resembles(pairs) and any(map(str.isalpha, "".join(found[name][:SAMPLE]))):
                candidates.append(name)
        candidates = [name for name in candidates if has_labels(found[name])] or candidates
        if candidates[1:]:
            raise self.ambiguity("gloss", candidates)
        return self.take("gloss", candidates[0]) if candidates else ""

    def _assign_phrases(self, phrases: Sequence[Phrase]) -> None:
        found = columns(phrase.values for phrase in phrases)
        name = "" if all(p.id for p in phrases if p.words) else self.choose("id", found)
        text = self.choose("text", found)
        comments = {self.choose(role, found): role for role in ("speaker", "start", "end")}
        comments |= self._translations(found)
        for phrase in phrases:
            phrase.id = phrase.values.pop(name, phrase.id)
            phrase.text = phrase.values.pop(text, phrase.text)
            placed = [tier for tier in comments if tier in phrase.values]
            phrase.notes[:0] = [(comments[tier], phrase.values.pop(tier)) for tier in placed]

    def _translations(self, found: Columns) -> dict[str, str]:
        """The comment of each tier of translations, such as `text_en`."""
        names = self.having("translation", found)
        if not names:
            unnamed = self.having("", found) + self.having("gloss", found)
            names = [name for name in unnamed if language_of(found[name], 3) != UNDETERMINED]
        comments: dict[str, str] = {}
        for name in names:
            code = self.convention(name).language or language_of(found[name])
            if self.language and not comments:
                code = self.language
            comment = f"text_{CODES.get(code.lower(), code)}"
            if comment in comments.values():
                comment += f"-x-{len(comments) + 1}"
            comments[self.take("translation", name)] = comment
        return comments


def columns(rows: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    """Each tier's values, the fullest tier first."""
    found = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            found[name].append(value)
    return dict(sorted(found.items(), key=lambda column: -len(column[1])))


def has_labels(values: Sequence[str]) -> bool:
    return sum(bool(LABEL.search(value)) for value in values[:SAMPLE]) > len(values[:SAMPLE]) / 20


def resembles(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the pairs are two spellings of the same words."""
    letters = [[re.sub(r"\W", "", text.lower())[:80] for text in pair] for pair in pairs[:SAMPLE]]
    ratios = [SequenceMatcher(None, first, second).ratio() for first, second in letters if first]
    return sum(ratios) > len(ratios) / 2


def listed(names: Iterable[str]) -> str:
    return ", ".join(names)[:1000]


def _means(key: str, name: str) -> bool:
    """A key may leave out the backslash of a marker, and the speaker of a tier."""
    return key.lstrip("\\").lower() in (name.lower(), name.lower().partition("@")[0])


def _typed(name: str) -> str:
    name = name.partition("@")[0] or name
    return name if re.fullmatch(r"[\w.-]+", name) else f"'{name}'"
