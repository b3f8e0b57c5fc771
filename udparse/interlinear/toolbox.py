"""Toolbox and Shoebox texts, and other backslash-coded text such as SIGMORPHON's."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from udparse.errors import UserError
from udparse.interlinear.conventions import convention
from udparse.interlinear.opening import MARKER, Field, fields, read_text
from udparse.interlinear.phrases import Phrase
from udparse.interlinear.reader import Interlinear
from udparse.interlinear.records import phrases_of
from udparse.interlinear.tiers import Tiers

HEADER = "_sh"
TEXT_ROLES = "text", "words", "morphs"


class Toolbox(Interlinear):
    """Toolbox's texts, and other backslash-coded text."""

    suffixes = (".tbt", ".sht", ".sfm")

    @staticmethod
    def recognises(start: str) -> bool:
        markers = MARKER.findall(start)
        usual = {marker for marker in markers if convention(marker).role}
        lines = sum(bool(line.strip()) for line in start.split("\n"))
        if MARKER.match(start.lstrip()) and (usual or HEADER in markers):
            return True
        return 2 * len(markers) > lines or (len(usual) > 1 and 10 * len(markers) > lines)

    def phrases(self, path: Path, tiers: Tiers) -> list[Phrase]:
        found = list(fields(read_text(path, self.encoding)))
        is_wrapped = any(field.marker == HEADER for field in found)
        found = [f._replace(marker=f.marker.lower()) for f in found if f.marker[0] != "_"]
        markers = Counter(field.marker for field in found)
        tiers.check_keys(markers)
        if "lx" in markers and not any(tiers.role(marker) in TEXT_ROLES for marker in markers):
            raise UserError(f"{path} is a lexicon, not a text. Give it to train as dictionary=.")
        numbered, titled = _id_markers(markers, tiers)
        records = _records(found, {numbered, titled}, is_wrapped or bool(numbered), tiers)
        titles, title = [], ""
        for record in records:
            title = next((field.value for field in record if field.marker == titled), title)
            titles.append(title)
        untitled = [[f._replace(value="") if f.marker == titled else f for f in r] for r in records]
        phrases = phrases_of(untitled, tiers, is_loose=False)
        for phrase, title in zip(phrases, titles, strict=True):
            phrase.document = title
        return phrases


def _id_markers(markers: Counter[str], tiers: Tiers) -> tuple[str, str]:
    """The marker that numbers the sentences, and the one that names a text, if there are any."""
    ids = tiers.having("id", markers)
    if ids == ["id"] and not tiers.keys["id"] and 4 * markers["id"] <= max(markers.values()):
        return "", "id"
    numbered = ids[0] if ids else ""
    names_texts = numbered != "id" and 0 < markers["id"] <= markers[numbered]
    return numbered, "id" if names_texts else ""


def _records(
    found: Sequence[Field], ids: set[str], is_wrapped: bool, tiers: Tiers
) -> list[list[Field]]:
    """A record starts at an id, or where its text starts again other than by wrapping."""
    has_text = any(tiers.role(field.marker) in TEXT_ROLES for field in found)
    has_translations = any(tiers.role(field.marker) == "translation" for field in found)
    may_wrap = is_wrapped and (has_translations or any(tiers.role(m) == "id" for m in ids - {"id"}))
    records: list[list[Field]] = []
    seen: set[str] = set()
    is_translated = False
    for field in found:
        role = tiers.role(field.marker)
        is_text = role in TEXT_ROLES or not (has_text or role)
        repeats = field.marker in seen and (is_text or field.marker == records[-1][0].marker)
        if not records or field.marker in ids or (repeats and (is_translated or not may_wrap)):
            records.append([])
            seen, is_translated = set(), False
        if role == "translation" and any(tiers.role(m) in (*TEXT_ROLES, "") for m in seen):
            is_translated = True
        if field.marker != "preface":
            seen.add(field.marker)
        records[-1].append(field)
    return records
