"""Each kind of evidence has an embedder, which turns it into a vector a word."""

import torch
from torch import Tensor, nn

from udparse.corpus.labels import TAGS
from udparse.evidence import dictionary, lexicon, vectors
from udparse.nn.layers import CharacterCNN, Dropout, Index, rows, tensor
from udparse.nn.pretrained import PretrainedEncoder
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import Batch, Spellings
from udparse.pipeline.vocabulary import Vocabulary


class Embedder(nn.Module):
    def forward(self, batch: Batch, distinct: Tensor) -> Tensor | None:
        """(words, word_size), or None if the batch has no such evidence."""
        raise NotImplementedError


class Spelling(Embedder):
    """Figure 4.1a, with embeddings of the word's features beside the CNN."""

    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.cnn = CharacterCNN(
            len(vocabulary.characters), sizes.character_size, sizes.kernels, sizes.filters
        )
        self.features = nn.Embedding(1 + len(vocabulary.features), sizes.feature_size)
        found = len(sizes.kernels) * sizes.filters + sizes.feature_size
        self.hidden = nn.Linear(found, sizes.word_size)
        self.activation = nn.ReLU() if sizes.rectified else nn.Identity()

    def spell(self, spellings: Spellings) -> Tensor:
        """-> (distinct words, word_size), which many batches may share."""
        return self.embed(*spellings.windows(max(self.cnn.kernels)), spellings.features)

    def embed(self, windows: Index, owners: Index, features: Index) -> Tensor:
        summed = rows(self.features.weight, features).sum(1)
        found = self.cnn(windows, owners, summed)
        return self.activation(self.hidden(torch.cat([found, summed], 1)))

    def forward(self, batch: Batch, distinct: Tensor) -> Tensor:
        return rows(distinct, batch.words)


class Tags(Embedder):
    """The input's tags, which are all that a delexicalised parser reads."""

    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.tags = nn.Embedding(1 + len(vocabulary.tags), sizes.word_size)

    def forward(self, batch: Batch, distinct: Tensor) -> Tensor:
        return rows(self.tags.weight, batch.tags + 1)


class Transformer(Embedder):
    """The features of a frozen Hugging Face encoder."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        assert sizes.pretrained
        self.encoder = PretrainedEncoder(sizes.pretrained, sizes.pretrained_pin)
        self.dropout = Dropout()
        self.project = nn.Linear(sizes.pretrained_size, sizes.word_size)

    def forward(self, batch: Batch, distinct: Tensor) -> Tensor:
        features = self.encoder.features(batch.sentences, self.project.weight.device)
        return self.project(self.dropout(features))


class Projection(Embedder):
    """Evidence that is already a row of numbers a word."""

    def __init__(self, name: str, size: int, word_size: int) -> None:
        super().__init__()
        self.name = name
        self.project = nn.Linear(size, word_size, bias=False)

    def forward(self, batch: Batch, distinct: Tensor) -> Tensor | None:
        if self.name not in batch.inputs:
            return None
        return self.project(tensor(batch.inputs[self.name], self.project.weight))


class Glosses(Embedder):
    """A gloss's words and labels, and the tags that its words have in the gloss language."""

    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        features = 1 + len(vocabulary.gloss_features)
        self.features = nn.EmbeddingBag(features, sizes.gloss_size, mode="sum", padding_idx=0)
        self.project = nn.Linear(sizes.gloss_size + 2 * len(TAGS), sizes.word_size, bias=False)

    def forward(self, batch: Batch, distinct: Tensor) -> Tensor | None:
        if "gloss_features" not in batch.inputs:
            return None
        features = self.features(tensor(batch.inputs["gloss_features"], self.project.weight))
        tags = tensor(batch.inputs["gloss_tags"], features)
        return self.project(torch.cat([features, tags], 1))


def embedders(sizes: Architecture, vocabulary: Vocabulary) -> nn.ModuleDict:
    """Those that the architecture has, by name."""
    if sizes.delexicalized:
        return nn.ModuleDict({"tags": Tags(sizes, vocabulary)})
    found = nn.ModuleDict({"spelling": Spelling(sizes, vocabulary)})
    if sizes.pretrained:
        found["transformer"] = Transformer(sizes)
    if "glosses" in sizes.inputs:
        found["glosses"] = Glosses(sizes, vocabulary)
    widths = {
        "lexicon": lexicon.SIZE,
        "typology": lexicon.TYPOLOGY_SIZE,
        "dictionary": dictionary.SIZE,
        "vectors": vectors.SIZE,
    }
    for name, width in widths.items():
        if name in sizes.inputs:
            found[name] = Projection(name, width, sizes.word_size)
    return found
