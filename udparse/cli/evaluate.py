"""`udparse evaluate`."""

import logging
from dataclasses import asdict
from typing import Any, Literal

from udparse.corpus.corpus import Corpus
from udparse.corpus.treebank import find_split
from udparse.display import print_json, print_table, print_tsv
from udparse.errors import UserError
from udparse.evaluation.scores import Counts, percentages
from udparse.evaluation.tally import Tally

log = logging.getLogger(__name__)
SCORES = ("las", "uas", "upos")


def evaluate(
    gold: str,
    system: str,
    baseline: str | None = None,
    format: Literal["table", "json", "tsv"] = "table",
    samples: int = 10_000,
    seed: int = 0,
) -> None:
    """Score a parsed file: LAS, UAS and UPOS, by relation, and against a baseline.

    Scores are those of the official CoNLL 2018 scorer: punctuation counts, and subtypes of
    relations do not. Words whose gold cells are blank are left out, with a note.

    Keys:
      gold=      a CoNLL-U or CoNLL-X file, or a treebank's code or folder for its test set
      system=    the parsed file, with the same words; - reads standard input
      baseline=  another parse of them: is the system significantly better? (paired bootstrap)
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
    if baseline is not None:
        truth = Corpus.of(truth.name, truth)  # read once for both
    tally = _tally(truth, system)
    total = tally.total
    _note_blanks(gold, total)
    result = percentages(total)
    result["scored_words"] = {name: getattr(total, f"{name}_words") for name in SCORES}
    relations = tally.by_relation()
    if baseline is not None:
        from udparse.evaluation.bootstrap import compare

        other = _tally(truth, baseline)
        result["baseline"] = percentages(other.total)
        result |= asdict(compare(tally.las_by_sentence, other.las_by_sentence, samples, seed))
        theirs = other.by_relation()
        for name, row in relations.items():
            row["baseline_f1"] = theirs.get(name, {}).get("f1")
    rows = [{"relation": name, **row} for name, row in relations.items()]
    if format == "json":
        print_json(result | {"relations": rows})
    elif format == "tsv":
        print_tsv(rows)
    else:
        _print_summary(result, samples)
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
    for name in SCORES:
        if blank := total.words - getattr(total, f"{name}_words"):
            note = "%s leaves out %d of %d words, which are not annotated in %s."
            log.warning(note, name.upper(), blank, total.words, gold)


def _print_summary(result: dict[str, Any], samples: int) -> None:
    parses = {"system": result, "baseline": result.get("baseline")}
    print_table(
        [
            {"": name, **{score.upper(): found[score] for score in SCORES}, "words": found["words"]}
            for name, found in parses.items()
            if found
        ]
    )
    if "p_value" in result:
        p_value = f"= {result['p_value']:.4g}" if result["p_value"] else f"< {1 / samples:.4g}"
        verdict = "significantly better" if result["improvement"] else "not significantly better"
        print(
            f"\nLAS {result['difference']:+.2f}, p {p_value}: {verdict} than the baseline. "
            f"Improvement: {result['improvement']:.2f}."
        )
