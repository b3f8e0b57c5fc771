"""Every metric of one corpus, by name: `ttr.transitions`, `surface.words`, `trees.depth`..."""

from udparse.plugin import Corpus
from udparse_metrics import measures
from udparse_metrics.cache import fingerprint
from udparse_metrics.measures import AGGREGATE, INTRA
from udparse_metrics.pairs import Pair, require
from udparse_metrics.trees import tree_metrics


def corpus_metrics(corpus: Corpus, against: Corpus | None = None) -> dict[str, float]:
    """Those that its annotation allows, with those between it and `against`."""
    require(corpus, AGGREGATE)
    own = fingerprint(corpus)
    families = [*own.families, AGGREGATE]
    values = {f"{m}.{f}": measures.intra(m, f, own) for m in INTRA for f in families}
    values |= {f"surface.{name}": value for name, value in measures.surface(own).items()}
    values |= {f"trees.{name}": value for name, value in tree_metrics(corpus).items()}
    return values | (Pair(corpus, against).values() if against else {})
