"""Raw text in, sentences of tokens and words out."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.files import write_text
from udparse.segmentation import writing
from udparse.segmentation.boundaries import BITS, SentenceEnds, TokenEnds
from udparse.segmentation.characters import (
    ATOM,
    BREAK,
    GIVEN_TOKEN,
    GLUED,
    SPACE,
    Run,
    class_of,
    line_ends,
    scan,
)
from udparse.segmentation.examples import examples
from udparse.segmentation.multiwords import Multiwords, Split

Kind = Literal["text", "lines", "tokens"]

FILE, FORMAT_VERSION = "segmenter.json", 1
MOST_LEARNED = 150_000  # words
MOST_CHARACTERS = 1_000  # in a token of several atoms
MOST_WORDS = {"text": 250, "lines": 1_000, "tokens": 1_000}  # in a sentence
BLOCK = 1 << 16  # characters
LOOKAHEAD = 100  # tokens at a block's end, which more text may change


@dataclass
class Segmenter:
    """Untrained, it follows general rules."""

    token_ends: TokenEnds = field(default_factory=TokenEnds)
    sentence_ends: SentenceEnds = field(default_factory=SentenceEnds)
    multiwords: Multiwords = field(default_factory=Multiwords)
    spaces_in_tokens: bool = False

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], seed: int) -> "Segmenter":
        """The seed chooses what is learned from, if there is more than is needed."""
        if (words := sum(map(len, sentences))) > MOST_LEARNED:
            draw = random.Random(seed).random
            sentences = [s for s in sentences if draw() < MOST_LEARNED / words]
        atoms, token_ends, analyses, sentence_ends = examples(sentences)
        if not analyses:
            return cls()
        tokens = atoms.joined(token_ends)
        spaces = any(" " in token for token in tokens.units)
        gaps = _gaps(atoms, "text")
        truth = _marked(token_ends)
        for_tokens = TokenEnds.learn(atoms, gaps, _joinable(atoms, spaces), truth)
        gaps, truth = _sentence_gaps(tokens, "text"), _marked(sentence_ends)
        for_sentences = SentenceEnds.learn(tokens, gaps, np.arange(len(gaps) - 1), truth)
        multiwords = Multiwords.learn(tokens.units, analyses)
        return cls(TokenEnds(for_tokens), SentenceEnds(for_sentences), multiwords, spaces)

    def save(self, folder: Path) -> None:
        stored = {
            "format_version": FORMAT_VERSION,
            "spaces_in_tokens": self.spaces_in_tokens,
            "token_ends": self.token_ends.weights,
            "sentence_ends": self.sentence_ends.weights,
            "multiwords": self.multiwords.weights,
            "known": {
                k: [a if a != k else "" for a in v] for k, v in self.multiwords.known.items()
            },
        }
        write_text(folder / FILE, json.dumps(stored, ensure_ascii=False, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> "Segmenter":
        try:
            stored = json.loads((folder / FILE).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(f"{folder / FILE} is from a later udparse. Upgrade udparse.")
            known = {k: [str(a or k) for a in found] for k, found in stored["known"].items()}
            return cls(
                TokenEnds(_weights(stored["token_ends"])),
                SentenceEnds(_weights(stored["sentence_ends"])),
                Multiwords(known, {k: float(w) for k, w in stored["multiwords"].items()}),
                bool(stored["spaces_in_tokens"]),
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"is damaged or cut short ({error}). Copy the model again."
            raise UserError(f"{folder / FILE} {cause}") from None

    def split(
        self, lines: Iterable[str], kind: Kind = "text", first_id: int = 1
    ) -> Iterator[Sentence]:
        """The sentences of a text, given in pieces of any size with their line ends.

        In `text` only a blank line is sure to end a sentence. In `lines` each line is one, and in
        `tokens` its words are parted by spaces too.
        """
        number, new_paragraph = first_id, True
        for before, tokens, splits, ends in self._blocks(lines, kind):
            for start, end in zip([0, *ends], ends, strict=False):
                heading = [*["# newpar"] * new_paragraph, f"# sent_id = {number}"]
                leading = "" if start else before
                yield writing.sentence(tokens, range(start, end), splits, heading, leading)
                number, new_paragraph = number + 1, line_ends(tokens.blanks[end - 1]) > 1

    def words_found(self, sentences: Iterable[Sentence]) -> int:
        """How many of the sentences' words it finds in their texts."""
        found = 0
        for sentence in sentences:
            parts = self.split([sentence.metadata.get("text") or ""], "lines")
            forms = Counter(form for part in parts for form in part.forms)
            found += (forms & Counter(sentence.forms)).total()
        return found

    def _blocks(
        self, pieces: Iterable[str], kind: Kind
    ) -> Iterator[tuple[str, Run, dict[int, Split], list[int]]]:
        """Blocks start where sentences do, at places that do not depend on the pieces."""
        held, size, wanted = [], 0, BLOCK
        for piece in pieces:
            held.append(piece)
            if (size := size + len(piece)) < wanted:
                continue
            text, at = "".join(held), 0
            while len(text) - at >= wanted:
                before, tokens, splits, ends = self._segment(text[at : at + wanted], kind)
                if ends := [end for end in ends if end <= len(tokens.units) - LOOKAHEAD]:
                    yield before, tokens, splits, ends
                    at, wanted = at + wanted - len(tokens.text(ends[-1])), BLOCK
                else:
                    wanted *= 2
            held, size = [text[at:]], len(text) - at
        yield self._segment("".join(held), kind)

    def _segment(self, text: str, kind: Kind) -> tuple[str, Run, dict[int, Split], list[int]]:
        """The blanks that start a text, its tokens, their words, and where its sentences end."""
        before, tokens = scan(text, GIVEN_TOKEN if kind == "tokens" else ATOM)
        if not tokens.units:
            return before, tokens, {}, []
        splits = {}
        if kind != "tokens":
            tokens = self._tokens(tokens, kind)
            splits = self.multiwords.splits(tokens.units)
        gaps = _sentence_gaps(tokens, kind)
        scores = self.sentence_ends.scores(tokens, gaps, np.arange(len(gaps)))
        ends = np.frombuffer(gaps.encode(), np.uint8) == ord(BREAK)
        if kind == "text":
            ends |= scores > 0
        sizes = np.ones(len(gaps), int)
        sizes[list(splits)] = [len(split.words) for split in splits.values()]
        return before, tokens, splits, _ends(ends, scores, sizes, MOST_WORDS[kind])

    def _tokens(self, atoms: Run, kind: Kind) -> Run:
        asked = _joinable(atoms, self.spaces_in_tokens)
        scores = np.ones(len(atoms.units))
        scores[asked] = self.token_ends.scores(atoms, _gaps(atoms, kind), asked)
        sizes = np.fromiter(map(len, atoms.units), int)
        return atoms.joined(_ends(scores > 0, scores, sizes, MOST_CHARACTERS))


def _gaps(run: Run, kind: Kind) -> str:
    enough = 2 if kind == "text" else 1
    kinds = {b: BREAK if line_ends(b) >= enough else SPACE if b else GLUED for b in set(run.blanks)}
    return "".join(map(kinds.__getitem__, run.blanks[:-1])) + BREAK


def _sentence_gaps(tokens: Run, kind: Kind) -> str:
    """As `_gaps`, but a full-width stop brings its own space, after any closing marks."""
    gaps = list(_gaps(tokens, kind))
    classes = "".join(map(class_of, tokens.units))
    for stop in regex.finditer(r"""。[。)"']*""", classes):
        last = stop.end() - 1
        last -= tokens.units[last] in "“‘"
        gaps[last] = gaps[last].replace(GLUED, SPACE)
    return "".join(gaps)


def _joinable(atoms: Run, spaces: bool) -> NDArray:
    """The gaps that may be inside a token. A zero-width space is there to part words."""
    inside = {"", " ", "\xa0", "\u202f"} if spaces else {""}
    gaps = zip(atoms.units, atoms.blanks[:-1], strict=False)
    return np.flatnonzero([blanks in inside and atom[-1] != "\u200b" for atom, blanks in gaps])


def _marked(ends: list[int]) -> NDArray:
    return np.bincount(ends)[1:]


def _ends(is_last: NDArray, scores: NDArray, sizes: NDArray, most: int) -> list[int]:
    """Where stretches end. One whose sizes add up to over `most` is cut at its likeliest gaps."""
    ends, totals = np.flatnonzero(is_last) + 1, np.append(0, sizes.cumsum())
    starts, cuts = np.append(0, ends[:-1]), []
    long = totals[ends] - totals[starts] > most
    for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
        while totals[end] - totals[start] > most and end - start > 1:
            last = max(start + 1, int(np.searchsorted(totals, totals[start] + most, "right")) - 1)
            likeliest = scores[(start + last) // 2 : last][::-1].argmax()  # the latest, in a tie
            cuts.append(start := last - int(likeliest))
    return sorted([*ends.tolist(), *cuts])


def _weights(stored: dict[str, float]) -> dict[int, float]:
    weights = {int(feature): float(weight) for feature, weight in stored.items()}
    if any(feature >> BITS for feature in weights):
        raise ValueError("a feature is out of range")
    return weights
