"""Which corpora of a pool will help a target: the public names of `udparse.mixing.ranking`."""

from udparse.mixing.ranking import Candidate, create_scorer, rank

__all__ = ["Candidate", "create_scorer", "rank"]
