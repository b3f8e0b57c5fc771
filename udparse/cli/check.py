"""`udparse check`."""

import re
import sys
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from udparse.corpus.findings import Findings, Row
from udparse.corpus.reader import Problem
from udparse.corpus.treebank import find_split, find_treebanks
from udparse.display import print_json, print_table
from udparse.errors import UserError


def check(
    corpus: list[str],
    dev: str | None = None,
    test: str | None = None,
    format: Literal["table", "json"] = "table",
) -> None:
    """List every problem in a corpus, with counts, rare labels and shared sentences.

    A problem is a broken structure: it stops training, and makes the exit status 1. A warning,
    such as an unknown label, a breach of UD's universal rules or a parser's uncorrected guess, does
    neither. Blank tags, heads and relations are only counted.

    Keys:
      corpus=  a file, a folder, a glob or a treebank's code, or a list of them
      dev=     the dev set of the (first) corpus, if it is kept elsewhere
      test=    its test set, likewise
      format=  table (default) or json

    Examples:
      udparse check corpus=mine.conllu
      udparse check corpus=mine.conllu test=held.conllu format=json
      udparse check corpus=en_partut,en_lines
    """
    treebanks = find_treebanks(corpus)
    if not treebanks:
        raise UserError("corpus= is empty. Name a file, a folder or a treebank.")
    if dev is not None:
        treebanks[0] = replace(treebanks[0], dev=find_split(dev, "dev"))
    if test is not None:
        treebanks[0] = replace(treebanks[0], test=find_split(test, "test"))
    findings = Findings(treebanks)
    if format == "json":
        print_json(_document(findings))
    else:
        _print(findings)
    if findings.problems:
        sys.stdout.flush()
        sys.exit(1)


def _document(findings: Findings) -> Row:
    return {
        "sound": not findings.problems,
        "problems": list(map(_row, findings.problems)),
        "warnings": list(map(_row, findings.warnings)),
        "counts": findings.counts,
        "other_schemes": findings.other_schemes,
        "rare": findings.rare,
        "shared": findings.shared,
    }


def _row(problem: Problem) -> Row:
    found = re.fullmatch(r"(?s)(.*):([0-9]+)", problem.place)
    file, line = (found[1], int(found[2])) if found else (problem.place, None)
    return {"file": file, "line": line, "sentence_id": problem.sentence_id, "cause": problem.cause}


def _short(places: list[str]) -> str:
    return ", ".join(PurePath(place).name for place in places)


def _print(findings: Findings) -> None:
    """What matters most comes last, where a terminal leaves it in sight."""
    print_table([{key.replace("_", " "): row[key] for key in row} for row in findings.counts])
    for row in findings.other_schemes:
        print(
            f"\nThe {row['kind']}s of {row['corpus']} follow another scheme than UD's, so they are "
            f"not checked. Not universal: {', '.join(map(repr, row['labels']))}."
        )
    if findings.rare:
        print("\nRare labels")
        print_table([row | {"places": _short(row["places"])} for row in findings.rare])
    if shared := findings.shared:
        print("\nShared sentences (format=json has every place)")
        print_table([row | {"places": _short(row["places"][0])} for row in shared])
    totals = []
    for kind, found in ("warning", findings.warnings), ("problem", findings.problems):
        if found:
            print(f"\n{kind.title()}s", *found, sep="\n")
        totals.append(f"{len(found) or 'no'} {kind}{'s' * (len(found) != 1)}")
    verdict = "The structure is broken" if findings.problems else "The structure is sound"
    print(f"\n{verdict}: {totals[1]}, {totals[0]}.")
