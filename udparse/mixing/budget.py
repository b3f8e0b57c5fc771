"""How `supplements=auto` shares its budget of words among the recommended candidates."""

import math
from collections.abc import Callable, Sequence

from udparse.corpus.corpus import Corpus
from udparse.mixing.ranking import Candidate
from udparse.mixing.request import Supplement

MOST_SOURCES = 5
DRAWN = 1 / 3  # of the budget, in a pass: new sentences teach more than the same ones again


def share_out(
    candidates: Sequence[Candidate], threshold: float, budget: int, size: Callable[[Corpus], int]
) -> dict[Corpus, Supplement]:
    """The best candidates, each by the square of its margin over the scorer's threshold.

    What one cannot fill, for its `size`, goes to the others. None is drawn more than once a pass.
    """
    best = [c for c in candidates[:MOST_SOURCES] if c.recommended]
    lowest = min((c.score for c in candidates if c.same_scheme), default=0)
    floor = max(threshold, lowest - 1)  # the threshold may be -inf
    margins = [c.score - floor for c in best]
    # One that is taken whatever its score, such as a relative, gets as much as any after it.
    least = min((margin for margin in margins if margin > 0), default=1)
    claims = {c.corpus: max(least, *margins[place:]) ** 2 for place, c in enumerate(best)}
    caps = _shared(budget, claims, {corpus: size(corpus) for corpus in claims})
    drawn = _shared(math.ceil(DRAWN * budget), claims, caps)
    return {
        corpus: Supplement(corpus.name, max(drawn[corpus], 1) / caps[corpus], caps[corpus])
        for corpus in claims
        if caps[corpus]
    }


def _shared(words: int, claims: dict[Corpus, float], most: dict[Corpus, int]) -> dict[Corpus, int]:
    shares: dict[Corpus, int] = {}
    for corpus in sorted(claims, key=lambda corpus: most[corpus] / claims[corpus]):
        unserved = sum(claim for other, claim in claims.items() if other not in shares)
        due = (words - sum(shares.values())) * claims[corpus] / unserved
        shares[corpus] = min(most[corpus], round(due))
    return shares
