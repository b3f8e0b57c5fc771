"""What a run starts from: nothing, the model of `init=`, or a base model that cannot flatter it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import yaml

from udparse.corpus.credits import language
from udparse.corpus.seen import is_base
from udparse.errors import UserError
from udparse.mixing.library import Library, Model
from udparse.mixing.ranking import Base
from udparse.mixing.request import Request
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.folder import BASE, find_model
from udparse.runs.settings import CONFIGS, Settings


@dataclass(frozen=True)
class Start:
    init: Model | None = None
    base: Model | None = None
    wanted_base: Model | None = None  # even if it was refused
    refusal: str | None = None

    @property
    def model(self) -> Model | None:
        return self.init or self.base

    @property
    def base_treebanks(self) -> Base:
        return self.model.treebanks(as_base=bool(self.base)) if self.model else None


def choose_start(settings: Settings, request: Request, library: Library) -> Start:
    if settings.init and settings.base:
        raise UserError("A run starts from init= or from base=. Drop one of them.")
    folder = find_model(settings.init) if settings.init else _wanted_base(settings)
    if not folder:
        return Start()
    model = library.model(folder)
    if settings.init and not is_base(model.provenance):
        return Start(init=model)
    if settings.delexicalize or settings.recipe.episodes:
        raise UserError("Neither a delexicalised parser nor a new base can start from a base.")
    if reason := _flattery(model, request, library):
        refusal = f"Starting from nothing: the base model {reason}, which would flatter the score."
        return Start(wanted_base=model, refusal=refusal)
    return Start(base=model, wanted_base=model)


def _wanted_base(settings: Settings) -> Path | None:
    if isinstance(settings.base, str):
        return find_model(settings.base)
    if settings.base is not None:
        return BASE if settings.base else None
    suits = not settings.delexicalize and settings.recipe.network == _usual_network()
    return BASE if settings.recipe.base and suits else None


@cache
def _usual_network() -> Architecture:
    """A user who asks for another network would not get it from a base."""
    recipe = yaml.safe_load((files(CONFIGS) / "recipe/default.yaml").read_bytes())
    return Architecture(**recipe["network"])


def _flattery(base: Model, request: Request, library: Library) -> str | None:
    treebank = library.treebank(request.target)
    splits = {"dev set": treebank.dev, "test set": treebank.test}
    if request.withholds_target or not treebank.train:
        splits["target's withheld trees"] = treebank.train
    for name, split in splits.items():
        if split and library.was_trained_on(base, split):
            return f"was trained on the {name}"
    if request.target.zero_shot:
        known = {language(split) for split in splits.values() if split}
        if shared := known.intersection(base.provenance.get("languages", ())):
            return f"was trained on {shared.pop()}"
    return None
