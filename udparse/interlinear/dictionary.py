"""The words of a dictionary: a LIFT file, a Toolbox lexicon or a table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from udparse.corpus.formats import start_of
from udparse.corpus.reader import suffix
from udparse.errors import UserError
from udparse.interlinear.categories import AFFIX, universal_tags
from udparse.interlinear.opening import MARKER, fields, read_text, read_xml
from udparse.interlinear.rows import read_rows

# The usual names of each part of an entry, as columns and as markers, the likeliest first.
COLUMNS = {
    "headword": "headword lemma lexeme lx entry word form citation_form",
    "pos": "pos upos part_of_speech ps category word_class",
    "gloss": "gloss glosses ge meaning english translation definition description",
    "forms": "forms variants inflections",
}
MARKERS = {
    "headword": "lx lex lexeme hw le lem lemma headword w",
    "pos": "ps pos pn p cat",
    "gloss": "ge gl g gloss gn gr gf gs gp gi de def d re dn dr",
    "forms": "lc a va alt var pl sg pdv 1s 2s 3s 1p 2p 3p",
}
SUBENTRY = "se"
OPEN_CLASSES = {"NOUN", "VERB", "ADJ"}
HYPHENS = "-‐‑"


class Entry(NamedTuple):
    headword: str
    tags: tuple[str, ...]  # universal ones; none if the part of speech is unknown
    gloss: str  # of all its senses, with `; ` between them
    forms: tuple[str, ...]  # its variants and inflected forms


class Article(NamedTuple):
    """An entry as the file has it."""

    headword: str
    categories: list[str]
    glosses: list[str]
    forms: list[str]


def read_dictionary(path: Path, encoding: str | None = None) -> list[Entry]:
    """The entries that are words, in the file's order. Affixes and letters are left out."""
    start = start_of(path)
    if suffix(path) == ".lift" or start.lstrip().startswith("<"):
        articles = _lift(path, encoding)
    elif len(MARKER.findall(start)) > 1:
        articles = _toolbox(path, encoding)
    else:
        articles = _table(path, encoding)
    entries = [entry for entry in map(_entry, articles) if entry]
    if not entries:
        raise UserError(f"The dictionary {path} has no words.")
    return entries


def _entry(article: Article) -> Entry | None:
    tags = tuple(dict.fromkeys(tag for c in article.categories for tag in universal_tags(c)))
    gloss = "; ".join(dict.fromkeys(filter(None, map(_tidy, article.glosses))))
    headword = _bare(article.headword)
    # A hyphen marks an affix, but also a stem that needs one, such as `-soma`, a verb, "read".
    is_stem = OPEN_CLASSES.intersection(tags) and gloss.islower()
    is_bound = article.headword.strip() != article.headword.strip().strip(HYPHENS)
    if not headword or AFFIX in tags or (is_bound and not is_stem):
        return None
    forms = dict.fromkeys(_bare(form) for form in article.forms if "{" not in form)
    return Entry(headword, tags, gloss, tuple(form for form in forms if form not in ("", headword)))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _bare(form: str) -> str:
    """Without the marks of a clitic or a bound stem."""
    return _tidy(form).strip(f"=* {HYPHENS}")


def _lift(path: Path, encoding: str | None) -> Iterator[Article]:
    document = read_xml(path, encoding, "lift")
    languages = Counter(gloss.get("lang") for gloss in document.iter("gloss"))
    entries = [entry for entry in document.iter("entry") if not entry.get("dateDeleted")]
    variants = _variants(entries)
    ids = {id for entry in entries for id in _ids(entry)}
    for entry in entries:
        spellings = _spellings(entry)
        is_only_variant = entry.find("sense") is None and ids.intersection(_main_entries(entry))
        if not spellings or is_only_variant:
            continue
        kinds = [trait.get("value", "") for trait in entry.iterfind("trait[@name='morph-type']")]
        if any(AFFIX in universal_tags(kind) for kind in kinds):
            continue
        categories = [info.get("value", "") for info in entry.iter("grammatical-info")]
        glosses = entry.findall("sense//gloss") or entry.findall("sense//definition/form")
        language = max((g.get("lang") for g in glosses), key=languages.__getitem__, default=None)
        meanings = _texts(gloss for gloss in glosses if gloss.get("lang") == language)
        forms = spellings[1:] + _texts(entry.iterfind("variant/form"))
        forms += [form for id in _ids(entry) for form in variants.get(id, [])]
        yield Article(
            spellings[0].strip(HYPHENS) if kinds else spellings[0], categories, meanings, forms
        )


def _spellings(entry: Element) -> list[str]:
    return _texts([*entry.iterfind("lexical-unit/form"), *entry.iterfind("citation/form")])


def _variants(entries: Iterable[Element]) -> dict[str, list[str]]:
    """FLEx makes an entry of each variant or irregular form. These are by their main entry's id."""
    variants: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        for main in _main_entries(entry):
            variants[main] += _spellings(entry)
    return variants


def _ids(entry: Element) -> list[str]:
    return [part.get("id", "") for part in (entry, *entry.iterfind("sense"))]


def _main_entries(entry: Element) -> list[str]:
    relations = entry.iterfind("relation/trait[@name='variant-type']/..")
    return [main for relation in relations if (main := relation.get("ref"))]


def _texts(forms: Iterable[Element]) -> list[str]:
    return ["".join(text.itertext()) for form in forms for text in form.iterfind("text")]


def _toolbox(path: Path, encoding: str | None) -> Iterator[Article]:
    found = [(f.marker.lower(), f.value) for f in fields(read_text(path, encoding))]
    markers = dict.fromkeys(marker for marker, _ in found)
    head = next((name for name in MARKERS["headword"].split() if name in markers), None)
    if head is None:
        raise UserError(f"{path} has no \\lx to start an entry. Its markers: {', '.join(markers)}.")
    records: list[dict[str, list[str]]] = []
    for marker, value in found:
        if marker in (head, SUBENTRY):
            records.append(defaultdict(list, {head: [value]}))
        elif records and value:
            records[-1][marker].append(value)
    for record in records:
        glosses = [gloss.replace("_", " ") for gloss in _first(record, MARKERS["gloss"])]
        forms = [value for name in MARKERS["forms"].split() for value in record[name]]
        forms = [form for value in forms for form in re.split("[,;]", value)]
        yield Article(record[head][0], _first(record, MARKERS["pos"]), glosses, forms)


def _table(path: Path, encoding: str | None) -> Iterator[Article]:
    known = " ".join(COLUMNS.values()).split()
    rows = read_rows(path, encoding, lambda name: _column(name) in known)
    columns = {_column(name): name for _, row in rows[:1] for name in row}
    if rows and not columns.keys() & COLUMNS["headword"].split():
        raise UserError(
            f"{path} has no column named headword. Its first line must name the columns: headword, "
            f"and any of pos, gloss and forms. It has: {', '.join(columns.values())[:200]}."
        )
    for _, row in rows:
        record = {_column(name): [cell] for name, cell in row.items() if cell.strip()}
        headword, categories, glosses, forms = (_first(record, n) for n in COLUMNS.values())
        yield Article("".join(headword), categories, glosses, "".join(forms).split("|"))


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.lower())


def _first(record: dict[str, list[str]], names: str) -> list[str]:
    return next((record[name] for name in names.split() if record.get(name)), [])
