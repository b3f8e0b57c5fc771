"""Give a new network all that an old one has learned, though their vocabularies differ."""

from collections.abc import Callable, Sequence

import torch

from udparse.corpus.labels import universal
from udparse.nn.network import Network
from udparse.pipeline.batch import UNKNOWN
from udparse.pipeline.vocabulary import Vocabulary

NONE = ""  # the name of an embedding's first row
# The tables that have a row for each label.
LABELLED: dict[str, Callable[[Vocabulary], Sequence[str]]] = {
    "encoder.tagger": lambda known: known.tags,
    "encoder.tags": lambda known: known.tags,
    "encoder.embedders.tags.tags": lambda known: [NONE, *known.tags],
    "stack.tagger": lambda known: known.tags,
    "stack.shift.tags": lambda known: [NONE, *known.tags],
    "arcs.relations": lambda known: known.relations,
    "stack.relations": lambda known: known.relations,
    "stack.reduce.relations": lambda known: [NONE, *known.relations],
    "morphology.feats.scores": lambda known: list(known.inventory.feats),
    "morphology.xpos.scores": lambda known: list(known.inventory.xpos),
}
# The tables that grow at their end, and the row that stood for each new entry until now.
GROWING = {
    "encoder.embedders.spelling.cnn.embedding": UNKNOWN,
    "encoder.embedders.spelling.features": 0,
    "encoder.embedders.glosses.features": 0,
}


@torch.no_grad()
def transfer(old: Network, old_names: Vocabulary, new: Network, new_names: Vocabulary) -> None:
    """A new subtype starts as its relation, and a new embedder starts silent."""
    learned = old.state_dict()
    for name, weights in new.state_dict().items():
        table = name.rpartition(".")[0]
        if name not in learned:
            if name.startswith("encoder.embedders.") and table.endswith(".project"):
                weights.zero_()
        elif table in LABELLED:
            rows = {label: row for row, label in enumerate(LABELLED[table](old_names))}
            for row, label in enumerate(LABELLED[table](new_names)):
                if (old_row := rows.get(label, rows.get(universal(label)))) is not None:
                    weights[row] = learned[name][old_row]
        elif table in GROWING:
            weights[:] = learned[name][GROWING[table]]
            weights[: len(learned[name])] = learned[name]
        else:
            weights.copy_(learned[name])
