"""Affixes and clitics that are words of their own, with a mark that the text does not write.

In mSUD the text `paleka` has the words `pal` and `-eka`, and no line says that they are one token.
"""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

import regex

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import NO_SPACE, Sentence

MARKS = "-=~‐‑꞊⸗"  # of an affix, a clitic or a reduplication
TEXT = regex.compile(r"#\s*text\s*=(.*)")
WRITTEN_WORD = regex.compile(rf"[{MARKS}\w'’]{{1,99}}")
LIKENESS, MOST_COMPARED = 0.7, 100  # between a word of the text and the morphs that it may hold


def bare(form: str) -> str:
    return form.strip(MARKS) or form


def with_bound_words(sentence: Sentence) -> Sentence:
    """With a multiword token for each word of `# text` that the treebank cuts into morphs."""
    text = next((found[1] for line in sentence.comments if (found := TEXT.match(line))), "")
    if not text or "".join(text.split()) == "".join(sentence.tokens).replace(" ", ""):
        return sentence
    inserts, start = list(sentence.inserts), 0
    for words in _runs(sentence, _lowered(text)):
        morphs = [bare(_lowered(sentence.forms[word])) for word in words]
        if token := _joined(morphs, text, start) or _altered(morphs, text[start:], sentence):
            start = text.index(token, start) + len(token)
            misc = NO_SPACE if text[start : start + 1].strip() else BLANK
            cells = f"{words.start + 1}-{words.stop}", token, *[BLANK] * 7, misc
            inserts.append((words.start, "\t".join(cells)))
    return replace(sentence, inserts=tuple(sorted(inserts, key=lambda insert: insert[0])))


def _runs(sentence: Sentence, text: str) -> Iterator[range]:
    """The runs of two or more words that are bound to each other."""
    taken = {word for first, last, _ in sentence.multiwords for word in range(first - 1, last)}
    forms = list(map(_lowered, sentence.forms))
    starts = [
        word
        for word in range(1, len(forms))
        if word in taken or word - 1 in taken or not _is_bound(forms[word - 1], forms[word], text)
    ]
    for start, end in pairwise([0, *starts, len(forms)]):
        if end - start > 1:
            yield range(start, end)


def _is_bound(first: str, second: str, text: str) -> bool:
    """Whether a mark between two words is in their forms alone, or in the text alone."""
    if not all(any(map(str.isalnum, form)) for form in (first, second)):
        return False
    if first + second in text or f"{first} {second}" in text:
        return False
    is_marked = first[-1] in MARKS or second[0] in MARKS
    return is_marked or any(first + mark + second in text for mark in MARKS)


def _joined(morphs: list[str], text: str, start: int) -> str | None:
    """The first place after `start` where the text has the morphs, as it writes them there."""
    lowered = _lowered(text)
    spellings = [mark.join(morphs) for mark in ("", *MARKS)]
    places = [(lowered.find(spelling, start), len(spelling)) for spelling in spellings]
    return next((text[at : at + size] for at, size in sorted(places) if at >= 0), None)


def _altered(morphs: list[str], text: str, sentence: Sentence) -> str | None:
    """The word that is most like the morphs, for sounds often change where they meet."""
    forms = set(map(_lowered, sentence.tokens))
    written = {_lowered(word): word for word in WRITTEN_WORD.findall(text)[:MOST_COMPARED]}
    unexplained = [word for word in written if word not in forms]
    closest = get_close_matches("".join(morphs), unexplained, 1, LIKENESS)
    return written[closest[0]] if closest else None


def _lowered(text: str) -> str:
    """In lower case, with every letter at its old place."""
    return text.replace("İ", "i").lower()
