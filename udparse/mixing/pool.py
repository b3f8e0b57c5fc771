"""The pool of candidates, and what `licences=`, `exclude=` and `related=` say of it."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from udparse.corpus.catalogue import NEWEST, catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.credits import is_permissive, language
from udparse.errors import UserError

log = logging.getLogger(__name__)

MOST_TO_FETCH = 8

Licences = Literal["any", "permissive"]


def limited(pool: Sequence[Corpus], licences: Licences, exclude: Sequence[str]) -> list[Corpus]:
    """The pool, less what `licences=` and `exclude=` rule out."""
    unwanted = set(map(_plain, exclude))
    known = {name for code in catalogue() for name in _names(code)}
    known |= {name for corpus in pool for name in _names(corpus.name, corpus)}
    if mistyped := [name for name in exclude if _plain(name) not in known]:
        raise UserError(
            f"exclude={mistyped[0]} is no language or treebank that udparse knows. "
            "Write it as UD does: Upper_Sorbian, hsb or hsb_ufal."
        )
    kept = [corpus for corpus in pool if unwanted.isdisjoint(_names(corpus.name, corpus))]
    if licences == "any":
        return kept
    if others := [corpus for corpus in kept if not is_permissive(corpus.licence)]:
        shown = (f"{corpus.name} ({corpus.licence or 'none stated'})" for corpus in others)
        log.info("Left out of the pool for their licences: %s.", ", ".join(shown))
    return [corpus for corpus in kept if corpus not in others]


def relatives(names: Sequence[str]) -> tuple[str, ...]:
    """The catalogue's languages that are so named, or are of a genus or a family that is."""
    languages: dict[str, set[str]] = defaultdict(set)
    for code, entry in catalogue().items() if names else ():
        for name in code, code.partition("_")[0], entry.language, entry.genus, entry.family:
            languages[_plain(name)].add(entry.language)
    for name in names:
        if _plain(name) not in languages:
            nearest = get_close_matches(_plain(name), languages, n=1)
            guess = f" Did you mean {nearest[0].title()}?" if nearest else ""
            raise UserError(
                f"related={name} is no language, genus or family of UD's treebanks.{guess} "
                "If UD lacks the language, name its genus or its family."
            )
    return tuple(sorted({each for name in names for each in languages[_plain(name)]}))


def worth_fetching(related: Sequence[str], on_disk: Sequence[Corpus]) -> str | None:
    """The advice to get the relatives of which there is no treebank."""
    missing = set(related).difference(map(language, on_disk))
    entries = [e for e in catalogue().values() if e.language in missing and e.is_in(NEWEST)]
    if not entries:
        return None
    codes = ",".join(entry.treebank for entry in entries[:MOST_TO_FETCH])
    others = f", and {len(entries) - MOST_TO_FETCH} more," if entries[MOST_TO_FETCH:] else ""
    return (
        f"These treebanks of relatives{others} are not in the pool, and may help:\n"
        f"  udparse fetch treebanks={codes}"
    )


def _names(code: str, corpus: Corpus | None = None) -> set[str]:
    """A treebank's code, and its language's code and names."""
    language_code = code.partition("_")[0].lower()
    names = {code, language_code}
    folders = [file.parent.name for file in corpus.files] if corpus else []
    for entry in catalogue().values():
        if entry.treebank.startswith(f"{language_code}_"):
            names.add(entry.language)
            folders.append(entry.folder)
    names |= {folder[3:].partition("-")[0] for folder in folders if folder.startswith("UD_")}
    return set(map(_plain, names))


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "_").replace("-", "_")
