"""A named set of sentences, read from its files when they are first needed."""

import hashlib
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from udparse.corpus.formats import CONLLU, format_of, read
from udparse.corpus.reader import Report, open_bytes, refuse
from udparse.corpus.sentence import Sentence
from udparse.corpus.trees import tree_problems


class Corpus:
    def __init__(self, name: str, files: Iterable[Path] = ()) -> None:
        self.name = name
        self.files = tuple(files)

    @classmethod
    def of(cls, name: str, sentences: Iterable[Sentence]) -> "Corpus":
        """A corpus that lives in memory only."""
        corpus = cls(name)
        corpus.sentences = tuple(sentences)
        return corpus

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    def __iter__(self) -> Iterator[Sentence]:
        """The sentences, checked. Unlike `sentences`, this keeps none of a file in memory."""
        return self.read()

    def read(self, report: Report = refuse) -> Iterator[Sentence]:
        """The sentences, with each fault in their structure passed to `report`."""
        if self._is_read_once and "sentences" not in vars(self):
            self.sentences = tuple(self.stream(report))
        yield from self.sentences if "sentences" in vars(self) else self.stream(report)

    def stream(self, report: Report = refuse) -> Iterator[Sentence]:
        """For a single pass over the files: it keeps nothing, even of a pipe."""
        for file in self.files:
            for sentence in read(file, self.name, report):
                for problem in tree_problems(sentence):
                    report(problem)
                yield sentence

    @cached_property
    def _is_read_once(self) -> bool:
        """A pipe cannot be read again, and other formats than CoNLL-U are read whole anyway."""
        return any(not f.is_file() or format_of(f) not in (CONLLU, None) for f in self.files)

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(self)

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the text, the same for a copy in parts, gzipped, or with CRLF or a BOM.

        Files are not parsed for it, so their other untidiness counts. None counts in
        `tidy_digest`.
        """
        digest = hashlib.sha256()
        if self._is_read_once or not self.files:
            for sentence in self:
                digest.update(sentence.to_conllu().encode())
        else:
            for chunk in chain.from_iterable(map(_plain_bytes, self.files)):
                digest.update(chunk)
        return digest.hexdigest()

    @cached_property
    def tidy_digest(self) -> str:
        """The same for every way of saving the same sentences: that of the tidy file."""
        return Corpus.of(self.name, self.sentences).digest

    @property
    def licence(self) -> str | None:
        """The licence that a UD treebank's README states."""
        readmes = self.files[0].parent.glob("README*") if self.files else ()
        for readme in sorted(filter(Path.is_file, readmes)):
            text = readme.read_text(encoding="utf-8", errors="replace")
            if found := re.search(r"^License: *(.*\S)", text, re.MULTILINE):
                return found[1]
        return None


def _plain_bytes(file: Path) -> Iterator[bytes]:
    """The file with Unix line ends, no byte-order marks, and one blank line at its end."""
    blanks = b""
    with open_bytes(file) as stream:
        while chunk := stream.read(1 << 18) + stream.readline():
            if b"\r" in chunk:
                chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if BOM_UTF8[:1] in chunk:  # one byte is found much faster than three
                chunk = chunk.replace(BOM_UTF8, b"")
            chunk = blanks + chunk
            yield (text := chunk.rstrip())
            blanks = chunk[len(text) :]
    yield b"\n\n"
