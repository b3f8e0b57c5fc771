"""A sentence, held column by column, and its CoNLL-U text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from udparse.corpus.labels import BLANK, ROOT

NO_HEAD = -1
CONLLX_MARK = "# format = CoNLL-X"
SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*\S)")
MULTIWORD = re.compile(r"([0-9]+)-([0-9]+)\t([^\t]*)")
NO_SPACE = "SpaceAfter=No"
MISALIGNED = "misaligned"  # the comment that says why a sentence lost the glosses of its file
# The key in MISC of each named layer. A treebank's XPOS is no layer: it can give away the answer.
LAYERS = {
    "gloss": "Gloss",
    "morphs": "MSeg",
    "morph_gloss": "MGloss",
    "category": "WordCategory",
    "morph_category": "MCategory",
}
# `text_en`, `text_pt-BR` and `text[eng]`, but not another spelling of the text itself.
TRANSLATION = re.compile(
    r"#\s*text[_\[](?!(?:ipa|raw|old|new|src)\b)([a-z]{2,3}(?:-[\w-]+)?)\]?\s*=\s*(.*\S)"
)


def sentence_id(comments: Iterable[str]) -> str | None:
    return next((found[1] for line in comments if (found := SENTENCE_ID.match(line))), None)


class OwnColumns(NamedTuple):
    """What a CoNLL-U Plus file has beyond CoNLL-U. `plus.Writer` writes it back."""

    names: tuple[str, ...]  # of all the file's columns
    cells: tuple[tuple[str, tuple[str, ...]], ...]  # each row's id, and its non-standard cells


@dataclass(frozen=True, slots=True)
class Sentence:
    """One entry a word in each column. Make a changed copy with `dataclasses.replace`.

    Heads count from 1; 0 is the root and `NO_HEAD` a blank. Every other blank is `_`.
    """

    forms: tuple[str, ...]
    lemmas: tuple[str, ...]
    upos: tuple[str, ...]
    xpos: tuple[str, ...]
    feats: tuple[str, ...]
    heads: tuple[int, ...]
    deprels: tuple[str, ...]
    deps: tuple[str, ...]
    misc: tuple[str, ...]
    comments: tuple[str, ...] = ()
    # The lines of multiword tokens and empty nodes, each with the number of words before it.
    inserts: tuple[tuple[int, str], ...] = ()
    # CoNLL-X spells the root's label `ROOT`, and allows several roots.
    conllx: bool = False
    # The name of the corpus that it came from, and the line of its first word or token there.
    source: str = field(default="", compare=False)
    path: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    # The comments that end a file, which belong to its last sentence.
    trailer: tuple[str, ...] = ()
    own_columns: OwnColumns | None = None

    @classmethod
    def of(
        cls,
        forms: Sequence[str],
        upos: Sequence[str] = (),
        heads: Sequence[int] = (),
        deprels: Sequence[str] = (),
    ) -> "Sentence":
        """A sentence with the given columns, and blanks in the others."""
        blank = (BLANK,) * len(forms)
        tree = tuple(heads) or (NO_HEAD,) * len(forms), tuple(deprels) or blank
        return cls(tuple(forms), blank, tuple(upos) or blank, blank, blank, *tree, blank, blank)

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def spellings(self) -> tuple[str, ...]:
        """The forms unpadded, with composed accents. Look words up by these, and write `forms`."""
        text = "\t".join(self.forms)
        if " " not in text and unicodedata.is_normalized("NFC", text):
            return self.forms
        return tuple(unicodedata.normalize("NFC", form.strip(" ") or form) for form in self.forms)

    @property
    def multiwords(self) -> list[tuple[int, int, str]]:
        """The ids of the first and last word of each multiword token, and its form."""
        found = (MULTIWORD.match(line) for _, line in self.inserts)
        return [(int(token[1]), int(token[2]), token[3]) for token in found if token]

    @property
    def tokens(self) -> list[str]:
        """The forms as the text has them: a multiword token stands for its words."""
        tokens = list(self.forms)
        for first, last, form in reversed(self.multiwords):
            tokens[first - 1 : last] = [form]
        return tokens

    @property
    def has_tree(self) -> bool:
        return NO_HEAD not in self.heads

    @property
    def has_tags(self) -> bool:
        return BLANK not in self.upos

    @property
    def metadata(self) -> dict[str, str | None]:
        from conllu.parser import parse_comment_line

        return dict(pair for comment in self.comments for pair in parse_comment_line(comment))

    @property
    def translations(self) -> dict[str, str]:
        """The free translations by language code, from comments such as `# text_en = ...`."""
        return {found[1]: found[2] for line in self.comments if (found := TRANSLATION.match(line))}

    def layer(self, name: str) -> tuple[str, ...]:
        """One value a word, empty where it has none. A name not in `LAYERS` is a key of MISC."""
        key = LAYERS.get(name, name) + "="
        if key not in "".join(self.misc):
            return ("",) * len(self)
        values = (f"|{cell}".partition(f"|{key}")[2].partition("|")[0] for cell in self.misc)
        return tuple("" if value == BLANK else value for value in values)

    def with_layer(self, name: str, values: Iterable[str]) -> "Sentence":
        """A copy with these values in a layer. An empty one takes the word's value away."""
        key = LAYERS.get(name, name)
        pairs = zip(self.misc, values, strict=True)
        return replace(self, misc=tuple(_with_value(cell, key, value) for cell, value in pairs))

    @property
    def text(self) -> str:
        """The tokens, with a space after each but the last and those with `SpaceAfter=No`."""
        return "".join(token + space for _, token, space in self._spaced_tokens())

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Where each word starts and ends in `text`. A multiword token's words share its span."""
        offsets, start = [], 0
        for words, token, space in self._spaced_tokens():
            end = start + len(token)
            offsets += [(start, end)] * len(words)
            start = end + len(space)
        return offsets

    def _spaced_tokens(self) -> Iterator[tuple[range, str, str]]:
        token_lines = {at: line for at, line in self.inserts if MULTIWORD.match(line)}
        for (words, is_multiword), token in zip(self.token_words(), self.tokens, strict=True):
            misc = self.misc[words.start]
            if is_multiword:
                misc = token_lines[words.start].rpartition("\t")[2]
            is_joined = words.stop == len(self) or NO_SPACE in misc.split("|")
            yield words, token, "" if is_joined else " "

    def token_words(self) -> Iterator[tuple[range, bool]]:
        """For each token, the indices of its words, and whether it is a multiword token."""
        ends = {first - 1: last for first, last, _ in self.multiwords}
        word = 0
        while word < len(self):
            end = ends.get(word, word + 1)
            yield range(word, end), word in ends
            word = end

    def place(self, word: int | None = None) -> str:
        """`file:line` of the sentence, or of its word at an index, for messages."""
        line = self.line
        if word is not None:
            line += word + sum(at <= word for at, _ in self.inserts)
        return f"{self.path}:{line}" if self.path else f"sentence '{' '.join(self.forms)[:40]}'"

    def to_conllu(self) -> str:
        """The sentence's lines and the blank line after them."""
        ids = map(str, range(1, len(self) + 1))
        heads = [BLANK if head == NO_HEAD else str(head) for head in self.heads]
        deprels = [d.upper() if d == ROOT else d for d in self.deprels] if self.conllx else None
        columns = self.forms, self.lemmas, self.upos, self.xpos, self.feats, heads
        rows = zip(ids, *columns, deprels or self.deprels, self.deps, self.misc, strict=True)
        lines = list(map("\t".join, rows))
        for at, line in reversed(self.inserts):
            lines.insert(at, line)
        return "\n".join([*self.comments, *lines, "", *self.trailer, ""])


def misc_value(text: str) -> str:
    """MISC has no way to write a bar, a tab or a line break, so their look-alikes stand in."""
    return " ".join(text.replace("|", "¦").split())


def _with_value(misc: str, key: str, value: str) -> str:
    items = [item for item in misc.split("|") if item != BLANK and not item.startswith(f"{key}=")]
    if value := misc_value(value):
        items.append(f"{key}={value}")
    return "|".join(items) or BLANK
