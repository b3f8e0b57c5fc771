"""Downloading one treebank of one release into the cache, whole or not at all."""

import gzip
import logging
import re
import shutil
import sys
import tarfile
import zlib
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import pooch
import requests
from filelock import FileLock

from udparse.corpus.catalogue import Entry
from udparse.errors import UserError
from udparse.files import cache_folder

log = logging.getLogger(__name__)
CHUNK = 1 << 16
DATA = re.compile(r"[^/]+/\w+-ud-([\w-]+\.conllu)", re.ASCII)
PAPER = re.compile(r"[^/]+/((?:README|LICENSE)(?:\.\w+)?)", re.ASCII)


class Unreachable(UserError):
    """The server does not answer, so there is no point in asking it for the next treebank."""


@dataclass(frozen=True)
class Download:
    entry: Entry
    release: str

    @property
    def folder(self) -> Path:
        return cache_folder("treebanks") / self.release / self.entry.folder

    @property
    def files(self) -> list[Path]:
        """Its CoNLL-U files: none, until it has been fetched."""
        return sorted(self.folder.glob("*.conllu"))

    def fetch(self, base_url: str, retries: int) -> None:
        # A renamed repository keeps its old tags, and under them the old names of its files.
        url = f"{base_url.rstrip('/')}/{self.entry.repository_now}/archive/r{self.release}.tar.gz"
        scratch = self.folder.with_name(f".{self.folder.name}.partial")
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(scratch.with_suffix(".lock")):
            if self.files:
                return
            shutil.rmtree(scratch, ignore_errors=True)  # what a killed download left
            try:
                self._retrieve(url, scratch, retries).replace(self.folder)
            except (requests.ConnectionError, requests.Timeout):
                advice = "Check the connection, or name a mirror with url=."
                raise Unreachable(f"No answer from {url}. {advice}") from None
            except (requests.RequestException, ValueError) as error:
                raise UserError(f"{url}: {_cause(error)}.") from None
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def _retrieve(self, url: str, scratch: Path, retries: int) -> Path:
        unpacked = scratch / "unpacked"
        get = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=CHUNK)

        # Archives are made on request, with no checksum and often no length. Unpacking is the
        # test that one is whole, so it belongs to the attempt that pooch repeats.
        def attempt(url: str, archive: str, owner: pooch.Pooch) -> None:
            try:
                get(url, archive, owner)
                _unpack(archive, self.entry.treebank, unpacked)
            except (requests.RequestException, ValueError) as error:
                response = getattr(error, "response", None)
                if response is not None and response.status_code == HTTPStatus.NOT_FOUND:
                    raise UserError(f"{url} does not exist. Check release= and url=.") from None
                log.warning("  An attempt failed: %s.", _cause(error))
                raise

        pooch.get_logger().setLevel(logging.WARNING)  # it would name only scratch files
        store = pooch.Pooch(scratch, "", {"archive": None}, {"archive": url}, retries)
        store.fetch("archive", downloader=attempt)
        return unpacked


def _unpack(archive: str, code: str, folder: Path) -> None:
    """Copy out the data, README and licence. No path or link in the archive is ever followed."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
            for member in members:
                name = _kept_name(member.name, code)
                if name and member.isfile() and (content := members.extractfile(member)):
                    with (folder / name).open("wb") as file:
                        shutil.copyfileobj(content, file)
            while stream.read(CHUNK):  # gzip's checksum comes last
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error, tarfile.TarError):
        raise ValueError("what arrived is not a whole archive") from None
    if not any(folder.glob("*.conllu")):
        raise UserError("The archive holds no *-ud-*.conllu file. Try another release=.")


def _kept_name(member: str, code: str) -> str | None:
    """Old releases have other codes, as `pl-ud-train.conllu`, which give way to today's."""
    if data := DATA.fullmatch(member):
        return f"{code}-ud-{data[1]}"
    paper = PAPER.fullmatch(member)
    return paper[1] if paper else None


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered with status {error.response.status_code}"
    return "the connection failed" if isinstance(error, OSError) else str(error)
