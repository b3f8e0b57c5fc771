"""Line breaks that stand for no space: in a script without spaces, and after a soft hyphen."""

from functools import lru_cache

import regex

from udparse.segmentation.characters import UNSPACED, Stretch, line_ends

# Wide punctuation, and the scripts that part syllables or words by a mark: Tibetan and Ethiopic.
SPACELESS = (
    rf"[{UNSPACED}\p{{Tibetan}}\p{{Javanese}}\p{{Balinese}}\u1361"
    r"[\p{P}&&[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]]]"
)
EITHER = r"[\p{P}\p{N}]"  # these are written in both kinds of script
# The characters on the two sides of a break.
NO_SPACE_BETWEEN = regex.compile(
    rf"(?V1){SPACELESS}[{SPACELESS}{EITHER}]|{EITHER}{SPACELESS}|[{SPACELESS}&&\p{{P}}].|\xad\p{{L}}"
)


def unwrapped(atoms: Stretch) -> Stretch:
    """The atoms with no blanks at such breaks. If there is none, it is the stretch itself."""
    single_breaks = {blanks for blanks in set(atoms.blanks) if _is_single_break(blanks)}
    if not single_breaks:
        return atoms
    units, blanks = atoms.units, list(atoms.blanks)
    for place in [at for at, found in enumerate(blanks[:-1]) if found in single_breaks]:
        if _has_no_space(units[place][-1] + units[place + 1][0]):
            blanks[place] = ""
    return atoms if blanks == atoms.blanks else Stretch(units, blanks)


def _is_single_break(blanks: str) -> bool:
    """A line that starts with an ideographic space starts a paragraph, and is not wrapped."""
    return line_ends(blanks) == 1 and "\u3000" not in blanks


@lru_cache(maxsize=1 << 12)
def _has_no_space(sides: str) -> bool:
    return bool(NO_SPACE_BETWEEN.match(sides))
