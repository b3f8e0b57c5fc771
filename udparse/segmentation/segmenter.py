"""Raw text in, sentences of tokens and words out."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.files import write_text
from udparse.segmentation import FORMAT_VERSION
from udparse.segmentation.boundaries import BITS
from udparse.segmentation.characters import ATOMS, GIVEN_TOKEN, Stretch, scan
from udparse.segmentation.examples import examples
from udparse.segmentation.expanding import expanded
from udparse.segmentation.multiwords import Multiwords
from udparse.segmentation.sentence_ends import SentenceEnds
from udparse.segmentation.token_ends import TokenEnds
from udparse.segmentation.wrapping import unwrapped
from udparse.segmentation.writing import Block, sentences_of

Kind = Literal["text", "lines", "tokens"]

FILE = "segmenter.json"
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
        words = sum(map(len, sentences))
        if words > MOST_LEARNED:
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

    @property
    def version(self) -> int:
        """The format version whose general rules it follows."""
        return self.token_ends.version

    def save(self, folder: Path) -> None:
        stored = {
            "format_version": self.version,
            "spaces_in_tokens": self.token_ends.spaces_in_tokens,
            "token_ends": self.token_ends.weights,
            "sentence_ends": self.sentence_ends.weights,
            "multiwords": self.multiwords.weights,
            "known": {
                token: ["" if analysis == token else analysis for analysis in analyses]
                for token, analyses in self.multiwords.known.items()
            },
        }
        # In the order of learning, the keys would give away the target's text.
        text = json.dumps(stored, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        write_text(folder / FILE, text)

    @classmethod
    def load(cls, folder: Path) -> "Segmenter":
        try:
            stored = json.loads((folder / FILE).read_bytes())
            version = stored["format_version"]
            if version > FORMAT_VERSION:
                raise UserError(f"{folder / FILE} is from a later udparse. Upgrade udparse.")
            if version not in ATOMS:
                raise ValueError("there is no such version")
            known = {
                token: [str(analysis or token) for analysis in analyses]
                for token, analyses in stored["known"].items()
            }
            weights = {name: float(weight) for name, weight in stored["multiwords"].items()}
            has_spaces = bool(stored["spaces_in_tokens"])
            return cls(
                TokenEnds(_weights(stored["token_ends"]), version, has_spaces),
                SentenceEnds(_weights(stored["sentence_ends"]), version),
                Multiwords(known, weights, version),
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
        return sentences_of(self._blocks(pieces, kind), first_id)

    def expand(self, sentence: Sentence) -> Sentence:
        """With given tokens split into words, as in raw text. Annotated ones stay whole."""
        return expanded(sentence, self.multiwords)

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
            size += len(piece)
            if size < wanted:
                continue
            text, start = "".join(held), 0
            while len(text) - start >= wanted:
                block = self._segment(text[start : start + wanted], kind)
                ends = [end for end in block.ends if end <= len(block.tokens.units) - LOOKAHEAD]
                unsettled = len(block.typed.text(ends[-1])) if ends else wanted
                # What is unsettled is read again, so it must not be most of the block.
                if unsettled > wanted // 2:
                    wanted *= 2
                    continue
                yield block._replace(ends=ends)
                start, wanted = start + wanted - unsettled, BLOCK
            held, size = [text[start:]], len(text) - start
        yield self._segment("".join(held), kind)

    def _segment(self, text: str, kind: Kind) -> Block:
        before, typed = scan(text, GIVEN_TOKEN if kind == "tokens" else ATOMS[self.version])
        if not typed.units:
            return Block(before, typed, typed, {}, [])
        tokens, splits = typed, {}
        if kind != "tokens":
            tokens, typed = self._tokens(typed, kind)
            splits = self.multiwords.splits(tokens.units)
        words = np.ones(len(tokens.units), int)
        words[list(splits)] = [len(split.words) for split in splits.values()]
        ends = self.sentence_ends.ends(tokens, words, by_line=kind != "text")
        return Block(before, tokens, typed, splits, ends)

    def _tokens(self, typed: Stretch, kind: Kind) -> tuple[Stretch, Stretch]:
        """The tokens of some atoms: as they are read, and as they were typed."""
        atoms = unwrapped(typed) if kind == "text" and self.version > 1 else typed
        ends = self.token_ends.ends(atoms, by_line=kind != "text")
        tokens = atoms.joined(ends)
        return tokens, (tokens if atoms is typed else typed.joined(ends))


def _weights(stored: dict[str, float]) -> dict[int, float]:
    weights = {int(feature): float(weight) for feature, weight in stored.items()}
    if any(feature >> BITS for feature in weights):
        raise ValueError("a feature is out of range")
    return weights
