"""`udparse select`."""

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from udparse.plugin import (
    CONLLX_MARK,
    Corpus,
    Licences,
    Sentence,
    UserError,
    create_strategies,
    find,
    find_pool,
    limited,
    open_output,
    print_json,
    print_table,
    run_strategies,
)

log = logging.getLogger("udparse.selection")
SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*)")


def select(
    target: str,
    pool: list[str] | None = None,
    selection: dict[str, Any] | None = None,
    seed: int = 0,
    output: str | None = None,
    format: Literal["table", "json"] = "table",
    overwrite: bool = False,
    licences: Licences = "any",
) -> None:
    """Choose or rewrite the sentences of other treebanks, to train on for a target.

    Keys:
      target=               a UD code, a file or a folder; only its training set is read
      pool=                 where to choose from (every other treebank on disk)
      licences=             permissive leaves out all but CC0, public domain, CC BY and CC BY-SA
      selection=            coverage (default), perplexity, cross_entropy_difference, random,
                            reorder, or a chain such as reorder,coverage
      selection.count=      at most this many sentences (1000, if no budget is given)
      selection.words=      at most this many words
      selection.threshold=  the perplexity or difference to stay below, or the share to cover
      selection.NAME.KEY=   an option for one step of a chain; `udparse plugins` lists them all
      seed=                 for strategies that draw at random (0)
      output=               where the sentences go (standard output)
      overwrite=true        replace that file even if it holds other work, which is else set aside
      format=               table (default), or json for the counts by source, with output=

    Examples:
      udparse select target=kk_ktb output=chosen.conllu
      udparse select target=ja.conll pool=ko.conll,sv.conll selection=perplexity
      udparse select target=kk_ktb pool=en_ewt selection=reorder,coverage selection.words=20000
    """
    if format == "json" and output in (None, "-"):
        raise UserError("format=json needs standard output for the counts. Add output=FILE.")
    strategies = create_strategies({"name": "coverage"} | (selection or {}), seed)
    treebank = find(target)
    if treebank.train is None:
        raise UserError(f"{target} has no training set. Name the file to select for as target=.")
    candidates = limited(find_pool(treebank, pool), licences, ())
    if not candidates:
        raise UserError(
            "The pool holds nothing but the target. Name other corpora with pool=a,b, "
            "set UD_TREEBANKS, or download some with `udparse fetch`."
        )
    if not treebank.train.sentences:
        raise UserError(f"The target {target} has no sentences.")
    inputs = [*treebank.files, *(file for corpus in candidates for file in corpus.files)]
    with open_output(output, inputs, overwrite, "select") as stream:
        chosen = run_strategies(strategies, treebank.train, candidates)
        if not chosen:
            log.warning("No sentence was chosen. Try a wider budget or another pool.")
        marked = not re.search(r"\.conllx?(\.gz)?$", output or "", re.IGNORECASE)
        stream.writelines(sentence.to_conllu() for sentence in _for_one_file(chosen, marked))

    sources = _counts(chosen, candidates)
    total = {key: sum(source[key] for source in sources) for key in ("sentences", "words")}
    if format == "json":
        print_json({"target": treebank.name, **total, "sources": sources})
    else:
        used = [source for source in sources if source["sentences"]]
        total["available"] = sum(source["available"] for source in sources)
        print_table([*used, {"name": "total", **total}], file=sys.stderr)


def _for_one_file(chosen: Sequence[Corpus], marked: bool) -> Iterator[Sentence]:
    """The sentences, with distinct ids. CoNLL-X says what it is, where the file's name will not."""
    seen: dict[str, int] = {}
    for sentence in (sentence for corpus in chosen for sentence in corpus.sentences):
        comments = list(sentence.comments)
        for at, found in enumerate(map(SENTENCE_ID.match, comments)):
            if found:
                seen[found[1]] = times = seen.get(found[1], 0) + 1
                comments[at] += f"~{times}" if times > 1 else ""
        if marked and sentence.conllx and CONLLX_MARK not in comments:
            comments.append(CONLLX_MARK)
        same = tuple(comments) == sentence.comments and not sentence.trailer
        yield sentence if same else replace(sentence, comments=tuple(comments), trailer=())


def _counts(chosen: Sequence[Corpus], pool: Sequence[Corpus]) -> list[dict[str, Any]]:
    parts = {c.name: Corpus.of(c.name, ()) for c in pool} | {c.name: c for c in chosen}
    rows: list[dict[str, Any]] = [
        {
            "name": corpus.name,
            "sentences": len(parts[corpus.name].sentences),
            "words": parts[corpus.name].words,
            "available": len(corpus.sentences),
            "licence": corpus.licence,
        }
        for corpus in pool
    ]
    return sorted(rows, key=lambda row: -row["sentences"])
