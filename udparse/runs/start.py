"""What a run starts from: nothing, the model of `init=`, or a base model that cannot flatter it."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from udparse.corpus.credits import language
from udparse.corpus.seen import Seen, is_base
from udparse.errors import UserError
from udparse.mixing.library import Library
from udparse.mixing.request import Request
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.folder import BASE, describe, find_model
from udparse.runs.settings import CONFIGS, Settings


@dataclass(frozen=True)
class Start:
    init: Path | None = None
    base: Path | None = None
    description: dict[str, Any] = field(default_factory=dict)  # of that model
    wanted_base: Path | None = None  # even if it was refused
    refusal: str | None = None

    @property
    def provenance(self) -> dict[str, Any]:
        return self.description.get("provenance", {})


def choose_start(settings: Settings, request: Request, library: Library) -> Start:
    if settings.init:
        description = describe(init := find_model(settings.init))
        if settings.base:
            raise UserError("A run starts from init= or from base=. Drop one of them.")
        if not is_base(description["provenance"]):
            return Start(init=init, description=description)
    base = find_model(settings.init) if settings.init else _wanted_base(settings)
    if not base:
        return Start()
    if settings.delexicalize or settings.recipe.episodes:
        raise UserError("Neither a delexicalised parser nor a new base can start from a base.")
    description = describe(base)
    if reason := _flattery(description["provenance"], request, library):
        refusal = f"Starting from nothing: the base model {reason}, which would flatter the score."
        return Start(wanted_base=base, refusal=refusal)
    return Start(base=base, description=description, wanted_base=base)


def _wanted_base(settings: Settings) -> Path | None:
    if isinstance(settings.base, str):
        return find_model(settings.base)
    if settings.base is not None:
        return BASE if settings.base else None
    suits = not settings.delexicalize and settings.recipe.network == _usual_network()
    return BASE if settings.recipe.base and suits and BASE.exists() else None


@cache
def _usual_network() -> Architecture:
    """A user who asks for another network would not get it from a base."""
    recipe = yaml.safe_load((files(CONFIGS) / "recipe/default.yaml").read_bytes())
    return Architecture(**recipe["network"])


def _flattery(provenance: dict[str, Any], request: Request, library: Library) -> str | None:
    treebank, seen = library.treebank(request.target), Seen(provenance)
    splits = {"dev set": treebank.dev, "test set": treebank.test}
    if request.withholds_target or not treebank.train:
        splits["target's withheld trees"] = treebank.train
    for name, split in splits.items():
        if split and seen.substantially(library.read(split).sentences):
            return f"was trained on the {name}"
    if request.target.zero_shot:
        known = {language(split) for split in splits.values() if split}
        if shared := known.intersection(provenance.get("languages", ())):
            return f"was trained on {shared.pop()}"
    return None
