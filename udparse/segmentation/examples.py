"""A treebank as running text, with the boundaries that a segmenter should find in it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from udparse.corpus.bound import bare, with_bound_words
from udparse.corpus.sentence import NO_SPACE, Sentence
from udparse.segmentation.analyses import TOKENS, WORDS
from udparse.segmentation.characters import BLANKS, WITHOUT_SPACES, Stretch, class_of, folded, scan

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
    stated = [_as_stated(with_bound_words(sentence)) for sentence in sentences]
    # A `# text` that only lists the tokens may say nothing of how the language is written.
    has_spacing = any(_has_glue(tokens) for tokens, _ in stated)
    found = Examples(Stretch([], []), [], [], [])
    for tokens, from_text in stated:
        if not tokens:
            continue
        if _has_glue(tokens) or (from_text and has_spacing):
            _add(found, tokens)
            continue
        _add(found, _as_usual(tokens))
        # The usual spacing joins `hou-` to the next word, but a transcription does not.
        if any(bare(token.form) != token.form for token in tokens):
            _add(found, tokens)
    return found


def _add(found: Examples, tokens: list[Token]) -> None:
    """Add a sentence. Tokens that part inside an atom become one, whose analysis parts them."""
    written = [token.form + " " * token.spaced for token in tokens[:-1]]
    written.append(tokens[-1].form + ("" if _runs_on(tokens) else " "))
    _, atoms = scan("".join(written))
    atom_ends = accumulate(len(atom + blanks) for atom, blanks in zip(*atoms, strict=True))
    atoms_before = {end: count for count, end in enumerate(atom_ends, len(found.atoms.units) + 1)}
    held = []
    for token, end in zip(tokens, accumulate(map(len, written)), strict=True):
        held.append(token.analysis)
        if end in atoms_before:
            found.token_ends.append(atoms_before[end])
            found.analyses.append(TOKENS.join(held))
            held = []
    found.atoms.units.extend(atoms.units)
    found.atoms.blanks.extend(atoms.blanks)
    found.sentence_ends.append(len(found.token_ends))


def _runs_on(tokens: list[Token]) -> bool:
    """Whether no space follows a sentence. MISC alone is no proof: many treebanks misuse it."""
    if tokens[-1].spaced:
        return False
    has_no_space = len(tokens) > 3 and not any(token.spaced for token in tokens)
    return has_no_space or any(class_of(token.form) in WITHOUT_SPACES for token in tokens)


def _has_glue(tokens: list[Token]) -> bool:
    return not all(token.spaced for token in tokens[:-1])


def _as_stated(sentence: Sentence) -> tuple[list[Token], bool]:
    """The tokens, and whether their spacing is that of a `# text` that matches them."""
    tokens = list(_tokens(sentence))
    text = _tidy(sentence.metadata.get("text") or "")
    as_in_text, at = [], 0
    for token in tokens:
        if not text.startswith(token.form, at):
            return tokens, False
        at += len(token.form)
        is_spaced = text.startswith(" ", at)
        as_in_text.append(Token(token.form, token.analysis, is_spaced))
        at += is_spaced
    # Only MISC can say what follows the last token.
    return [*as_in_text[:-1], *tokens[-1:]], True


def _tokens(sentence: Sentence) -> Iterator[Token]:
    """Spaced as MISC says. Words that are only blanks are left out."""
    lines_by_id = {line.partition("\t")[0]: line for _, line in sentence.inserts}
    for token, (words, multiword) in zip(sentence.tokens, sentence.token_words(), strict=True):
        form = _tidy(token)
        misc = sentence.misc[words[-1]].split("|")
        if multiword:
            line = lines_by_id.get(f"{words.start + 1}-{words.stop}", "")
            misc += line.rpartition("\t")[2].split("|")
        parts = filter(None, map(_tidy, sentence.forms[words.start : words.stop]))
        analysis = WORDS.join(parts) if len(words) > 1 else ""
        if form:
            yield Token(form, folded(analysis or form), NO_SPACE not in misc)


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
