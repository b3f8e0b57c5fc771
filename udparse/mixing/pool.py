"""The pool of candidates, less those that `licences=` and `exclude=` rule out."""

import logging
from collections.abc import Sequence
from typing import Literal

from udparse.corpus.catalogue import catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.credits import is_permissive
from udparse.errors import UserError

log = logging.getLogger(__name__)

Licences = Literal["any", "permissive"]


def limited(pool: Sequence[Corpus], licences: Licences, exclude: Sequence[str]) -> list[Corpus]:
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
    return name.casefold().replace(" ", "_")
