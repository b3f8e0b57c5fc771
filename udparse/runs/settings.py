"""The keys of `udparse train`, validated. `conf/` holds their values and says what each is for."""

from contextlib import nullcontext
from typing import Any, Literal, Self, TypeVar

from omegaconf import DictConfig, OmegaConf
from pydantic import BaseModel, Field, PositiveInt, TypeAdapter, ValidationError, model_validator

from udparse.corpus.columns import named_columns
from udparse.errors import UserError, unknown
from udparse.mixing.pool import Licences, relatives
from udparse.mixing.request import Request, Supplement, Target
from udparse.options import KINDS
from udparse.pipeline.folder import BASE
from udparse.runs.recipe import Recipe

CONFIGS = "udparse_conf"
T = TypeVar("T")


class Settings(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """Only a plan is made from these. Every other part gets its own share of them."""

    target: str
    supplements: Any
    pool: Any
    licences: Licences
    exclude: Any
    dev: str | None
    test: str | None
    scorer: dict[str, Any]
    selection: dict[str, Any]
    budget: PositiveInt
    cap: PositiveInt | None
    related: Any
    glosses: bool
    dictionary: Any
    encoding: Any
    text: Any
    target_sentences: PositiveInt | None
    target_words: PositiveInt | None
    zero_shot: bool
    fine_tune: bool
    model: dict[str, bool]
    recipe: Recipe
    columns: Any
    delexicalize: bool
    pretrained: str | None
    base: bool | str | None = Field(union_mode="left_to_right")
    init: str | None
    folds: int | None = Field(ge=2)
    seed: int = Field(ge=0, lt=2**32)
    trainer: dict[str, Any]
    callbacks: dict[str, Any]
    out: str | None
    threads: PositiveInt | None
    device: str
    devices: PositiveInt
    logger: dict[str, Any]
    format: Literal["table", "json"]
    dry_run: bool
    sweep: dict[str, Any]

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.recipe.check()
        if self.logger.get("mode") not in (None, "online", "offline"):
            raise unknown("logger.mode", str(self.logger["mode"]), ["online", "offline"])
        if self.delexicalize and self.pretrained:
            raise UserError("delexicalize=true reads no words, so it cannot use pretrained=.")
        if self.encoding and len(names(self.encoding)) != len(names(self.dictionary)):
            raise UserError(
                "encoding= takes one name for each file of dictionary=, such as utf-8,cp1252 for "
                "two. For any other file, see `udparse convert --help`."
            )
        return self

    @property
    def learned(self) -> frozenset[str]:
        """The columns to learn. Tags and trees are learned whether or not they are among them."""
        return named_columns(self.recipe.columns if self.columns is None else self.columns)

    @property
    def takes_pool(self) -> bool:
        return self.supplements in ("auto", "all")

    @property
    def named_supplements(self) -> list[Supplement]:
        if self.takes_pool or self.supplements == "none":
            return []
        return list(map(_supplement, _listed(self.supplements)))

    @property
    def request(self) -> Request:
        sample = self.target_sentences, self.target_words
        sample_seed = self.seed if any(sample) else 0
        # A trained model has had its supplements, unless the user asks for a new choice.
        is_trained = self.init not in (None, BASE.name)
        asks_anew = self.pool or self.selection or self.related
        has_had_them = self.supplements == "auto" and is_trained and not asks_anew
        named = self.named_supplements
        return Request(
            target=Target(self.target, self.dev, self.test, *sample, sample_seed, self.zero_shot),
            supplements=self.supplements if self.takes_pool and not has_had_them else named,
            pool=None if self.pool is None else names(self.pool),
            licences=self.licences,
            exclude=names(self.exclude),
            related=relatives(names(self.related)),
            scorer=self.scorer,
            selection=self.selection,
            budget=self.budget,
            cap=self.cap,
            folds=self.folds,
            seed=self.seed,
            threads=self.threads,
        )


def settings_from(config: DictConfig) -> Settings:
    values = {str(key): config[key] for key in config if key != "hydra"}
    for key, value in values.items():
        if OmegaConf.is_config(value):
            values[key] = OmegaConf.to_container(value, resolve=True)
    return _validated(Settings, values)


def compose_settings(*overrides: str) -> Settings:
    """From overrides in Hydra's own grammar."""
    from hydra import compose, initialize_config_module
    from hydra.core.global_hydra import GlobalHydra

    running = GlobalHydra.instance().is_initialized()
    with nullcontext() if running else initialize_config_module(CONFIGS, version_base="1.3"):
        return settings_from(compose("train", list(overrides)))


def _supplement(entry: Any) -> Supplement:
    values = entry if isinstance(entry, dict) else {"corpus": str(entry)}
    return _validated(Supplement, values, "supplements.")


def _validated(kind: type[T], values: dict[str, Any], prefix: str = "") -> T:
    """The first mistake that pydantic finds is put in the user's terms."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        mistake = error.errors()[0]
    key = prefix + ".".join(map(str, mistake["loc"]))
    if mistake["type"] == "missing":
        raise UserError(f"{key}= is missing.")
    if mistake["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        raise UserError(f"Unknown key '{key}'. See --help for the keys.")
    usual = mistake["msg"].removeprefix("Input should be ")
    wanted = KINDS.get(mistake["type"].partition("_")[0], usual)
    raise UserError(f"{key} must be {wanted}, not '{mistake['input']}'.")


def names(value: Any) -> tuple[str, ...]:
    """Of a key that takes one or several."""
    return tuple(map(str, _listed(value)))


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
