"""How a network is trained, whatever its data. `conf/recipe` holds the values."""

from dataclasses import dataclass, field, replace
from typing import Any

from udparse.errors import UserError, unknown
from udparse.pipeline.architecture import Architecture


@dataclass
class Phase:
    data: Any  # mixture, target, or a list of the mixture's corpora
    epochs: int
    passes: float  # over the phase's data, in each epoch
    learning_rate: float
    batch_words: int | None = None  # batches of like length, or else
    batch_sentences: int | None = None  # sentences drawn at random, with replacement
    warmup: float | None = None  # this share of the phase rises to the rate, and the rest falls
    optional: bool = False  # only where there is a mixture to fine-tune from


@dataclass
class FromBase:
    """What a recipe's values are multiplied by, for a network that descends from a base model."""

    target_passes: float
    mixture_passes: float
    batch: float
    learning_rate: float
    passes_exponent: float
    batch_exponent: float
    dropout: float
    word_dropout: float
    rates: dict[str, float]


@dataclass
class SelfTraining:
    """How a parser goes on from its own analyses of `text=`."""

    words: int  # of the text, at most
    target_share: float
    phases: dict[str, Phase]


@dataclass
class Episodes:
    """How a base model is trained. `conf/recipe/base.yaml` says what each is."""

    words: int
    unrelated: float
    related: float
    reordered: float
    treeless: float
    glossed: float
    unglossed: float
    categories: float
    dictionary: float
    most_words: int
    size_exponent: float
    family_exponent: float
    glossed_weight: float


@dataclass
class Recipe:
    network: Architecture
    phases: dict[str, Phase]
    columns: list[str]
    segmentation: bool
    exploratory_oracle: bool
    subtypes: bool
    weight_decay: float
    beta2: float
    reset_optimiser: bool
    batch_growth: float
    dropout: float
    dropout_growth: float
    variational_dropout: bool
    word_dropout: float
    feature_dropout: float
    character_dropout: float
    target_share: float
    reference_words: int
    passes_exponent: float
    batch_exponent: float
    dropout_exponent: float
    most_passes: float
    base: bool = False  # whether it starts from the base model unasked
    gloss_dropout: float = 0.0
    # Multiples of the learning rate, for the weights of the parts so named.
    rates: dict[str, float] = field(default_factory=dict)
    from_base: FromBase | None = None
    self_training: SelfTraining | None = None
    episodes: Episodes | None = None

    def for_base(self) -> "Recipe":
        """The recipe as it is for a network that descends from a base model."""
        if not self.from_base:
            return self
        base = self.from_base

        def scaled(phase: Phase) -> Phase:
            passes = base.target_passes if phase.data == "target" else base.mixture_passes
            return replace(
                phase,
                passes=phase.passes * passes,
                batch_words=phase.batch_words and max(1, round(phase.batch_words * base.batch)),
                learning_rate=phase.learning_rate * base.learning_rate,
            )

        phases = {name: scaled(phase) for name, phase in self.phases.items()}
        rates = {part: self.rates.get(part, 1) * rate for part, rate in base.rates.items()}
        return replace(
            self,
            phases=phases,
            passes_exponent=self.passes_exponent * base.passes_exponent,
            batch_exponent=self.batch_exponent * base.batch_exponent,
            dropout=self.dropout * base.dropout,
            word_dropout=self.word_dropout * base.word_dropout,
            rates=self.rates | rates,
        )

    def for_self_training(self) -> "Recipe":
        assert self.self_training
        options = self.self_training
        return replace(self, phases=options.phases, target_share=options.target_share)

    def check(self) -> None:
        """Refuse the values that have the right type and no meaning."""
        counts = {}
        shares = [
            "dropout",
            "word_dropout",
            "gloss_dropout",
            "character_dropout",
            "target_share",
            "beta2",
            "weight_decay",
        ]
        for name, phase in self.phases.items():
            if not isinstance(phase.data, list) and phase.data not in ("mixture", "target"):
                raise unknown(f"data of the phase {name}", phase.data, ["mixture", "target"])
            if (phase.batch_words is None) == (phase.batch_sentences is None):
                raise UserError(f"The phase {name} needs one of batch_words and batch_sentences.")
            for key in "passes", "learning_rate", "batch_words", "batch_sentences":
                counts[f"recipe.phases.{name}.{key}"] = getattr(phase, key)
        for key, value in counts.items():
            if value is not None and not value > 0:
                raise UserError(f"{key} must be above 0, not {value}.")
        for key in shares:
            if not 0 <= getattr(self, key) < 0.99999:
                raise UserError(f"recipe.{key} must be at least 0 and below 1.")


@dataclass(frozen=True)
class Training:
    """All that fitting one network needs, beside its data."""

    recipe: Recipe
    seed: int
    fine_tune: bool
    init: str | None
    device: str
    devices: int
    threads: int | None
    trainer: dict[str, Any] = field(default_factory=dict)  # options of Lightning's Trainer
    callbacks: dict[str, Any] = field(default_factory=dict)  # Lightning's, as Hydra's `_target_`s
    base: str | None = None  # the folder of the base model to start from, if there is no `init`
    glosses: bool = True
    related: list[str] = field(default_factory=list)  # languages, as the catalogue names them
