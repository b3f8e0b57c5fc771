"""How `supplements=auto` shares its budget of words among the recommended candidates."""

from collections.abc import Sequence

from udparse.corpus.corpus import Corpus
from udparse.ranking import Candidate
from udparse.training.settings import Supplement

MOST_SOURCES = 5
DRAWN = 1 / 3  # of the budget, in a pass: new sentences teach more than the same ones again


def share_out(
    candidates: Sequence[Candidate], threshold: float, budget: int
) -> dict[Corpus, Supplement]:
    """The best candidates, each by the square of its margin over the scorer's threshold.

    What a small one cannot fill goes to the others. None is drawn more than once a pass.
    """
    best = [c for c in candidates[:MOST_SOURCES] if c.recommended]
    claims = {c.corpus: (c.score - threshold) ** 2 if len(best) > 1 else 1 for c in best}
    caps: dict[Corpus, int] = {}
    for corpus in sorted(claims, key=lambda corpus: corpus.words / claims[corpus]):
        unserved = sum(claim for other, claim in claims.items() if other not in caps)
        due = (budget - sum(caps.values())) * claims[corpus] / unserved
        caps[corpus] = min(corpus.words, round(due))
    drawn = DRAWN * budget / sum(claims.values()) if claims else 0
    return {
        corpus: Supplement(
            corpus.name, round(min(1, drawn * claim / caps[corpus]), 3), caps[corpus]
        )
        for corpus, claim in claims.items()
        if caps[corpus]
    }
