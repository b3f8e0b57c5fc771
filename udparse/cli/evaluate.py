"""`udparse evaluate`."""

import logging
from dataclasses import asdict
from typing import Any, Literal

from udparse.corpus.corpus import Corpus
from udparse.corpus.treebank import find_split
from udparse.display import print_json, print_table, print_tsv
from udparse.errors import UserError
from udparse.evaluation.scores import MEASURES, Counts, Score
from udparse.evaluation.tally import RESTING_ON, Tally

log = logging.getLogger(__name__)
COUNTED_WITH_LAS = ("full_las", "clas", "mlas", "blex")

Row = dict[str, Any]


def evaluate(
    gold: str,
    system: str,
    baseline: str | None = None,
    format: Literal["table", "json", "tsv"] = "table",
    samples: int = 10_000,
    seed: int = 0,
) -> None:
    """Score a parsed file by the CoNLL 2018 measures, by relation, and against a baseline.

    Tokens, sentences, words, UPOS, XPOS, features, lemmas, UAS, LAS, CLAS, MLAS and BLEX are the
    official scorer's F1, with differing tokenisations aligned. Words that are not annotated in
    the gold are left out, with a note. In JSON, `words` is the number of gold words, and the
    first three measures are `tokens_f1`, `sentences_f1` and `words_f1`.

    FULL_LAS is LAS on whole labels, and leads where the gold follows another scheme than UD. A
    column that is the gold's in every word is shown as passed through, and not as a score.

    Keys:
      gold=      a CoNLL-U or CoNLL-X file, or a treebank's code or folder for its test set
      system=    the parsed file, with the same text; - reads standard input
      baseline=  another parse of it: is the system's LAS significantly better? (paired bootstrap)
      format=    table (default), json, or tsv for the table by relation alone
      samples=   bootstrap samples (10000)
      seed=      of the bootstrap (0)

    Examples:
      udparse evaluate gold=gold.conllu system=parsed.conllu
      udparse evaluate gold=hsb_ufal system=parsed.conllu baseline=other.conllu format=json
      udparse predict model=runs/hsb input=gold.conllu | udparse evaluate gold=gold.conllu system=-
    """
    if samples < 1 or seed < 0:
        raise UserError("samples must be 1 or more, and seed 0 or more.")
    truth = find_split(gold, "test")
    tally = _tally(truth, system)
    _note_blanks(gold, tally.total)
    _note_flattery(gold, tally)
    headline = "full_las" if tally.other_scheme else "las"
    result = _summary(tally) | {"headline": headline}
    result["scored_words"] = {name: tally.measures[name].gold for name in MEASURES}
    measures = {name: _row(score) for name, score in tally.measures.items()}
    relations = {name: _row(score) for name, score in tally.by_relation().items()}
    shown = _without_copies(measures, tally)
    if baseline is not None:
        other = _tally(truth, baseline)
        result["baseline"] = _summary(other)
        result |= _comparison(tally, other, samples, seed)
        _add_baseline(measures, other.measures)
        _add_baseline(relations, other.by_relation())
        for name, row in _without_copies(measures, other).items():
            shown[name]["baseline_f1"] = row["baseline_f1"] if "note" not in row else None

    rows = [{"relation": name, **row} for name, row in relations.items()]
    if format == "json":
        print_json(result | {"measures": measures, "relations": rows})
    elif format == "tsv":
        print_tsv(rows)
    else:
        if tally.other_scheme:
            shown = {headline: shown[headline]} | shown
        print_table([{"measure": name.upper(), **row} for name, row in shown.items()])
        if baseline is not None:
            _print_verdict(result, samples)
        if rows and "tree" not in tally.passed_through:
            print()
            print_table(rows)


def _tally(gold: Corpus, file: str) -> Tally:
    tally = Tally(gold, find_split(file, "test"))
    if tally.headless and tally.total.uas_words:
        log.warning("%s gives no head to %d words. A blank is wrong.", file, tally.headless)
    return tally


def _note_blanks(gold: str, total: Counts) -> None:
    if not total.upos_words and not total.uas_words:
        raise UserError(f"{gold} has no tags or heads to score against. Name an annotated file.")
    if lacking := [name.upper() for name in MEASURES if total.lacks(name)]:
        log.warning("Not annotated in %s, so not a real score: %s.", gold, ", ".join(lacking))
    for name in MEASURES:
        blank = total.words - total.score(name).gold
        if blank and name not in COUNTED_WITH_LAS and not total.lacks(name):
            note = "%s leaves out %d of %d words, which are not annotated in %s."
            log.warning(note, name.upper(), blank, total.words, gold)
    if total.lemmas_filled and (blank := total.lemmas_words - total.lemmas_filled):
        log.warning(
            "%s has trees but no lemma for %d words. Any lemma is right there.", gold, blank
        )


def _note_flattery(gold: str, tally: Tally) -> None:
    if tally.guessed:
        log.warning("%s is a parser's uncorrected output in %d sentences.", gold, tally.guessed)
    if copied := ", ".join(tally.passed_through).upper():
        log.warning("The same as the gold in every word, so taken as passed through: %s.", copied)
    if tally.other_scheme:
        log.warning(
            "The relations of %s are not UD's, so go by FULL_LAS, which compares whole labels. "
            "LAS ignores what follows a colon, and CLAS, MLAS and BLEX know UD's relations only.",
            gold,
        )


def _without_copies(measures: dict[str, Row], tally: Tally) -> dict[str, Row]:
    """The rows for people to read, with a note in place of each figure that is not a score."""
    notes = {name: "not in the gold" for name in MEASURES if tally.total.lacks(name)}
    for column in tally.passed_through:
        notes |= dict.fromkeys(RESTING_ON[column], f"{column} passed through")
    no_figures = dict.fromkeys(["precision", "recall", "f1"])
    return {
        name: row | no_figures | {"note": notes[name]} if name in notes else dict(row)
        for name, row in measures.items()
    }


def _comparison(system: Tally, baseline: Tally, samples: int, seed: int) -> Row:
    from udparse.evaluation.bootstrap import compare

    if system.other_scheme:
        counts = system.full_las_by_sentence, baseline.full_las_by_sentence
    else:
        counts = system.las_by_sentence, baseline.las_by_sentence
    return asdict(compare(*counts, samples, seed))


def _add_baseline(rows: dict[str, Row], scores: dict[str, Score]) -> None:
    for name, row in rows.items():
        row["baseline_f1"] = scores[name].f1 if name in scores else None


def _summary(tally: Tally) -> Row:
    """The F1 of each measure. `words` is a count, so the measures of segmentation say `_f1`."""
    scores = {
        name if name in MEASURES else f"{name}_f1": score.f1
        for name, score in tally.measures.items()
    }
    return {**scores, "words": tally.total.words, "passed_through": tally.passed_through}


def _row(score: Score) -> Row:
    return {key: getattr(score, key) for key in ("gold", "system", "precision", "recall", "f1")}


def _print_verdict(result: Row, samples: int) -> None:
    p_value = f"= {result['p_value']:.4g}" if result["p_value"] else f"< {1 / samples:.4g}"
    verdict = "significantly better" if result["improvement"] else "not significantly better"
    print(
        f"\n{result['headline'].upper()} {result['difference']:+.2f}, p {p_value}: "
        f"{verdict} than the baseline. Improvement: {result['improvement']:.2f}."
    )
