"""What `supplements=auto` takes from a pool."""

import logging
import sys
from itertools import islice

from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import sentence_key
from udparse.corpus.limits import load
from udparse.corpus.treebank import split_of
from udparse.errors import UserError
from udparse.mixing.budget import MOST_SOURCES, share_out
from udparse.ranking import create_scorer, print_ranking, rank, require_forms
from udparse.runs.settings import Settings, Supplement

log = logging.getLogger(__name__)

LARGE = 30_000  # words in trees: such a target trains alone, unless the budget is over twice that


def choose(
    settings: Settings, target: Corpus, pool: list[Corpus]
) -> tuple[dict[Corpus, Supplement], float | None]:
    """The supplements, and the score of the best. Selection strategies get the whole pool."""
    if settings.selection or settings.supplements == "all":
        return {c: Supplement(c.name) for c in pool if _usable(c, target)}, None
    if not target.sentences:
        raise UserError(
            f"{target.name} has no training set to choose a supplement by. Name one with "
            "supplements=."
        )
    large = sum(len(s) for s in target if s.has_tree) >= max(LARGE, settings.budget / 2)
    if pool and large and not settings.zero_shot:
        log.info("%s is large enough to train alone. To mix it, raise budget=.", target.name)
        return {}, None
    return _best(settings, target, pool)


def _best(
    settings: Settings, target: Corpus, pool: list[Corpus]
) -> tuple[dict[Corpus, Supplement], float | None]:
    candidates = rank(target, pool, settings.scorer, settings.threads, settings.zero_shot)
    if not candidates:
        log.info(
            "There is no pool of other treebanks, so %s trains alone. For a pool, set UD_TREEBANKS "
            "to a UD release's folder, name corpora with pool=, or see `udparse fetch --help`.",
            target.name,
        )
        return {}, None
    leaders = islice((c.corpus for c in candidates if c.recommended), MOST_SOURCES)
    if unusable := [corpus for corpus in leaders if not _usable(corpus, target)]:
        return _best(settings, target, [c.corpus for c in candidates if c.corpus not in unusable])
    print_ranking(candidates[:MOST_SOURCES], file=sys.stderr)
    best, threshold = candidates[0], create_scorer(settings.scorer).threshold
    if not best.recommended:
        reason = f"the best of {len(candidates)}, scores {best.score:.3f} against a threshold of"
        log.info("Nothing will help: %s, %s %.3f. Training alone.", best.name, reason, threshold)
        return {}, None
    most = settings.cap or settings.budget
    chosen = share_out(candidates, threshold, settings.budget, lambda c: min(c.words, most))
    for corpus, each in chosen.items():
        note = " They include its test set: do not score the parser on that." * _has_test(corpus)
        words = f"{each.cap:,} words"
        log.info("Chose %s: %s, with weight %.2f.%s", corpus.name, words, each.weight, note)
    return chosen, best.score


def _usable(corpus: Corpus, target: Corpus) -> bool:
    """Nobody named a pool's corpora, so one that cannot be trained on stops nothing."""
    try:
        load(corpus)
        require_forms(corpus)
    except UserError as error:
        log.warning("Skipping %s: %s", corpus.name, " ".join(str(error).split("\n")[:2]))
        return False
    keys = set(map(sentence_key, corpus)) if _has_test(corpus) else set()
    if 2 * sum(sentence_key(s) in keys for s in target) > len(target.sentences):
        log.info("Skipping %s: it is the test set that the target was taken from.", corpus.name)
        return False
    return True


def _has_test(corpus: Corpus) -> bool:
    return "test" in map(split_of, corpus.files)
