"""A run's settings, typed. `conf/` holds their values and says what each is for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from udparse.corpus.columns import named_columns
from udparse.errors import UserError, unknown
from udparse.runs.recipe import Recipe, Training

if TYPE_CHECKING:
    from omegaconf import DictConfig


@dataclass
class Supplement:
    corpus: str
    weight: float = 1.0
    cap: int | None = None  # words


@dataclass
class Settings:
    target: str
    supplements: Any
    pool: Any
    licences: Any
    exclude: Any
    dev: str | None
    test: str | None
    scorer: dict[str, Any]
    selection: dict[str, Any]
    budget: int
    cap: int | None
    target_sentences: int | None
    target_words: int | None
    zero_shot: bool
    fine_tune: bool
    model: dict[str, bool]
    recipe: Recipe
    columns: Any
    delexicalize: bool
    pretrained: str | None
    init: str | None
    folds: int | None
    seed: int
    out: str | None
    threads: int | None
    device: str
    devices: int
    logger: dict[str, Any]
    format: str
    dry_run: bool
    sweep: dict[str, Any]

    @property
    def learned(self) -> frozenset[str]:
        """The columns to learn. Tags and trees are learned whether or not they are among them."""
        return named_columns(self.recipe.columns if self.columns is None else self.columns)

    @property
    def reads_pool(self) -> bool:
        """A trained model has had its supplements, unless the user asks for a new choice."""
        if self.supplements == "all":
            return True
        return self.supplements == "auto" and bool(not self.init or self.pool or self.selection)

    @property
    def training(self) -> Training:
        return Training(
            self.recipe,
            self.seed,
            self.fine_tune,
            self.init,
            self.device,
            self.devices,
            self.threads,
        )

    def check(self) -> None:
        """Refuse the values that have the right type and no meaning."""
        if self.format not in ("table", "json"):
            raise unknown("format", self.format, ["table", "json"])
        if self.licences not in ("any", "permissive"):
            raise unknown("value of licences", str(self.licences), ["any", "permissive"])
        if self.logger.get("mode") not in (None, "online", "offline"):
            raise unknown("logger.mode", str(self.logger["mode"]), ["online", "offline"])
        self.recipe.check()
        sizes = "budget", "cap", "target_sentences", "target_words", "devices"
        counts = {key: getattr(self, key) for key in sizes}
        for key, value in counts.items():
            if value is not None and not value > 0:
                raise UserError(f"{key} must be above 0, not {value}.")
        if self.folds is not None and self.folds < 2:
            raise UserError(f"folds must be 2 or more, not {self.folds}.")
        if not 0 <= self.seed < 2**32:
            raise UserError(f"seed must be from 0 to {2**32 - 1}.")
        if self.delexicalize and self.pretrained:
            raise UserError("delexicalize=true reads no words, so it cannot use pretrained=.")


def typed(config: "DictConfig") -> "DictConfig":
    """A copy that refuses unknown keys and values of the wrong type."""
    from omegaconf import OmegaConf

    merged: Any = OmegaConf.merge(OmegaConf.structured(Settings), config)
    return merged


def settings_from(config: "DictConfig") -> Settings:
    from omegaconf import OmegaConf

    settings: Any = OmegaConf.to_object(typed(config))
    return settings
