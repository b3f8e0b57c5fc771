"""A vocabulary as it is saved: names in JSON, and hashed tables as arrays."""

from dataclasses import asdict
from typing import Any

import numpy as np

from udparse.evidence.dictionary import Dictionary
from udparse.evidence.glosses import GlossWords
from udparse.evidence.keys import Index
from udparse.evidence.language import Language
from udparse.evidence.lexicon import Lexicon
from udparse.evidence.vectors import Vectors
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.scheme import Scheme
from udparse.pipeline.vocabulary import Vocabulary

Tables = dict[str, np.ndarray]
# The parts of a language. Each is an `index` and arrays.
PARTS: dict[str, Any] = {
    "gloss_words": GlossWords,
    "lexicon": Lexicon,
    "dictionary": Dictionary,
    "vectors": Vectors,
}


def take_apart(vocabulary: Vocabulary) -> tuple[dict[str, Any], Tables]:
    language = vocabulary.language
    names = {
        "characters": vocabulary.characters,
        "tags": vocabulary.tags,
        "relations": vocabulary.relations,
        "inventory": asdict(vocabulary.inventory),
        "scheme": asdict(vocabulary.scheme),
        "glossary": language.glossary,
    }
    tables: Tables = {
        "features": vocabulary.features.keys,
        "gloss_features": vocabulary.gloss_features.keys,
    }
    for name in PARTS:
        if part := getattr(language, name):
            tables[f"{name}.index"] = part.index.keys
            arrays = part.__dataclass_fields__.keys() - {"index"}
            tables |= {f"{name}.{array}": getattr(part, array) for array in arrays}
    tables |= {f"word_orders.{name}": sides for name, sides in vocabulary.word_orders.items()}
    return names, tables


def put_together(names: dict[str, Any], tables: Tables) -> Vocabulary:
    parts = {}
    for name, kind in PARTS.items():
        if arrays := _under(name, tables):
            parts[name] = kind(index=Index(arrays.pop("index")), **arrays)
    return Vocabulary(
        characters=names["characters"],
        tags=names["tags"],
        relations=names["relations"],
        inventory=Inventory(**names["inventory"]),
        scheme=Scheme(**names["scheme"]),
        features=Index(tables["features"]),
        gloss_features=Index(tables["gloss_features"]),
        language=Language(glossary=names["glossary"], **parts),
        word_orders=_under("word_orders", tables),
    )


def _under(prefix: str, tables: Tables) -> Tables:
    start = f"{prefix}."
    return {name.removeprefix(start): t for name, t in tables.items() if name.startswith(start)}
