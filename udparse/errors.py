"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. Its message names the cause and the way out."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that is not among the known ones."""
    names = sorted(known)
    nearest = get_close_matches(name.lower(), names, n=1)
    guess = f" Did you mean {nearest[0]}?" if nearest else ""
    return UserError(f"Unknown {kind} '{name}'.{guess}\nKnown: {', '.join(names)}.")
