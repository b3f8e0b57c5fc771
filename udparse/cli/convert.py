"""`udparse convert`."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from udparse.corpus import formats
from udparse.corpus.plus import Writer
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find, in_order
from udparse.errors import UserError
from udparse.files import STANDARD_INPUT, open_output, user_path
from udparse.options import build, parse_overrides

OWN_KEYS = "input", "output", "input_format", "overwrite"

log = logging.getLogger(__name__)


def convert(*arguments: str) -> None:
    """Write texts from FLEx, ELAN, Toolbox or a spreadsheet as CoNLL-U.

    It prints which tier it took for what. Where that is wrong, name the tier with its key.

    Keys:
      input=         a file, a folder or a glob
      output=        the CoNLL-U file (default: standard output)
      overwrite=     true replaces that file, and keeps no copy of it
      input_format=  flex, elan, toolbox, table, conllu or a plugin's (default: recognised)
      unit=          word (default), or morph to make each morph a word
      encoding=      that of a file that is not UTF-8, such as cp1252
      language=      the code of the translation's language, such as es
      id= text= words= morphs= gloss= category= translation= speaker=
                     the tier, marker or column that holds each, or a list of them

    Examples:
      udparse convert input=story.flextext output=story.conllu
      udparse convert input=story.eaf output=story.conllu gloss=gn translation=ftn
      udparse convert input=old.db output=old.conllu encoding=cp1252 unit=morph
    """
    options = parse_overrides(arguments)
    own = {key: options.pop(key) for key in OWN_KEYS if key in options}

    def run(
        input: str,
        output: str | None = None,
        input_format: str | None = None,
        overwrite: bool = False,
    ) -> None:
        files = _files(input)
        counts: Counter[str] = Counter()
        with open_output(output, files, overwrite, "convert") as stream:
            writer = Writer(stream)
            for sentence in _sentences(files, input_format, options):
                writer.write(sentence)
                glossed = sum(map(bool, sentence.layer("gloss")))
                counts.update(sentences=1, words=len(sentence), glossed=glossed)
            if not counts:
                raise UserError(f"{input} has no sentences.")
        log.info("Sentences: %d. Words: %d, of which %d have a gloss.", *counts.values())

    build(run, own)


def _files(input: str) -> list[Path]:
    """Of a folder, the files that are not CoNLL-U yet, if there are any."""
    folder = user_path(input)
    inside = folder.glob("[!.]*") if input and folder.is_dir() else ()
    others = [file for file in inside if formats.suffix(file) not in formats.SUFFIXES]
    return in_order(formats.corpus_files(others)) or find(input).files


def _sentences(
    files: Sequence[Path], input_format: str | None, options: Mapping[str, str]
) -> Iterator[Sentence]:
    ids: set[str | None] = set()
    for file in files:
        name = input_format or formats.format_of(file)
        if not name:
            raise UserError(
                f"The format of {'standard input' if file == STANDARD_INPUT else file} is not "
                f"clear. Add input_format= with one of {', '.join(formats.names())}. "
                "Plain text needs no converting: give it to udparse predict."
            )
        if name == formats.CONLLU and options:
            raise UserError(f"{file} is CoNLL-U, to which {next(iter(options))}= does not apply.")
        yield from formats.with_new_ids(formats.read(file, format=name, options=options), file, ids)
