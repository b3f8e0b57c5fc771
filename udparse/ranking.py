"""Which corpora of a pool will help a target, according to a scorer."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TextIO

from udparse import registry
from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import BLANK
from udparse.corpus.mixture import has_arcs
from udparse.display import print_table
from udparse.errors import UserError
from udparse.plugin import Scorer

log = logging.getLogger(__name__)

DEFAULT_SCORER = "gain"
SENTENCES_TO_FIND_A_WORD = 200


@dataclass(frozen=True)
class Candidate:
    corpus: Corpus
    name: str
    score: float
    recommended: bool
    interval: tuple[float, float] | None = None  # of the score, if the scorer gives one

    def describe(self) -> dict[str, Any]:
        bounds = dict(zip(("low", "high"), self.interval or (), strict=False))
        return {"name": self.name, "score": self.score, **bounds, "recommended": self.recommended}


def scorer_name(scorer: Mapping[str, Any] | None) -> str:
    return (scorer or {}).get("name") or DEFAULT_SCORER


def create_scorer(scorer: Mapping[str, Any] | None = None) -> Scorer:
    """The scorer that `{"name": ..., **options}` describes."""
    name = scorer_name(scorer)
    options = {key: value for key, value in (scorer or {}).items() if key != "name"}
    created = registry.create(registry.SCORERS, name, options)
    for member in ("threshold", "score"):
        if not hasattr(created, member):
            raise UserError(f"The scorer '{name}' is broken: it has no `{member}`.")
    return created


def rank(
    target: Corpus,
    pool: Sequence[Corpus],
    scorer: Mapping[str, Any] | None = None,
    threads: int | None = None,
    zero_shot: bool = False,
) -> list[Candidate]:
    """The usable candidates, best first. `threads` bounds the processes; `None` is every core."""
    judge = create_scorer(scorer)
    # Reading the target first keeps its faults from being blamed on each candidate.
    if not target.words:
        raise UserError(f"The target {target.name} has no sentences.")
    with registry.blaming(registry.SCORERS, scorer_name(scorer)):
        if pool and hasattr(judge, "prepare"):
            judge.prepare(target, pool, threads)
        candidates = list(_candidates(judge, target, pool))
    candidates.sort(key=lambda candidate: (-candidate.score, candidate.name))
    if candidates and (zero_shot or not has_arcs(target.sentences)):
        log.info("%s gives no trees, so the best is recommended at any score.", target.name)
        candidates[0] = replace(candidates[0], recommended=True)
    return candidates


def _candidates(scorer: Scorer, target: Corpus, pool: Sequence[Corpus]) -> Iterator[Candidate]:
    for corpus in pool:
        try:
            candidate = _scored(scorer, target, corpus)
        except (UserError, OSError) as error:
            log.warning("Skipping %s: %s", corpus.name, " ".join(str(error).splitlines()))
        else:
            yield candidate


def require_forms(corpus: Corpus) -> None:
    opening = islice(corpus, SENTENCES_TO_FIND_A_WORD)
    if all(form == BLANK for sentence in opening for form in sentence.forms):
        raise UserError("it has no word forms.")


def _scored(scorer: Scorer, target: Corpus, candidate: Corpus) -> Candidate:
    require_forms(candidate)
    # Sentences that the scorer reads go with the copy, so a pool need not fit in memory.
    score = float(scorer.score(target, lent := copy(candidate)))
    if not math.isfinite(score):
        raise UserError(f"its score is {score}.")
    interval = scorer.interval(target, lent) if hasattr(scorer, "interval") else None
    return Candidate(candidate, candidate.name, score, bool(score > scorer.threshold), interval)


def print_ranking(candidates: Sequence[Candidate], file: TextIO | None = None) -> None:
    rows = [{"rank": place} | c.describe() for place, c in enumerate(candidates, 1)]
    print_table(rows, digits=1 if candidates[0].interval else 3, file=file)
