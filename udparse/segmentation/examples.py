"""A treebank as running text, with the boundaries that a segmenter should find in it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from udparse.corpus.sentence import Sentence
from udparse.segmentation.analyses import TOKENS, WORDS
from udparse.segmentation.characters import BLANKS, WITHOUT_SPACES, Stretch, class_of, folded, scan
from udparse.segmentation.writing import NO_SPACE

WIDE = "、，：；（）「」『』《》"  # marks that are written with no space


class Token(NamedTuple):
    form: str
    analysis: str
    spaced: bool


class Examples(NamedTuple):
    atoms: Stretch
    token_ends: list[int]  # in atoms
    analyses: list[str]  # one a token
    sentence_ends: list[int]  # in tokens


def examples(sentences: Sequence[Sentence]) -> Examples:
    stated = [_as_stated(sentence) for sentence in sentences]
    # A `# text` that only lists the tokens says nothing of how the language is written.
    has_spacing = any(_has_glue(tokens) for tokens, _ in stated)
    found = Examples(Stretch([], []), [], [], [])
    for tokens, from_text in stated:
        if tokens:
            trusted = _has_glue(tokens) or (from_text and has_spacing)
            _add(found, tokens if trusted else _as_usual(tokens))
    return found


def _add(found: Examples, tokens: list[Token]) -> None:
    """Add a sentence. Tokens that part inside an atom become one, whose analysis parts them."""
    runs_on = not tokens[-1].spaced and any(class_of(t.form) in WITHOUT_SPACES for t in tokens)
    tokens[-1] = tokens[-1]._replace(spaced=not runs_on)
    written = [token.form + " " * token.spaced for token in tokens]
    atoms = scan("".join(written))[1]
    lengths = map(len, map(str.__add__, *atoms))
    atom_ends = {end: n for n, end in enumerate(accumulate(lengths), len(found.atoms.units) + 1)}
    held = []
    for token, end in zip(tokens, accumulate(map(len, written)), strict=True):
        held.append(token.analysis)
        if end in atom_ends:
            found.token_ends.append(atom_ends[end])
            found.analyses.append(TOKENS.join(held))
            held = []
    found.atoms.units.extend(atoms.units)
    found.atoms.blanks.extend(atoms.blanks)
    found.sentence_ends.append(len(found.token_ends))


def _has_glue(tokens: list[Token]) -> bool:
    return not all(token.spaced for token in tokens[:-1])


def _as_stated(sentence: Sentence) -> tuple[list[Token], bool]:
    """The tokens, and whether their spacing is that of a `# text` that matches them."""
    tokens = list(_tokens(sentence))
    text, spaced, at = _tidy(sentence.metadata.get("text") or ""), [], 0
    for token in tokens:
        if not text.startswith(token.form, at):
            return tokens, False
        at += len(token.form)
        spaced.append(Token(token.form, token.analysis, space := text.startswith(" ", at)))
        at += space
    return [*spaced[:-1], *tokens[-1:]], True


def _tokens(sentence: Sentence) -> Iterator[Token]:
    """Spaced as MISC says. Words that are only blanks are left out."""
    rows = {line.partition("\t")[0]: line for _, line in sentence.inserts}
    for token, (words, multiword) in zip(sentence.tokens, sentence.token_words(), strict=True):
        misc = sentence.misc[words[-1]]
        if multiword:
            misc += "|" + rows.get(f"{words.start + 1}-{words.stop}", "").rpartition("\t")[2]
        if form := _tidy(token):
            parts = filter(None, map(_tidy, sentence.forms[words.start : words.stop]))
            analysis = WORDS.join(parts) if len(words) > 1 else ""
            yield Token(form, folded(analysis or form), NO_SPACE not in misc.split("|"))


def _tidy(text: str) -> str:
    return text if text.isalnum() else regex.sub(f"[{BLANKS}]+", " ", text).strip()


def _as_usual(tokens: list[Token]) -> list[Token]:
    """Spaced as most writing is, for a sentence that does not say."""
    spaced, quoting = [], False
    for token, following in pairwise(tokens):
        last, first = class_of(token.form[-1]), class_of(following.form)
        quoting ^= class_of(token.form) == '"'
        opens = last == "(" or (last == '"' and quoting)
        closes = first in ".…!。,:)" or (first == '"' and quoting)
        # The likes of l' and il-, then of 's, -il and n't.
        proclitic = last in "'-" and class_of(token.form) in "aAIio"
        enclitic = regex.match(r"['’-]\p{L}|n['’]t$", following.form)
        unspaced = {last, first} & {*WITHOUT_SPACES, "。"} or token.form in WIDE
        glued = opens or closes or proclitic or enclitic or unspaced
        spaced.append(token._replace(spaced=not glued))
    return [*spaced, tokens[-1]]
