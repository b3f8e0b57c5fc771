"""From what a user calls a corpus (a code, a file, a folder or a glob) to its files."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from udparse.corpus.catalogue import catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.reader import SUFFIXES, suffix
from udparse.errors import UserError
from udparse.files import cache_folder

SAMPLE = Path(__file__).with_name("sample")
SPLIT = re.compile(r"(?:^|[-_. ])(train|dev|test)(?=[-_. ])", re.IGNORECASE)


@dataclass(frozen=True)
class Treebank:
    name: str
    train: Corpus | None
    dev: Corpus | None = None
    test: Corpus | None = None

    @property
    def files(self) -> list[Path]:
        return [file for s in (self.train, self.dev, self.test) if s for file in s.files]

    @property
    def corpus(self) -> Corpus:
        """What it offers as a supplement: its training set, or all it has if it has none."""
        return self.train or Corpus(self.name, self.files)


def find(name: str) -> Treebank:
    """A file or a glob is a training set; a folder's files are split by their names."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111  (Path's own raises on `~draft.conllu`)
    if path.is_file():
        stem = Path(re.sub(r"\.gz$", "", path.name, flags=re.IGNORECASE)).stem
        return Treebank(stem, Corpus(stem, [path]))
    if name and (treebank := _in_folder(path)):
        return treebank
    if treebank := (on_disk() | _in_release(SAMPLE)).get(name.lower()):
        return treebank
    if files := sorted(filter(Path.is_file, map(Path, glob.glob(str(path), recursive=True)))):  # noqa: PTH207
        return Treebank(name, Corpus(name, files))
    raise UserError(_not_found(name, path))


def find_split(name: str, split: str) -> Corpus:
    """A treebank's `dev` or `test` set, or the very files that `name` names."""
    treebank = find(name)
    if corpus := getattr(treebank, split):
        return corpus
    if treebank.train and (treebank.dev or treebank.test or name.lower() in on_disk()):
        raise UserError(f"{name} has no {split} set. Name a file instead.")
    return treebank.corpus


def find_all(names: Iterable[str]) -> list[Corpus]:
    """The corpora to learn from, under distinct names. A folder of treebanks gives them all."""
    found: dict[tuple[Path, ...], Corpus] = {}
    for name in names:
        path = Path(os.path.expanduser(name))  # noqa: PTH111
        release = {} if _in_folder(path) else _in_release(path)
        for treebank in release.values() or [find(name)]:
            found.setdefault(tuple(f.resolve() for f in treebank.corpus.files), treebank.corpus)
    taken = Counter(corpus.name for corpus in found.values())
    return [c if taken[c.name] == 1 else Corpus(str(c.files[0]), c.files) for c in found.values()]


def find_pool(target: Treebank, names: Sequence[str] | None = None) -> list[Corpus]:
    """The candidates for a target: those named, or else every other treebank on disk."""
    if names is not None:
        pool = find_all(names)
    else:
        bundled = any(file.is_relative_to(SAMPLE) for file in target.files)
        pool = [t.corpus for t in (_in_release(SAMPLE) if bundled else on_disk()).values()]
    own = {file.resolve() for file in target.files}
    return [corpus for corpus in pool if own.isdisjoint(f.resolve() for f in corpus.files)]


def on_disk() -> dict[str, Treebank]:
    """The treebanks under `UD_TREEBANKS`, and those in the download cache, newest release first."""
    releases = sorted(
        cache_folder("treebanks").glob("[0-9]*"),
        key=lambda folder: [int(part) for part in re.findall(r"\d+", folder.name)],
    )
    if folder := os.environ.get("UD_TREEBANKS"):
        releases.append(Path(folder).expanduser())
    found = {code: t for release in releases for code, t in _in_release(release).items()}
    return dict(sorted(found.items()))


def _in_release(release: Path) -> dict[str, Treebank]:
    treebanks = map(_in_folder, sorted(release.glob("[!.]*")))
    return {treebank.name.lower(): treebank for treebank in treebanks if treebank}


def _in_folder(folder: Path) -> Treebank | None:
    files = [file for file in sorted(folder.glob("[!.]*")) if suffix(file) in SUFFIXES]
    if not files:
        return None
    codes = {file.name.partition("-ud-")[0] if "-ud-" in file.name else "" for file in files}
    name = (codes.pop() if len(codes) == 1 else "") or folder.resolve().name
    splits: dict[str, list[Path]] = {"train": [], "dev": [], "test": []}
    for file in files:
        splits[["train", *SPLIT.findall(file.name)][-1].lower()].append(file)
    return Treebank(name, *(Corpus(name, found) if found else None for found in splits.values()))


def _not_found(name: str, path: Path) -> str:
    if name and path.is_dir():
        return f"The folder {name} holds no {' or '.join(SUFFIXES)} file."
    if name.lower() in catalogue():
        return (
            f"The treebank {name} is not on disk. Set UD_TREEBANKS to a UD release's folder, "
            f"or download it:\n  udparse fetch treebanks=[{name.lower()}]"
        )
    nearest = get_close_matches(name.lower(), {*catalogue(), *on_disk()})
    guess = f" The nearest codes: {', '.join(nearest)}." if nearest else ""
    return f"'{name}' is not a file, a folder or the code of a treebank.{guess}"
