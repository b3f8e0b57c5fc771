"""FLEx's interlinear texts, exported as `.flextext`."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from udparse.interlinear.opening import file_name, line_of, read_xml
from udparse.interlinear.phrases import BOUNDARIES, Phrase, Unit, add
from udparse.interlinear.reader import Interlinear
from udparse.interlinear.tiers import Tiers, columns

ATTRIBUTES = {"speaker": "speaker", "begin-time-offset": "start", "end-time-offset": "end"}
MARKED = {"prefix": "{}-", "suffix": "-{}", "infix": "-{}-", "proclitic": "{}=", "enclitic": "={}"}


class Flex(Interlinear):
    """FLEx's interlinear texts (.flextext)."""

    suffixes = (".flextext",)

    @staticmethod
    def recognises(start: str) -> bool:
        return start.lstrip().startswith("<") and "<interlinear-text" in start

    def phrases(self, path: Path, tiers: Tiers) -> list[Phrase]:
        document = read_xml(path, self.encoding, "interlinear-text")
        phrases = [p for text in document.iter("interlinear-text") for p in _phrases(text)]
        words = [word for phrase in phrases for word in phrase.words]
        morphs = [morph for word in words for morph in word.morphs]
        tiers.check_keys(columns(p.values for level in (phrases, words, morphs) for p in level))
        _set_forms(words, "words", tiers)
        _set_forms(morphs, "morphs", tiers)
        for morph in morphs:
            if morph.form and morph.form == morph.form.strip(BOUNDARIES):
                morph.form = MARKED.get(morph.values.get("morph-type", ""), "{}").format(morph.form)
        tiers.assign(phrases)
        return phrases


def _phrases(text: Element) -> Iterator[Phrase]:
    about = _items(text, "")
    titles = [value for name, value in about.items() if name.startswith("title")]
    title = titles[0] if titles else text.get("guid", "text")
    for media in text.iter("media"):
        add(about, "media", file_name(media.get("location", "")))
    yield Phrase(line_of(text), about, document=title)
    for paragraph in text.iter("phrases"):
        for index, element in enumerate(paragraph):  # some versions call a phrase a `word`
            phrase = Phrase(line_of(element), _items(element, "phrase-"), document=title)
            for attribute, name in ATTRIBUTES.items():
                add(phrase.values, name, element.get(attribute, ""))
            phrase.words = [_word(word) for word in element.iterfind("words/word")]
            phrase.id = element.get("guid", "")
            phrase.starts_paragraph = index == 0
            phrase.is_tokenised = True
            yield phrase


def _word(element: Element) -> Unit:
    word = Unit("", _items(element, "word-"))
    for name in [name for name in word.values if name.startswith("word-punct")]:
        word.form = word.values.pop(name)
    for morph in element.iterfind("morphemes/morph"):
        word.morphs.append(Unit("", _items(morph, "morph-")))
        add(word.morphs[-1].values, "morph-type", morph.get("type", ""))
    return word


def _items(element: Element, level: str) -> dict[str, str]:
    """By names such as `morph-gls-en`, which ELAN gives them too."""
    values: dict[str, str] = {}
    for item in element.iterfind("item"):
        name = "-".join(filter(None, [item.get("type"), item.get("lang")]))
        add(values, level + name, "".join(item.itertext()).strip(), " / ")
    return values


def _set_forms(units: list[Unit], role: str, tiers: Tiers) -> None:
    """A word that is missing in the main writing system is taken from another."""
    names = columns(unit.values for unit in units)
    tiers.choose(role, names)
    spellings = tiers.having(role, names) + [name for name in names if "-txt" in name]
    for unit in units:
        if name := next((name for name in spellings if name in unit.values), None):
            unit.form = unit.values.pop(name)
