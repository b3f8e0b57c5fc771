"""Which corpora of a pool will help a target, according to a scorer."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol, TextIO

from udparse import registry
from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import BLANK
from udparse.corpus.mixture import has_arcs
from udparse.display import print_table
from udparse.errors import UserError
from udparse.mixing.schemes import count_relations, same_scheme

log = logging.getLogger(__name__)

DEFAULT_SCORER = "gain"
SENTENCES_TO_FIND_A_WORD = 200
SENTENCES_TO_TELL_A_SCHEME = 20

Base = frozenset[str] | None  # the treebanks of the base model that a run starts from, if any


class Scorer(Protocol):
    """Says, before training, how much a candidate will help. Entry point: `udparse.scorers`.

    It may also have `prepare(target, pool, threads)`, which a ranking calls once before it scores.
    A `UserError` from `prepare` ends the ranking; one from `score` skips that candidate.
    With `interval(target, candidate)`, which gives a low and a high score, `rank` shows those too.
    `start_from(treebanks)` is called before all else if the run starts from a base model, with
    the names of the treebanks that the base was trained on.
    """

    @property
    def threshold(self) -> float:
        """The score that a candidate must pass to be recommended."""

    def score(self, target: Corpus, candidate: Corpus) -> float:
        """Higher is better."""


@dataclass(frozen=True)
class Candidate:
    corpus: Corpus
    name: str
    score: float
    recommended: bool
    interval: tuple[float, float] | None = None  # of the score, if the scorer gives one
    same_scheme: bool = True  # if not, its trees cannot teach the target, and it is not scored

    def describe(self) -> dict[str, Any]:
        bounds = dict(zip(("low", "high"), self.interval or (), strict=False))
        verdict = {"recommended": self.recommended, "licence": self.corpus.licence}
        return {"name": self.name, "score": self.score, **bounds, **verdict}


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
    base: Base = None,
) -> list[Candidate]:
    """The usable candidates, best first. `threads` bounds the processes; `None` is every core."""
    judge = create_scorer(scorer)
    # Reading the target first keeps its faults from being blamed on each candidate.
    if not target.words:
        raise UserError(f"The target {target.name} has no sentences.")
    with registry.blaming(registry.SCORERS, scorer_name(scorer)):
        if base is not None and hasattr(judge, "start_from"):
            judge.start_from(base)
        if pool and hasattr(judge, "prepare"):
            judge.prepare(target, pool, threads)
        candidates = list(_candidates(judge, target, pool))
    candidates.sort(key=lambda each: (not each.same_scheme, -each.score, each.name))
    if unlike := sum(not candidate.same_scheme for candidate in candidates):
        note = "%d of %d candidates follow another annotation scheme than %s, so they score 0."
        log.warning(note, unlike, len(candidates), target.name)
    if len(candidates) > unlike and needs_supplement(target, base):
        log.info("%s gives no trees, so the best is recommended at any score.", target.name)
        candidates[0] = replace(candidates[0], recommended=True)
    return candidates


def needs_supplement(target: Corpus, base: Base) -> bool:
    """Whether it cannot make a parser alone. A base model has the trees, and learns from tags."""
    has_tags = any(tag != BLANK for sentence in target.sentences for tag in sentence.upos)
    return not has_arcs(target.sentences) and (base is None or not has_tags)


def _candidates(scorer: Scorer, target: Corpus, pool: Sequence[Corpus]) -> Iterator[Candidate]:
    relations = count_relations(target.sentences)
    for corpus in pool:
        try:
            candidate = _scored(scorer, target, relations, corpus)
        except (UserError, OSError) as error:
            log.warning("Skipping %s: %s", corpus.name, " ".join(str(error).splitlines()))
        else:
            yield candidate


def require_forms(corpus: Corpus) -> None:
    opening = islice(corpus, SENTENCES_TO_FIND_A_WORD)
    if all(form == BLANK for sentence in opening for form in sentence.forms):
        raise UserError("it has no word forms.")


def _scored(
    scorer: Scorer, target: Corpus, relations: Counter[str], candidate: Corpus
) -> Candidate:
    require_forms(candidate)
    if not same_scheme(relations, count_relations(islice(candidate, SENTENCES_TO_TELL_A_SCHEME))):
        return Candidate(candidate, candidate.name, 0.0, recommended=False, same_scheme=False)
    # Sentences that the scorer reads go with the copy, so a pool need not fit in memory.
    score = float(scorer.score(target, lent := copy(candidate)))
    if not math.isfinite(score):
        raise UserError(f"its score is {score}.")
    interval = scorer.interval(target, lent) if hasattr(scorer, "interval") else None
    return Candidate(candidate, candidate.name, score, bool(score > scorer.threshold), interval)


def print_ranking(candidates: Sequence[Candidate], file: TextIO | None = None) -> None:
    rows = [{"rank": place} | c.describe() for place, c in enumerate(candidates, 1)]
    print_table(rows, digits=1 if candidates[0].interval else 3, file=file)
