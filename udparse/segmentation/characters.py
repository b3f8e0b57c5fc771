"""What Unicode says of a text: its atoms, which no token boundary divides, and their classes."""

import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from udparse.segmentation import FORMAT_VERSION

GLUED, SPACE, BREAK = "~", " ", "\n"  # the kinds of gap

BLANKS = r"\s\x1c-\x1f\ufeff"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Yi}\p{Line_Break=Complex_Context}"
INVISIBLE = r"[\p{Cf}--\ufeff]"
ATTACHED = rf"[\p{{M}}\p{{Emoji_Modifier}}{INVISIBLE}]"
LETTER = rf"[\p{{L}}--[{UNSPACED}]]"
ADDRESS = r"[[!-~\p{L}\p{M}]--[<>\"" + UNSPACED + "]]"
# Marks that Unicode's rules for words (UAX 29) count as letters, or allow between letters: tone
# bars, the Hebrew geresh and gershayim, the Armenian question mark. Colons are left to learning.
LETTER_LIKE = r"[[\p{Word_Break=ALetter}&&\p{Sk}]\u05f3]"
INNER_MARK = r"[[[\p{Word_Break=ALetter}\p{Word_Break=MidLetter}]&&\p{P}--\p{Term}]\u2018`\xb4]"
GERSHAYIM = r'(?<=\p{Hebrew})"(?=\p{Hebrew}{1,3}+(?!["\p{L}]))'  # as keyboards type it
IN_WORD = rf"[{LETTER}\p{{M}}[{INVISIBLE}--\u200b]]"
PLAIN_WORD = rf"{LETTER}{IN_WORD}{{0,999}}"
WORD_MARK = rf"(?:{LETTER_LIKE}|{INNER_MARK}(?={LETTER})|{GERSHAYIM})"
WORD = rf"{PLAIN_WORD}(?:(?=[^\ ,.]){WORD_MARK}{IN_WORD}{{0,99}}){{0,9}}"
LONGEST_UNIT = 9_999
# Only an address is unbounded, and what it gives back can start no other. So the time is linear.
ATOM_AROUND_WORD = rf"""(?V1x)({INVISIBLE}{{0,9}}
    (?: (?:https?://|ftp://|www\.){ADDRESS}*[a-zA-Z0-9/=_\#\p{{L}}\p{{M}}&&{ADDRESS}]
      | (?<![a-zA-Z0-9._+\-])[a-zA-Z0-9][a-zA-Z0-9._+\-]{{0,63}}+
        @(?:[a-zA-Z0-9\-]{{1,63}}+\.){{1,9}}[a-zA-Z]{{2,24}}
      | %s
      | \d{{1,999}}
      | &(?:[a-z]{{2,6}}|\#\d{{2,5}});
      | \p{{Regional_Indicator}}{{2}}
      | [^{BLANKS}](?:{ATTACHED}{{1,9}}(?<=\u200d)\p{{Extended_Pictographic}}){{0,9}}
    ){ATTACHED}{{0,99}})"""
ATOMS = {1: ATOM_AROUND_WORD % PLAIN_WORD, 2: ATOM_AROUND_WORD % WORD}  # by format version
GIVEN_TOKEN = rf"((?:[^{BLANKS}]|(?<=[^{BLANKS}])[\xa0\u202f](?=[^{BLANKS}])){{1,9999}}(?<!\s))"
LINE_END = r"\r\n|[\n\r\v\f\x85\u2028\u2029]"

# The class of an atom or a token is the first of these that matches its start.
CLASSES = {
    "@": r"(?:https?://|ftp://|www\.).|.+@.",
    "H": r"[\p{Han}\p{Yi}]",
    "K": r"[\p{Katakana}ーｰ]",
    "h": r"\p{Hiragana}",
    "T": r"\p{Line_Break=Complex_Context}",  # Thai, Lao, Khmer, Burmese
    "I": r"\p{Lu}$|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}$",  # an initial, or as in Dr and Mrs
    "A": r"[\p{Lu}\p{Lt}]",
    "a": r"[\p{Ll}--\p{Georgian}]",  # Georgian sentences start in lower case
    "9": r"\p{N}",
    "…": r"\.\.|…",
    ".": r"\.",
    "。": r"[。！？｡]",
    "!": r"[\p{Sentence_Terminal}།]",
    ",": r"[,،、，]",
    ":": r"\p{Terminal_Punctuation}",
    "'": r"['’]$",
    "-": r"[\-‐‑]$",
    "—": r"\p{Pd}",
    '"': r"[[\"\p{Pi}\p{Pf}„‚]]",
    "(": r"[\p{Ps}¿¡]",
    ")": r"\p{Pe}",
    "_": r"\p{Pc}",
    "i": r"[\p{L}--\p{Hangul}]\p{M}*$",  # an initial, in a script without case
    "o": r"\p{L}",
    "*": r"(?s:.)|",
}
CLASS = "(?V1)" + "|".join(f"({pattern})" for pattern in CLASSES.values())
NAMES = "".join(CLASSES)
WITHOUT_SPACES = "HKhT"


class Stretch(NamedTuple):
    """Atoms or tokens, each with the blanks that follow it."""

    units: list[str]
    blanks: list[str]

    def text(self, start: int = 0, end: int | None = None) -> str:
        return "".join(map(str.__add__, self.units[start:end], self.blanks[start:end]))

    def classes(self) -> str:
        return "".join(map(class_of, self.units))

    def joined(self, ends: list[int]) -> "Stretch":
        """Longer units, each of which stops before one of `ends`."""
        units, blanks = self
        longer = [
            units[start] if end - start == 1 else self.text(start, end - 1) + units[end - 1]
            for start, end in pairwise([0, *ends])
        ]
        return Stretch(longer, [blanks[end - 1] for end in ends])

    def gaps(self, by_line: bool = False) -> str:
        """The kind of gap after each unit. A break is a blank line, or any line end `by_line`."""
        enough = 1 if by_line else 2
        kinds = {
            blanks: BREAK if line_ends(blanks) >= enough else SPACE if blanks else GLUED
            for blanks in set(self.blanks)
        }
        return "".join(map(kinds.__getitem__, self.blanks[:-1])) + BREAK


def scan(text: str, pattern: str = ATOMS[FORMAT_VERSION]) -> tuple[str, Stretch]:
    """The blanks that start a text, and the rest of it."""
    parts = regex.split(pattern, text)
    found = Stretch(parts[1::2], parts[2::2])
    if max(map(len, found.units), default=0) > LONGEST_UNIT:
        found = _shortened(found)
    return parts[0], found


def _shortened(stretch: Stretch) -> Stretch:
    """An endless address becomes a few long atoms, where its punctuation would make many."""
    shortened = Stretch([], [])
    for unit, blanks in zip(*stretch, strict=True):
        pieces = [unit[at : at + LONGEST_UNIT] for at in range(0, len(unit), LONGEST_UNIT)]
        shortened.units.extend(pieces)
        shortened.blanks.extend([""] * (len(pieces) - 1) + [blanks])
    return shortened


def outline(classes: str, gaps: str) -> str:
    """Each unit's class, and then the kind of gap after it."""
    letters = [""] * (2 * len(gaps))
    letters[::2], letters[1::2] = classes, gaps
    return "".join(letters)


@lru_cache(maxsize=1 << 15)
def class_of(unit: str) -> str:
    return NAMES[_compiled_classes().match(plain(unit)).lastindex - 1]


@lru_cache(maxsize=1)
def _compiled_classes() -> regex.Pattern:
    return regex.compile(CLASS)


def plain(unit: str) -> str:
    return unicodedata.normalize("NFC", unit).lstrip("\u200b\u200e\u200f")


def folded(unit: str) -> str:
    """What to look a unit up by: the same for any case, apostrophe or encoding of accents."""
    return unicodedata.normalize("NFC", unit).replace("İ", "i").replace("’", "'").lower()


@lru_cache(maxsize=256)
def line_ends(blanks: str) -> int:
    """Two or more end a paragraph."""
    return len(regex.findall(LINE_END, blanks)) + blanks.count("\u2029")
