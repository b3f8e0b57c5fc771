"""How a network is trained, whatever its data. `conf/recipe` holds the values."""

from dataclasses import dataclass

from udparse.errors import UserError, unknown
from udparse.pipeline.architecture import Architecture


@dataclass
class Phase:
    data: str  # mixture or target
    epochs: int
    passes: float  # over the phase's data, in each epoch
    learning_rate: float
    batch_words: int | None = None  # batches of like length, or else
    batch_sentences: int | None = None  # sentences drawn at random, with replacement
    warmup: float | None = None  # this share of the phase rises to the rate, and the rest falls
    optional: bool = False  # only where there is a mixture to fine-tune from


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

    def check(self) -> None:
        """Refuse the values that have the right type and no meaning."""
        counts = {}
        shares = [
            "dropout",
            "word_dropout",
            "character_dropout",
            "target_share",
            "beta2",
            "weight_decay",
        ]
        for name, phase in self.phases.items():
            if phase.data not in ("mixture", "target"):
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
