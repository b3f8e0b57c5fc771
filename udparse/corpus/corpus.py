"""A named set of sentences, read from its files when they are first needed."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from udparse.corpus.reader import Report, read, refuse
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
        """The sentences, checked. Unlike `sentences`, this keeps none of them in memory."""
        return self.read()

    def read(self, report: Report = refuse) -> Iterator[Sentence]:
        """The sentences, with each fault in their structure passed to `report`."""
        if "sentences" in vars(self):
            yield from self.sentences
            return
        for file in self.files:
            for sentence in read(file, self.name, report):
                for problem in tree_problems(sentence):
                    report(problem)
                yield sentence

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(self)

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the content."""
        digest = hashlib.sha256()
        for file in self.files:
            digest.update(file.read_bytes())
        for sentence in () if self.files else self.sentences:
            digest.update(sentence.to_conllu().encode())
        return digest.hexdigest()

    @property
    def licence(self) -> str | None:
        """The licence that a UD treebank's README states."""
        for readme in sorted(self.files[0].parent.glob("README*")) if self.files else ():
            text = readme.read_text(encoding="utf-8", errors="replace")
            if found := re.search(r"^License: *(.*\S)", text, re.MULTILINE):
                return found[1]
        return None
