"""What the readers of interlinear text share: their keys, and the way from phrases to sentences."""

import logging
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.interlinear.opening import NeedsKey
from udparse.interlinear.phrases import Phrase
from udparse.interlinear.sentences import sentences_of
from udparse.interlinear.tiers import Tiers

ROLES = "id", "text", "words", "morphs", "gloss", "category", "translation", "speaker"
MOST_WARNINGS = 20

log = logging.getLogger(__name__)


@dataclass
class Interlinear:
    id: Sequence[str] = ()
    text: Sequence[str] = ()
    words: Sequence[str] = ()
    morphs: Sequence[str] = ()
    gloss: Sequence[str] = ()
    category: Sequence[str] = ()
    translation: Sequence[str] = ()
    speaker: Sequence[str] = ()
    language: str | None = None
    unit: Literal["word", "morph"] = "word"
    encoding: str | None = None

    def phrases(self, path: Path, tiers: Tiers) -> list[Phrase]:
        """The file's phrases, after `tiers.assign`."""
        raise NotImplementedError

    def read(self, path: Path) -> Iterator[Sentence]:
        if self.language and not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", self.language):
            raise UserError(f"language must be a code such as en, not '{self.language}'.")
        tiers = Tiers(path, {role: getattr(self, role) for role in ROLES}, self.language)
        try:
            phrases = self.phrases(path, tiers)
        except NeedsKey as error:  # other commands do not have these keys
            keys = f"input={shlex.quote(str(path))} output=text.conllu {error.example}"
            raise UserError(f"{error} For example:\n  udparse convert {keys}") from None
        log.info("Reading %s with %s", path, tiers.summary() or "no tiers")
        faults = [fault for phrase in phrases for fault in phrase.faults]
        for line, cause in faults[:MOST_WARNINGS]:
            log.warning("%s:%d: misaligned: %s", path, line, cause)
        if more := len(faults[MOST_WARNINGS:]):
            log.warning("%s: %d more lines are misaligned. `udparse check` lists them.", path, more)
        return sentences_of(phrases, self.unit == "morph")
