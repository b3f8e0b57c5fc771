"""What a treebank's licence allows, and who is to be credited for it."""

import re

PERMISSIVE = re.compile(
    r"(CC[ -]?0|PD|public domain|CC[ -]BY([ -]SA)?)([ -][0-9.]+)?", re.IGNORECASE
)


def is_permissive(licence: str | None) -> bool:
    """CC0, the public domain, CC BY or CC BY-SA: anyone may use it for anything."""
    return bool(PERMISSIVE.fullmatch(licence or ""))
