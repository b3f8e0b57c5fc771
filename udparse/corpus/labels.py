"""The universal tags, relations and features, and how a label is tidied as it is read."""

from collections.abc import Collection, Mapping
from functools import lru_cache

BLANK = "_"
ROOT = "root"

TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
CONLLX_TAGS = frozenset("ADJ ADP ADV CONJ DET NOUN NUM PRON PRT VERB X .".split())  # noqa: SIM905
RELATIONS = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp""".split()  # noqa: SIM905
)
# Those that the CoNLL 2018 shared task scored. Treebanks may add their own.
FEATURES = frozenset(
    """Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person
    Polarity Polite Poss PronType Reflex Tense VerbForm Voice""".split()  # noqa: SIM905
)


def universal(relation: str) -> str:
    """`nmod:poss` without its subtype."""
    return relation.partition(":")[0]


def foreign(counts: Mapping[str, int], known: Collection[str] = RELATIONS) -> bool:
    """Whether labels with these counts are another scheme's: too many are unknown to be slips."""
    if counts.get("dobj", 0) > 2 and not counts.get("obj"):  # Stanford's, or UD's first version
        return True
    total = sum(counts.values()) - counts.get(BLANK, 0)
    unknown = [label for label in counts if label != BLANK and universal(label) not in known]
    shares = [counts[label] / total for label in unknown]
    common = [share for share in shares if share > 1 / 20]
    many = len(shares) > 3 and sum(shares) > 1 / 10
    return many or (len(common) > 1 and sum(common) > 1 / 4) or sum(shares) > 1 / 2


@lru_cache(maxsize=4096)
def tidy_tag(tag: str) -> str:
    """A universal tag in its own letter case; another scheme's tag as it is."""
    return tag.upper() if tag.upper() in TAGS | CONLLX_TAGS else tag


@lru_cache(maxsize=4096)
def tidy_relation(relation: str) -> str:
    """A universal relation in its own letter case; another scheme's relation as it is."""
    return relation.lower() if universal(relation.lower()) in RELATIONS else relation
