"""Phrases as CoNLL-U sentences, in which every value has a place."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import LAYERS, MISALIGNED, NO_SPACE, Sentence, misc_value
from udparse.interlinear.categories import AFFIX, universal_tags
from udparse.interlinear.conventions import FLEX_ITEM
from udparse.interlinear.phrases import (
    BOUNDARIES,
    Phrase,
    Unit,
    has_letters,
    joined,
    single_morphs,
)
from udparse.interlinear.punctuation import spaces_after, with_punctuation_apart

# The comments and the keys of MISC that mean something else, and so cannot be a tier's.
RESERVED = re.compile(r"(?i)text($|_)|sent_id|newdoc|newpar|global|parallel_id|format$|misaligned")
RESERVED_IN_MISC = {*LAYERS.values(), "SpaceAfter", "SpacesAfter", "Lang", "Confidence"}

Note = tuple[str, str]


def sentences_of(phrases: Iterable[Phrase], by_morph: bool) -> Iterator[Sentence]:
    uses: Counter[str] = Counter()
    document = ""
    waiting: list[Note] = []  # from phrases that have no words
    held = None
    for phrase in phrases:
        notes = phrase.notes + [(_comment_key(tier), v) for tier, v in phrase.values.items()]
        words = _words(phrase)
        if not words:
            prefix = "untranscribed_" if phrase.id or phrase.notes else "doc_"
            waiting += [(prefix + key, value) for key, value in [("id", phrase.id), *notes]]
            continue
        if held:
            yield held
        sentence = _sentence(words, _tidy(phrase.text), by_morph)
        newdoc = f"# newdoc id = {_slug(phrase.document)}" if phrase.document else "# newdoc"
        heading = [newdoc] * (phrase.document != document)
        heading += [*_comments(waiting), *["# newpar"] * phrase.starts_paragraph]
        own = [("sent_id", _id(phrase, sentence, uses)), ("text", sentence.text)]
        if _tidy(phrase.text) != sentence.text:
            own.append(("transcription", phrase.text))
        faults = [(MISALIGNED, cause) for _, cause in phrase.faults]
        comments = *heading, *_comments(own + notes + faults)
        held = replace(sentence, comments=comments, line=phrase.line)
        document, waiting = phrase.document, []
    if held:
        yield replace(held, comments=(*held.comments, *_comments(waiting)))


@lru_cache(maxsize=1024)
def _comment_key(tier: str) -> str:
    key = "_".join(_name_parts(tier))
    return f"tier_{key}" if RESERVED.match(key) or key in ("", "transcription") else key


@lru_cache(maxsize=1024)
def _misc_key(tier: str, prefix: str) -> str:
    key = prefix + "".join(part[0].upper() + part[1:] for part in _name_parts(tier))
    return f"Tier{key}" if key in RESERVED_IN_MISC or key == prefix else key


def _name_parts(tier: str) -> list[str]:
    """Without the speaker, and without FLEx's `phrase`, `word` or `morph`."""
    name = tier.partition("@")[0]
    if item := FLEX_ITEM.search(name):
        name = name[item.start(2) :]
    return re.findall(r"[^\W_]+", _tidy(name))


def _words(phrase: Phrase) -> list[Unit]:
    words: list[Unit] = []
    for word in phrase.words or map(Unit, phrase.text.split()):
        word.form = _tidy(word.form)
        is_analysed = word.gloss or any(morph.form or morph.gloss for morph in word.morphs)
        if not word.form and is_analysed:
            word.form = _tidy("".join(morph.form for morph in word.morphs)) or BLANK
        if word.form:
            words += (
                [word] if phrase.is_tokenised and phrase.words else with_punctuation_apart(word)
            )
    return words


def _sentence(words: Sequence[Unit], text: str, by_morph: bool) -> Sentence:
    rows: list[tuple[str, str, str]] = []
    inserts = []
    spaces = spaces_after([word.form for word in words], text)
    for word, has_space in zip(words, spaces, strict=True):
        morphs = single_morphs(word)
        is_one_token = " " not in word.form  # as UD's multiword tokens must be
        if by_morph and is_one_token and morphs[1:] and all(morph.form for morph in morphs):
            ids = f"{len(rows) + 1}-{len(rows) + len(morphs)}"
            form, _, misc = _row(word, [], has_space)
            inserts.append((len(rows), "\t".join([ids, form, *[BLANK] * 7, misc])))
            rows += [_row(morph, [], True) for morph in morphs]
        else:
            rows.append(_row(word, morphs, has_space))
    forms, xpos, misc_cells = zip(*rows, strict=True)
    return replace(Sentence.of(forms), xpos=xpos, misc=misc_cells, inserts=tuple(inserts))


def _row(word: Unit, morphs: list[Unit], has_space: bool) -> tuple[str, str, str]:
    """FORM, XPOS and MISC."""
    morph_gloss = joined(morphs, [morph.gloss for morph in morphs])
    category = word.category or _stem_category(morphs)
    layers = {
        "gloss": word.gloss or morph_gloss,
        "morphs": joined(morphs, [morph.form for morph in morphs]),
        "morph_gloss": morph_gloss,
        "category": category,
        "morph_category": joined(morphs, [morph.category for morph in morphs]),
    }
    if not has_letters(word.form):  # some projects gloss a comma as a comma
        layers = {name: value for name, value in layers.items() if value != word.form}
    misc = {LAYERS[name]: value for name, value in layers.items()}
    misc |= {_misc_key(tier, ""): value for tier, value in word.values.items()}
    for tier in dict.fromkeys(tier for morph in morphs for tier in morph.values):
        misc[_misc_key(tier, "M")] = joined(morphs, [m.values.get(tier, "") for m in morphs])
    cells = [f"{key}={misc_value(tidy)}" for key, value in misc.items() if (tidy := _tidy(value))]
    cells += [] if has_space else [NO_SPACE]
    return _tidy(word.form), _tidy(category).replace(" ", "_") or BLANK, "|".join(cells) or BLANK


def _stem_category(morphs: Sequence[Unit]) -> str:
    known = [m for m in morphs if m.category and AFFIX not in universal_tags(m.category)]
    free = [morph for morph in known if morph.category == morph.category.strip(BOUNDARIES)]
    stems = [morph for morph in free if morph.form == morph.form.strip(BOUNDARIES)]
    return next((morph.category for morph in stems + free), "")


def _id(phrase: Phrase, sentence: Sentence, uses: Counter[str]) -> str:
    """The file's own, or else one from the words: neither changes when a sentence is added."""
    name = _slug(phrase.id) or hashlib.sha256(sentence.text.encode()).hexdigest()[:10]
    document = _slug(phrase.document)
    if document and not name.startswith(document) and len(name) < 32:  # else it is a GUID
        name = f"{document}-{name.lstrip('.')}"
    return unused(name, uses)


def unused(name: str, uses: Counter[str]) -> str:
    """A name that was used before gets a number."""
    uses[name] += 1
    return name if uses[name] == 1 else unused(f"{name}-{uses[name]}", uses)


def _slug(name: str) -> str:
    return re.sub(r"[\s/]+", "_", _tidy(name))


def _comments(notes: Iterable[Note]) -> list[str]:
    return [f"# {key} = {tidy}" for key, value in notes if (tidy := _tidy(value))]


def _tidy(text: str) -> str:
    """On one line, and with composed accents, as CoNLL-U requires."""
    return unicodedata.normalize("NFC", " ".join(text.split())) if text else ""
