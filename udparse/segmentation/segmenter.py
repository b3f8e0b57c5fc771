"""Raw text in, sentences of tokens and words out."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.files import write_text
from udparse.segmentation.boundaries import BITS
from udparse.segmentation.characters import ATOM, GIVEN_TOKEN, line_ends, scan
from udparse.segmentation.examples import examples
from udparse.segmentation.multiwords import Multiwords
from udparse.segmentation.sentence_ends import SentenceEnds
from udparse.segmentation.token_ends import TokenEnds
from udparse.segmentation.writing import Block, sentence_of

Kind = Literal["text", "lines", "tokens"]

FILE, FORMAT_VERSION = "segmenter.json", 1
MOST_LEARNED = 150_000  # words
BLOCK = 1 << 16  # characters
LOOKAHEAD = 100  # tokens at a block's end, which more text may change


@dataclass
class Segmenter:
    """Untrained, it follows general rules."""

    token_ends: TokenEnds = field(default_factory=TokenEnds)
    sentence_ends: SentenceEnds = field(default_factory=SentenceEnds)
    multiwords: Multiwords = field(default_factory=Multiwords)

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
        return cls(
            TokenEnds.learn(atoms, token_ends),
            SentenceEnds.learn(tokens, sentence_ends),
            Multiwords.learn(tokens.units, analyses),
        )

    def save(self, folder: Path) -> None:
        stored = {
            "format_version": FORMAT_VERSION,
            "spaces_in_tokens": self.token_ends.spaces_in_tokens,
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
                TokenEnds(_weights(stored["token_ends"]), bool(stored["spaces_in_tokens"])),
                SentenceEnds(_weights(stored["sentence_ends"])),
                Multiwords(known, {k: float(w) for k, w in stored["multiwords"].items()}),
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"is damaged or cut short ({error}). Copy the model again."
            raise UserError(f"{folder / FILE} {cause}") from None

    def split(
        self, pieces: Iterable[str], kind: Kind = "text", first_id: int = 1
    ) -> Iterator[Sentence]:
        """The sentences of a text, given in pieces of any size with their line ends.

        In `text` only a blank line is sure to end a sentence. In `lines` each line is one, and in
        `tokens` its words are parted by spaces too.
        """
        number, new_paragraph = first_id, True
        for block in self._blocks(pieces, kind):
            for start, end in pairwise([0, *block.ends]):
                heading = [*["# newpar"] * new_paragraph, f"# sent_id = {number}"]
                yield sentence_of(block, start, end, heading)
                number, new_paragraph = number + 1, line_ends(block.tokens.blanks[end - 1]) > 1

    def words_found(self, sentences: Iterable[Sentence]) -> int:
        """How many of the sentences' words it finds in their texts."""
        found = 0
        for sentence in sentences:
            text = sentence.metadata.get("text") or examples([sentence]).atoms.text()
            parts = self.split([text], "lines")
            forms = Counter(form for part in parts for form in part.forms)
            found += (forms & Counter(sentence.forms)).total()
        return found

    def _blocks(self, pieces: Iterable[str], kind: Kind) -> Iterator[Block]:
        """Blocks start where sentences do, at places that do not depend on the pieces."""
        held, size, wanted = [], 0, BLOCK
        for piece in pieces:
            held.append(piece)
            if (size := size + len(piece)) < wanted:
                continue
            text, at = "".join(held), 0
            while len(text) - at >= wanted:
                block = self._segment(text[at : at + wanted], kind)
                settled = len(block.tokens.units) - LOOKAHEAD
                if ends := [end for end in block.ends if end <= settled]:
                    yield block._replace(ends=ends)
                    at, wanted = at + wanted - len(block.tokens.text(ends[-1])), BLOCK
                else:
                    wanted *= 2
            held, size = [text[at:]], len(text) - at
        yield self._segment("".join(held), kind)

    def _segment(self, text: str, kind: Kind) -> Block:
        before, tokens = scan(text, GIVEN_TOKEN if kind == "tokens" else ATOM)
        if not tokens.units:
            return Block(before, tokens, {}, [])
        by_line, splits = kind != "text", {}
        if kind != "tokens":
            tokens = self.token_ends.tokens(tokens, by_line)
            splits = self.multiwords.splits(tokens.units)
        words = np.ones(len(tokens.units), int)
        words[list(splits)] = [len(split.words) for split in splits.values()]
        return Block(before, tokens, splits, self.sentence_ends.ends(tokens, words, by_line))


def _weights(stored: dict[str, float]) -> dict[int, float]:
    weights = {int(feature): float(weight) for feature, weight in stored.items()}
    if any(feature >> BITS for feature in weights):
        raise ValueError("a feature is out of range")
    return weights
