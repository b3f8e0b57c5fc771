"""What `predict` and `suggest` start from: a parser, the input's sentences, and the output."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import udparse
from udparse.corpus.limits import require_within_limits
from udparse.corpus.plus import Writer
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.files import open_output
from udparse.nn.devices import torch_threads
from udparse.pipeline.folder import find_model
from udparse.pipeline.inputs import input_files, known_format, read_input
from udparse.threads import MOST_WORKERS, limit_threads

if TYPE_CHECKING:
    from udparse.pipeline.parser import Parser
    from udparse.segmentation.segmenter import Kind


class Parsing(NamedTuple):
    parser: "Parser"
    sentences: Iterator[Sentence]
    write: Callable[[Sentence], None]
    workers: int


@contextmanager
def open_parsing(
    command: str,
    *,
    model: str,
    input: str,
    input_format: str | None,
    expand: bool,
    output: str | None,
    overwrite: bool,
    threads: int | None,
    device: str,
) -> Iterator[Parsing]:
    """The model is slow to load, so the mistakes that can be found without it are found first."""
    cores = limit_threads(threads)
    folder = find_model(model)
    input_format = known_format(input_format)
    files = input_files(input, input_format, output)
    load_parser = cache(partial(_load, folder, device))

    def split(pieces: Iterator[str], kind: "Kind", first_id: int) -> Iterator[Sentence]:
        return load_parser().segmenter.split(pieces, kind, first_id)

    with open_output(output, [*files, *folder.iterdir()], overwrite, command) as stream:
        sentences = read_input(files, input_format, split)
        first = next(sentences, None)
        if first is None:
            name = "Standard input" if input == "-" else input
            raise UserError(f"{name} is empty: it has no sentences.")
        require_within_limits(first)
        parser = load_parser()
        # Whole chunks side by side scale better than the small products inside one do.
        has_transformer = parser.architecture.pretrained
        workers = 1 if has_transformer else min(cores, MOST_WORKERS)
        sentences = chain([first], sentences)
        if expand:
            sentences = map(parser.segmenter.expand, sentences)
        in_torch = torch_threads(cores if has_transformer else 1)
        with in_torch if parser.backend.threaded else nullcontext():
            yield Parsing(parser, sentences, Writer(stream).write, workers)


def _load(folder: Path, device: str) -> "Parser":
    _start_numba()
    return udparse.load(folder, device)


def _start_numba() -> None:
    """Its first call imports scipy's BLAS, which we do not use and is a tenth of a cold start."""
    from udparse.transitions.system import start

    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        start(1)
        del sys.modules[blas]
