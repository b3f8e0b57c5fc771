"""Facts about every UD treebank: its language, family, script and releases."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# The releases that the catalogue describes.
OLDEST, NEWEST = "2.8", "2.18"


@dataclass(frozen=True)
class Entry:
    treebank: str
    folder: str
    repository_now: str
    first_release: str
    last_release: str
    language: str
    family: str
    genus: str
    scripts: str
    # These two are filled in only where they are known.
    missing_from: str = ""  # releases between the first and the last that lack it
    last_release_with_train: str = ""  # if later ones have lost the training set

    @property
    def fetch_command(self) -> str:
        """The command that downloads it, with its training set."""
        release = self.last_release_with_train
        return f"udparse fetch treebanks={self.treebank}" + (
            f" release={release}" if release else ""
        )

    def is_in(self, release: str) -> bool:
        """A release that the catalogue does not describe is taken to be like the nearest one."""
        if release in self.missing_from.split(","):
            return False
        nearest = min(max(version(release), version(OLDEST)), version(NEWEST))
        return version(self.first_release) <= nearest <= version(self.last_release)


def version(release: str) -> tuple[int, ...]:
    """What puts 2.10 after 2.9."""
    return tuple(map(int, release.split(".")))


@cache
def catalogue() -> dict[str, Entry]:
    """The entries by treebank code."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as stream:
        return {row["treebank"]: Entry(**row) for row in csv.DictReader(stream, delimiter="\t")}
