"""Which reader a file needs: CoNLL-U's, or one from the entry-point group `udparse.readers`."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from udparse import registry
from udparse.corpus import reader
from udparse.corpus.reader import SUFFIXES, Report, open_bytes, refuse, suffix
from udparse.corpus.sentence import SENTENCE_ID, Sentence, sentence_id
from udparse.errors import UserError, unknown
from udparse.registry import READERS

CONLLU = "conllu"
START = 1 << 14  # the bytes that a file is recognised by
WORD_LINE = re.compile(r"^1(?:\t[^\t\n]+){9}$", re.MULTILINE)

log = logging.getLogger(__name__)


class Reader(Protocol):
    """Reads a format of files. Entry point: `udparse.readers`.

    Its class may list the endings of its files' names as `suffixes`. It may also have a static
    method `recognises(start)`, which says from a file's first characters, whatever its name,
    whether the file is in the format. Its parameters are options of `udparse convert`.
    """

    def read(self, path: Path) -> Iterable[Sentence]:
        """The file's sentences. A mistake in the file is a `UserError`."""


def read(
    path: Path,
    source: str = "",
    report: Report = refuse,
    format: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Iterator[Sentence]:
    """The sentences of a file of any format. One that no reader claims is CoNLL-U."""
    name = (format or format_of(path) or CONLLU).lower()
    if name == CONLLU:
        return reader.read(path, source, report)
    if name not in names():
        raise unknown("input_format", name, names())
    return _read_with(name, options or {}, path, source)


def with_new_ids(
    sentences: Iterable[Sentence], file: Path, taken: set[str | None]
) -> list[Sentence]:
    """Two texts may number their sentences alike, so a later one's ids get its file's name."""
    found = list(sentences)
    if taken & {sentence_id(sentence.comments) for sentence in found} - {None}:
        found = [_prefixed(sentence, "_".join(file.stem.split())) for sentence in found]
    taken.update(sentence_id(sentence.comments) for sentence in found)
    return found


def _prefixed(sentence: Sentence, prefix: str) -> Sentence:
    comments = (
        f"# sent_id = {prefix}-{found[1]}" if (found := SENTENCE_ID.match(line)) else line
        for line in sentence.comments
    )
    return replace(sentence, comments=tuple(comments))


def names() -> list[str]:
    return [CONLLU, *(point.name for point in registry.installed(READERS))]


def format_of(path: Path) -> str | None:
    """The name of the file's reader. Raw text has none, and a pipe is not looked into."""
    if suffix(path) in SUFFIXES:
        return CONLLU
    return _format(path, _readers(), by_name=True)


def corpus_files(files: Iterable[Path]) -> list[Path]:
    """Which of a folder's files are its corpus: those in CoNLL-U, or else any that we can read."""
    files = [file for file in files if not file.is_dir()]
    treebank = [file for file in files if suffix(file) in SUFFIXES]
    if treebank or not files:
        return treebank
    readers = _readers()
    return [file for file in files if _format(file, readers, by_name=False)]


def _format(path: Path, readers: Mapping[str, Any], by_name: bool) -> str | None:
    """Without `by_name`, a reader that can look into files claims none by its name alone."""
    start = start_of(path)
    for name, plugin in readers.items():
        with registry.blaming(READERS, name):
            if hasattr(plugin, "recognises") and plugin.recognises(start):
                return name
    for name, plugin in readers.items():
        if suffix(path) not in getattr(plugin, "suffixes", ()):
            continue
        if not hasattr(plugin, "recognises") or (by_name and not WORD_LINE.search(start)):
            return name
    return None


def start_of(path: Path) -> str:
    """Enough of a file to tell its format by, whatever its encoding."""
    if not path.is_file():
        return ""
    with open_bytes(path) as stream:
        start = stream.read(START).decode("utf-8-sig", "replace")
    # Without its NULs, UTF-16 is legible enough for its reader to ask for the encoding.
    return re.sub(r"\r\n?", "\n", start.replace("\0", "").lstrip("\ufffd"))


def _readers() -> dict[str, Any]:
    readers = {}
    for name in names()[1:]:
        try:
            readers[name] = registry.load(READERS, name)
        except UserError as error:  # one broken plugin must not stop the others
            log.warning("%s", error)
    return readers


def _read_with(
    name: str, options: Mapping[str, Any], path: Path, source: str
) -> Iterator[Sentence]:
    plugin = registry.create(READERS, name, options)
    with registry.blaming(READERS, name):
        for sentence in plugin.read(path):
            yield replace(sentence, source=source, path=sentence.path or str(path))
