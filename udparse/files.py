"""Where the cache is, and files that are written whole or not at all, and cost nobody's work."""

import glob
import gzip
import hashlib
import io
import logging
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from platformdirs import user_cache_path

from udparse.errors import UserError

log = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
SCRATCH = ".partial"
# A file's name that is not UTF-8 is written with escapes, which JSON reads back as they were.
AS_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": "\n"}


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
    # Not tempfile's folder: on Windows, what is made in one stays unreadable to other users.
    folder = path.with_name(f".{secrets.token_hex(4)}{SCRATCH}")
    scratch = folder / path.name  # the final name, which gzip records and some writers go by
    with _blaming(path):
        folder.mkdir()
        try:
            usual_mode = folder.stat().st_mode & 0o666
            mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else usual_mode
            if mode != usual_mode:  # the file may be a private one
                folder.chmod(folder.stat().st_mode & ~0o077)
            yield scratch
            scratch.chmod(mode)  # some libraries make their files private
            scratch.replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with whole(path) as scratch:
        scratch.write_text(text, **AS_TEXT)


@contextmanager
def open_output(
    output: str | None, inputs: Iterable[Path] = (), overwrite: bool = False, command: str = ""
) -> Iterator[TextIO]:
    """A command's `output=`, or standard output. It is never one of the command's inputs.

    A file that is there already is set aside under another name, unless it is empty, or is as
    the same `command` left it, or `overwrite` is true.
    """
    if output is None or output in ("-", "/dev/stdout"):
        _require_no_input_on_standard_output(inputs)
        yield sys.stdout
        return
    named = user_path(str(output))
    if named.exists() and not named.is_file():  # a pipe or a device cannot be replaced
        with named.open("w", **AS_TEXT) as stream:
            yield stream
        return
    path = named.resolve()
    if path.exists() and any(_is_source(path.stat(), source) for source in inputs):
        raise UserError(f"{output} would overwrite the input. Name another file.")
    if path.exists() and not path.stat().st_mode & stat.S_IWUSR and not overwrite:
        raise UserError(f"{output} is read-only. Name another file, or add overwrite=true.")
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(path)

    # The draft has no name, so not even a killed process leaves the user's text lying about.
    with _blaming(path), TemporaryFile("w+", dir=path.parent, prefix=SCRATCH, **AS_TEXT) as draft:
        yield draft
        draft.seek(0)
        with whole(path) as scratch:
            gzipped = named.suffix.lower() == ".gz"
            with gzip.GzipFile(scratch, "wb", mtime=0) if gzipped else scratch.open("wb") as file:
                shutil.copyfileobj(draft.buffer, file)
            digest = _digest(scratch)
            if not overwrite and _holds_work(path, command, digest):
                _set_aside(path)
    with suppress(OSError):  # without its receipt, the file is only set aside the next time
        write_text(_receipt(path), f"{command} {digest}")


def is_unedited_output(path: Path, *commands: str) -> bool:
    """Whether one of the commands wrote this file, and it has not changed since."""
    try:
        command, _, digest = _receipt(path).read_text(encoding="utf-8").rpartition(" ")
    except OSError:
        return False
    return command in commands and digest == _digest(path)


def _holds_work(path: Path, command: str, new_digest: str) -> bool:
    if not path.exists() or not path.stat().st_size:
        return False
    return not is_unedited_output(path, command) and _digest(path) != new_digest


def _set_aside(path: Path) -> None:
    """Its new name has no known suffix, so that no command reads it as a part of its folder."""
    names = (path.with_name(f"{path.name}.old-{number}") for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    path.rename(aside)
    log.warning("%s may hold your work, so it is kept as %s.", path.name, aside)


def _receipt(path: Path) -> Path:
    """The file in the cache that says which command last wrote `path`, and a hash of what."""
    return cache_folder("outputs") / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remove_leftovers(path: Path) -> None:
    """Of a process that was killed just as it put this file in place."""
    for leftover in list(path.parent.glob(f".????????{SCRATCH}/{glob.escape(path.name)}")):
        shutil.rmtree(leftover.parent, ignore_errors=True)


def _require_no_input_on_standard_output(inputs: Iterable[Path]) -> None:
    """After `>> input`, a command would read what it writes, for ever."""
    with suppress(io.UnsupportedOperation):  # as in a notebook, where it is no file
        printed = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(printed.st_mode) and any(_is_source(printed, s) for s in inputs):
            raise UserError("Standard output leads into the input. Send it to another file.")


def _is_source(file: os.stat_result, source: Path) -> bool:
    if source == STANDARD_INPUT:
        return os.path.samestat(file, os.fstat(0))
    return source.exists() and os.path.samestat(file, source.stat())


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """An error in writing names the file that the user asked for, and no scratch file."""
    try:
        yield
    except OSError as error:
        if error.filename is None or SCRATCH in str(error.filename):
            error.filename = str(path)
        raise
