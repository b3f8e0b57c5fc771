"""The marks that tell a parser's guesses from a person's annotation, and their life.

A sentence is *guessed* as the parser writes it: each word has a `Confidence=`, the doubtful ones
are highlighted, and a comment records the guesses. It is *corrected* once a person has changed one
of those, and the marks of a changed arc lapse. It is *checked* when `unmarked` has taken all off.
"""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError
from udparse.files import is_unedited_output

log = logging.getLogger(__name__)

DOUBTFUL_BELOW = 0.5
KEY = "Confidence="
CONFIDENCE = re.compile(rf"(?:^|\|){KEY}([01](?:\.[0-9]+)?)(?:\||$)")
HIGHLIGHT = "# highlight tokens ="  # ConlluEditor shows these words
RECORD = "# guessed ="  # such as `DET|2|det` for each word, with `_` for what was given
RECORDED = ("upos", "head", "deprel")
ARC = frozenset({"head", "deprel"})
UNEDITED = "it is as `udparse predict` wrote it, so a parser's uncorrected guesses count as right."

Cells = Mapping[str, str]  # some of a word's RECORDED columns


def with_marks(
    source: Sentence, parsed: Sentence, rewritten: Collection[str], chances: Sequence[float] | None
) -> Sentence:
    """`parsed` with the marks that are true of it, given those of the `source` it was made from.

    `rewritten` names the columns that were predicted afresh, and not only where they were blank.
    `chances` is the parser's confidence in each word's arc, if that was asked for.
    """
    if chances is None and not _has_marks(source):
        return parsed
    if chances is None and ARC.issubset(rewritten):
        return unmarked(parsed)

    earlier, earlier_doubts = confidences(source), highlighted(source)
    confidence: dict[int, float] = {}
    doubts: set[int] = set()
    record: list[Cells] = []
    any_new = False
    words = zip(_cells(source), _cells(parsed), _guesses(source), strict=True)
    for word, (before, after, guess) in enumerate(words, 1):
        new = {name for name in after if name in rewritten or name not in before}
        kept = guess.keys() - new
        any_new |= bool(new)
        record.append({name: after[name] for name in new | kept})
        estimates = [earlier[word]] if word in earlier and kept & ARC else []
        if chances is not None and new & ARC:
            estimates.append(round(chances[word - 1], 2))
        elif chances is not None and not kept & ARC:
            estimates.append(1)  # a person gave this arc
        if estimates:
            confidence[word] = min(estimates)
        if min(estimates, default=1) < DOUBTFUL_BELOW or (word in earlier_doubts and not new & ARC):
            doubts.add(word)
    # The old record stays if nothing was added, since it shows whether the sentence is corrected.
    return _written(parsed, confidence, doubts, record if any_new else _record(source))


def unmarked(sentence: Sentence) -> Sentence:
    """The sentence as checked annotation."""
    return _written(sentence, {}, set(), None)


def confidences(sentence: Sentence) -> dict[int, float]:
    """By word id, for the words that have one and whose arcs nobody has changed since."""
    found = _stated_confidences(sentence)
    return {word: found[word] for word in found.keys() - _changed_arcs(sentence)}


def highlighted(sentence: Sentence) -> set[int]:
    record = _record(sentence)
    if record is not None and len(record) != len(sentence):  # the ids are now other words'
        return set()
    named = _comment(sentence, HIGHLIGHT) or []
    words = {word for word in range(1, len(sentence) + 1) if str(word) in named}
    return words - _changed_arcs(sentence)


def is_guessed(sentence: Sentence) -> bool:
    """Whether it holds a parser's guesses, and nobody has corrected any of them."""
    record = _record(sentence)
    if record is None or len(record) != len(sentence):
        return False
    pairs = zip(record, _cells(sentence), strict=True)
    return all(
        cells.get(name, cell) == cell for guess, cells in pairs for name, cell in guess.items()
    )


def has_doubts(sentence: Sentence) -> bool:
    """Whether any of its arcs still has a parser's confidence, short of certainty."""
    return any(chance < 1 for chance in confidences(sentence).values())


def unedited_parses(sentences: Sequence[Sentence]) -> list[str]:
    """The files that `predict` wrote with no marks, and that nobody has changed since."""
    files = dict.fromkeys(sentence.path for sentence in sentences if sentence.path)
    parses = [file for file in files if is_unedited_output(Path(file), "predict")]
    return [f for f in parses if not any(_has_marks(s) for s in sentences if s.path == f)]


def without_guesses(name: str, sentences: Sequence[Sentence]) -> tuple[Sentence, ...]:
    """What may be learned from or scored against: nothing that is only a parser's guess."""
    kept, guessed, marked = [], 0, 0
    for sentence in sentences:
        if not is_guessed(sentence):
            kept.append(sentence)
            marked += has_doubts(sentence)
            continue
        guessed += 1
        given = _given_part(sentence)
        if any(_cells(given)):
            kept.append(given)
    way_out = "If you have checked them, take their marks off with `udparse accept`."
    if guessed and not kept:
        raise UserError(f"{name} holds only a parser's uncorrected guesses. {way_out}")
    if guessed:
        note = "%s: a parser's uncorrected guesses are left out, in %d of %d sentences. %s"
        log.warning(note, name, guessed, len(sentences), way_out)
    if marked:
        note = "%s: %d of %d sentences count as right, but have a parser's Confidence= marks. %s"
        log.warning(note, name, marked, len(sentences), way_out)
    for file in unedited_parses(sentences):
        log.warning("%s: %s Once they are checked, use `udparse accept`.", file, UNEDITED)
    return tuple(kept)


def _given_part(sentence: Sentence) -> Sentence:
    """With blanks for the guesses. The lemma and features of a guessed tag are guesses too."""
    guesses = _guesses(sentence)

    def given(column: tuple, name: str, blank: object = BLANK) -> tuple:
        pairs = zip(column, guesses, strict=True)
        return tuple(blank if name in guess else cell for cell, guess in pairs)

    return replace(
        unmarked(sentence),
        lemmas=given(sentence.lemmas, "upos"),
        upos=given(sentence.upos, "upos"),
        xpos=given(sentence.xpos, "upos"),
        feats=given(sentence.feats, "upos"),
        heads=given(sentence.heads, "head", NO_HEAD),
        deprels=given(sentence.deprels, "deprel"),
    )


def _guesses(sentence: Sentence) -> list[Cells]:
    """Each word's cells that are still the parser's. Without a record, a confidence says so."""
    record, words = _record(sentence), _cells(sentence)
    if record is None:
        stated = _stated_confidences(sentence)
        return [
            {name: cells[name] for name in ARC & cells.keys() if stated.get(word, 1) < 1}
            for word, cells in enumerate(words, 1)
        ]
    if len(record) != len(words):
        record = _renumbered(record, words)
    guesses: list[Cells] = []
    for guess, cells in zip(record, words, strict=True):
        standing = dict(guess.items() & cells.items())
        corrected = (guess.keys() & cells.keys()) - standing.keys()
        lapsed = ARC if corrected & ARC else frozenset()
        guesses.append({name: standing[name] for name in standing.keys() - lapsed})
    return guesses


def _renumbered(record: list[Cells], words: list[Cells]) -> list[Cells]:
    """A person has split or joined words, so the others' guesses are found by their relations."""
    before, after = ([cells.get("deprel") for cells in each] for each in (record, words))
    found: list[Cells] = [{} for _ in words]
    for old, new, size in SequenceMatcher(None, before, after).get_matching_blocks():
        for word, guess in enumerate(record[old : old + size], new):
            found[word] = {name: cell for name, cell in words[word].items() if name in guess}
    return found


def _changed_arcs(sentence: Sentence) -> set[int]:
    """The words whose arcs a person has given, as far as the record shows."""
    if _record(sentence) is None:
        return set()
    return {word for word, guess in enumerate(_guesses(sentence), 1) if ARC.isdisjoint(guess)}


def _cells(sentence: Sentence) -> list[Cells]:
    """Each word's recorded columns that are not blank, spelt as the record spells them."""
    return list(map(_word_cells, sentence.upos, sentence.heads, sentence.deprels))


@lru_cache(maxsize=1 << 14)
def _word_cells(tag: str, head: int, relation: str) -> Cells:
    row = tag, BLANK if head == NO_HEAD else str(head), relation
    return _named([re.sub(r"[\s|]", "_", cell) for cell in row])


def _record(sentence: Sentence) -> list[Cells] | None:
    words = _comment(sentence, RECORD)
    return None if words is None else [_named(word.split("|")) for word in words]


def _named(row: Sequence[str]) -> Cells:
    return {name: cell for name, cell in zip(RECORDED, row, strict=False) if cell != BLANK}


def _comment(sentence: Sentence, start: str) -> list[str] | None:
    found = (line for line in sentence.comments if line.startswith(start))
    return next((line.removeprefix(start).split() for line in found), None)


def _stated_confidences(sentence: Sentence) -> dict[int, float]:
    if KEY not in "".join(sentence.misc):
        return {}
    found = enumerate(map(CONFIDENCE.search, sentence.misc), 1)
    return {word: float(value[1]) for word, value in found if value}


def _has_marks(sentence: Sentence) -> bool:
    return bool(_stated_confidences(sentence)) or _record(sentence) is not None


def _written(
    sentence: Sentence, confidence: dict[int, float], doubts: set[int], record: list[Cells] | None
) -> Sentence:
    """With these marks in place of any that it had."""
    misc = []
    for word, cell in enumerate(sentence.misc, 1):
        parts = [part for part in cell.split("|") if cell != BLANK and not part.startswith(KEY)]
        if word in confidence:
            parts.append(f"{KEY}{confidence[word]:.2f}")
        misc.append("|".join(parts) or BLANK)
    comments = [line for line in sentence.comments if not line.startswith((HIGHLIGHT, RECORD))]
    if record is not None:
        words = ("|".join(guess.get(name, BLANK) for name in RECORDED) for guess in record)
        comments.append(" ".join([RECORD, *words]))
    if doubts:
        comments.append(" ".join([HIGHLIGHT, *map(str, sorted(doubts))]))
    return replace(sentence, misc=tuple(misc), comments=tuple(comments))
