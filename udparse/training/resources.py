"""What a linguist has beside trees: a dictionary, and unannotated text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from udparse.evidence.dictionary import Entry


@dataclass(frozen=True)
class Resources:
    entries: Sequence[Entry] = ()
    text: Sequence[tuple[str, ...]] = ()  # the words of each sentence
    glossary: dict[str, str] = field(default_factory=dict)  # from the glosses of that text
