"""Where the cache is, and files that are written whole or not at all."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from platformdirs import user_cache_path

from udparse.errors import UserError

STANDARD_INPUT = Path("-")
SCRATCH = ".partial"


def user_path(name: str) -> Path:
    """A path as typed after `key=`, where not every shell expands `~`."""
    return Path(os.path.expanduser(name))  # noqa: PTH111  (Path's own raises on `~draft.conllu`)


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("UDPARSE_CACHE") or user_cache_path("udparse")) / name


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has succeeded."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # The scratch file has the final name, which gzip records and some writers go by.
        with TemporaryDirectory(SCRATCH, ".", path.parent) as folder:
            scratch = Path(folder, path.name)
            yield scratch
            if path.exists():
                shutil.copymode(path, scratch)
            scratch.replace(path)
    except OSError as error:
        if error.filename is None or SCRATCH in str(error.filename):
            error.filename = str(path)
        raise


def write_text(path: Path, text: str) -> None:
    with whole(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def open_output(output: str | None, inputs: Iterable[Path] = ()) -> Iterator[TextIO]:
    """A command's `output=`, or standard output. It is never one of the command's inputs."""
    if output in (None, "-", "/dev/stdout"):
        yield sys.stdout
        return
    path = user_path(str(output))
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        return
    target = path.resolve()
    if target.exists() and any(_is_file(source, target) for source in inputs):
        raise UserError(f"output={output} would overwrite the input. Name another file.")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with whole(path) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as stream:
        yield stream


def _is_file(source: Path, path: Path) -> bool:
    if source == STANDARD_INPUT:
        return os.path.samestat(os.fstat(0), path.stat())
    return source.exists() and path.samefile(source)
