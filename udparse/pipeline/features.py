"""The FEATS column as people type it: UD's features, slips in them, or a project's own."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

from udparse.corpus.labels import BLANK, FEATURES
from udparse.corpus.sentence import Sentence

LATER_FEATURES = "Clusivity", "Deixis", "DeixisRef", "ExtPos", "NounClass"
UNIVERSAL = {name.lower(): name for name in (*FEATURES, *LATER_FEATURES)}
# Enough of UD's values to recognise its features when they are typed in small letters.
USUAL_VALUES = frozenset(
    """abl abs acc act anim art card cmp cnd com conv dat def dem dual erg fem fin fut gen imp inan
    ind inf ins int loc masc mid neg neut nom ord part pass past perf plur pos pres prog prs rel
    sing sub sup vnoun voc yes 1 2 3""".split()  # noqa: SIM905
)
# A feature with no name, such as NOM, gets its place among a word's nameless ones: `(1)=NOM`.
PLACE = re.compile(r"^\([0-9]+\)=")


def attribute(feature: str) -> str:
    """`Case=` of `Case=Nom`. As a feature, it says that a word has no case."""
    return feature[: feature.find("=") + 1]


def own_features(sentences: Iterable[Sentence]) -> bool:
    """Whether most features are not UD's, so that their letter case and order are meant."""
    cells = Counter(cell for sentence in sentences for cell in sentence.feats)
    uses: Counter[bool] = Counter()
    for cell, times in cells.items():
        for feature in split_features(cell, as_typed=True):
            name, _, value = feature.partition("=")
            known = value.lower() in USUAL_VALUES or (name in FEATURES and value.istitle())
            uses[known and name.lower() in UNIVERSAL] += times
    return uses[False] > uses[True]


@lru_cache(maxsize=1 << 14)
def split_features(cell: str, as_typed: bool = False) -> list[str]:
    """Each as `name=value`. A name without a value is left out, and so is UD's mark of a typo."""
    features, places = [], count(1)
    for part in cell.split("|"):
        name, equals, value = (piece.strip() for piece in part.partition("="))
        if name and value and name.lower() != "typo":
            features.append(f"{name}={value}" if as_typed else _tidy(name, value))
        elif not equals and name not in ("", BLANK):
            features.append(f"({next(places)})={name}")
    return features


def join_features(features: Sequence[str], orders: Sequence[Sequence[str]]) -> str:
    """In the first of these orders of attributes that has them all, or else in UD's order."""
    attributes = set(map(attribute, features))
    order = next((order for order in orders if attributes.issubset(order)), None)
    if order is None:
        ordered = sorted(features, key=str.lower)
    else:
        ordered = sorted(features, key=lambda feature: order.index(attribute(feature)))
    return "|".join(PLACE.sub("", feature) for feature in ordered) or BLANK


def typed_orders(sentences: Sequence[Sentence]) -> list[list[str]]:
    """The orders of attributes in the cells that are not UD's: the shortest, then the commonest."""
    as_typed = own_features(sentences)
    orders: Counter[tuple[str, ...]] = Counter()
    for cell in (cell for sentence in sentences for cell in sentence.feats):
        features = split_features(cell, as_typed)
        if as_typed or not all(feature[0].isupper() for feature in features):
            orders[tuple(map(attribute, features))] += 1
    ranked = sorted(orders, key=lambda order: (len(order), -orders[order], order))
    return [list(order) for order in ranked if len(order) > 1]


def _tidy(name: str, values: str) -> str:
    """A universal feature in UD's letter case, and any other as it was typed."""
    plain, bracket, layer = name.partition("[")
    if plain.lower() not in UNIVERSAL:
        return f"{name}={values}"
    spelt = UNIVERSAL[plain.lower()] + bracket + layer
    if spelt != name or values[0].islower():
        values = ",".join(value.strip().capitalize() for value in values.split(","))
    return f"{spelt}={values}"
