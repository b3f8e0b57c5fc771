"""The sizes and the wiring of a network. A recipe chooses them, and a saved model keeps them."""

from dataclasses import dataclass, field


@dataclass
class Architecture:
    # Words (Figure 4.1a)
    character_size: int
    kernels: list[int]
    filters: int  # for each kernel
    word_size: int
    rectified: bool  # a ReLU on the word's vector
    romanise: bool  # the CNN reads every script as Latin letters
    feature_size: int  # embeddings of the word, its affixes and its shape; 0 for none
    # The buffer's BiLSTM
    context_size: int  # in each direction
    context_layers: int
    # The stack (Figures 4.1b, 4.1c and 4.2)
    contextual: bool  # tags and stack items come from the BiLSTM, and the state reads it too
    tag_size: int
    relation_size: int
    item_size: int
    stack_size: int
    state_size: int
    # The arc scorer
    arc_size: int
    vote: float | None  # what a stack's arc adds to its log probability here; null for no scorer
    morphology_size: int  # the layer that lemmas, XPOS and features share
    residual: bool = False  # each later layer of the BiLSTM adds to the one below
    most_features: int = 30_000  # of words, that one training adds
    # What is read beside the spelling: any of lexicon, typology, glosses, dictionary and vectors
    inputs: list[str] = field(default_factory=list)
    gloss_size: int = 48
    # Set by `model=`, `delexicalize=` and `pretrained=`
    stack: bool = True
    delexicalized: bool = False
    pretrained: str | None = None
    pretrained_size: int = 0
    pretrained_pin: str = ""  # by which the encoder is known to be the same one

    @property
    def has_arc_scorer(self) -> bool:
        return self.vote is not None or not self.stack

    @property
    def is_from_base(self) -> bool:
        """Whether it is a base model's network or a descendant's: only they read a lexicon."""
        return "lexicon" in self.inputs

    @property
    def tags_on_shift(self) -> bool:
        return self.stack and not self.contextual and not self.delexicalized
