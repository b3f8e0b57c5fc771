"""Facts about every UD treebank: its language, family, script and releases."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path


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


@cache
def catalogue() -> dict[str, Entry]:
    """The entries by treebank code."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as stream:
        return {row["treebank"]: Entry(**row) for row in csv.DictReader(stream, delimiter="\t")}
