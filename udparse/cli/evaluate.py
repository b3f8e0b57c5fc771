"""`udparse evaluate`."""

import logging
from dataclasses import asdict
from typing import Any, Literal

from udparse.corpus.corpus import Corpus
from udparse.corpus.treebank import find_split
from udparse.display import print_json, print_table, print_tsv
from udparse.errors import UserError
from udparse.evaluation.scores import MEASURES, Counts, Score
from udparse.evaluation.tally import Tally

log = logging.getLogger(__name__)
CONTENT_ONLY = ("clas", "mlas", "blex")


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
    result = _summary(tally)
    result["scored_words"] = {name: tally.measures[name].gold for name in MEASURES}
    measures = {name: _row(score) for name, score in tally.measures.items()}
    relations = {name: _row(score) for name, score in tally.by_relation().items()}
    if baseline is not None:
        from udparse.evaluation.bootstrap import compare

        other = _tally(truth, baseline)
        result["baseline"] = _summary(other)
        result |= asdict(compare(tally.las_by_sentence, other.las_by_sentence, samples, seed))
        for ours, theirs in (measures, other.measures), (relations, other.by_relation()):
            for name, row in ours.items():
                row["baseline_f1"] = theirs[name].f1 if name in theirs else None
    rows = [{"relation": name, **row} for name, row in relations.items()]
    if format == "json":
        print_json(result | {"measures": measures, "relations": rows})
    elif format == "tsv":
        print_tsv(rows)
    else:
        print_table([{"measure": name.upper(), **row} for name, row in measures.items()])
        if baseline is not None:
            _print_verdict(result, samples)
        if rows:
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
        if blank and name not in CONTENT_ONLY and not total.lacks(name):
            note = "%s leaves out %d of %d words, which are not annotated in %s."
            log.warning(note, name.upper(), blank, total.words, gold)
    if total.lemmas_filled and (blank := total.lemmas_words - total.lemmas_filled):
        log.warning(
            "%s has trees but no lemma for %d words. Any lemma is right there.", gold, blank
        )


def _summary(tally: Tally) -> dict[str, Any]:
    """The F1 of each measure. `words` is a count, so the measures of segmentation say `_f1`."""
    scores = {
        name if name in MEASURES else f"{name}_f1": score.f1
        for name, score in tally.measures.items()
    }
    return {**scores, "words": tally.total.words}


def _row(score: Score) -> dict[str, Any]:
    return {key: getattr(score, key) for key in ("gold", "system", "precision", "recall", "f1")}


def _print_verdict(result: dict[str, Any], samples: int) -> None:
    p_value = f"= {result['p_value']:.4g}" if result["p_value"] else f"< {1 / samples:.4g}"
    verdict = "significantly better" if result["improvement"] else "not significantly better"
    print(
        f"\nLAS {result['difference']:+.2f}, p {p_value}: {verdict} than the baseline. "
        f"Improvement: {result['improvement']:.2f}."
    )
