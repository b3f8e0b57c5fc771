"""`udparse fetch`."""

import logging
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal

from udparse.corpus.catalogue import NEWEST, Entry, catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.treebank import Treebank, find, no_training_set, on_disk
from udparse.display import print_json, print_table
from udparse.errors import UserError, unknown

if TYPE_CHECKING:
    from udparse.corpus.fetch import Download

log = logging.getLogger(__name__)


def fetch(
    treebanks: tuple[str, ...] = (),
    language: tuple[str, ...] = (),
    genus: tuple[str, ...] = (),
    family: tuple[str, ...] = (),
    release: str | None = None,
    url: str = "https://github.com/UniversalDependencies",
    retries: int = 3,
    dry_run: bool = False,
    format: Literal["table", "json"] = "table",
) -> None:
    """Download Universal Dependencies treebanks, so that their codes work in every command.

    They go to the cache, which UDPARSE_CACHE moves. What is there is not downloaded again.

    Keys:
      treebanks=  codes, or all for a whole release
      language=   every treebank of these languages
      genus=      ... of these genera (Slavic, Finnic)
      family=     ... of these families (Turkic, Uralic, IE)
      release=    the UD release (2.18; for a code that has left UD, the last one with it)
      url=        a mirror, which serves URL/REPOSITORY/archive/rRELEASE.tar.gz
      retries=    further attempts after a failed download (3)
      dry_run=    true lists the treebanks and downloads nothing
      format=     table (default) or json

    Examples:
      udparse fetch treebanks=hsb_ufal,pl_pdb release=2.8
      udparse fetch genus=Slavic dry_run=true
      udparse fetch treebanks=all
    """
    from udparse.corpus.fetch import Download

    if release is not None and not re.fullmatch(r"[1-9]\.(0|[1-9][0-9]?)", release):
        raise UserError(f"release must be a number such as {NEWEST}, not '{release}'.")
    if not re.match(r"https?://[^/]", url):
        raise UserError(f"url must begin with https:// or http:// and a host, not '{url}'.")
    if retries < 0:
        raise UserError("retries must be 0 or more.")
    groups = {"language": language, "genus": genus, "family": family}
    codes = [code.lower() for code in treebanks]
    entries = _choose(codes, groups, release)
    downloads = [Download(entry, release or entry.last_release) for entry in entries]
    before = on_disk()
    failures = [] if dry_run else _download(downloads, url, retries)
    rows = [_row(download) for download in downloads if dry_run or download.files]
    if format == "json":
        print_json({"treebanks": rows})
    elif rows:
        print_table(rows)
    if failures:
        advice = "The same command fetches only what is still missing."
        raise UserError("\n".join(["Not everything was fetched.", *failures, advice]))
    fetched = [download for download in downloads if download.files]
    _note_other_copies(fetched, before)
    for download in fetched:
        # In a whole family or release, a treebank that has only a test set is no surprise.
        if download.entry.treebank in codes and not (found := find(download.entry.treebank)).train:
            log.warning("%s", no_training_set(found))


def _choose(
    codes: list[str], groups: Mapping[str, Iterable[str]], release: str | None
) -> list[Entry]:
    named = [_entry(code, release) for code in codes if code != "all"]
    members = [e for kind, names in groups.items() for name in names for e in _group(kind, name)]
    members += catalogue().values() if "all" in codes else []
    if not named and not members:
        raise UserError("Name treebanks=, language=, genus= or family=. See --help for examples.")
    if chosen := named + [entry for entry in members if entry.is_in(release or NEWEST)]:
        return list(dict.fromkeys(chosen))
    raise UserError("\n".join(_absence(entry, release or NEWEST) for entry in members))


def _entry(code: str, release: str | None) -> Entry:
    if code not in catalogue():
        nearest = get_close_matches(code, catalogue())
        guess = f" The nearest codes: {', '.join(nearest)}." if nearest else ""
        listing = "To list them all: udparse fetch treebanks=all dry_run=true"
        raise UserError(f"'{code}' is not the code of a UD treebank.{guess}\n{listing}")
    entry = catalogue()[code]
    if release and not entry.is_in(release):
        raise UserError(_absence(entry, release))
    return entry


def _absence(entry: Entry, release: str) -> str:
    gaps = f", other than {entry.missing_from}" if entry.missing_from else ""
    return (
        f"{entry.treebank} is not in release {release}. "
        f"Choose a release= from {entry.first_release} to {entry.last_release}{gaps}."
    )


def _group(kind: str, name: str) -> list[Entry]:
    entries = catalogue().values()
    wanted = name.lower().replace("_", " ").replace("indo-european", "ie")
    for column in (kind, "genus", "family"):  # people call Slavic a family, and Turkic a genus
        if wanted and (found := [e for e in entries if getattr(e, column).lower() == wanted]):
            return found
    raise unknown(kind, name, {getattr(entry, kind) for entry in entries} - {""})


def _download(downloads: list["Download"], url: str, retries: int) -> list[str]:
    """Fetch what is missing, and say what could not be fetched."""
    from udparse.corpus.fetch import Unreachable

    failures = []
    for number, download in enumerate(downloads, 1):
        name = f"{download.entry.treebank} {download.release}"
        state = "already in the cache" if download.files else "downloading"
        log.info("[%d/%d] %s: %s", number, len(downloads), name, state)
        try:
            download.fetch(url, retries)
        except UserError as error:
            failures.append(f"  {name}: {error}")
            if isinstance(error, Unreachable):
                break
        else:
            _note_wordless(download)
    return failures


def _row(download: "Download") -> dict[str, Any]:
    return {
        "treebank": download.entry.treebank,
        "language": download.entry.language,
        "release": download.release,
        "licence": Corpus(download.entry.treebank, download.files).licence,
        "folder": str(download.folder) if download.files else None,
    }


def _note_wordless(download: "Download") -> None:
    for readme in download.folder.glob("README*"):
        if re.search(rb"^Includes text: *no", readme.read_bytes(), re.MULTILINE | re.IGNORECASE):
            log.warning("  It comes without its words. To get them, see %s.", readme)


def _note_other_copies(fetched: list["Download"], before: Mapping[str, Treebank]) -> None:
    """Where a code has two copies, say which it means."""
    now = on_disk()
    for download in fetched:
        code = download.entry.treebank
        meant = now[code].files[0].parent
        meant_before = before.get(code, now[code]).files[0].parent
        if meant != download.folder:
            log.warning("The code %s means %s. For this copy, name its folder.", code, meant)
        elif meant != meant_before:
            log.warning("The code %s now means this copy, and no longer %s.", code, meant_before)
