"""What a treebank's licence allows, and who is to be credited for it."""

import re

from udparse.corpus.catalogue import catalogue
from udparse.corpus.corpus import Corpus

PERMISSIVE = re.compile(
    r"(CC[ -]?0|PD|public domain|CC[ -]BY([ -]SA)?)([ -][0-9.]+)?", re.IGNORECASE
)


def is_permissive(licence: str | None) -> bool:
    """CC0, the public domain, CC BY or CC BY-SA: anyone may use it for anything."""
    return bool(PERMISSIVE.fullmatch(licence or ""))


def terms(licence: str | None) -> str:
    """What a model that was trained under this licence may be used for, on a cautious reading."""
    words = re.findall("[A-Z]+0?", (licence or "").upper())
    if not licence:
        return "Ask the corpus's owners before you share the model."
    if "NC" in words:
        return "No commercial use. Credit the contributors, and share only under the same terms."
    if not is_permissive(licence):
        return "It sets conditions on sharing. Read it before you share the model."
    if "SA" in words:
        return "Any use, if you credit the contributors and share under the same terms."
    return "Any use, if you credit the contributors." if "BY" in words else "Any use."


def contributors(corpus: Corpus) -> list[str]:
    """Those that a UD treebank's README names."""
    for readme in sorted(corpus.files[0].parent.glob("README*")):
        text = readme.read_text(encoding="utf-8", errors="replace") if readme.is_file() else ""
        if found := re.search(r"^Contributors: *(.*\S)", text, re.MULTILINE):
            return [name.strip() for name in found[1].split(";") if name.strip()]
    return []


def language(corpus: Corpus) -> str | None:
    """Its name, if the corpus has UD's code or UD's folder."""
    if entry := catalogue().get(corpus.name.lower()):
        return entry.language
    found = re.fullmatch(r"(?:m?S)?UD_(\w+)-\w+", corpus.files[0].parent.name)
    return found[1].replace("_", " ") if found else None
