"""From what a user calls a corpus (a code, a file, a folder or a glob) to its files."""

import glob
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from udparse.corpus.catalogue import catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.formats import corpus_files
from udparse.corpus.reader import SUFFIXES
from udparse.errors import UserError
from udparse.files import STANDARD_INPUT, cache_folder, user_path

SAMPLE = Path(__file__).with_name("sample")
CODE = re.compile(r"[\w -]+")
SPLIT = re.compile(r"(?:^|[-_. ])(train|dev|test)(?=[-_. 0-9])", re.IGNORECASE)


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
        return self.train or self.whole

    @property
    def whole(self) -> Corpus:
        """Every split, one after another: what `input=` means by a folder."""
        return Corpus(self.name, self.files)


def find(name: str) -> Treebank:
    """A file, a pipe or a glob is a training set; a folder's files are split by their names."""
    path = user_path(name)
    if path == STANDARD_INPUT or (path.exists() and not path.is_dir()):
        stem = Path(re.sub(r"\.gz$", "", path.name, flags=re.IGNORECASE)).stem
        return Treebank(stem, Corpus(stem, [path]))
    if name and (treebank := _in_folder(path) or _by_code(name)):
        return treebank
    if files := list(filter(Path.is_file, _matches(path))):
        return Treebank(name, Corpus(name, corpus_files(files) or files))
    raise UserError(_not_found(name, path))


def files_in(name: str) -> list[Path]:
    """The files of a folder or a glob, of whatever format. Any other name has none."""
    path = user_path(name)
    if name and path.is_dir():
        return in_order(filter(Path.is_file, path.glob("[!.]*")))
    return [] if path.exists() else list(filter(Path.is_file, _matches(path)))


def find_split(name: str, split: str) -> Corpus:
    """A treebank's `dev` or `test` set, or the very files that `name` names."""
    treebank = find(name)
    if corpus := getattr(treebank, split):
        return corpus
    is_code = not user_path(name).exists() and _by_code(name)
    if treebank.train and (treebank.dev or treebank.test or is_code):
        raise UserError(f"{name} has no {split} set. Name a file instead.")
    return treebank.corpus


def find_treebanks(names: Iterable[str]) -> list[Treebank]:
    """As `find`, but a folder of treebanks, or a glob of their folders, gives them all."""
    treebanks: list[Treebank] = []
    for name in names:
        path = user_path(name)
        is_release = name and path.is_dir() and not _in_folder(path)
        inside = _in_release(path) if is_release else {}
        matched = {} if path.exists() else _in_folders(_matches(path))
        treebanks += (inside or matched).values() or [find(name)]
    return treebanks


def find_all(names: Iterable[str], taken: Iterable[str] = ()) -> list[Corpus]:
    """The corpora to learn from, each once, named unlike each other and unlike `taken`."""
    return _distinct([treebank.corpus for treebank in find_treebanks(names)], taken)


def find_pool(target: Treebank, names: Sequence[str] | None = None) -> list[Corpus]:
    """The candidates for a target: those named, or else every other treebank on disk."""
    if names is not None:
        treebanks = find_treebanks(names)
    else:
        bundled = any(file.is_relative_to(SAMPLE) for file in target.files)
        treebanks = list((_in_release(SAMPLE) if bundled else on_disk()).values())
    own = {file.resolve() for file in target.files}
    others = [t.corpus for t in treebanks if own.isdisjoint(map(Path.resolve, t.corpus.files))]
    return _distinct(others, [target.name])


def on_disk() -> dict[str, Treebank]:
    """The treebanks under `UD_TREEBANKS`, and those in the download cache, newest release first.

    A copy with no training set never hides one that has it.
    """
    releases = in_order(cache_folder("treebanks").glob("[0-9]*"))
    if folder := os.environ.get("UD_TREEBANKS"):
        releases.append(user_path(folder))
        if not releases[-1].is_dir():
            raise UserError(
                f"UD_TREEBANKS is {folder}, which is not a folder. "
                "Set it to the folder of a UD release, or unset it."
            )
    found: dict[str, Treebank] = {}
    for release in releases:
        for code, treebank in _in_release(release).items():
            if treebank.train or code not in found or not found[code].train:
                found[code] = treebank
    return dict(sorted(found.items()))


def no_training_set(treebank: Treebank) -> str:
    """Why a treebank with only dev or test files cannot be trained on, and what can be done."""
    cause = (
        f"{treebank.name} has no training set, only {', '.join(f.name for f in treebank.files)}."
    )
    entry = catalogue().get(treebank.name.lower())
    if entry and entry.last_release_with_train:
        return f"{cause} Earlier releases have one:\n  {entry.fetch_command}"
    file = shlex.quote(str(treebank.files[0]))
    return (
        f"{cause} To train on those sentences, with a score from cross-validation, name the file:\n"
        f"  udparse train target={file} folds=5"
    )


def _by_code(name: str) -> Treebank | None:
    if not CODE.fullmatch(name):
        return None
    return _in_release(SAMPLE).get(name.lower()) or on_disk().get(name.lower())


def _distinct(corpora: Iterable[Corpus], taken: Iterable[str]) -> list[Corpus]:
    found: dict[tuple[Path, ...], Corpus] = {}
    for corpus in corpora:
        found.setdefault(tuple(map(Path.resolve, corpus.files)), corpus)
    uses = Counter([*taken, *(corpus.name for corpus in found.values())])
    return [c if uses[c.name] == 1 else Corpus(str(c.files[0]), c.files) for c in found.values()]


def _in_release(release: Path) -> dict[str, Treebank]:
    return _in_folders(sorted(release.glob("[!.]*")))


def _in_folders(folders: Iterable[Path]) -> dict[str, Treebank]:
    """Treebanks by code. A second one with the same code goes by its folder's name."""
    found: dict[str, Treebank] = {}
    for folder in folders:
        if treebank := _in_folder(folder):
            name = folder.name if treebank.name.lower() in found else treebank.name
            found[name.lower()] = treebank
    return found


def _in_folder(folder: Path) -> Treebank | None:
    files = in_order(corpus_files(folder.glob("[!.]*")))
    if not files:
        return None
    codes = {file.name.partition("-ud-")[0] if "-ud-" in file.name else "" for file in files}
    name = (codes.pop() if len(codes) == 1 else "") or folder.resolve().name
    splits: dict[str, list[Path]] = {"train": [], "dev": [], "test": []}
    for file in files:
        splits[split_of(file)].append(file)
    return Treebank(name, *(Corpus(name, found) if found else None for found in splits.values()))


def split_of(file: Path) -> str:
    """`train`, `dev` or `test`, by the file's name."""
    return ["train", *SPLIT.findall(file.name)][-1].lower()


def _matches(pattern: Path) -> list[Path]:
    """What a glob matches. Folders in it that exist are taken as they are, `[old]` included."""
    base = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    found = glob.glob(str(pattern.relative_to(base)), root_dir=base, recursive=True)  # noqa: PTH207
    return in_order(base / name for name in found)


def in_order(paths: Iterable[Path]) -> list[Path]:
    """Sorted with numbers by value: part 2 before part 10, release 2.8 before 2.16."""
    return sorted(paths, key=lambda p: (re.sub("[0-9]+", lambda n: n[0].zfill(20), str(p)), p))


def _not_found(name: str, path: Path) -> str:
    if name and path.is_dir():
        if inside := list(_in_release(path)):
            return f"The folder {name} holds treebanks, such as {inside[0]}. Name one of them."
        return f"The folder {name} holds no {' or '.join(SUFFIXES)} file, nor interlinear text."
    if name.lower() in catalogue():
        folder = os.environ.get("UD_TREEBANKS")
        where = f"in {folder}" if folder else "on disk"
        return (
            f"The treebank {name} is not {where}. Set UD_TREEBANKS to a UD release's folder, "
            f"or download it:\n  {catalogue()[name.lower()].fetch_command}"
        )
    if CODE.fullmatch(name):
        nearest = get_close_matches(name.lower(), {*catalogue(), *on_disk()})
    else:
        nearby = get_close_matches(path.name, [file.name for file in path.parent.glob("*")], 1)
        nearest = [str(path.parent / file) for file in nearby]
    guess = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    return f"'{name}' is not a file, a folder or the code of a treebank.{guess}"
